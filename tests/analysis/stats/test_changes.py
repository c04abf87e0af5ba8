import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from lightning_topics.analysis.stats.changes import share_changes

SIZES = np.arange(1, 21) ** -1.0 / (np.arange(1, 21) ** -1.0).sum()


def waves(rng, old, new, later=SIZES):
    shares = np.vstack([rng.multinomial(1, SIZES, old), rng.multinomial(1, later, new)])
    return pd.DataFrame(shares.astype(float)), np.arange(old + new) >= old


def test_a_real_change_is_clear():
    shares, is_new = waves(np.random.default_rng(0), 3000, 1000, np.append(SIZES[:-1] * 0.9, 0))
    table = share_changes(shares, is_new)
    np.testing.assert_allclose(table[["before", "after"]].T, shares.groupby(is_new).mean())
    assert table.topic[table.clear].tolist() == [19]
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


def two_shops(rng):
    """The first shop's rows fall from 75 to 25%, and each shop's subjects stay as they were."""
    shop = pd.Series(np.repeat(["a", "b", "a", "b"], [450, 150, 150, 450]))
    first = rng.random(1200) < np.where(shop == "a", 0.6, 0.2)
    return pd.DataFrame({0: first, 1: ~first}).astype(float), np.arange(1200) >= 600, shop


def test_a_change_in_who_wrote_is_no_change_in_what_they_say():
    shares, is_new, shop = two_shops(np.random.default_rng(0))
    assert share_changes(shares, is_new).clear.all()
    table = share_changes(shares, is_new, shop)
    assert not table.clear.any()
    assert table.high[0] < -0.1
    assert table.same_mix_low[0] < 0 < table.same_mix_high[0]


def test_the_change_within_groups_is_that_of_statsmodels():
    shares, is_new, shop = two_shops(rng := np.random.default_rng(1))
    shares[0] = shares[0].mask(is_new & (rng.random(1200) < 0.2), 1)
    table = share_changes(shares, is_new, shop).loc[0]
    data = pd.DataFrame({"y": shares[0], "new": is_new.astype(float), "shop": shop})
    fit = smf.ols("y ~ new + shop", data).fit(cov_type="HC2")
    assert table.same_mix_change == pytest.approx(fit.params["new"])
    assert [table.same_mix_low, table.same_mix_high] == pytest.approx(fit.conf_int().loc["new"], abs=0.002)
    assert table.clear


def test_groups_that_one_side_lacks_are_not_compared():
    shares, is_new, shop = two_shops(np.random.default_rng(0))
    table = share_changes(shares, is_new, shop.mask(is_new & (shop == "b"), "c"))
    alone = share_changes(shares[shop == "a"], is_new[shop == "a"])
    np.testing.assert_allclose(table.same_mix_change, alone.change)
    apart = share_changes(shares, is_new, pd.Series(is_new))
    assert apart.same_mix_change.isna().all()
    assert not apart.clear.any()


def test_a_change_must_show_in_the_second_measurement_too():
    shares, is_new, _ = two_shops(np.random.default_rng(0))
    assert share_changes(shares, is_new, second=shares[::2][[1]] / 2).clear.all()
    for second in 1 - shares, pd.concat([shares[:600]] * 2, ignore_index=True):
        table = share_changes(shares, is_new, second=second)
        assert not table.clear.any()
        assert (table.same_mix_low * table.same_mix_high < 0).all()


def test_errors_can_be_widened_by_each_rows_weight_in_the_estimate():
    shares, is_new, shop = two_shops(np.random.default_rng(0))

    def widen(fit, influences):
        np.testing.assert_allclose(influences @ shares, fit.estimates)
        return fit._replace(errors=10 * fit.errors)

    assert share_changes(shares, is_new, shop, widen=widen).high[0] > 0
