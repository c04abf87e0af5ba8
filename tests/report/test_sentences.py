"""The rules behind the page's sentences, against the tables that they summarise."""

import numpy as np
import pandas as pd
import pytest

from lightning_topics.analysis.stats.stability import Judged, stability_table
from lightning_topics.report.patterns import theme_views
from lightning_topics.run.edits import Edits
from lightning_topics.run.parts import Themes
from lightning_topics.run.peaks import early_and_late, leading_groups, marked_trends
from lightning_topics.run.periods import axis_note, period_words, short_periods, span
from lightning_topics.run.steps import Move, Place, Split
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.shaping import remedies
from tests.analysis.runs import changed
from tests.report.planted import RISING, STEADY, posts, run_of

POSTS = posts()


def binned(table, size):
    run = run_of(table, covariates=[], themes=Themes())
    return Tables(changed(run, asked=run.asked | {"bin_size": size}))


def test_no_group_leads_a_topic_in_which_a_small_group_passes_it(planted):
    assert leading_groups(planted)[RISING][0] == "Ann"
    table = POSTS.assign(topic=POSTS.topic.mask(POSTS.author.str.endswith("number 0"), RISING))
    assert RISING not in leading_groups(binned(table, "month"))


@pytest.mark.parametrize(
    ("size", "first", "noted"),
    [
        ("week", "the week of 28 December 2015", True),
        ("day", "1 January 2016", False),
        ("2 months", "the 2 months from January 2016", True),
        ("quarter", "2016-Q1", False),
    ],
)
def test_a_period_is_called_what_it_is_and_the_dates_end_with_the_last_text(size, first, noted):
    found = binned(POSTS, size)
    assert (" ".join(period_words(found)[0].split()), bool(axis_note(found))) == (first, noted)
    assert " ".join(span(found).split()) == "1 January to 20 December 2016"


def test_neither_a_last_week_of_three_days_nor_an_absent_topic_has_a_peak():
    dates = pd.date_range("2016-02-01", periods=4 * 7 + 3).repeat(10)
    topics = np.where(dates >= "2016-02-29", RISING, np.arange(len(dates)) % 3)
    found = binned(POSTS[: len(dates)].assign(date=dates, topic=topics, author="Ann"), "week")
    assert short_periods(found).tolist() == [False] * 4 + [True]
    peaks = marked_trends(found).query("peak")
    assert set(peaks.topic) == {0, 1, 2} and "2016-02-29" not in set(peaks.period)


def test_only_a_clear_rise_or_fall_is_announced(planted):
    moves = early_and_late(planted)[1]
    late = POSTS.date.dt.month[planted.plan.used] > 8
    assert moves.late[RISING] == pytest.approx(planted.shares[RISING][late.to_numpy()].mean())
    assert STEADY not in moves.index


def test_the_advice_on_an_unsteady_topic_follows_what_the_refit_did(planted):
    main, scores = POSTS.topic.to_numpy(), planted.run.topics.word_scores
    joined = np.select([main == 1, (main == 0) & (POSTS.index % 3 > 0)], [2, -1], main)
    refit = Judged(np.array([scores[0], scores[0], scores[1] + scores[2], scores[3]]), joined)
    table = stability_table(Judged(scores, main), [refit], planted.run.words.vocabulary)
    found = Tables(changed(planted.run, stability=table), plan=planted.plan)
    assert remedies(found) == {0: "split", 1: "merge", 2: "merge"}


def test_a_pattern_is_named_by_its_topics_and_goes_once_its_texts_are_moved_away(planted):
    assert [theme["title"] for theme in theme_views(planted)] == ["Que", "Sea"]
    away = Move(tuple(Place(row + 1) for row in POSTS.index[POSTS.topic == 3][:20]), STEADY)
    found = Tables(planted.run, Edits({RISING: "Ships, boats"}, shape=[away]), planted.plan)
    assert [theme["title"] for theme in theme_views(found)] == ["Ships, boats"]


def test_after_a_split_the_patterns_give_the_shares_of_the_parts(explored):
    found = Tables(explored[1].run, Edits(shape=[Split((0,))]))
    assert found.themes.query("mode == 'topic'").weight.sum() == pytest.approx(1, abs=1e-4)
    table, listed = found.run.rows.table[found.plan.used], set()
    for part in (part for theme in theme_views(found) for part in theme["parts"]):
        own = table.party.isin(part["groups"]) & (table.year - 2014).isin(part["when"])
        for topic, inside, usual in part["topics"]:
            shares = found.shares[topic]
            listed.add(topic)
            assert [inside, usual] == pytest.approx([shares[own.to_numpy()].mean(), shares.mean()], rel=1e-3)
    assert listed & {0, 4}
