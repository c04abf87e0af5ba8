import shutil
import subprocess
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape

from lightning_topics.report import sheets
from lightning_topics.report.sheets import was_changed
from lightning_topics.report.workbook import write_workbook
from lightning_topics.run.edits import Edits
from lightning_topics.run.parts import Themes
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.planted import posts, run_of

ODD = [
    "=1+1",
    "<r><t>a</t></r>",
    "007",
    "a\x01 & _x0041_\nhttps://example.org",
    "🌾" * 20_000,
    "word " * 9_000,
]


@pytest.fixture(scope="module")
def found():
    table = posts()
    table.loc[: len(ODD) - 1, "text"] = ODD
    return Tables(run_of(table, covariates=["author", "urgent"]), Edits({0: "=Farms"}, hide=[3]))


@pytest.fixture(scope="module")
def path(found, tmp_path_factory):
    write_workbook(found, path := tmp_path_factory.mktemp("book") / "report.xlsx")
    return path


def test_the_figures_are_the_runs_as_formatted_numbers_and_show_the_edits(found, path):
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Topics", "Charts", "Groups", "Trends", "Rows", "Notes"]
    assert all(sheet.freeze_panes for sheet in book if sheet.title != "Charts")
    assert book["Topics"]["D5"].number_format == book["Groups"]["C7"].number_format == "0.0%"
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert not any(
        cell.data_type == "f" or found.naming.names[3] in str(cell.value).split(". ") for cell in cells
    )
    topics = pd.read_excel(path, header=3).set_index("Topic").sort_index()
    assert topics.Name.tolist() == found.topics.name[:3].tolist()
    np.testing.assert_allclose(topics.Share, found.topics.share[:3])
    assert topics["Quote 2"].notna().all()
    trends = pd.read_excel(path, "Trends", header=3)
    np.testing.assert_allclose(trends["0. =Farms"], found.trends.query("topic == 0 and documents > 0").share)


def test_the_crosstab_has_bases_and_the_letters_of_the_clear_effects(found, path):
    table = pd.read_excel(path, "Groups", header=3, index_col=0)
    assert table.loc["Base: documents", ["All", "Bob (B)"]].tolist() == [len(found.shares), 111]
    effects = Tables(changed(found.run, references={"author": "Ann"})).effects.query("level == 'Bob'")
    assert (effects.p_adjusted < 0.05).any()
    for effect in effects[:3].itertuples():
        row = table.loc[f"{effect.topic}. {found.naming.names[effect.topic]}"].iloc[0]  # of the shares
        means = found.groups.query("topic == @effect.topic").set_index("group").share
        assert row[["Ann (A)", "Bob (B)"]].tolist() == pytest.approx(means[["Ann", "Bob"]].tolist())
        clear = effect.p_adjusted < 0.05
        assert ("B" in str(row.iloc[2]).split()) == (clear and effect.estimate < 0)
        assert ("A" in str(row.iloc[4]).split()) == (clear and effect.estimate > 0)


def test_banners_stand_side_by_side_with_letters_of_their_own_and_small_bases_marked(tmp_path):
    table = posts().query("author in ('Ann', 'Bob') and topic >= 0").reset_index(drop=True)
    table["urgent"] = np.where((table.topic == 0) & (table.index % 3 == 0), "yes", "no")
    run = run_of(table, covariates=["author", "urgent"], themes=Themes())
    write_workbook(Tables(run), tmp_path / "report.xlsx")
    sheet = pd.read_excel(tmp_path / "report.xlsx", "Groups", header=3, index_col=0)
    assert sheet.columns[1::2].tolist() == ["Ann (A)", "Bob (B)", "no (C)", "yes (D) *"]
    raised = sheet.loc["0. farm, wheat, harvest"].iloc[1]
    assert raised.iloc[5] == pytest.approx((table.topic[table.urgent == "no"] == 0).mean())
    assert raised.iloc[7:].tolist() == [1, "C"]
    assert "3. que, la, el (unsteady)" in sheet.index


def test_libreoffice_reads_the_rows_flags_and_keeps_the_charts(found, path, tmp_path):
    if not (office := shutil.which("soffice")):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path, path], check=True
    )
    rows = pd.read_excel(tmp_path / path.name, "Rows", index_col=0)
    assert rows["0. =Farms"].dropna().to_dict() == found.mentions[0].to_dict()
    assert rows.Text[1] == "=1+1"
    with ZipFile(tmp_path / path.name) as saved:
        assert sum(name.startswith("xl/charts/chart") for name in saved.namelist()) == 3


def test_texts_stay_text_and_a_long_one_is_cut_visibly(path):
    sheet = openpyxl.load_workbook(path, read_only=True)["Rows"]
    place = [cell.value for cell in sheet[1]].index("Text")
    texts = [unescape(row[place]) for row in sheet.iter_rows(2, 7, values_only=True)]
    assert texts[:4] == ODD[:4] and sheet.max_row == len(posts()) + 1
    for row, text in enumerate(texts[4:], start=5):
        assert 32_000 < len(text.encode("utf-16-le")) / 2 <= 32_767
        assert text.startswith("[Cut short]") and text.endswith(f"row {row} of documents.csv.]")


def test_rows_past_a_sheets_limit_go_on_to_the_next(found, tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 201)
    write_workbook(found, tmp_path / "report.xlsx")
    parts = pd.read_excel(tmp_path / "report.xlsx", ["Rows", "Rows 2", "Rows 3"])
    assert pd.concat(parts).Row.tolist() == found.texts.index.tolist()


def test_a_workbook_that_a_person_saved_is_known_as_changed(path, tmp_path):
    openpyxl.load_workbook(path).save(tmp_path / "saved.xlsx")
    (tmp_path / "other.xlsx").write_text("not a workbook")
    assert [was_changed(one) for one in (path, *tmp_path.iterdir())] == [False, True, True]
