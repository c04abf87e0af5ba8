"""Shares as a measurement: sizes, mixes, new documents, and what the Trainer's checkpoints hold."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.tuner import Tuner

from lightning_topics import ContrastiveNTM, EncoderShares, Scholar, TextDataModule, TopicModel
from lightning_topics.analysis.evaluation import share_scores
from lightning_topics.training import fit_quietly
from tests.corpora import THEMES, planted_data, planted_texts
from tests.stored import FIXTURES, TABLE

SIZES = [0.7, 0.15, 0.1, 0.05]


def counts_of(mixes, length, seed=0):
    rng, topics = np.random.default_rng(seed), 0.05 / 120 + 0.95 / 30 * np.repeat(np.eye(4), 30, 1)
    return sp.csr_matrix([rng.multinomial(length, mix @ topics) for mix in mixes])


def unequal(size):
    return np.eye(4)[np.repeat(range(4), (np.array(SIZES) * size).astype(int))]


@pytest.mark.parametrize("length", [8, 80])
def test_unequal_sizes_are_measured_in_old_and_new_documents(length):
    model = TopicModel(4, random_state=0).fit(counts_of(unequal(600), length))
    np.testing.assert_allclose(np.sort(model.sizes_)[::-1], SIZES, atol=0.02)
    new = model.transform(counts_of(np.repeat(np.eye(4), 50, 0), length, seed=1))
    np.testing.assert_allclose(new.mean(0), 0.25, atol=0.02)
    assert new.max(1).mean() > 0.95


def test_the_encoders_shares_stay_even():
    model = TopicModel(4, random_state=0, model=ContrastiveNTM, model_args={"shares": EncoderShares()})
    assert model.fit(counts_of(unequal(600), 20)).sizes_.max() < 0.5


def test_mixed_documents_keep_their_mix():
    mixes = np.random.default_rng(0).dirichlet([0.4] * 4, 500)
    assert (
        share_scores(TopicModel(4, random_state=0).fit_transform(counts_of(mixes, 100)), mixes)["overlap"]
        > 0.87
    )


def test_a_mixed_text_among_pure_ones_keeps_its_mix_and_a_blank_one_has_no_topic():
    model = TopicModel(4, random_state=0).fit(planted_texts())
    texts = [" ".join(THEMES[0] + THEMES[1]), "apple pear plum", "", "unheard words"]
    shares = model.transform(texts)
    np.testing.assert_allclose(np.sort(shares[0])[-2:], 0.5, atol=0.05)
    assert shares[1].max() > 0.95
    np.testing.assert_allclose(shares[2], model.sizes_, atol=0.01)
    assert model.main_topics(texts).tolist() == [*shares[:2].argmax(1), -1, -1]
    assert set(model.top_words(10)[shares[1].argmax()]) == set(THEMES[0])


def test_fit_transform_is_fit_then_transform_for_any_container():
    texts = planted_texts(60)
    expected = TopicModel(4, random_state=0).fit(texts).transform(texts)
    for same in iter(texts), np.array(texts)[:, None], pd.DataFrame({"body": texts}):
        np.testing.assert_allclose(TopicModel(4, random_state=0).fit_transform(same), expected, atol=1e-12)


def test_every_checkpoint_of_a_run_measures_and_the_last_is_the_model(make_trainer, tmp_path):
    model, every = Scholar(4, seed=0), ModelCheckpoint(tmp_path, "{epoch}", save_top_k=-1)
    texts = [text for row, text in enumerate(planted_texts(400)) if row % 4 == 0 or row < 100]
    make_trainer(max_epochs=3, callbacks=[every], enable_checkpointing=True).fit(model, TextDataModule(texts))
    first, last = (Scholar.load_from_checkpoint(tmp_path / f"epoch={epoch}.ckpt") for epoch in (0, 2))
    assert first.transform(texts).mean(0).max() == pytest.approx(100 / 175, abs=0.05)
    assert last.transform(texts).equal(model.transform(texts))
    plain = Scholar.load_from_checkpoint(tmp_path / "epoch=2.ckpt", shares=EncoderShares())
    (batch,) = model.batches(texts)
    assert plain.transform(texts).equal(model.proportions(batch))


def test_a_first_format_checkpoint_keeps_the_encoders_shares_through_the_trainer(make_trainer):
    path, model = FIXTURES / "format-1/ContrastiveNTM.ckpt", ContrastiveNTM(4, hidden_size=4)
    predicted = torch.cat(make_trainer().predict(model, TextDataModule(TABLE), ckpt_path=path))
    assert model.shares == EncoderShares()
    torch.testing.assert_close(predicted, ContrastiveNTM.load_from_checkpoint(path).transform(TABLE))


def test_fitting_on_more_documents_updates_the_idf_and_names_new_words():
    model, texts = (
        Scholar(4, seed=0),
        [f"{text} apple comet" if row % 3 == 0 else text for row, text in enumerate(planted_texts(90))],
    )
    fit_quietly(model, TextDataModule(planted_texts(40), val_fraction=0), max_epochs=1)
    with pytest.warns(UserWarning, match="ignores 1 of .* 'comet'"):
        fit_quietly(model, TextDataModule(texts, val_fraction=0), max_epochs=1)
    assert model.schema.num_documents == 90
    np.testing.assert_allclose(
        model.encoder.idf, np.log(91 / (1 + model.schema.count(texts).getnnz(0))) + 1, rtol=1e-6
    )


def test_the_tuner_and_overfitting_get_the_batches_that_they_expect(make_trainer):
    assert Tuner(make_trainer(max_epochs=1)).scale_batch_size(
        Scholar(4), datamodule=planted_data(0), max_trials=2
    )
    model, seen = Scholar(4), []
    model.on_train_batch_start = lambda batch, _: seen.append(batch.rows.tolist())
    make_trainer(max_epochs=3, overfit_batches=1).fit(model, planted_data())
    assert seen == [seen[0]] * 3


def test_a_model_of_one_corpus_gives_no_topic_to_most_of_another(shared):
    banking, questions = (
        pd.read_parquet(shared / f"data/coded/{name}.parquet")["text"] for name in ("banking", "questions")
    )
    model = TopicModel(80, random_state=0).fit(banking)
    assert np.mean(model.main_topics(banking) < 0) < 0.05
    assert np.mean(model.main_topics(questions) < 0) > 0.5
