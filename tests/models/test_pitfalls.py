"""Faults that users of other libraries report, for every model that each could befall.

The rows on tensors, time, covariates and leakage are also in the tests of those parts.
"""

import os
import subprocess
import sys
import tracemalloc
import unicodedata
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from lightning.pytorch import Callback
from torch.utils._python_dispatch import TorchDispatchMode

import lightning_topics as lt
from lightning_topics.training import fit_quietly
from tests.corpora import PAPER, WORDS, planted_counts, planted_data, planted_texts
from tests.oracles import npmi_by_sets

TOPIC_MODELS = ["ContrastiveClusters", "ContrastiveNTM", "GaussianNTM", "WLDA", "BATM"]
HIERARCHIES = ["NeuralNCPD", "StandardNCPD", "StandardHNCPD", "HNTF", "StandardHNMF", "NeuralNMF"]
topic_models = pytest.mark.parametrize("name", TOPIC_MODELS)
all_models = pytest.mark.parametrize("name", TOPIC_MODELS + HIERARCHIES)
train = partial(fit_quietly, accelerator="cpu", max_steps=5)


def fitted_to_texts(name, texts, language="en", **flags):
    torch.manual_seed(0)
    if name in TOPIC_MODELS:
        model, data = getattr(lt, name)(4), lt.TextDataModule(texts, val_fraction=0, language=language)
    else:
        rows = np.arange(len(texts))
        table = pd.DataFrame({"text": texts, "author": rows % 4, "date": 2000 + rows % 3})
        model, data = getattr(lt, name)((4, 2), starts=1), lt.TextTensorDataModule(table, language=language)
    train(model, data, **flags)
    return model


@cache
def planted(name):
    return fitted_to_texts(name, planted_texts())


def vocabulary(model):
    return model.vocabulary if hasattr(model, "vocabulary") else model.mode_labels[2]


@topic_models
def test_each_input_row_has_its_output_row_and_an_empty_one_gets_the_prior(name, make_trainer):
    model, texts = planted(name), ["apple pear", "", "unknown words", None, "piano"]
    shares = model.transform(texts)
    torch.testing.assert_close(shares.sum(1), torch.ones(5))
    assert shares[1:4].eq(shares[1]).all()
    torch.testing.assert_close(shares[1], torch.full((4,), 0.25), atol=0.01, rtol=0)  # the planted sizes
    assert not shares[0].allclose(shares[4])
    assert model.transform([]).shape == (0, 4)
    predicted = make_trainer().predict(model, lt.TextDataModule(texts, batch_size=2))
    torch.testing.assert_close(torch.cat(predicted), shares)


@topic_models
def test_transform_is_the_same_alone_in_a_batch_and_in_either_mode(name):
    model, texts = planted(name), planted_texts(9, seed=2)
    expected = model.transform(texts)
    torch.testing.assert_close(torch.cat([model.transform(text) for text in texts]), expected)
    for training in (False, True):
        model.train(training)
        assert model.transform(texts).equal(expected)
        assert model.training == training


AWKWARD = {
    "33 by 32": (planted_counts(33), 4, 32),
    "batches of one": (planted_counts(5), 4, 1),
    "more topics than documents and words": (planted_counts(5), 60, None),
    "one document": (planted_counts(1), 3, None),
    "one word each": (planted_counts(20, length=1), 4, None),
    "all alike": (sp.csr_matrix(np.ones((6, 40))), 4, None),
    "zeros and a million": (
        sp.vstack([planted_counts(9), np.zeros((3, 40)), planted_counts(1, 10**6)]),
        4,
        4,
    ),
    "fractions": (planted_counts(20) / 7, 1, None),
}


def assert_trains(name, case, settings, **flags):
    counts, topics, batch_size = AWKWARD[case]
    model = getattr(lt, name)(topics, seed=0, **settings)
    data = lt.BagOfWordsDataModule(counts, WORDS, val=counts, batch_size=batch_size)
    assert train(model, data, max_steps=6, **flags).callback_metrics["val/npmi_strict"].isfinite()
    for rows in (model.transform(counts), model.topic_word()):
        torch.testing.assert_close(rows.sum(1), rows.new_ones(len(rows)))


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize(
    ("name", "settings"),
    [*((name, {}) for name in TOPIC_MODELS), ("ContrastiveNTM", PAPER)],
    ids=[*TOPIC_MODELS, "paper"],
)
def test_awkward_sizes_train_to_finite_topics(name, settings, case):
    assert_trains(name, case, settings)


@topic_models
@pytest.mark.parametrize("precision", ["64-true", "bf16-mixed"])
def test_extreme_counts_stay_finite_in_other_precisions(name, precision):
    assert_trains(name, "zeros and a million", {}, precision=precision)


class Spoil(Callback):
    def on_train_batch_start(self, trainer, model, *_):
        for weight in model.parameters():
            weight.data.fill_(np.nan)


@pytest.mark.parametrize("name", [*TOPIC_MODELS, "NeuralNCPD", "NeuralNMF"])
def test_a_loss_that_is_not_finite_stops_the_run_with_a_cause(name):
    with pytest.raises(FloatingPointError, match=r"not finite.*learning_rate"):
        fitted_to_texts(name, planted_texts(), callbacks=[Spoil()])


