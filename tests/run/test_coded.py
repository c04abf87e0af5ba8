"""Sheets as people fill them, and which of their rows correct the figures."""

import copy

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run, sample
from lightning_topics.cli.main import main
from lightning_topics.run.documents_file import retag_documents
from tests.run.uncoded import TABLE, uncoded


@pytest.fixture
def found():
    return uncoded()


def filled(sheet):
    return sheet.assign(code=TABLE.subject.to_numpy(object)[sheet.row - 1]).reset_index(drop=True)


def by_hand(rows):
    return filled(pd.DataFrame({"row": rows}))


def saved(sheet, path):
    path.parent.mkdir(exist_ok=True)
    sheet.to_csv(path, index=False)
    return path


def shares(found):
    return found.coder.set_index("category").share


def codes_of(found, rows):
    return found.rows.code[list(rows)].tolist()


@pytest.mark.parametrize("drawn", [0, 80, 300])
def test_rows_that_were_picked_by_hand_change_but_are_no_part_of_the_sample(found, drawn):
    sheet = filled(sample(found, drawn))[:80] if drawn else by_hand(range(1, 400, 5))
    found.add_codes(sheet)
    picked = by_hand(np.setdiff1d(np.flatnonzero(TABLE.subject == "sea") + 1, sheet.row)[:12])
    found.add_codes(picked.assign(code="farm"))
    assert set(found.documents.category.iloc[picked.row - 1]) == {"farm"}
    chances = found.run.codes.probabilities["farm"].to_numpy()
    expected = chances.mean() + ((sheet.code == "farm") - chances[sheet.row - 1]).mean()
    assert shares(found)["farm"] == pytest.approx(expected, abs=0.01)  # in the sample, they would add 0.07
    assert found.categories.coded[0] in (80, 81)


def test_after_a_draw_only_drawn_rows_give_figures_or_all_rows(found):
    drawn = sample(found, 50).row
    found.add_codes(by_hand(np.setdiff1d(range(1, 400, 4), drawn)))
    assert shares(found).isna().all()
    assert any("No coded row is part of a random sample" in note for note in found.notes)
    found.add_codes(TABLE.subject)
    np.testing.assert_allclose(shares(found), TABLE.subject.value_counts(normalize=True)[shares(found).index])


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["N/A", "none", "-", "NA", "#N/A"], ["other"] * 4 + [np.nan]),
        (["sea, farm", "farm/sea", "sea\nfarm", "sea,"], ["farm; sea"] * 3 + ["sea"]),
        (["Law, sea and air", "Law, sea and air"], ["Law, sea and air"] * 2),
        (["Law, tax", "Law, tax, sea"], ["Law, tax", "Law, tax; sea"]),
        (["1", "01", "1.0", "10", "1.10", "1.1"], ["1", "1", "1", "10", "1.10", "1.1"]),
        (["A", "A+", "C", "C++"], ["A", "A+", "C", "C++"]),
        (["Login", "Log in", "log-in", "Type A", "Type B"], ["Login"] * 3 + ["Type A", "Type B"]),
    ],
)
def test_cells_as_people_type_them(found, tmp_path, typed, read):
    sheet = filled(sample(found, 40))
    sheet.loc[: len(typed) - 1, "code"] = typed
    found.add_codes(saved(sheet, tmp_path / "a.csv"))
    np.testing.assert_equal(codes_of(found, sheet.row[: len(typed)]), read)


def test_na_below_the_last_code_is_what_a_program_writes_for_a_blank(found):
    sheet = filled(sample(found, 40))
    sheet.loc[30:, "code"] = "NA"
    assert found.add_codes(sheet).rows.code.count() == 30


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        (["fram"], "'fram' and 'farm'"),
        (["seas"], "'seas' and 'sea'"),
        (["sea, farm", "sea, tax"], "'sea, tax'"),
    ],
)
def test_a_likely_slip_is_refused_until_she_insists(found, typed, named):
    sheet = filled(sample(found, 40))
    sheet.loc[: len(typed) - 1, "code"] = typed
    with pytest.raises(InputError, match=named):
        found.add_codes(sheet)
    assert typed[-1] in shares(found.add_codes(sheet, overwrite=True).add_codes(sheet))


def test_further_columns_and_files_are_all_read(found, tmp_path):
    sheet = filled(sample(found, 40)).assign(**{"Code 2": ["tax"] + [None] * 39, "comment": "unsure"})
    paths = [saved(part, tmp_path / name) for part, name in [(sheet[:20], "a.csv"), (sheet[20:], "b.csv")]]
    assert codes_of(found.add_codes(paths), sheet.row) == [f"{sheet.code[0]}; tax", *sheet.code[1:]]
    with pytest.raises(InputError, match="'anna' seems to hold codes"):
        found.add_codes(sheet.assign(anna=sheet.code))


def test_two_sheets_of_one_name_are_two_and_a_blank_takes_back_only_its_own(found, tmp_path):
    sheet, first, second = filled(sample(found, 40)), tmp_path / "a/codes.csv", tmp_path / "b/codes.csv"
    found.add_codes(saved(sheet[:30], first))
    with pytest.raises(InputError, match=r"'tax' now, and .* from another 'codes.csv'"):
        found.add_codes(saved(sheet.assign(code="tax"), second))
    found.add_codes(saved(sheet.assign(code=sheet.code.where(sheet.index >= 30)), second))
    assert found.rows.code.count() == 40
    found.add_codes(saved(sheet.assign(code=sheet.code.where(sheet.index.isin(range(2, 30)))), first))
    assert found.rows.code[sheet.row].isna().tolist() == [True] * 2 + [False] * 38
    assert str(tmp_path) not in found.run.codes.entered.to_csv()


