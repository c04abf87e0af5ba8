import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError
from lightning_topics.jobs.reading.overlap import NEW, by_id, by_latest_rows, by_text

ANSWERS = ["price", "too slow", "good", "rude staff", "fine", "the app"]


def survey(seed, short=0.4, size=500):
    rng = np.random.default_rng(seed)
    texts = [
        rng.choice(ANSWERS) if rng.random() < short else f"It's what only person {row} of {seed} said"
        for row in range(size)
    ]
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(1, 40_000, size).cumsum(), "s")
    ids = [f"r{seed}-{row}" for row in range(size)]
    return pd.DataFrame(
        {"text": texts, "group": rng.choice(["north", "south"], size), "date": dates, "id": ids}
    )


def held(old, new):
    return (by_latest_rows(old, new, "text") != NEW).tolist()


def edited(table, rows):
    return table.assign(text=table.text.mask(table.index.isin(rows), table.text + " (edited)"))


@pytest.mark.parametrize("short", [0, 0.4, 0.8])
@pytest.mark.parametrize("columns", [["text"], ["text", "group"], ["text", "group", "date"]])
def test_the_latest_rows_are_found_and_equal_answers_of_other_people_are_not(short, columns):
    table = survey(0, short)[columns]
    old = table[:300]
    assert not any(held(old, table[300:]))
    assert not any(held(old.sort_values("text"), table[300:].sort_values("text")))
    assert held(old, table[200:]) == [True] * 100 + [False] * 200
    assert sum(held(old[::-1], table[200:][::-1])) == 100
    assert sum(held(old, table.sample(frac=1, random_state=0))) == 300


def test_a_short_overlap_is_found_where_no_other_text_comes_again():
    table = survey(0, 0)[["text"]]
    assert held(table[:300], table[299:]) == [True] + [False] * 200


@pytest.mark.parametrize(
    "resaved",
    [
        lambda table: table.assign(date=table.date.dt.floor("min")),
        lambda table: table.assign(date=table.date.dt.floor("D")),
        lambda table: table.assign(date=table.date + pd.Timedelta(hours=1)),
        lambda table: table.assign(group=table.group.replace("north", "North East")),
        lambda table: table.assign(text=table.text.str.replace("'", "’").str.replace(" ", "\xa0 ")),
    ],
)
def test_a_file_that_was_saved_another_way_holds_the_same_rows(resaved):
    table = survey(1)
    assert by_id(table[:300], resaved(table), "id", False).tolist() == [*range(300), *[NEW] * 200]
    assert sum(held(table[:300], resaved(table))) == 300


def test_edited_texts_are_held_by_their_id_and_refused_without_one():
    table = survey(2, 0)
    later = edited(table, range(5, 300, 10))
    assert by_id(table[:300], later, "id", False).tolist() == [*range(300), *[NEW] * 200]
    with pytest.raises(InputError, match=r"270 of this file's 500.*--all_new.*--id_column 'text'"):
        held(table[:300], later)
    assert (by_text(table[:300], later) != NEW).sum() == 270


def test_rows_without_an_id_go_by_their_text_and_copies_of_a_held_row_are_held():
    table = survey(3, 0)
    table["id"] = table.id.mask(table.index % 7 == 0)
    later = pd.concat([table, table[1:3]])
    assert by_id(table[:300], later, "id", False).tolist() == [*range(300), *[NEW] * 200, 1, 2]


def test_ids_that_a_spreadsheet_spoiled_still_match_and_ids_made_afresh_are_refused():
    table, expected = survey(8), [*range(300), *[NEW] * 200]
    numbers = pd.Series(range(500))
    long = (10**18 + numbers * 1_234_567).astype(str)
    for ids, saved in (numbers.map("{:04}".format), numbers.astype(str)), (long, long.str[:15] + "0000"):
        assert by_id(table.assign(id=ids)[:300], table.assign(id=saved), "id", False).tolist() == expected
    with pytest.raises(InputError, match=r"300 rows .* --id_column none"):
        by_id(table[:300], table.assign(id=long), "id", False)


def test_row_numbers_that_start_afresh_are_no_ids():
    old, new = (one.assign(id=range(300)) for one in (survey(4)[:300], survey(4)[200:]))
    assert by_id(old, new, "id", False) is None
    with pytest.raises(InputError, match="--all_new"):
        by_id(old, new, "id", True)


@pytest.mark.parametrize("changed", [range(350, 500), range(150), range(0, 500, 3)])
def test_a_panel_that_mostly_repeats_itself_is_a_new_wave_or_is_refused(changed):
    first = survey(5, 0.2).assign(date=1.0)
    second = edited(first, changed)
    assert by_id(first, second.assign(date=2.0), "id", False) is None
    assert not any(held(first, second.assign(date=2.0)))
    first, second = first.drop(columns="date"), second.drop(columns="date")
    with pytest.raises(InputError, match="--all_new"):
        by_id(first, second, "id", False)
    with pytest.raises(InputError, match="--all_new"):
        held(first, second)


def test_texts_that_often_recur_are_new_rows():
    table = survey(6, 0, 1_000)[["text"]]
    table = pd.concat([table, table[:300]]).sample(frac=1, random_state=0)
    assert not any(held(table[:900], table[900:]))


def test_the_same_few_answers_cannot_be_told_apart():
    table = survey(7, 1)[["text"]]
    with pytest.raises(InputError, match="--all_new"):
        held(table[:300], table)
