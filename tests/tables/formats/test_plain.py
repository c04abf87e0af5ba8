import pytest

from lightning_topics.errors import InputError
from tests.tables.sources import SENTENCES, read, written


@pytest.mark.parametrize(
    "record",
    [
        "%0 Journal Article\n%A Ash, A\n%A Birch, B\n%X {}\n\n",
        "RT Journal\nA1 Ash, A\nAB {}\nYR 2015\n\n",
        "Title: Buses\nAbstract: {}\n\n",
        "From: a@example.org\nDate: Monday\nSubject: Buses\n\n{0}\n{0}\n{0}\n\n",
        "@article{{ash2015,\n  abstract = {{{}}}\n}}\n",
        "<post>\n <by>Ash</by>\n <said>{}</said>\n</post>\n",
        "1. J Buses. 2015.\n\n{}\n\nPMID: 123 [Indexed for MEDLINE]\n\n",
        "<1>\nVN - Ovid\nTI - Buses\nAB - {}\n\n",
    ],
    ids=range(8),
)
def test_records_in_an_unknown_format_are_never_lines(tmp_path, record):
    with pytest.raises(InputError, match=r"a\.txt seems to hold records"):
        read(written(tmp_path / "a.txt", "".join(map(record.format, SENTENCES))))


@pytest.mark.parametrize(
    "starts",
    [
        ["Update: ", "BREAKING: ", ""],
        ["Obama: ", *[""] * 7, "Study: ", *[""] * 3],
        ["What I think: ", "What they said: "],
        ["RT @a: ", "", "US "],
        ["Well, ", "No, "],
        ["\t"],
        ["From: "] * 8 + ["Subject: "],
    ],
)
def test_posts_stay_lines(tmp_path, starts):
    lines = [starts[place % len(starts)] + text for place, text in enumerate(SENTENCES * 3)]
    assert read(written(tmp_path / "a.txt", "\n".join(lines)))[1] == lines


@pytest.mark.parametrize(
    ("header", "row"), [("id;answer\n", "7;{}\n"), ("id,answer\n", "7,{}\n"), ("", '{{"answer": "{}"}}\n')]
)
def test_a_table_in_a_txt_file(tmp_path, header, row):
    assert read(written(tmp_path / "a.txt", header + "".join(map(row.format, SENTENCES))))[1] == SENTENCES
