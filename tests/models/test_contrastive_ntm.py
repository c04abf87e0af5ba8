"""ContrastiveNTM as a user meets it."""

import numpy as np
import pandas as pd
import pytest
import torch
from lightning.pytorch import seed_everything

from lightning_topics import BagOfWordsDataModule, ContrastiveNTM, EncoderShares, RandomStart, TextDataModule
from lightning_topics.training import fit_quietly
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


def test_training_recovers_planted_topics_that_a_random_start_lacks():
    arguments = {"initialiser": RandomStart(), "shares": EncoderShares()}
    untrained = ContrastiveNTM(4, **arguments)
    untrained.prepare(planted_data(0), seed=0)
    assert not recovers_themes(untrained.top_words(10))
    assert recovers_themes(fitted(planted_data(0), epochs=40, **arguments).top_words(10))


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


def test_rankings_follow_their_definitions():
    model = fitted(planted_data(0), shares=EncoderShares())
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


@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support is in beta")
def test_transform_is_the_same_for_any_container(model):
    texts = planted_texts(9, seed=2)
    expected, counts = model.transform(texts), model.schema.count(texts)
    dense = torch.tensor(counts.toarray())
    frame = pd.DataFrame({"id": range(9), "text": texts})
    containers = (counts, counts.tocoo(), counts.toarray(), dense, dense.to_sparse_csr(), dense.tolist())
    for same in (*containers, frame, frame["text"], np.array(texts), iter(texts)):
        torch.testing.assert_close(model.transform(same), expected)


def test_the_contrastive_term_reaches_the_weights():
    on, off = (fitted(planted_data(0), contrastive_weight=weight) for weight in (1, 0))
    assert not on.encoder.embedding.allclose(off.encoder.embedding)


def test_the_seed_fixes_the_fit():
    def run(seed):
        seed_everything(seed)
        return fitted(planted_data(0), seed=None)

    assert same_weights(run(1), run(1))
    assert not run(1).encoder.embedding.equal(run(2).encoder.embedding)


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
