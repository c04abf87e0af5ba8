"""What the further fits share, and what they must not."""

import numpy as np

from lightning_topics import TopicModel, explore
from tests.analysis.posts import posts


def test_refits_share_a_new_encoder_and_compared_counts_one_that_lacks_their_held_out_texts(monkeypatch):
    trained, grouped, train, regroup = {}, [], TopicModel.train_encoder, TopicModel.regroup

    def training(model, prepared):
        trained[(vectors := train(model, prepared)).tobytes()] = tuple(prepared.pieces.texts)
        return vectors

    def grouping(model, prepared, vectors):
        grouped.append((model.n_components, tuple(prepared.pieces.texts), trained.get(vectors.tobytes())))
        return regroup(model, prepared, vectors)

    monkeypatch.setattr(TopicModel, "train_encoder", training)
    monkeypatch.setattr(TopicModel, "regroup", grouping)
    assert explore(posts(), num_topics=4, refits=3, progress=False).run.refits.one_encoder
    assert len(trained) == 1
    assert len({texts for _, texts, _ in grouped}) == 3
    assert all(source for *_, source in grouped)  # and so not the run's own

    grouped.clear()
    explore(posts(), num_topics=4, refits=0, compare_topics=[3], progress=False)
    assert sorted((count, source == texts) for count, texts, source in grouped if source) == [
        (count, True) for count in (3, 3, 4, 4)
    ]


def test_training_and_then_grouping_is_a_whole_fit():
    model = TopicModel(4, random_state=0)
    prepared = model.prepare(posts()["text"].tolist())
    halves = model.regroup(prepared, model.train_encoder(prepared)).tag(prepared).shares
    np.testing.assert_allclose(halves, model.train(prepared).tag(prepared).shares, atol=1e-3)
