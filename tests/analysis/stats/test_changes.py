import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lightning_topics.analysis.stats.changes import share_changes

SIZES = np.arange(1, 21) ** -1.0 / (np.arange(1, 21) ** -1.0).sum()


def waves(rng, old, new, later=SIZES):
    shares = np.vstack([rng.multinomial(1, SIZES, old), rng.multinomial(1, later, new)])
    return pd.DataFrame(shares.astype(float)), np.arange(old + new) >= old


def test_a_real_change_is_clear_and_a_new_topic_is_marked():
    shares, is_new = waves(np.random.default_rng(0), 3000, 1000, np.append(SIZES[:-1] * 0.9, 0))
    table = share_changes(shares, is_new, [19])
    np.testing.assert_allclose(table[["before", "after"]].T, shares.groupby(is_new).mean())
    assert table.topic[table.clear].tolist() == table.topic[table.new].tolist() == [19]
    assert table.low[19] < 0.9 * SIZES[-1] + 0.1 - SIZES[-1] < table.high[19]


@pytest.mark.parametrize("new", [15, 300])
def test_chance_is_seldom_announced_even_in_a_small_wave(new):
    rng = np.random.default_rng(0)
    assert sum(share_changes(*waves(rng, 600, new)).clear.any() for _ in range(100)) <= 8


def test_authors_who_write_in_both_waves_are_compared_with_themselves():
    rng = np.random.default_rng(0)
    values = rng.random((2, 12, 1)) + rng.normal(0, 0.01, (2, 12, 5))
    authors = pd.Series(np.tile(np.arange(12).repeat(5), 2))
    table = share_changes(pd.DataFrame(values.ravel()), np.arange(120) >= 60, clusters=authors)
    expected = stats.ttest_rel(values[1].mean(1), values[0].mean(1)).confidence_interval()
    assert table.loc[0, ["low", "high"]].tolist() == pytest.approx(expected)


def test_each_wave_has_its_own_scale_of_weights():
    shares, is_new = waves(rng := np.random.default_rng(0), 200, 100)
    weights = rng.lognormal(size=300)
    table = share_changes(shares, is_new, weights=weights)
    pd.testing.assert_frame_equal(table, share_changes(shares, is_new, weights=weights * (1 + 99 * is_new)))
    np.testing.assert_allclose(table.after, np.average(shares[is_new], 0, weights[is_new]))


@pytest.mark.parametrize(("new", "authors"), [(0, None), (1, None), (30, [*range(50), *[50] * 30])])
def test_a_wave_of_one_row_or_one_author_has_no_interval(new, authors):
    table = share_changes(*waves(np.random.default_rng(0), 50, new), clusters=authors and pd.Series(authors))
    assert table.low.isna().all()
    assert not table.clear.any()
