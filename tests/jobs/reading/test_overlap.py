import numpy as np
import pandas as pd
import pytest

from lightning_topics.jobs.reading.overlap import held_rows

ANSWERS = ["price", "too slow", "good", "rude staff", "fine", "the app"]


def survey(seed, short=0.4, size=1_000):
    rng = np.random.default_rng(seed)
    texts = [
        rng.choice(ANSWERS)
        if rng.random() < short
        else f"A longer answer that only person {row} of {seed} gave us"
        for row in range(size)
    ]
    table = pd.DataFrame({"text": texts, "region": rng.choice(["north", "south"], size)})
    return table.assign(id=[f"r{seed}-{row}" for row in range(size)], likes=rng.integers(0, 5, size))


def held(old, new):
    return held_rows(old, new, [name for name in ("region",) if name in old])


@pytest.mark.parametrize("short", [0, 0.4, 1])
@pytest.mark.parametrize("columns", [["text"], ["text", "region"], ["text", "region", "id", "likes"]])
def test_an_overlap_is_found_and_equal_answers_of_other_people_are_not(short, columns):
    table = survey(0, short)[columns]
    assert not held(table[:600], table[600:]).any()
    assert held(table[:600], table[:600]).all()
    found = held(table[:600], table[450:])
    assert found.tolist() == [True] * 150 + [False] * 400
    assert held(table[:600], table[450:][::-1]).tolist() == found[::-1].tolist()


def test_cells_that_change_between_exports_do_not_hide_an_overlap():
    table = survey(1)
    old, new = table[:600].assign(n=range(600)), table[450:].assign(n=range(550), likes=9).astype(str)
    assert held(old, new.sample(frac=1, random_state=0)).sum() == 150
    assert held(old.drop(columns="id"), new.drop(columns="id")).tolist() == [True] * 150 + [False] * 400


def test_a_shuffled_export_without_ids_gives_about_the_right_count():
    table = survey(2)[["text", "region"]]
    assert held(table[:600], table.sample(frac=1, random_state=0)).sum() == 600
    assert held(table[:600], table[300:].sample(frac=1, random_state=0)).sum() == pytest.approx(300, abs=20)


def test_long_texts_that_often_recur_are_new_rows():
    table = survey(3, short=0)[["text"]]
    table = pd.concat([table, table[:300]]).sample(frac=1, random_state=0)
    assert not held(table[:900], table[900:]).any()


def test_a_panel_that_answers_again_gives_new_rows():
    first = survey(4, short=0.8)
    assert not held(first, first.assign(text=survey(5, short=0.8).text)).any()
