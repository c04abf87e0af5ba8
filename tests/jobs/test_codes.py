"""From `sample`, through a filled sheet, to corrected figures."""

import copy
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lightning_topics import InputError, apply, explore, open_run, rebuild_report, sample
from lightning_topics.cli.main import main
from tests.analysis.posts import SUBJECTS, posts
from tests.stored import FIXTURES

TABLE = posts(400).sort_values("subject").drop(columns="author")
TABLE.iloc[7, TABLE.columns.get_loc("text")] = "=1+1 café, “clinic” nurse\r\nfever " * 1_500
CODEBOOK = {"Farm": SUBJECTS["farm"][:3], "Sea": SUBJECTS["sea"][:3]}


@pytest.fixture(scope="module")
def fitted():
    columns = {"group_column": "party", "time_column": "year", "passage_words": 0}
    return explore(TABLE, codebook=CODEBOOK, num_topics=4, refits=0, progress=False, **columns)


@pytest.fixture
def found(fitted):
    return copy.copy(fitted)


def filled(sheet):
    return sheet.assign(code=TABLE.subject.to_numpy()[sheet.row - 1])


def overall(found):
    table = found.categories
    return table[table.group.isna() & table.period.isna()].set_index("category")


def test_a_sheet_goes_out_and_comes_back_sorted_and_the_topics_stay(found, tmp_path, capsys):
    run, first, second = (str(tmp_path / name) for name in ("run", "first.xlsx", "second.csv"))
    before = pd.read_csv(found.save(run).saved.folder / "documents.csv")
    main(["sample", run, "--rows", "80", "--out", first])
    main(["sample", run, "--rows", "999", "--out", second])
    sheet, rest = pd.read_excel(first, engine="openpyxl"), pd.read_csv(second)
    assert sheet.columns.tolist() == rest.columns.tolist() == ["row", "text", "code"]
    assert sorted([*sheet.row, *rest.row]) == before.row.tolist()
    assert openpyxl.load_workbook(first).active.data_validations.dataValidation[0].formula1 == '"Farm,Sea"'

    sheet = filled(sheet)
    sheet.sort_values("code").to_excel(first, index=False)
    main(["report", run, "--codes", first])
    assert "Added 80 codes" in capsys.readouterr().out
    (tmp_path / "first.xlsx").unlink()
    truth, shares = TABLE.subject.value_counts(normalize=True), overall(rebuild_report(run))
    assert (truth[shares.index].between(shares.low, shares.high)).all()
    after = pd.read_csv(tmp_path / "run/documents.csv")
    pd.testing.assert_frame_equal(after[before.columns], before)
    assert (after.category == after.subject).mean() > 0.98
    assert (after.confidence[sheet.row - 1] == 1).all()
    assert set(pd.read_csv(tmp_path / "run/category_effects.csv").category) == set(SUBJECTS)

    new = posts(20, seed=1)
    tagging = apply(run, new, progress=False)
    assert tagging.table.category.tolist() == new.subject.tolist()
    assert any("uncorrected" in note for note in tagging.notes)
    with pytest.raises(FileExistsError, match="overwrite"):
        sample(run, 1, out=second)

    copy.copy(found).save(run, overwrite=True)
    assert len(rebuild_report(run, tmp_path / "run/codes-earlier-1.csv").rows.code.dropna()) == 80


def test_an_entry_has_no_interval_without_codes_and_one_size_with_them_under_any_name(found):
    for table in found.topics, found.groups, found.trends:
        assert table.low[table.topic < 2].isna().all()
        assert table.low[table.topic >= 2].notna().all()
    assert any("only count the model's tags" in note for note in found.notes)
    found.add_codes(filled(sample(found, 120)).code).rename(0, "Agriculture")
    figures = ["share", "low", "high"]
    farm = found.categories[found.categories.category == "farm"]
    np.testing.assert_array_equal(
        found.topics.loc[0, figures].astype(float), overall(found).loc["farm", figures]
    )
    np.testing.assert_array_equal(
        found.groups.query("topic == 0")[figures], farm[farm.group.notna()][figures]
    )
    trend = found.trends[found.trends.group.isna()].query("topic == 0")
    np.testing.assert_array_equal(trend[figures], farm[farm.period.notna()][figures])
    effect = found.category_effects.query("category == 'farm'")
    assert found.effects.query("topic == 0").low.item() == effect.low.item()
    assert found.check.set_index("code").loc["farm", ["topics", "matched_by"]].tolist() == ["0", "name"]


