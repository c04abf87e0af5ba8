"""The mixture's maths against plain transcriptions, one document at a time."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn.neighbors import NearestNeighbors

from lightning_topics.functional import mixture, mixture_fit, vectors
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Matches, guided_odds
from lightning_topics.functional.word_groups import word_groups


def drawn(seed):
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet([0.2] * 30, 4).T + 1e-4
    counts = np.array(
        [rng.poisson(rng.choice([1, 5, 60]) * topics @ rng.dirichlet([0.3] * 4)) for _ in range(9)]
    )
    parts = (
        topics,
        topics.mean(1),
        rng.uniform(0.2, 1, 30),
        rng.dirichlet([3] * 4),
        rng.uniform(-0.1, 0.2),
        0.3,
    )
    return counts, parts, rng.normal(size=(9, 4))


def dense_shares(x, topics, background, trust, sizes, cost, _, hints):
    smoothed = 0.7 * topics + 0.3 * background[:, None]
    single, mix = x @ np.log(smoothed / background[:, None]), sizes
    for _ in range(10):
        mix = (x * trust) @ (topics * mix / (topics @ mix)[:, None]) + 1e-9 * sizes
        mix = mix / mix.sum()
    mixed = expit(x @ np.log(smoothed @ mix / background) - single.max() - 4 - cost * x.sum())
    return (1 - mixed) * softmax(6 * (single + hints + np.log(sizes))) + mixed * mix


@given(seed=st.integers(0, 10_000), cells=st.sampled_from([8, 100, 2**20]))
def test_shares_follow_their_equation_however_the_batch_is_cut(seed, cells):
    counts, parts, hints = drawn(seed)
    fixed = mixture.Mixture(*(torch.tensor(part, dtype=torch.float64) for part in (*parts, 0.3, 4, 6)))
    halved = torch.tensor(hints / 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mixture, "_MOST_CELLS", cells)
        found = mixture.measure(Documents.from_csr(sp.csr_matrix(counts)), fixed, halved, halved)
    expected = [dense_shares(x, *parts, own) for x, own in zip(counts, hints, strict=True)]
    np.testing.assert_allclose(found.shares, expected, atol=1e-5)
    assert not found.placed[counts.sum(1) == 0].any()


@given(seed=st.integers(0, 10_000))
def test_a_document_is_scored_by_topics_that_were_counted_without_it(seed):
    counts = drawn(seed)[0].astype(np.float32)
    shares = np.random.default_rng(seed).dirichlet([0.5] * 3, len(counts))
    corpus = mixture_fit._Corpus(sp.csr_matrix(counts), (0.05, 0.1))
    found = mixture_fit._evidence(corpus, np.zeros((30, 3)), shares)
    for row, x in enumerate(counts):
        tallies = np.delete(counts, row, 0).T @ np.delete(shares, row, 0) + corpus.added
        lifts = 0.7 * tallies / tallies.sum(0) / corpus.background[:, None] + 0.3
        np.testing.assert_allclose(found[row], x @ np.log(lifts), atol=1e-3)


def test_completion_predicts_every_other_word_from_the_rest():
    counts, (topics, *_), _ = drawn(1)

    def infer(documents):
        seen = documents.as_sparse(30).to_dense().double() @ torch.tensor(topics) + 1
        return mixture.Measurement(seen / seen.sum(1, keepdim=True), None)

    found = mixture.completion(Documents.from_csr(sp.csr_matrix(counts)), infer, torch.tensor(topics.T))
    for score, x in zip(found, counts, strict=True):
        words = np.flatnonzero(x)
        shares = x[words[::2]] @ topics[words[::2]] + 1
        assert score == pytest.approx(np.log(topics[words[1::2]] @ shares / shares.sum()).sum())


@pytest.mark.parametrize("kind", [np.asarray, sp.csr_matrix])
def test_neighbours_are_exact_in_one_cell_and_mostly_right_in_many(kind, monkeypatch):
    rng = np.random.default_rng(0)
    points = (np.repeat(rng.normal(size=(40, 12)), 60, 0) + 0.3 * rng.normal(size=(2400, 12))).astype(
        np.float32
    )
    exact = NearestNeighbors(n_neighbors=5, metric="cosine").fit(points).kneighbors(return_distance=False)

    def recall():
        found = vectors.nearest_neighbours(kind(points).__getitem__, len(points), 5, rng)
        return (found[:, :, None] == exact[:, None]).any(2).mean()

    assert recall() > 0.999
    monkeypatch.setattr(vectors, "_CELL", 1_000)
    assert 0.8 < recall() < 0.999


def test_word_groups_recover_the_blocks_of_an_association_matrix():
    blocks = np.repeat(np.eye(40), 3, 1)
    strengths = np.linspace(1, 2, 40)[:, None]
    groups = word_groups((blocks.T @ (strengths * blocks)).astype(np.float32), 40, np.random.default_rng(0))
    assert (groups @ blocks.T / np.sqrt(3)).max(0).min() > 0.99


def test_an_entry_reaches_half_as_many_documents_as_match_it():
    odds = np.column_stack([np.linspace(9, 1, 100), np.full(100, 20), np.zeros(100)])
    matches = np.zeros((100, 2))
    matches[-10:, 0] = 1
    guided = guided_odds(odds, Matches.of(matches, None))
    assert np.flatnonzero(guided[:, 0] > guided[:, 2] + 1e-4).tolist() == [*range(5), *range(90, 100)]
    assert not (guided.argmax(1) == 1).any()
