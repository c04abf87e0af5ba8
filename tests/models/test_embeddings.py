"""Sentence embeddings as an input, and neighbours as positives."""

import numpy as np
import pandas as pd
import pytest
import torch

from lightning_topics import (
    BatchContrast,
    ContrastiveClusters,
    ContrastiveNTM,
    NeighbourSampler,
    Scholar,
    TextDataModule,
    TopicModel,
)
from lightning_topics.nn.importance import ViewInputs
from lightning_topics.text.embeddings import vectors as embeddings
from lightning_topics.training import fit_quietly
from tests.corpora import planted_texts, recovers_themes, theme_vectors

TEXTS = planted_texts(80)
VECTORS = theme_vectors(TEXTS)


def test_a_text_with_no_known_word_is_placed_by_its_vector():
    model = TopicModel(4, random_state=0, embeddings=theme_vectors).fit(TEXTS)
    assert recovers_themes(model.top_words(10))
    fruit, music, *others = model.main_topics(
        ["apple pear", "piano", "elppa raep", "onaip murd", "", "ab cd ef gh"]
    )
    assert fruit != music
    assert others == [fruit, music, -1, -1]


def test_every_form_of_the_same_vectors_gives_the_same_shares(tmp_path):
    expected = TopicModel(4, random_state=0, embeddings=theme_vectors).fit(TEXTS).transform(TEXTS)
    np.save(tmp_path / "vectors.npy", VECTORS)
    table = pd.DataFrame({"text": TEXTS, "lists": VECTORS.tolist(), "printed": map(str, VECTORS)})
    table["Written"] = table["lists"].map(str)
    for given in VECTORS, torch.tensor(VECTORS), tmp_path / "vectors.npy", "lists", "printed", "written":
        model = TopicModel(4, random_state=0, embeddings=given)
        np.testing.assert_allclose(model.fit_transform(table), expected, atol=1e-6)
        again = model.transform(table, None if isinstance(given, str) else given)
        np.testing.assert_allclose(again, expected, atol=1e-6)


def test_each_distinct_text_is_embedded_once_longest_first_and_large_results_are_mapped(monkeypatch):
    monkeypatch.setattr(embeddings, "_MOST_IN_MEMORY", 100)
    seen, texts = [], [*TEXTS, *TEXTS, " "]
    data = TextDataModule(texts, embeddings=lambda batch: seen.extend(batch) or theme_vectors(batch))
    for seed in range(2):
        fit_quietly(Scholar(4, seed=seed), data, max_epochs=1)
    assert sorted(seen) == sorted(set(TEXTS))
    assert seen == sorted(seen, key=len, reverse=True)
    assert isinstance(data.rows().inputs["vectors"], np.memmap)
    np.testing.assert_array_equal(data.rows().inputs["vectors"], [*VECTORS, *VECTORS, np.zeros(6)])


def test_a_checkpoint_asks_for_the_users_own_function_again(tmp_path, make_trainer):
    model, path = Scholar(4, seed=0), tmp_path / "model.ckpt"
    fit_quietly(model, TextDataModule(TEXTS, embeddings=theme_vectors), max_epochs=2).save_checkpoint(path)
    loaded, expected = Scholar.load_from_checkpoint(path), model.transform(TEXTS)
    with pytest.raises(ValueError, match="Pass them again as `embeddings`"):
        loaded.transform(TEXTS)
    with pytest.raises(ValueError, match="5 numbers, but the model was fitted on 6"):
        loaded.transform(TEXTS, VECTORS[:, :5])
    assert loaded.transform(TEXTS, VECTORS).equal(expected)
    assert Scholar.load_from_checkpoint(path, embeddings=theme_vectors).transform(TEXTS).equal(expected)
    predicted = make_trainer().predict(loaded, TextDataModule(TEXTS, embeddings=VECTORS))
    torch.testing.assert_close(torch.cat(predicted), expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (VECTORS[1:], "but there are 80 documents"),
        (VECTORS[:, 0], "but there are 80 documents"),
        (np.where(np.arange(80)[:, None] == 7, np.nan, VECTORS), "NaN .* in row 7"),
        ([[1.0]] + VECTORS[1:].tolist(), "all of one length"),  # noqa: RUF005
        (lambda texts: np.ones(3), "return one vector for each"),
    ],
)
def test_bad_embeddings_are_refused_before_training(given, message, monkeypatch):
    monkeypatch.setattr(ContrastiveClusters, "initialise", None)
    with pytest.raises(ValueError, match=message):
        TopicModel(4, embeddings=given).fit(TEXTS)


def test_vectors_are_refused_by_a_model_that_was_fitted_without():
    with pytest.raises(ValueError, match="fitted without embeddings"):
        TopicModel(4, max_epochs=1).fit(TEXTS).transform(TEXTS, VECTORS)


@pytest.mark.parametrize("given", [None, VECTORS], ids=["tf-idf", "vectors"])
def test_a_positive_is_another_document_of_the_same_theme_and_is_encoded_as_itself(given):
    model, data = (
        ContrastiveNTM(4, sampler=NeighbourSampler(3), dropout=0),
        TextDataModule(TEXTS, embeddings=given),
    )
    model.prepare(data, seed=0)
    rows = data.training_rows().with_inputs(**model.sampler.document_inputs(data, model.device))
    batch = rows.documents(rows.numbers)
    others = batch.inputs["neighbour"]
    assert ((others.rows != batch.rows) & (others.rows % 4 == batch.rows % 4)).all()
    assert set(others.rows.tolist()) <= set(rows.numbers)
    posterior = model.encoder.sample(batch, torch.Generator())
    posterior = posterior._replace(noise=posterior.noise._replace(normal=0 * posterior.noise.normal))
    views = model.sampler(ViewInputs(batch, *[None] * 4))
    positive, negative = model.encoder.sample_views(batch, posterior, views)
    torch.testing.assert_close(
        positive, posterior.mean.softmax(1)[np.searchsorted(rows.numbers, others.rows.numpy())]
    )
    torch.testing.assert_close(negative, positive.roll(1, 0))


def test_the_batch_contrast_is_a_cross_entropy_over_cosines():
    anchor, positive = torch.rand(2, 6, 3, generator=torch.Generator().manual_seed(0))
    logits = torch.cosine_similarity(anchor[:, None], positive[None], 2) / 0.5
    expected = torch.nn.functional.cross_entropy(logits, torch.arange(6), reduction="none")
    torch.testing.assert_close(BatchContrast(0.5)(anchor, positive, None, 1.0), expected)
