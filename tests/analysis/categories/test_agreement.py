import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from lightning_topics.analysis.categories.agreement import compare_with_codes
from lightning_topics.analysis.names.typical import typical_passages
from lightning_topics.analysis.stats.topic_counts import held_out_table


def sample(seed, topics, size):
    rng = np.random.default_rng(seed)
    shares = pd.DataFrame(rng.dirichlet(np.ones(topics), size))
    main = shares.idxmax(axis=1).astype("Int64")
    codes = pd.Series(np.where(rng.random(size) < 0.6, main % 3, rng.integers(3, size=size)))
    return codes.map(dict(enumerate(["a b", "c", "d"]))), main.mask(main.index < 2), shares


def test_named_topics_are_scored_as_scikit_learn_does():
    codes, main, shares = sample(0, 3, 80)
    table, confusions, overall = compare_with_codes(codes, main, shares, {0: "a b", 1: "d", 2: "c"})
    tagged = main.map({0: "a b", 1: "d", 2: "c"}).fillna("(none)")
    precision, recall, *_ = precision_recall_fscore_support(codes, tagged, labels=table.code)
    np.testing.assert_allclose(table[["precision", "recall"]].T, [precision, recall])
    assert overall["kappa"] == pytest.approx(cohen_kappa_score(codes, tagged))
    assert overall["agreement"] == overall["held_out"] == (codes == tagged).mean()
    assert confusions.documents.sum() == (codes != tagged).sum()
    assert table.size_error[1] == pytest.approx(shares[2].mean() - (codes == "c").mean())


@pytest.mark.parametrize("seed", range(5))
def test_the_held_out_agreement_is_that_of_leaving_each_row_out(seed):
    codes, main, shares = sample(seed, 9, 30)
    hits = []
    for row in main.dropna().index:
        modes = codes[(main == main[row]).fillna(False)].drop(row).mode()
        hits.append((modes == codes[row]).mean() if len(modes) else 0)
    assert compare_with_codes(codes, main, shares, {}).overall["held_out"] == pytest.approx(sum(hits) / 30)


def test_the_fewest_topics_within_an_error_of_the_best_are_recommended():
    best, noise = np.random.default_rng(0).normal(-50, 9, 100), np.resize([1.0, -1.0], 100)
    table = held_out_table({20: best, 5: best - 0.5 + noise, 10: best - 0.05 + noise, 40: best - 1})
    assert table.num_topics[table.recommended].tolist() == [10]
    np.testing.assert_allclose(table.held_out, [-0.5, -0.05, 0, -1])
    assert table.held_out_error[0] == pytest.approx(1 / np.sqrt(99))
    sure = held_out_table({5: best - 0.3, 10: best - 0.1, 20: best})
    assert sure.recommended.tolist() == [False, True, False]


def test_typical_texts_hold_the_topics_words_and_are_no_near_copies():
    texts = ["I lost my card", "Help, I lost my card", "Thieves took a wallet", "Card stolen abroad today"]
    passages = pd.DataFrame({"row": range(5), "text": [*texts, texts[0].upper()], "known_words": 3})
    assert typical_passages(passages, np.ones(5), ["lost", "card"], lambda some: some["text"].tolist()) == [
        0,
        3,
        2,
        1,
    ]


def test_a_row_with_two_codes_agrees_on_either_and_an_entry_keeps_its_code():
    codes, main = pd.Series(["a; b", "A;c", "b", "c", "a"]), pd.Series([1, 1, 1, 2, 2], dtype="Int64")
    table, confusions, overall = compare_with_codes(codes, main, pd.DataFrame(np.eye(3)[main]), {2: "c"})
    assert table[["code", "topics", "matched_by", "coded"]].to_numpy().tolist() == [
        ["a", "1", "rows", 3],
        ["b", "", "", 2],
        ["c", "2", "name", 2],
    ]
    assert overall["agreement"] == 0.6
    assert confusions.to_numpy().tolist() == [["b", "a", 1], ["a", "c", 1]]
