import pytest

from tests.tables.sources import read, written

RIS = """Provider: A database

TY  - JOUR
AU  - Ash, A
AU  - Birch, B
T1  - On buses
N2  - Buses run late
in winter.
N2  - Trams do not.
ZZ  - unknown
Y1  - 2015/03/01/
ER  -

TY  - JOUR
TI  - No abstract, and no end
"""
PUBMED = """
PMID- 1
DP  - 2015 Mar-Apr
TI  - On buses
AB  - Buses run late
      in winter. Trams do not.
FAU - Ash, Ann
AU  - Ash, A
AU  - Birch, B

PMID- 2
TI  - No abstract, and no end
"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Ash, A
   Birch, B
TI On
   buses
AB Buses run late in winter.
   Trams do not.
PY 2015
ER

PT J
TI No abstract, and no end
ER

EF
"""


@pytest.mark.parametrize("saved", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.ris", RIS), ("a.txt", RIS), ("a.nbib", PUBMED), ("a.txt", PUBMED), ("a.txt", WEB_OF_SCIENCE)],
    ids=range(5),
)
def test_a_row_a_record(tmp_path, name, content, saved):
    table, texts, _ = read(written(tmp_path / name, content.replace("\n", saved[1]), saved[0]))
    assert texts == ["Buses run late in winter. Trams do not.", ""]
    assert table[["title", "authors", "year"]].to_numpy().tolist() == [
        ["On buses", "Ash, A; Birch, B", "2015"],
        ["No abstract, and no end", "", ""],
    ]


@pytest.mark.parametrize("content", [PUBMED, WEB_OF_SCIENCE, RIS], ids=range(3))
def test_a_column_can_be_named_by_its_tag(tmp_path, content):
    assert read(written(tmp_path / "a.txt", content), "ti")[1] == ["On buses", "No abstract, and no end"]


def test_web_of_sciences_table(tmp_path):
    rows = "".join(f'J\tOn "buses\tRun late {n}\tAsh A, long list of references {n}\t\r\n' for n in range(2))
    assert read(written(tmp_path / "a.txt", "PT\tTI\tAB\tCR\r\n" + rows, "utf-16"))[1] == [
        "Run late 0",
        "Run late 1",
    ]
