"""ContrastiveNTM as a user meets it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from lightning.pytorch import seed_everything

from lightning_topics import BagOfWordsDataModule, ContrastiveNTM, TextDataModule
from lightning_topics.estimator import fit_quietly
from tests.corpora import (
    PAPER,
    WORDS,
    planted_counts,
    planted_data,
    planted_texts,
    recovers_themes,
    same_weights,
)


def fitted(data, epochs=2, topics=4, **arguments):
    model = ContrastiveNTM(topics, **{"seed": 0} | arguments)
    fit_quietly(model, data, max_epochs=epochs, accelerator="cpu")
    return model


@pytest.fixture(scope="module")
def model():
    return fitted(TextDataModule(planted_texts()), epochs=10)


def test_it_recovers_planted_topics_and_their_documents(model):
    assert recovers_themes(model.top_words(10))
    chosen = model.transform(planted_texts(40, seed=5)).argmax(1).view(10, 4)
    assert len(chosen[0].unique()) == 4
    assert (chosen == chosen[0]).all()


def test_the_published_settings_recover_them_too():
    assert recovers_themes(
        fitted(planted_data(0), epochs=60, **PAPER | {"learning_rate": 0.01}).top_words(10)
    )


@pytest.mark.parametrize("length", [3, 300])
def test_short_and_long_documents_get_distinct_proportions(length):
    counts = planted_counts(400, length)
    model = fitted(BagOfWordsDataModule(counts, WORDS), epochs=10)
    assert recovers_themes(model.top_words(10))
    assert model.transform(counts).max(1).values.mean() > 0.55


def test_rankings_follow_their_definitions(model):
    weights, background = (part.detach().numpy() for part in model.topic_parameters())
    probs = np.exp(weights + background)
    probs /= probs.sum(1, keepdims=True)
    np.testing.assert_allclose(model.topic_word(), probs, rtol=1e-4)
    scores = {
        "weight": weights,
        "probability": probs,
        "relevance": probs * np.log(probs / np.exp(background)),
    }
    for ranking, score in scores.items():
        assert model.top_words(5, ranking) == np.array(model.vocabulary)[np.argsort(-score)[:, :5]].tolist()
    assert model.top_words(5) == model.top_words(5, "relevance")
    with pytest.raises(ValueError, match="relevance, probability, weight"):
        model.top_words(5, "best")


def test_transform_keeps_rows_and_gives_empty_ones_the_prior(model):
    shares = model.transform(["apple pear", "", "unknown words", None, "piano"])
    torch.testing.assert_close(shares.sum(1), torch.ones(5))
    assert shares[1:4].eq(0.25).all()
    assert shares[0].argmax() != shares[4].argmax()
    assert model.transform([]).shape == (0, 4)


def test_transform_is_the_same_for_any_container_batch_or_mode(model):
    texts = planted_texts(9, seed=2)
    expected, counts = model.transform(texts), model.count(texts)
    dense = torch.tensor(counts.toarray())
    frame = pd.DataFrame({"id": range(9), "text": texts})
    containers = (counts, counts.tocoo(), counts.toarray(), dense, dense.to_sparse_csr(), dense.tolist())
    for same in (*containers, frame, frame["text"], np.array(texts), iter(texts)):
        torch.testing.assert_close(model.transform(same), expected)
    torch.testing.assert_close(torch.cat([model.transform(text) for text in texts]), expected)
    for training in (True, False):
        model.train(training)
        assert model.transform(texts).equal(expected)
        assert model.training == training


def test_the_contrastive_term_reaches_the_weights():
    on, off = (fitted(planted_data(0), contrastive_weight=weight) for weight in (1, 0))
    assert not on.encoder.embedding.allclose(off.encoder.embedding)


def test_the_seed_fixes_the_fit():
    def run(seed):
        seed_everything(seed)
        return fitted(planted_data(0), seed=None)

    assert same_weights(run(1), run(1))
    assert not run(1).encoder.embedding.equal(run(2).encoder.embedding)


def test_a_new_process_with_another_hash_seed_finds_the_same_weights(tmp_path):
    code = (
        "import sys, torch; from tests.models.test_contrastive_ntm import *;"
        "torch.save(fitted(TextDataModule(planted_texts())).state_dict(), sys.argv[1]);"
        "import lightning_topics as lt; [getattr(lt, name) for name in lt.__all__];"
        "assert not {'wandb', 'datasets', 'plotly', 'transformers'} & set(sys.modules)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1234"}
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "w"],
        check=True,
        env=environment,
        cwd=Path(__file__).parents[2],
    )
    expected = fitted(TextDataModule(planted_texts())).state_dict()
    torch.testing.assert_close(torch.load(tmp_path / "w"), expected, rtol=0, atol=0)


@pytest.mark.parametrize("settings", [{}, PAPER], ids=["default", "paper"])
@pytest.mark.parametrize(
    ("counts", "topics", "batch_size"),
    [
        (planted_counts(33), 4, 32),
        (planted_counts(5), 4, 1),
        (planted_counts(5), 60, None),
        (planted_counts(1), 3, None),
        (planted_counts(20, length=1), 4, None),
        (sp.csr_matrix(np.ones((6, 40))), 4, None),
        (sp.vstack([planted_counts(20), np.zeros((3, 40)), planted_counts(1, length=10**6)]), 4, 8),
        (planted_counts(20) / 7, 1, None),
    ],
    ids=[
        "33 by 32",
        "batches of one",
        "more topics",
        "one document",
        "one word each",
        "all alike",
        "huge",
        "fractions",
    ],
)
def test_awkward_sizes_train_to_finite_topics(counts, topics, batch_size, settings):
    model = fitted(
        BagOfWordsDataModule(counts, WORDS, val=counts, batch_size=batch_size), topics=topics, **settings
    )
    for rows in (model.transform(counts), model.topic_word()):
        torch.testing.assert_close(rows.sum(1), torch.ones(len(rows)))


def test_a_loss_that_is_not_finite_stops_the_run_with_a_cause():
    with pytest.raises(FloatingPointError, match=r"not finite.*learning_rate"):
        fitted(planted_data(0), learning_rate=1e30)


@pytest.mark.parametrize(
    "arguments",
    [
        {"num_topics": 0},
        {"num_topics": 2.5},
        {"num_topics": 10**6},
        {"dropout": 1.0},
        {"alpha": 0},
        {"seed": -1},
    ],
)
def test_a_bad_argument_is_named(arguments):
    with pytest.raises(ValueError, match=f"{next(iter(arguments))}="):
        ContrastiveNTM(**arguments)


def test_sizes_past_the_limits_are_named():
    with pytest.raises(ValueError, match="2 words or more, not 1"):
        fitted(BagOfWordsDataModule(np.ones((5, 1)), ["only"]))
    with pytest.raises(ValueError, match="1,000 topics × 100,001 words"):
        fitted(BagOfWordsDataModule(sp.eye(3, 100_001), range(100_001)), topics=1000)


def test_an_unfitted_model_says_so(make_trainer):
    with pytest.raises(ValueError, match="not fitted"):
        ContrastiveNTM().transform(["apple"])
    with pytest.raises(ValueError, match="not fitted"):
        make_trainer().predict(ContrastiveNTM(), planted_data())


def test_a_fitted_model_reads_new_texts_in_its_own_vocabulary(model, make_trainer):
    texts = ["Zebra, wolf and something new", "", "the"]
    predicted = torch.cat(make_trainer().predict(model, TextDataModule(texts, batch_size=2)))
    torch.testing.assert_close(predicted, model.transform(texts))
    with pytest.raises(ValueError, match="another vocabulary"):
        make_trainer().predict(model, BagOfWordsDataModule(planted_counts(), WORDS))
