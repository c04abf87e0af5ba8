import numpy as np
import pandas as pd
import pytest

from lightning_topics.analysis.categories.corrected import (
    CodedSample,
    category_changes,
    category_contrasts,
    category_effects,
    category_shares,
    category_summary,
)
from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.time_bins import bin_dates
from tests.analysis.effects import estimate_effects

SIZE = 3000
RNG = np.random.default_rng(999)
GROUPS = pd.Series(RNG.choice(["a", "b", "small"], SIZE, p=[0.5, 0.42, 0.08]), name="kind")
KINDS = np.where((GROUPS == "b") & (RNG.random(SIZE) < 0.3), 1, RNG.choice(3, SIZE, p=[0.8, 0.185, 0.015]))
TRUTH = pd.DataFrame(np.eye(3, dtype=bool)[KINDS], columns=["usual", "fees", "rare"])
# The coder misses a fifth of the rows, and is plainly wrong about the small group.
CHANCES = TRUTH.mask((RNG.random(SIZE) < 0.2)[:, None] & np.ones(3, bool), False) * 0.9 + [0.06, 0.03, 0.01]
CHANCES = CHANCES.astype(float).mask((GROUPS == "small").to_numpy()[:, None] & np.ones(3, bool), 1 / 3)


def drawn(seed=0, rate=0.1, **given):
    coded = np.random.default_rng(seed).random(SIZE) < rate
    return CodedSample(TRUTH & coded[:, None], CHANCES, **given)


def test_a_share_is_the_mean_prediction_plus_the_mean_error():
    weights = pd.Series(RNG.lognormal(size=SIZE))
    sample = drawn(weights=weights)
    table = category_shares(sample, GROUPS).set_index(["group", "category"])
    for group, rows in GROUPS.groupby(GROUPS).indices.items():
        coded = rows[sample.coded[rows]]
        expected = np.average(CHANCES.loc[rows], 0, weights[rows])
        expected += np.average((TRUTH - CHANCES).loc[coded], 0, weights[coded])
        np.testing.assert_allclose(table.share[group], expected.clip(0, 1))
        assert table.coded[group, "rare"] == len(coded)


def test_effects_are_the_differences_of_the_shares():
    sample = drawn()
    shares = category_shares(sample, GROUPS).set_index(["group", "category"]).share
    effects = category_effects(sample, plan_effects(GROUPS.to_frame())).set_index(["level", "category"])
    np.testing.assert_allclose(effects.estimate["b"], shares["b"] - shares["a"])


