import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.tables.readers import read_table, texts_of

TEXTS = ["plain words", 'commas, semicolons; and "quotes"', "two\nlines", "NA", "007", "", "é" * 200_000]
ROWS = [["id", "text"], *([str(number), text] for number, text in enumerate(TEXTS))]


def csv_text(rows, separator=",", end="\n"):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue().replace("\r\n", end)


def texts(source, **options):
    return texts_of(read_table(source, columns=["text"], **options), "text")


def written(folder, content, name="posts.csv", encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    "content",
    [
        csv_text(ROWS),
        csv_text(ROWS, ";"),
        csv_text(ROWS, "\t"),
        csv_text(ROWS, end="\r\n"),
        "\ufeff" + csv_text([row[::-1] for row in ROWS]),
        "Posts, as of May\n\n" + csv_text(ROWS),
        "Posts;\n;\n" + csv_text(ROWS, ";") + ";\n;\n",
        csv_text([[" ID", " Text "], [], *ROWS[1:], [], ["", ""]]),
        csv_text([row[1:] for row in ROWS]),
        csv_text([[*row, ""] for row in ROWS]),
    ],
    ids=[
        "clean",
        "semicolons",
        "tabs",
        "crlf",
        "bom",
        "title",
        "padded title",
        "case and gaps",
        "one column",
        "trailing",
    ],
)
def test_a_csv_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    assert texts(written(tmp_path, content)) == TEXTS


@given(
    st.lists(st.text(',;\t|"\n ab', max_size=8), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["a.csv", "a.TSV"]),
)
def test_any_cells_survive_any_separator(tmp_path_factory, cells, separator, name):
    rows = [["id", "text"], *([str(number), cell] for number, cell in enumerate(cells))]
    assert texts(written(tmp_path_factory.getbasetemp(), csv_text(rows, separator), name)) == cells


def test_every_kind_of_source_gives_the_same_texts(tmp_path):
    from datasets import Dataset

    lines = ["first text", "", '"third" text']
    table = pd.DataFrame({"id": [1, 2, 3], "text": [lines[0], None, lines[2]]})
    table.to_parquet(tmp_path / "a.parquet")
    table.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    written(tmp_path, "".join(f"{line}\r\n" for line in [*lines, " ", ""]), "a.txt")
    written(tmp_path, "id\ttext\n" + "".join(f"1\t{line}\n" for line in lines), "unquoted.tsv")
    (tmp_path / "folder/deep").mkdir(parents=True)
    for name, line in zip(["a.txt", "b.TXT", "deep/c.md", "._a.txt"], [*lines, "hidden"], strict=True):
        written(tmp_path / "folder", line, name)
    for source in (*tmp_path.iterdir(), table, table.set_axis([7, 7, 2]), Dataset.from_pandas(table), lines):
        assert texts(source) == lines


def test_a_stated_encoding_is_used(tmp_path):
    path = written(tmp_path, "text\ncafé\n", encoding="cp1252")
    assert texts(path, encoding="cp1252") == ["café"]
    with pytest.raises(ValueError, match=r"not utf-8 text.*`encoding`"):
        texts(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,body\n1,x\n", "no column 'text'. The columns are 'id', 'body'"),
        ("a.csv", f"1,{'long ' * 500}\n2,b\n", "add a header row"),
        ("a.csv", "text,text\na,b\n", "repeats 'text'"),
        ("a.csv", "Text,TEXT\na,b\n", "Several columns"),
        ("a.csv", "id,text\n1,a\n2,b,c\n", "Line 3 has 3 cells"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', "Line 2 .* quotation mark"),
        ("a.csv", "", "no documents"),
        ("a.csv", "id,text\n", "no documents"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "Line 2 .* not a JSON object"),
        ("a.jsonl", '{"text": ["Paragraphs are not the tokens of a text."]}\n', "one string a document"),
        ("a.parquet", "text", "Parquet"),
        ("a.xlsx", "text", "workbook"),
        ("a.bib", "text", "as RIS"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_short_message(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message) as caught:
        texts(written(tmp_path, content, name))
    assert len(str(caught.value)) < 400


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        texts(tmp_path / "absent.csv")
