import zipfile

import openpyxl
import pytest

from lightning_topics.errors import InputError
from tests.tables.sources import SENTENCES, read


def workbook(path, change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(path)
    return path


def test_sheets_with_one_header_are_one_table_and_the_others_are_named(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        lambda book: setattr(book["Draft"], "sheet_state", "hidden"),
        Notes=[["By", "By"], ["the desk", "in May"]],
        May=[["Answer", "n"], *([text, 1] for text in SENTENCES[:6])],
        Empty=[],
        June=[["Wave 2"], ["N", "answer"], *([2, text] for text in SENTENCES[6:])],
        Draft=[["Answer", "n"], ["not final", 3]],
    )
    table, texts, said = read(path, columns=["sheet"])
    assert (texts, table["sheet"].tolist()) == (SENTENCES, ["May"] * 6 + ["June"] * 6)
    assert "'Notes', 'Draft'" in said
    assert read(path, sheet="june")[1] == SENTENCES[6:]
    with pytest.raises(InputError, match=r"no sheet 'July'.*'May', 'June'"):
        read(path, sheet="July")


def test_merged_cells_in_a_title_a_header_and_a_group(tmp_path):
    def merge(book):
        for cells in ("A1:C1", "A2:A3", "B2:C2", "A4:A9", "A10:A17"):
            book["a"].merge_cells(cells)

    body = [[{0: "North", 6: "South"}.get(row), row, text] for row, text in enumerate(SENTENCES)]
    rows = [["Survey"], ["Region", "Feedback"], [None, "Score", "Comment"], *body]
    for asked in ([], ["Region"], ["Score"]):
        table, texts, _ = read(workbook(tmp_path / "a.xlsx", merge, a=rows), columns=asked)
        assert (list(table), texts) == (["Region", "Score", "Comment"], SENTENCES)
        assert table["Region"].tolist() == ["North"] * 6 + ["South"] * 6


def test_codes_and_long_ids_come_as_the_sheet_has_them(tmp_path):
    def show(book):
        book["a"]["C3"].number_format, book["a"]["D3"].number_format = "00000", r"000\-00"

    rows = [[], [None, "text", "zip", "code", "id", "share"], [None, "a", 123, 7, 777, 0.25]]
    with (
        zipfile.ZipFile(workbook(tmp_path / "short.xlsx", show, a=rows)) as short,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as long,
    ):
        for name in short.namelist():  # openpyxl would round the id
            long.writestr(name, short.read(name).replace(b">777<", b">1234567890123456789<"))
    assert read(tmp_path / "a.xlsx")[0].to_numpy().tolist() == [
        ["a", "00123", "000-07", "1234567890123456789", "0.25"]
    ]


def test_merged_cells_of_an_opendocument_sheet(tmp_path):
    def cell(text, rows=1):
        span = f'table:number-rows-spanned="{rows}" office:value-type="string"'
        return f"<table:table-cell {span}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("text") + cell("desk"),
        cell("a") + cell("North", 2),
        cell("b") + "<table:covered-table-cell/>",
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    kinds = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{kind}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for kind in kinds)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f'<doc {spaces}><table:table table:name="a">{body}</table:table></doc>'
        )
    assert read(tmp_path / "a.ods")[0]["desk"].tolist() == ["North", "North"]