def test_codes_that_are_no_random_sample_train_the_coder_until_a_sample_corrects_it(found):
    found.add_codes(TABLE.subject[:150])
    assert overall(found).low.isna().all()
    assert found.documents.category.notna().all()
    assert any("sample" in note and note.startswith("Warning") for note in found.notes)
    found.add_codes(filled(sample(found, 80)))
    truth, shares = TABLE.subject.value_counts(normalize=True), overall(found)
    assert truth[shares.index].between(shares.low, shares.high).all()


def test_two_codes_in_a_cell_and_spellings_of_one(found):
    sheet = filled(sample(found, 60))
    sheet.iloc[:3, 2] = ["sea;  FARM", " Sea", "#N/A"]
    documents = found.add_codes(sheet).documents
    assert documents.category[sheet.index[:2]].tolist() == ["farm; sea", "sea"]
    assert set(found.categories.category) == set(SUBJECTS)
    assert found.rows.code.count() == 59


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda sheet: sheet.assign(text=posts(30, seed=2).text.to_numpy()), "from another run"),
        (lambda sheet: sheet.assign(text=sheet.text.mask(sheet.row == 3, "sea")), "text of row 3 is 'sea'"),
        (lambda sheet: pd.concat([sheet, sheet[4:5].assign(code="sea")]), "row 5 has different codes"),
        (lambda sheet: sheet.assign(row=sheet.row + 400), "rows are 1 to 400"),
        (lambda sheet: sheet.assign(code=""), "No row has a code"),
        (lambda sheet: sheet.drop(columns="row"), "no column 'row'"),
        (lambda sheet: sheet.code.set_axis(range(500, 530)), "index has '500'"),
    ],
)
def test_a_wrong_sheet_is_refused_by_name(found, spoil, cause):
    sheet = filled(pd.DataFrame({"row": range(1, 31), "text": TABLE.text[:30].to_numpy()}))
    with pytest.raises(InputError, match=cause):
        found.add_codes(spoil(sheet))
    assert found.categories.empty


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_a_sheet_may_correct_its_own_codes_but_not_another_sheets(found, tmp_path, name):
    path = tmp_path / name
    sample(found, 400, out=path)
    sheet = filled(pd.read_excel(path, engine="openpyxl") if name.endswith("xlsx") else pd.read_csv(path))
    save = sheet.to_excel if name.endswith("xlsx") else sheet.to_csv
    save(path, index=False)
    found.add_codes(path)
    sheet.loc[sheet.row == 8, "code"] = "other"
    with pytest.raises(
        InputError, match=f"Row 8 has two different codes: 'other' now, and 'clinic' from '{name}'"
    ):
        found.add_codes(sheet)
    save(path, index=False)
    assert found.add_codes(path).documents.category.iloc[7] == "other"


def test_a_partly_filled_column_and_a_guess_do_it_in_one_step():
    rng = np.random.default_rng(0)
    table = posts(240).assign(mood=rng.choice(["glad", "sad"], 240))  # no word tells it
    table = table.assign(code=table.mood.where(rng.random(240) < 0.4, "NA"), guess=table.mood.str.upper())
    found = explore(table, check_column="code", guess_column="guess", num_topics=4, refits=0, progress=False)
    assert (found.documents.category == table.mood).mean() > 0.95
    assert (apply(found, table, progress=False).table.category == table.mood).mean() > 0.95
    assert overall(found).share["glad"] == pytest.approx((table.mood == "glad").mean(), abs=0.03)


@pytest.mark.parametrize("name", ["format-1/exploration", "format-2-5822107/passages"])
def test_a_stored_run_takes_codes(name, tmp_path):
    run = shutil.copytree(FIXTURES / name, tmp_path / "run")
    before = open_run(run)
    sheet = sample(run, 18)
    sheet["code"] = "topic " + before.main_topic[sheet.row].astype(str).to_numpy()
    found = rebuild_report(run, sheet)
    pd.testing.assert_frame_equal(found.topics, before.topics)
    documents = pd.read_csv(run / "documents.csv").dropna(subset="main_topic")
    assert (documents.category == "topic " + documents.main_topic.astype(int).astype(str)).mean() > 0.8
    assert overall(open_run(run)).share.sum() == pytest.approx(1, abs=0.05)
