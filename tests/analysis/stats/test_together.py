import numpy as np
import pandas as pd
import pytest

from lightning_topics.analysis.stats.together import raised_together


def mentions(rng, most, rows=1500):
    """Texts of unequal length, whose passages draw topics of unequal size independently."""
    sizes = 1 / np.arange(1, 13)
    return pd.DataFrame(rng.multinomial(rng.integers(1, most + 1, rows), sizes / sizes.sum()) > 0)


@pytest.mark.parametrize("most", [1, 2, 4, 30])
def test_length_alone_ties_no_topics(most):
    rng = np.random.default_rng(0)
    assert sum(len(raised_together(mentions(rng, most))) > 0 for _ in range(20)) <= 1


def test_a_planted_pair_is_found_unless_one_author_or_no_weight_is_behind_it():
    table = mentions(np.random.default_rng(0), 3)
    table.loc[:59] = np.isin(table.columns, [5, 8])
    found = raised_together(table)
    assert found[["topic", "other"]].to_numpy().tolist() == [[5, 8], [8, 5]]
    assert found.documents[0] == (table[5] & table[8]).sum()
    assert found.lift[0] > 3
    assert raised_together(table, pd.Series(table.index % 50)).equals(found)
    assert raised_together(table, pd.Series(table.index // 60)).empty
    assert raised_together(table, weights=table.index >= 60).empty
