import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.multitest import multipletests

from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.analysis.stats.effects import (
    estimate_contrasts,
    significance_letters,
)
from lightning_topics.analysis.stats.intervals import USUAL, difference_test
from tests.analysis.effects import PLAIN, estimate_effects
from tests.analysis.posts import posts

TABLE = posts()
SHARES = pd.DataFrame(np.random.default_rng(0).dirichlet(np.ones(4), len(TABLE)))


def effects_of(table, names, cluster=None, intervals=USUAL, **options):
    design = plan_effects(table[names], table[cluster] if cluster else None, **options)
    return estimate_effects(SHARES, design, intervals), " ".join(design.notes)


def test_estimates_are_least_squares_in_the_covariates_own_units():
    effects, notes = effects_of(TABLE, ["party", "age"], "author")
    expected = ols("share ~ party + age", TABLE.assign(share=SHARES[1])).fit().params
    own = effects[effects.topic == 1].set_index("term").estimate
    assert own.to_dict() == pytest.approx(
        {"party[Republican]": expected["party[T.Republican]"], "age": expected.age}
    )
    np.testing.assert_allclose(effects.groupby("term").estimate.sum(), 0, atol=1e-12)
    assert notes == ""


def test_equal_clusters_give_the_t_test_of_their_means():
    effects, _ = effects_of(TABLE, ["party"], "author", intervals=PLAIN)
    means = SHARES.groupby([TABLE.party, TABLE.author]).mean()
    test = stats.ttest_ind(means.loc["Republican"], means.loc["Democratic"])
    np.testing.assert_allclose(effects[["low", "high"]].T, test.confidence_interval())
    np.testing.assert_allclose(effects.p_value, test.pvalue)


@pytest.mark.parametrize("seed", range(3))
def test_p_values_are_corrected_as_by_statsmodels(seed):
    shares = pd.DataFrame(np.random.default_rng(seed).normal(size=(len(TABLE), 6)))
    shares[TABLE.party == "Republican"] += 0.25
    effects = estimate_effects(shares, plan_effects(TABLE[["party"]]))
    np.testing.assert_allclose(effects.p_adjusted, multipletests(effects.p_value, method="holm")[1])


def test_periods_get_their_own_intercepts():
    table = TABLE.assign(age=TABLE.age + 9 * TABLE.year % 4)
    effects, _ = effects_of(table, ["age"], periods=table.year)
    expected = ols("share ~ age + C(year)", table.assign(share=SHARES[0])).fit().params.age
    assert effects.term.unique().tolist() == ["age"]
    assert effects.estimate[0] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "cluster"), [("party", "party"), ("author", "party"), ("age", "age")])
def test_it_never_clusters_on_the_term_that_is_tested(name, cluster):
    effects, notes = effects_of(TABLE, [name], cluster)
    pd.testing.assert_frame_equal(effects, effects_of(TABLE, [name])[0])
    assert effects.low.notna().all()
    assert "not clustered" in notes


def test_other_terms_stay_clustered_beside_the_clusters_own():
    effects, _ = effects_of(TABLE, ["author", "age"], "author")
    assert effects.groupby("covariate").clustered.all().to_dict() == {"age": True, "author": False}
    assert effects.low.notna().all()


def test_few_clusters_get_a_warning():
    assert "only 8 clusters" in effects_of(TABLE, ["party"], "year")[1]


def test_a_party_of_one_author_gets_no_interval_and_is_not_the_reference():
    table = TABLE.assign(party=TABLE.party.mask(TABLE.author == "author 0", "Alone"))
    effects, notes = effects_of(table, ["party"], "author")
    assert effects.groupby("term").low.count().to_dict() == {"party[Alone]": 0, "party[Republican]": 4}
    assert "No interval for 'party', Alone against Democratic: Alone has only one author." in notes


def test_another_reference_turns_the_sign():
    turned, _ = effects_of(TABLE, ["party"], references={"party": "Republican"})
    assert set(turned.term) == {"party[Democratic]"}
    np.testing.assert_allclose(turned.low, -effects_of(TABLE, ["party"])[0].high)


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("same", "only one value"),
        (1.5, "fewer than two values"),
        (np.nan, "fewer than two values"),
        ([f"id{row}" for row in range(len(TABLE))], "192 different values"),
        (TABLE.party.str[0], "collinear with 'party', 'age'"),
        (TABLE.age * 12 + 1e6, "collinear"),
        (TABLE.author.where(TABLE.index > 5), "collinear"),
    ],
)
def test_a_covariate_that_cannot_be_estimated_is_named_and_changes_nothing(column, cause):
    effects, notes = effects_of(TABLE.assign(extra=column), ["party", "age", "extra"])
    pd.testing.assert_frame_equal(effects, effects_of(TABLE, ["party", "age"])[0])
    assert "'extra' is left out" in notes
    assert cause in notes


def test_rows_with_a_missing_value_are_counted_and_left_out():
    table = TABLE.assign(party=TABLE.party.where(TABLE.index >= 7))
    effects, notes = effects_of(table, ["party"])
    means = SHARES.groupby(table.party).mean()
    np.testing.assert_allclose(effects.estimate, means.loc["Republican"] - means.loc["Democratic"])
    assert "'party': 7 of the documents" in notes