def test_in_python_a_blank_takes_back_only_in_the_same_table(found):
    codes = TABLE.subject
    found.add_codes(codes.where(np.arange(400) < 50)).add_codes(codes.where(np.arange(400) >= 380))
    assert found.rows.code.count() == 70
    assert found.add_codes(codes.where(np.isin(range(400), range(1, 50)))).rows.code.count() == 69
    assert pd.isna(found.rows.code[1])


def test_marked_passages_make_up_their_rows_codes(found):
    text = TABLE.text.iloc[0]
    marks = pd.DataFrame({"row": 1, "start": [0, 5, 9], "end": [5, 9, 12], "code": ["sea", "N/A", "farm"]})
    found.add_codes(
        pd.concat(
            [marks.assign(text=[text[:5], text, text[9:12]]), by_hand([2]).assign(text=TABLE.text.iloc[1])]
        )
    )
    assert codes_of(found, [1, 2]) == ["farm; sea", TABLE.subject.iloc[1]]
    with pytest.raises(InputError, match="mark no passage of row 1"):
        found.add_codes(marks.assign(end=9_999))


def test_a_topics_name_changes_no_figure(found):
    found.add_codes(filled(sample(found, 60)))
    before, check = found.agreement, found.check
    found.rename(int(found.main_topic[(TABLE.subject == "sea").to_numpy()].mode()[0]), "Farm")
    assert found.agreement == before
    pd.testing.assert_frame_equal(found.check, check)
    assert any("A topic and a category share a name: 'Farm'" in note for note in found.notes)


def test_her_changes_in_documents_csv_are_kept_and_answered(found, tmp_path):
    stored = copy.copy(found.add_codes(filled(sample(found, 60))).save(tmp_path))
    table = pd.read_csv(path := tmp_path / "documents.csv")
    other = table[(table.main_topic != table.main_topic[7]) & (table.category != table.category[7])].iloc[0]
    found.merge(0, 1).add_codes(pd.DataFrame({"row": range(1, 60), "code": "tax"}))
    (drafts := tmp_path / "drafts").mkdir()
    assert retag_documents(found.tables, path, drafts / path.name) == []
    for columns, told in [
        (["main_topic"], "move: [8]"),
        (["main_topic", "main_name"], "move: [8]"),
        (["category"], "--codes"),
    ]:
        changed = table.copy()
        changed.loc[7, columns] = other[columns]
        hers = saved(changed[::-1], path).read_bytes()
        assert told in retag_documents(stored.tables, path, drafts / path.name)[0]
        assert (drafts / "documents-earlier-1.csv").read_bytes() == hers


def test_two_people_code_the_same_rows_and_settle_them(found, tmp_path, capsys):
    ann = filled(sample(found, 40))
    ben = ann[:30].assign(code=["tax", "tax", *ann.code[2:30]])
    found.save(run := tmp_path / "run")
    sheets = [str(saved(own, tmp_path / f"{name}.csv")) for name, own in [("ann", ann), ("ben", ben)]]
    main(["report", str(run), "--codes", sheets[0], "--codes", sheets[1]])
    assert "agree on 93% of the 30 rows" in capsys.readouterr().out
    assert codes_of(open_run(run), ann.row) == ann.code.tolist()
    alpha = pd.read_csv(run / "reliability.csv").alpha[0]

    main(["sample", str(run), "--settle", "--out", str(path := tmp_path / "settle.xlsx")])
    sheet = pd.read_excel(path, engine="openpyxl")
    assert sheet.columns.tolist() == ["row", "text", "by ann", "by ben", "settled_code"]
    assert sheet.row.tolist() == sorted(ann.row[:2])
    settled = open_run(run).add_codes(sheet.assign(settled_code=["tax", None]))
    assert settled.rows.code[sheet.row].tolist() == ["tax", sheet["by ann"][1]]
    assert settled.unsettled.row.tolist() == [sheet.row[1]]
    assert settled.reliability.alpha[0] == pytest.approx(alpha)
    assert len(settled.add_codes(saved(ann[:30], tmp_path / "ben.csv")).unsettled) == 0


def test_codes_may_come_with_the_table():
    codes = TABLE.subject[:60].where(np.arange(60) % 2 == 0)
    found = explore(TABLE[:60], codes=codes, num_topics=2, refits=0, progress=False)
    assert found.categories.coded[0] == 30


def test_the_model_sees_negation_and_learns_from_marked_sentences():
    rng = np.random.default_rng(0)
    nots, words = (
        rng.random((120, 2)) < 0.5,
        TABLE.text[:240].str.split().str[:6].str.join(" ").to_numpy(object),
    )
    parts = (
        np.where(nots, "It was not good: ", "It was so good: ").astype(object) + words.reshape(-1, 2) + "\n\n"
    )
    found = explore(
        pd.DataFrame({"text": parts.sum(1)}),
        num_topics=2,
        passage_words=10,
        refits=0,
        progress=False,
    )
    table, marks = found.documents[["text"]], found.passages[["row", "start", "end"]].query("row <= 60")
    assert len(marks) == 120
    found.add_codes(marks.assign(code=np.where(nots[:60].ravel(), "complaint", "praise")))
    tags = found.run.codes.tags[60:]
    assert (tags.complaint == nots[60:].any(1)).mean() > 0.95
    assert (tags.praise == (~nots[60:]).any(1)).mean() > 0.95
    assert (
        apply(found, table[60:], progress=False).table.category.tolist()
        == found.documents.category[60:].tolist()
    )
