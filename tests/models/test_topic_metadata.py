"""Labels and covariates."""

import numpy as np
import pandas as pd
import pytest
import torch

from lightning_topics import WLDA, BagOfWordsDataModule, ContrastiveNTM, Scholar, TextDataModule
from lightning_topics.text.corpus.metadata import Column
from lightning_topics.training import fit_quietly
from tests.corpora import WORDS, planted_counts, planted_texts, same_weights

EVERYTHING = {"label_column": "theme", "prior_covariates": ["desk"], "topic_covariates": ["dialect", "age"]}


def table():
    """`desk` tells the theme, and `dialect` adds a word whatever the theme."""
    rows = np.arange(160)
    dialect = np.where(rows // 4 % 2, "north", "south")
    texts = [f"{text} {word}ish" for text, word in zip(planted_texts(), dialect, strict=True)]
    desk = np.where(rows % 4, "other", "fruit")
    return pd.DataFrame({"text": texts, "theme": rows % 4, "desk": desk, "dialect": dialect, "age": rows % 7})


def fitted(source, epochs, columns=EVERYTHING, **arguments):
    model = ContrastiveNTM(4, seed=0, **arguments)
    return model, fit_quietly(
        model, TextDataModule(source, max_df=1.0, **columns), max_epochs=epochs, accelerator="cpu"
    )


@pytest.fixture(scope="module")
def run():
    return fitted(table(), 15, interactions=True)


def test_each_kind_of_metadata_learns_its_own_effect(run):
    model, frame = run[0], table()
    layers, shares = model.metadata, model.transform(frame)
    assert (layers.label_logits(shares).argmax(1).numpy() == frame["theme"]).mean() > 0.95
    assert (layers.prior[0] - layers.prior[1]).argmax() == shares[::4].mean(0).argmax()
    overall = layers.deviations[:3] + layers.deviations[3:].view(4, 3, -1).mean(0)
    north = overall[0] - overall[1]
    assert [model.vocabulary[word] for word in (north.argmax(), north.argmin())] == ["northish", "southish"]
    assert layers.deviations[3:].abs().min(1).values.gt(0).all()


def test_a_held_out_label_reaches_nothing(make_trainer):
    honest = table()
    held_out = TextDataModule(honest).corpus.rows("val").numbers
    spoilt = honest.assign(theme=honest["theme"].mask(honest.index.isin(held_out), 99))
    (first, one), (second, two) = (fitted(source, 2, encode_labels=True) for source in (honest, spoilt))
    assert same_weights(first, second)
    assert one.callback_metrics["val/loss"] == two.callback_metrics["val/loss"]
    assert first.metadata.embedding[:4].abs().sum() > 0  # training labels did reach the encoder
    expected = first.transform(honest.drop(columns="theme"))
    assert first.transform(honest).equal(expected)
    torch.testing.assert_close(torch.cat(make_trainer().predict(first, TextDataModule(spoilt))), expected)


def test_covariates_at_prediction(run, tmp_path):
    run[1].save_checkpoint(tmp_path / "model.ckpt")
    model, frame = ContrastiveNTM.load_from_checkpoint(tmp_path / "model.ckpt"), table()[:3]
    assert model.transform(frame.astype(str)).equal(run[0].transform(frame))
    missing = model.transform(frame.assign(desk=None, dialect=" ", age=np.nan))
    assert missing.equal(model.transform(list(frame["text"])))
    assert not missing.equal(model.transform(frame))
    with pytest.raises(
        ValueError, match="'desk' holds 'sport', but the model was fitted on 'fruit', 'other'"
    ):
        model.transform(frame.assign(desk="sport"))
    with pytest.raises(ValueError, match=r"'old' in column 'age'.*fitted on numbers"):
        model.transform(frame.assign(age="old"))
    with pytest.raises(ValueError, match="no column 'age'"):
        model.transform(frame.drop(columns="age"))


def test_a_missing_covariate_is_coded_as_the_training_mean():
    frame = pd.DataFrame({"size": ["1", "", "3,0", "8"], "kind": ["a", "b", None, "b"]})
    size, kind = (Column.fit(frame, name, "prior", np.arange(3)).encode(frame) for name in frame)
    assert size.tolist() == [[-1], [0], [1], [6]]
    assert kind.tolist() == [[0.5, -0.5], [-0.5, 0.5], [0, 0], [-0.5, 0.5]]


@pytest.mark.parametrize("role", ["label_column", "prior_covariates", "topic_covariates"])
def test_counts_take_each_kind_alone_from_a_table(role, make_trainer):
    columns = {role: "desk" if role == "label_column" else ["desk"]}
    model, data = Scholar(4), BagOfWordsDataModule(planted_counts(), WORDS, metadata=table(), **columns)
    make_trainer(max_epochs=1, precision="bf16-mixed").fit(model, data)
    learnt = {"label_column": "classifier", "prior_covariates": "prior", "topic_covariates": "deviations"}[
        role
    ]
    assert getattr(model.metadata, learnt).abs().sum() > 0


@pytest.mark.parametrize(
    ("model", "columns", "message"),
    [
        (Scholar(4), {"label_column": "class"}, "The columns are 'text', 'theme'"),
        (Scholar(4), {"prior_covariates": "desk"}, "lists of column names"),
        (Scholar(4), {"label_column": "desk", "prior_covariates": ["desk"]}, "predict itself"),
        (Scholar(4, interactions=True), {}, "needs topic_covariates"),
        (WLDA(4), {"label_column": "theme"}, "uses no labels"),
    ],
)
def test_bad_metadata_is_explained(model, columns, message):
    with pytest.raises(ValueError, match=message):
        fit_quietly(model, TextDataModule(table(), **columns), max_epochs=1)