def test_a_share_that_never_varies_shows_no_effect():
    effects = estimate_effects(pd.DataFrame(np.full((len(TABLE), 3), 1 / 3)), plan_effects(TABLE[["party"]]))
    assert (effects.p_adjusted > 0.9).all()


def test_any_two_levels_of_equal_clusters_get_the_t_test_of_their_means():
    table = TABLE.assign(party=[f"party {row % 24 % 4}" for row in TABLE.index])
    effects = estimate_contrasts(SHARES, plan_effects(table[["party"]], table.author), True, PLAIN)
    means = SHARES.groupby([table.party, table.author]).mean()
    assert len({frozenset((one.term.level, one.term.reference)) for one in effects}) == len(effects) == 6
    for effect in effects:
        test = stats.ttest_ind(means.loc[effect.term.level], means.loc[effect.term.reference])
        bounds = effect.estimate - effect.reach, effect.estimate + effect.reach
        np.testing.assert_allclose(bounds, test.confidence_interval())
        np.testing.assert_allclose(effect.p_adjusted, multipletests(test.pvalue, method="holm")[1])


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_of_levels_gets_what_a_change_of_reference_gives(seed):
    rng = np.random.default_rng(seed)
    table = TABLE.assign(author=rng.integers(30, size=len(TABLE)), kind=rng.choice(list("abcd"), len(TABLE)))
    given = table[["kind", "age", "party"]], table.author
    for effect in estimate_contrasts(SHARES, plan_effects(*given, periods=table.year), all_pairs=True):
        term = effect.term
        design = plan_effects(*given, {term.covariate: term.reference}, table.year)
        expected = estimate_effects(SHARES, design).query("term == @term.name")
        np.testing.assert_allclose(effect.estimate + effect.reach, expected.high)
        np.testing.assert_allclose(effect.p_adjusted, expected.p_adjusted)


def test_only_the_pairs_that_hang_on_one_author_lack_an_interval_and_those_that_never_meet_an_estimate():
    early = TABLE.year < 2018
    party = TABLE.party.mask(early, np.where(TABLE.index % 2, "Tory", "Whig"))
    party[early & (TABLE.author == "author 0")] = "Democratic"  # the only link between the two eras
    design = plan_effects(party.to_frame(), TABLE.author, periods=TABLE.year)
    effects = estimate_contrasts(SHARES, design, all_pairs=True)
    reason = "among documents of the same period, the comparison hangs entirely on a single author"
    for effect in effects:
        pair = {effect.term.level, effect.term.reference}
        across, apart = len(pair & {"Tory", "Whig"}) == 1, "Republican" in pair and "Democratic" not in pair
        never = f"{effect.term.level} and {effect.term.reference} share no period"
        assert effect.no_interval == (never if apart else reason if across else "")
        assert (np.isnan(effect.reach).all(), np.isnan(effect.estimate).all()) == (across, apart)
    assert any(f"Whig against Democratic: {reason}." in note for note in design.notes)


def test_levels_that_meet_only_through_a_third_are_not_compared():
    party = TABLE.party.mask((TABLE.year < 2018) & (TABLE.party == "Republican"), "Whig")
    effects, notes = effects_of(
        TABLE.assign(party=party), ["party"], "author", references={"party": "Whig"}, periods=TABLE.year
    )
    assert effects.groupby("level").estimate.count().to_dict() == {"Democratic": 4, "Republican": 0}
    assert "No estimate for 'party', Republican against Whig: Republican and Whig share no period." in notes


def test_letters_mark_the_levels_that_each_is_clearly_above():
    groups = pd.Series(np.resize(["x", "y", "z"], len(TABLE)), name="kind")
    shares = SHARES + np.outer(groups.map({"x": 0, "y": 0.4, "z": 0.8}), [1, -1, 0, 0])
    shares[2] += 0.5 * (groups == "y")
    effects = estimate_contrasts(shares, plan_effects(groups.to_frame()), all_pairs=True)
    letters = significance_letters(effects, {"z": "A", "y": "B", "x": "C"}, shares.columns)
    assert letters.to_numpy().tolist() == [["B C", "C", ""], ["", "A", "A B"], ["", "A C", ""], [""] * 3]


def test_a_small_group_that_misses_a_topic_by_chance_is_not_clearly_lower():
    groups = pd.DataFrame({"kind": np.repeat(["large", "small"], [1000, 20])})
    shares = pd.DataFrame({0: np.repeat([1.0, 0.0], [50, 970]), 1: np.repeat([1.0, 0.0], [600, 420])})
    effects = estimate_effects(shares, plan_effects(groups, references={"kind": "large"}))
    assert effects.p_value[0] == pytest.approx(
        stats.fisher_exact([[50, 950], [0, 20]], "greater").pvalue, abs=0.1
    )
    assert effects.p_adjusted[1] < 0.001
    assert effects.high[0] > 0 > effects.high[1]


@given(st.floats(-1, 1), st.floats(0.001, 1), st.floats(0, 1), st.floats(1, 99))
def test_an_interval_leaves_out_zero_exactly_when_its_test_does(estimate, error, pooled, freedom):
    reach, p_value = difference_test(estimate, error, pooled, freedom)
    assert (reach < abs(estimate)) == (p_value < 0.05)
    assert error * 0.999 < reach / stats.t.ppf(0.975, freedom) < max(error, pooled) * 1.001
