import runpy

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import entropy, ttest_ind

import lightning_topics as lt
from lightning_topics.analysis import evaluation
from lightning_topics.training import fit_quietly
from tests.corpora import THEMES, WORDS, planted_counts, planted_data, planted_texts
from tests.oracles import npmi_by_sets


def fitted(kind, epochs=15):
    model = kind(4, seed=0)
    fit_quietly(model, planted_data(0), max_epochs=epochs, accelerator="cpu")
    return model


def test_linking_is_greedy_and_stops_at_the_threshold():
    first, second = np.array([[0.5, 0.5], [0.7, 0.3]]), np.array([[0.1, 0.9], [0.62, 0.38], [0.0, 1.0]])
    links = evaluation.align_topics(first, second)
    assert links[["first", "second"]].to_numpy().tolist() == [[1, 1], [0, 0]]  # 0 is also nearest to 1
    middle = (first[0] + second[0]) / 2
    assert links["divergence"][1] == pytest.approx(
        (entropy(first[0], middle, 2) + entropy(second[0], middle, 2)) / 2
    )
    assert len(evaluation.align_topics(first, second, threshold=0.1)) == 1


def test_the_p_value_is_welchs():
    first, second = [0.31, 0.33, 0.30], [0.27, 0.29, 0.28, 0.31]
    assert evaluation.seed_p_value(first, second) == pytest.approx(
        ttest_ind(first, second, equal_var=False).pvalue
    )
    assert np.isnan(evaluation.seed_p_value([0.3], second))


def test_f1_agrees_with_the_reference_scorer(shared):
    rng = np.random.default_rng(0)
    shares, labels = rng.dirichlet([1] * 5, 200), rng.integers(3, size=200)
    arguments = shares[:150], labels[:150], shares[150:], labels[150:]
    assert (
        evaluation.forest_f1(*arguments)
        == runpy.run_path(str(shared / "score.py"))["document_scores"](*arguments)["f1"]
    )


@pytest.mark.parametrize("kind", [lt.Scholar, lt.WLDA])
def test_perplexity_lies_between_the_true_and_the_uniform_one(kind):
    true = np.exp(entropy([0.0925] * 10 + [0.0025] * 30))
    assert true * 0.9 < evaluation.perplexity(fitted(kind), planted_counts(50, length=10, seed=9)) < 30


def test_perplexity_scores_only_the_words_that_did_not_give_the_shares():
    model = lt.Scholar(4, seed=0, shares=lt.EncoderShares())
    fit_quietly(model, planted_data(0), max_epochs=2, accelerator="cpu")
    counts, logs = planted_counts(20, seed=9).toarray(), []
    for row in counts:
        words, seen = np.flatnonzero(row), row.copy()
        seen[words[1::2]] = 0
        logs += (model.transform(seen[None]) @ model.topic_word())[0, words[1::2]].log().tolist()
    assert evaluation.perplexity(model, counts) == pytest.approx(np.exp(-np.mean(logs)), rel=1e-4)
    with pytest.raises(ValueError, match="two words"):
        evaluation.perplexity(model, ["apple", ""])


def test_npmi_in_an_outside_corpus():
    counts = np.hstack([planted_counts(30).toarray(), np.zeros((30, 1))])
    topics = [["apple", "pear", "absent"], ["wolf", "apple", "lynx"]]
    columns = [[[*WORDS, "absent"].index(word) for word in topic] for topic in topics]
    found = evaluation.reference_npmi(topics, planted_texts(30), unseen=-1)
    np.testing.assert_allclose(found, npmi_by_sets(columns, counts, -1))


def test_an_intruder_is_the_one_word_from_another_theme():
    theme = {word: number for number, words in enumerate(THEMES) for word in words}
    questions = evaluation.intrusion_questions(fitted(lt.Scholar))
    assert questions["topic"].tolist() == [0, 1, 2, 3]
    for _, *words, intruder in questions.to_numpy().tolist():
        (own,) = {theme[word] for word in words if word != intruder}
        assert (len(set(words)), intruder in words, theme[intruder] != own) == (6, True, True)


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_equal_the_reference_scorers(shared, seed):
    reference, rng = runpy.run_path(str(shared / "score.py")), np.random.default_rng(seed)
    shares, labels = rng.dirichlet([0.3] * 7, 200), rng.choice(list("abcd"), 200, p=[0.6, 0.2, 0.15, 0.05])
    counts, top = sp.csr_matrix(rng.poisson(0.15, (60, 40))), rng.random((5, 40)).argsort(1)
    for name, arguments in (
        ("share_scores", (shares, labels)),
        ("share_scores", (shares, rng.dirichlet([0.3] * 4, 200))),
        ("topic_scores", (top, counts)),
        ("document_scores", (shares[:120], labels[:120], shares[120:], labels[120:])),
    ):
        assert getattr(evaluation, name)(*arguments) == pytest.approx(reference[name](*arguments))


def test_share_scores_of_exact_and_of_flat_shares():
    labels = np.repeat([0, 1], [30, 10])
    exact = evaluation.share_scores(np.eye(2)[labels], labels)
    assert exact == pytest.approx({"overlap": 1, "effect": 1, "size_error": 0, "found": 1, "nmi": 1})
    flat = evaluation.share_scores(np.full((40, 2), 0.5), labels)
    assert flat == pytest.approx({"overlap": 0.75, "effect": 0, "size_error": 0.25, "found": 0.5, "nmi": 0})
