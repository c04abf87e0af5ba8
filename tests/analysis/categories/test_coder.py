import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from lightning_topics.analysis.categories import ridge
from lightning_topics.analysis.categories.coder import Coder, fit_coder
from lightning_topics.analysis.categories.codes import code_table, joined
from lightning_topics.analysis.categories.ridge import Features, Passages, Space, fit_ridge
from lightning_topics.errors import InputError

NAMES = np.array(["Fees", "Fraud", "Login", "Post"])


def texts(rows, seed=0, signal=0.5):
    """Each category has ten words, which make up `signal` of a text."""
    rng = np.random.default_rng(seed)
    kinds = rng.integers(4, size=rows)
    counts = rng.multinomial(8, signal * np.eye(4).repeat(10, 1)[kinds] / 10 + (1 - signal) / 40)
    return featured(counts), pd.Series(NAMES[kinds])


def featured(counts):
    counts = sp.csr_matrix(counts)
    return Features(
        counts, counts @ (np.eye(4).repeat(10, 0) + np.random.default_rng(0).normal(0, 0.2, (40, 4)))
    )


def paired(rows, seed):
    """Texts of two passages."""
    parts, labels = texts(2 * rows, seed, 0.9)
    whole = featured(parts.counts[::2] + parts.counts[1::2])
    return (
        whole,
        Passages(np.arange(rows).repeat(2), parts),
        joined(code_table(labels).groupby(labels.index // 2).any()),
    )


def first(labels, count):
    return code_table(labels.where(labels.index < count))


def test_codes_are_split_and_their_spellings_joined():
    cells = pd.Series(
        ["Fees; fraud", " FEES ;;fees", None, "Fraud；NA", "Fees", " ; ", 7.0, "Fraud"], list("abcdefgh")
    )
    table = code_table(cells)
    assert joined(table).to_dict() == dict(
        zip("abcdefgh", ["Fees; Fraud", "Fees", None, "Fraud", "Fees", None, "7", "Fraud"], strict=True)
    )
    assert code_table(pd.Series([None, None])).shape == (2, 0)
    with pytest.raises(InputError, match="1,001 different categories"):
        code_table(pd.Series(range(1001)))


def test_scores_are_scikit_learns_kernel_ridge_without_the_texts_own_code():
    features, passages, labels = paired(30, 0)
    space, targets = Space.of(features), code_table(labels).to_numpy(float)[:20]
    counts = sp.vstack([features.counts, passages.features.counts], "csr")
    points, owners = space.points(featured(counts)), np.r_[:30, passages.owners]
    _, scores = fit_ridge(points, owners, np.arange(20), targets, 1.5)
    words = TfidfTransformer().fit(features.counts).transform(np.log2(1 + counts.toarray()))
    kernel = (words @ words.T).toarray() + 1.5 * rbf_kernel(points.dense, gamma=0.5)
    for point, owner in enumerate(owners):
        others = np.setdiff1d(range(20), owner)
        model = KernelRidge(ridge._PENALTY, kernel="precomputed").fit(
            kernel[np.ix_(others, others)], targets[others]
        )
        np.testing.assert_allclose(scores[point], model.predict(kernel[None, point, others])[0], atol=0.005)


def test_in_blocks_too_no_score_sees_its_own_code(monkeypatch):
    monkeypatch.setattr(ridge, "_BLOCK", 40)
    monkeypatch.setattr(ridge, "_LANDMARKS", 15)
    features, labels = texts(200)
    points, targets = Space.of(features).points(features), np.eye(4)[pd.factorize(labels, sort=True)[0][:100]]
    before = fit_ridge(points, np.arange(200), np.arange(100), targets, 1.5)[1]
    assert (NAMES[before.argmax(1)] == labels).mean() > 0.8
    targets[7] = 1 - targets[7]
    after = fit_ridge(points, np.arange(200), np.arange(100), targets, 1.5)[1]
    assert np.abs(after - before)[7].max() < 1e-4 < 0.01 < np.abs(after - before).max()


@pytest.mark.parametrize("guessed", [False, True])
def test_codes_that_mean_nothing_seem_to_be_learned_no_better_than_chance(guessed):
    features, _ = texts(400)
    labels = pd.Series(np.resize(NAMES, 400))
    guesses = pd.Series(np.arange(400) // 3) if guessed else None
    _, coding = fit_coder(features._replace(guesses=guesses), first(labels, 200))
    assert (joined(coding.tags) == labels)[:200].mean() < 0.35
    assert coding.confidence[200:].mean() < 0.4


def test_people_keep_their_codes_and_the_rest_get_a_fair_confidence():
    features, labels = texts(1000, signal=0.35)
    _, coding = fit_coder(features, first(labels, 200))
    assert coding.category[:200].tolist() == labels[:200].tolist()
    assert (coding.confidence[:200] == 1).all()
    right = (coding.category == labels)[200:].mean()
    assert right > 0.65
    assert coding.confidence[200:].mean() == pytest.approx(right, abs=0.06)


@pytest.mark.parametrize("renamed", [False, True])
def test_a_good_guess_helps_and_its_absence_does_no_harm(renamed):
    features, labels = texts(600, signal=0.2)
    guesses = labels.str.upper().where(labels.index % 10 > 0, "fees") + "!" * renamed
    coder, coding = fit_coder(features._replace(guesses=guesses), first(labels, 100))
    plain = fit_coder(features, first(labels, 100))[0].predict(features)
    assert (coding.category == labels)[100:].mean() > 0.85 > (plain.category == labels)[100:].mean()
    pd.testing.assert_frame_equal(coder.predict(features).probabilities, plain.probabilities)


def test_a_text_gets_two_categories_if_people_give_two_or_were_never_shown_such_a_text():
    features, passages, labels = paired(300, 1)
    coding = fit_coder(features, first(labels, 100), passages)[1]
    assert (coding.category == labels)[100:].mean() > 0.9
    single, kinds = texts(100, signal=0.9)
    assert (
        fit_coder(single, code_table(kinds))[0].predict(features, passages).category == labels
    ).mean() > 0.9
    coding = fit_coder(features, first(labels.str.split("; ").str[0], 100), passages)[1]
    assert coding.tags.sum(axis=1).mean() < 1.05


def test_a_stored_coder_codes_later_rows_alike_in_any_batch_and_a_wider_vocabulary():
    features, labels = texts(200)
    features = features._replace(
        shares=features.counts.toarray()[:, :5] / 8, guesses=labels.where(labels.index % 2 > 0)
    )
    coder, coding = fit_coder(features, first(labels, 100))
    np.savez(file := io.BytesIO(), **coder.to_arrays())
    stored = Coder.from_arrays(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
    counts, vectors, _, shares, guesses = (None if part is None else part[190:] for part in features)
    wider = Features(sp.hstack([counts, counts]), vectors, None, np.hstack([shares, shares]), guesses)
    np.testing.assert_allclose(stored.predict(wider).probabilities, coding.probabilities[190:], atol=1e-4)
    with pytest.raises(InputError, match="learned with vectors"):
        stored.predict(Features(counts))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_handful_of_codes_on_counts_alone(count):
    features, labels = texts(50)
    coding = fit_coder(Features(features.counts), first(labels, count))[1]
    assert np.isfinite(coding.probabilities).all(axis=None)
    assert coding.category[count:].isna().all() == (count == 1)