def test_with_every_row_coded_the_coder_does_not_matter():
    design = plan_effects(GROUPS.to_frame(), pd.Series(np.arange(SIZE) // 30, name="author"))
    found, expected = category_effects(drawn(rate=1), design), estimate_effects(TRUTH, design)
    np.testing.assert_allclose(found.estimate, expected.estimate)
    np.testing.assert_allclose(found.high[:2], expected.high[:2], atol=0.002)


@pytest.mark.parametrize("uneven", [False, True])
def test_the_intervals_hold_the_truth_whatever_the_coder_gets_wrong(uneven):
    waves = (KINDS == 1) & (np.arange(SIZE) % 2 > 0) & uneven
    weights = np.where(GROUPS == "a", 1 + 2 * uneven, 1.0)
    means = TRUTH.groupby(GROUPS).mean()
    shares = np.append(np.average(TRUTH, 0, weights), means.T)
    differences = (means - means.loc["a"])[1:].to_numpy().ravel()
    design, held = plan_effects(GROUPS.to_frame(), weights=weights), []
    for seed in range(60):
        sample = drawn(seed, np.where(waves, 0.4, 0.1), waves=waves, weights=weights)
        table = pd.concat([category_shares(sample, GROUPS), category_effects(sample, design)])
        held.append((table.low <= (truth := np.append(shares, differences))) & (truth <= table.high))
    assert np.mean(held) > 0.94
    assert np.mean(held, 0).min() > 0.85


def test_clusters_widen_the_interval():
    authors = pd.Series(np.argsort(np.argsort(KINDS, kind="stable")) // 100)
    plain, clustered = (category_shares(drawn(clusters=own)).loc[0] for own in (None, authors))
    assert clustered.share == plain.share
    assert clustered.high - clustered.low > 2 * (plain.high - plain.low)


def test_too_few_codes_and_chosen_codes_give_no_figure():
    sample, design = drawn(rate=0.02), plan_effects(GROUPS.to_frame())
    table = category_shares(sample, GROUPS)
    assert table.low.isna().tolist() == table.share.isna().tolist() == (table.group == "small").tolist()
    reasons = [effect.no_interval for effect in category_contrasts(sample, design)]
    assert reasons == ["", *["fewer than 10 documents of small are coded"] * 2]
    chosen = drawn(random=False)
    assert category_summary(chosen, TRUTH)[["share", "low", "more_codes"]].isna().all(axis=None)
    assert category_effects(chosen, design).estimate.isna().all()


def test_a_wave_without_codes_waits_and_changes_nothing():
    old, years = np.arange(SIZE) < 2000, 2020 + np.arange(SIZE) // 1000
    groups = GROUPS.where(old, "new")
    sample = drawn(rate=0.1 * old, waves=old)
    before = CodedSample(sample.codes[old], CHANCES[old])
    table = category_shares(sample, groups, bin_dates(parse_dates(years.tolist())))
    waiting = (table.group == "new") | (table.period == "2022")
    assert table.share[waiting].isna().tolist() == [True] * 6
    expected = category_shares(before, groups[old], bin_dates(parse_dates(years[old].tolist())))
    pd.testing.assert_frame_equal(table[~waiting].reset_index(drop=True), expected)
    pd.testing.assert_frame_equal(
        category_effects(sample, plan_effects(groups.to_frame())),
        category_effects(before, plan_effects(groups[old].to_frame())),
    )
    assert "1,000 rows" in sample.notes[0]


def test_the_further_codes_that_it_names_do_halve_the_interval():
    def summary(codes):
        tables = [category_summary(drawn(seed, codes / SIZE), CHANCES > 0.5) for seed in range(10)]
        return pd.concat(tables).groupby("category").mean().loc["fees"]

    few = summary(100)
    more = summary(100 + few.more_codes)
    assert (more.high - more.low) / (few.high - few.low) == pytest.approx(0.5, abs=0.05)
    assert (more.precision, more.recall) == pytest.approx((1, 0.76), abs=0.04)
    assert category_summary(drawn(rate=0.9), TRUTH).more_codes.isna().all()


def test_known_rows_count_as_they_are_and_the_sample_stands_for_the_rest():
    known, sampled = (KINDS == 2) | (np.arange(SIZE) < 500), drawn().coded
    sampled &= ~known
    sample = CodedSample(TRUTH & (known | sampled)[:, None], CHANCES, known=known * 1.0)
    rest = CHANCES[~known].mean() + (TRUTH - CHANCES)[sampled].mean()
    expected = known.mean() * TRUTH[known].mean() + (1 - known.mean()) * rest
    table = category_shares(sample)
    np.testing.assert_allclose(table.share, np.maximum(expected, (TRUTH & known[:, None]).mean()))
    assert table.coded[0] == sampled.sum()


def test_a_change_is_clear_only_with_the_mix_of_groups_held_fixed():
    rng = np.random.default_rng(0)
    after = rng.random(SIZE) < np.where(GROUPS == "b", 0.85, 0.15)
    tables = [category_changes(drawn(seed, 0.2, waves=after), ~after, after, GROUPS) for seed in range(20)]
    fees = pd.concat(tables).query("category == 'fees'")
    assert fees.change.mean() == pytest.approx(TRUTH.fees[after].mean() - TRUTH.fees[~after].mean(), abs=0.02)
    assert (fees.low > 0).all()
    assert fees.clear.mean() <= 0.1
    assert category_changes(drawn(0, 0.2, waves=after), ~after, after, None).clear[1]

    waiting = category_changes(drawn(rate=0.2 * ~after, waves=after), ~after, after, GROUPS)
    assert waiting.before.notna().all()
    assert waiting[["after", "change", "p_adjusted"]].isna().all(axis=None)


def test_a_category_that_a_small_sample_and_the_model_both_lack_may_still_be_common():
    coded = (KINDS != 2) & (np.cumsum(KINDS != 2) <= 40)
    table = category_shares(CodedSample(TRUTH & coded[:, None], CHANCES.assign(rare=0.005)))
    assert table.high[2] > 1 - 0.05 ** (1 / 40)  # the exact bound for none in 40