@topic_models
@pytest.mark.parametrize("stage", ["val", "test"])
def test_logged_scores_equal_those_recomputed_from_top_words(name, stage, make_trainer):
    held_out = planted_counts(23, length=4, seed=3)
    model, data = getattr(lt, name)(6, seed=0), planted_data(batch_size=7, test=held_out)
    trainer = make_trainer(max_steps=3)
    trainer.fit(model, data)
    (logged,) = (trainer.validate if stage == "val" else trainer.test)(model, data, verbose=False)
    top = [[model.vocabulary.index(word) for word in topic] for topic in model.top_words(10)]
    counts = data.counts(stage).toarray()
    assert logged[f"{stage}/npmi"] == pytest.approx(npmi_by_sets(top, counts).mean(), abs=1e-6)
    assert logged[f"{stage}/npmi_strict"] == pytest.approx(npmi_by_sets(top, counts, -1).mean(), abs=1e-6)
    assert logged[f"{stage}/diversity"] == pytest.approx(len({word for topic in top for word in topic}) / 60)


class CompareBatch(Callback):
    compared = 0

    def tensors(self, batch):
        return [batch.values.to_dense()] if hasattr(batch, "values") else batch[:4]

    def on_train_batch_start(self, trainer, model, batch, batch_idx):
        self.before = [tensor.clone() for tensor in self.tensors(batch)]

    def on_train_batch_end(self, trainer, model, outputs, batch, batch_idx):
        torch.testing.assert_close(list(self.tensors(batch)), self.before, rtol=0, atol=0)
        self.compared += 1


@all_models
def test_a_step_leaves_its_batch_alone(name):
    fitted_to_texts(name, planted_texts(), callbacks=[check := CompareBatch()])
    assert check.compared


def all_weights():
    return {name: fitted_to_texts(name, planted_texts()).state_dict() for name in TOPIC_MODELS + HIERARCHIES}


def test_a_new_process_with_another_hash_seed_finds_the_same_weights(tmp_path):
    code = (
        "import sys; from tests.models.test_pitfalls import *; torch.save(all_weights(), sys.argv[1]);"
        "[getattr(lt, name) for name in lt.__all__];"
        "assert not {'wandb', 'datasets', 'plotly', 'sentence_transformers'} & set(sys.modules)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1234"}
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", code, tmp_path / "w"], check=True, env=environment, cwd=root)
    torch.testing.assert_close(torch.load(tmp_path / "w"), all_weights(), rtol=0, atol=0)


@all_models
def test_words_of_any_script_reach_the_model_whole(name):
    texts = [
        "café crème",
        unicodedata.normalize("NFD", "café crème"),
        "हिन्दी भाषा",
        "اللغة العربية",
        "主题模型",
    ]
    expected = ["café", "crème", "हिन्दी", "भाषा", "اللغة", "العربية", "主题", "模型"]
    assert vocabulary(fitted_to_texts(name, texts * 4)) == sorted(expected)


@all_models
def test_another_languages_function_words_make_no_topic(name):
    texts = [
        "der die und regierung",
        "das ein mit schule",
        "nicht ist sich wasser",
        "auch aber dem markt",
    ] * 6
    assert vocabulary(fitted_to_texts(name, texts, "auto")) == ["markt", "regierung", "schule", "wasser"]


@topic_models
def test_held_out_documents_reach_neither_the_vocabulary_nor_the_weights(name):
    texts = planted_texts()
    held_out = lt.TextDataModule(texts).corpus.splits > 0
    changed = [text + " secret apple" * int(hidden) for text, hidden in zip(texts, held_out, strict=True)]
    models = [getattr(lt, name)(4, seed=0) for _ in range(2)]
    for model, source in zip(models, (texts, changed), strict=True):
        train(model, lt.TextDataModule(source), max_steps=12)
    torch.testing.assert_close(*(model.state_dict() for model in models), rtol=0, atol=0)


class LargestTensor(TorchDispatchMode):
    entries = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if isinstance(result, torch.Tensor) and result.layout == torch.strided:
            self.entries = max(self.entries, result.numel())
        return result


@all_models
def test_sparse_data_is_never_made_dense(name):
    rng = np.random.default_rng(0)
    shape = (20_000, 4_000) if name in TOPIC_MODELS else (400, 100, 400)
    entries = sp.coo_array((np.ones(50_000), [rng.integers(size, size=50_000) for size in shape]), shape)
    if name in HIERARCHIES:
        entries.data[:3] = 1000, 2000, 3000  # three clear components, since a fit to noise takes every sweep
    tracemalloc.start()
    try:
        with LargestTensor() as largest:
            if name in TOPIC_MODELS:
                model = getattr(lt, name)(4)
                train(model, lt.BagOfWordsDataModule(entries, range(shape[1]), val=entries), max_steps=1)
                model.transform(entries)
            else:
                train(getattr(lt, name)((3, 2), starts=1), lt.TensorDataModule(entries), max_steps=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0 < largest.entries < np.prod(shape) / 4
    assert peak < 2 * np.prod(shape)  # half of a float32 array


@topic_models
@pytest.mark.parametrize(
    ("words", "arguments", "message"),
    [
        (1, {}, "2 words or more, not 1"),
        (100_001, {"num_topics": 1000}, "1,000 topics × 100,001 words"),
        (40, {"hidden_size": 10**6}, "hidden_size=1,000,000"),
    ],
)
def test_sizes_past_the_limits_are_named(name, words, arguments, message):
    if name == "ContrastiveClusters" and "hidden_size" in arguments:
        name = "Scholar"  # the former has no hidden layer
    with pytest.raises(ValueError, match=message):
        train(getattr(lt, name)(**arguments), lt.BagOfWordsDataModule(sp.eye(3, words), range(words)))


def test_a_vocabulary_past_the_limit_is_named():
    with pytest.raises(ValueError, match="1,000,001 words is past the limit"):
        train(lt.ContrastiveNTM(2), lt.BagOfWordsDataModule(sp.eye(3, 10**6 + 1), range(10**6 + 1)))
