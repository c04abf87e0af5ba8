"""Compressed files, JSON, Stata, survey exports and folders give the table that a clean CSV file gives."""

import bz2
import gzip
import json
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.formats import json_records as records
from lightning_topics.tables.readers import read_table, texts_of
from lightning_topics.tables.time_bins import bin_dates, read_times

TABLE = pd.DataFrame({"body": ["café, one", 'a "second"', "third"], "desk": ["x", "y", "x"]})
ROWS = TABLE.to_dict("records")
CSV = "\ufeff" + TABLE.to_csv(sep=";", index=False, lineterminator="\r\n")


def read(path, columns=("body", "desk"), **options):
    notices = []
    table = read_table(path, columns=columns, notify=notices.append, **options)
    return table[list(columns)].to_numpy().tolist(), notices


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


CLEAN = TABLE.to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(CSV.encode())),
        ("a.CSV.BZ2", bz2.compress(CSV.encode())),
        ("a.jsonl.xz", lzma.compress(TABLE.to_json(orient="records", lines=True).encode())),
        ("a.csv.zst", pa.compress(CSV.encode(), "zstd", asbytes=True)),
        ("array.json", "\ufeff" + json.dumps(ROWS, indent=2)),
        ("wrapped.json", json.dumps({"count": 3, "data": ROWS})),
        ("lines.json", TABLE.to_json(orient="records", lines=True)),
        ("pandas.json", TABLE.to_json()),
        ("by-row.json", TABLE.to_json(orient="index")),
        ("lists.json", json.dumps(TABLE.to_dict("list"))),
        ("export.txt", CSV),
        ("tabs.txt", "body\tdesk\r\n" + "".join(f"{body}\t{desk}\t\r\n" for body, desk in CLEAN)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_each_form_gives_the_clean_table(tmp_path, name, content):
    assert read(written(tmp_path / name, content)) == (CLEAN, [])


def test_stata_and_a_zip_from_a_mac(tmp_path):
    TABLE.astype({"desk": "category"}).to_stata(tmp_path / "a.dta", version=118)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("posts.csv", CSV)
        archive.writestr("__MACOSX/._posts.csv", "x")
    assert read(tmp_path / "a.dta") == read(tmp_path / "a.zip") == (CLEAN, [])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "cannot be read as an archive"),
        ("a.csv.zst", CSV, "cannot be read as an archive"),
        ("a.zip", CSV, "cannot be read as an archive"),
        ("a.gz", gzip.compress(b"x"), "rename it a.txt.gz"),
        ("a.dta", CSV, "Stata"),
        ("a.json", json.dumps(ROWS)[:-5], "not valid JSON"),
        ("a.json", "7", "array"),
        ("a.json", json.dumps(ROWS * 9), "past the limit"),
        ("a.txt", "AU\tAB\nx\ty\n", "The columns are 'AU', 'AB'"),
    ],
    ids=range(9),
)
def test_a_damaged_file_gets_its_cause(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(records, "MAX_JSON_CHARACTERS", 500)
    with pytest.raises(ValueError, match=message):
        read(written(tmp_path / name, content))


@pytest.mark.parametrize("column", ["text", "body"])
def test_prose_with_commas_stays_one_document_a_line(tmp_path, column):
    lines = ["one, two", "plain, text", "three, four"]
    assert read(written(tmp_path / "a.txt", "\n".join(lines)), [column])[0] == [[line] for line in lines]


def test_nested_fields_by_dotted_name(tmp_path):
    nested = [{"post": {"body": body}, "user": {"at": {"Desk": desk}}} for body, desk in CLEAN]
    pd.DataFrame(nested).to_parquet(tmp_path / "a.parquet")
    written(tmp_path / "a.json", json.dumps([*nested, {"post": {"body": "alone"}, "user": None}]))
    columns = ["post.body", "user.at.desk"]
    assert read(tmp_path / "a.parquet", columns)[0] == CLEAN
    assert read(tmp_path / "a.json", columns)[0] == [*CLEAN, ["alone", None]]
    with pytest.raises(ValueError, match=r"No record has the field 'post.text'.*'body'"):
        read(tmp_path / "a.json", ["post.text"])


@pytest.mark.parametrize(
    ("extra", "options", "noticed"),
    [
        ('What?,Where?,Start Date,Id\n"{""ImportId"":""QID1""}",,,\n', {}, 1),
        ("What?,Where?,Start Date,Response ID\n", {}, 1),
        ("Open-Ended Response,Response,,\n", {}, 1),
        ("What?,Where?,When?,Who?\n", {"skip_rows": 1}, 0),
    ],
)
def test_a_surveys_extra_header_rows_are_skipped(tmp_path, extra, options, noticed):
    header, body = TABLE.assign(StartDate=1, ResponseId=2).to_csv(index=False).split("\n", 1)
    rows, notices = read(written(tmp_path / "a.csv", f"{header}\n{extra}{body}"), **options)
    assert (rows, len(notices)) == (CLEAN, noticed)


def test_a_folder_of_tables_is_one_table(tmp_path):
    written(tmp_path / "part-2.csv", TABLE[:1].to_csv(index=False))
    written(tmp_path / "part-3.csv", "body,desk\n")
    written(tmp_path / "part-10.csv", TABLE[1:][["desk", "body"]].rename(columns=str.upper).to_csv(sep=";"))
    for name in ("README.md", "_SUCCESS", "~$open.xlsx"):
        written(tmp_path / name, "x")
    rows, (notice,) = read(tmp_path)
    assert rows == CLEAN and ": 1 .md." in notice
    written(tmp_path / "other.csv", "a,b\n1,2\n")
    with pytest.raises(ValueError, match=r"other\.csv.*no column 'body'"):
        read(tmp_path)


def test_files_that_a_folder_skips_are_counted(tmp_path):
    for name in ("a.txt", "b.txt", "c.png", "d.png", "e.doc", "about.csv"):
        written(tmp_path / name, name)
    rows, (notice,) = read(tmp_path, ["text"])
    assert rows == [["a.txt"], ["b.txt"]] and "2 .png, 1 .csv, 1 .doc" in notice


def test_several_text_columns_are_joined():
    table = pd.DataFrame({"Title": ["a", None, "c"], "Abstract": ["b", "d", ""]})
    assert texts_of(table, ["title", "abstract"]) == ["a\n\nb", "d", "c"]


@pytest.mark.parametrize("cells", [["2", "11", "#N/A", "02"], [2, 11, None, 2.0]])
def test_whole_numbers_are_periods(cells):
    periods = read_times(pd.Series(cells, dtype=object))
    bins = bin_dates(periods)
    assert (bins.codes.tolist(), bins.labels) == ([0, 9, -1, 0], [str(number) for number in range(2, 12)])
    assert bin_dates(periods, "5 periods").labels == ["2–6", "7–11"]
    with pytest.raises(ValueError, match="numbers its periods"):
        bin_dates(periods, "month")


def test_years_are_dates_and_a_spreadsheets_error_is_a_blank():
    dates = read_times(pd.Series(["2016", "#N/A", "#VALUE!", "-"]))
    assert dates.equals(parse_dates(["2016-01-01", "", "", ""]))
