import pandas as pd
import pytest

from lightning_topics import explore
from lightning_topics.jobs.reading.codebook_file import read_codebook
from tests.analysis.posts import posts

BOOK = {"Money, owed": ["top up", "#refund", "401k"], "No": ["café"]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("book.yaml", "Money, owed: [top up, '#refund', 401k]\nNo: [café]\n"),
        ("book.yml", "\ufeffMoney, owed:\r\n  - top up\r\n  - #refund\r\n  - 401k\r\nNo: café  # one\r\n"),
        ("book.yaml", "Money, owed: top up, #refund, 401k\nNo: café"),
        ("book.csv", 'name,keywords\n"Money, owed","top up, #refund, 401k"\nNo,café\n'),
        ("book.csv", "\ufeffCategory;Key words\r\nMoney, owed;top up, #refund, 401k\r\nNo;café\r\n;\r\n"),
        ("book.csv", '"Money, owed",top up; #refund; 401k\nNo,café\n'),
        ("book.csv", 'Keywords,Remarks,Name,\ntop up;#refund;401k,new,"Money,\u00a0owed",\ncafé,,No,\n'),
        ("book.tsv", "code\tkeyword\nMoney, owed\ttop up\n\t#refund\nNo\tcafé\nMoney, owed\t401k\n"),
        ("book.yaml", "Money, owed:\n  - top up, #refund\n  - 401k\nNo:\n- café"),
        ("book.yaml", "Money, owed:\n  # so far\n  top up\n  #refund\n\n  401k  # pensions\nNo:\n\tcafé"),
        ("book.yaml", "Money, owed: top up\n  #refund, 401k\nNo: >\n  café"),
        ("book.yaml", "Money, owed:\n  -top up\n  -#refund\n  -401k\nNo:café"),
        ("book.txt", "Money, owed：top up，#refund、401k\nNo：café。"),
        ("book.yaml", "- Money, owed: [top up, '#refund', 401k]\n- No: café"),
        ("book.yaml", "Money, owed:\n  note: new\n  keywords: top up, #refund, 401k\nNo:\n  words: [café]"),
        (
            "book.json",
            '[{"name": "Money, owed", "terms": ["top up", "#refund", "401k"]},'
            '{"name": "No", "terms": "café"}]',
        ),
        ("book.csv", 'name,keywords,,\n"Money, owed",top up,#refund,401k\nNo,café,,\n'),
        ("book.csv", 'name,keywords\n"Money, owed",top up,#refund,401k\nNo,café\n'),
        (
            "book.csv",
            "Our codes\n\nCode;Keyword 1;Keyword 2;Notes\nMoney, owed;top up;#refund|401k;x\nNo;café",
        ),
        ("book.csv", 'Theme,Code,Keywords\nAll,"Money, owed","“top up” OR #refund OR 401k"\n,No,café\n'),
        ("book.csv", 'Theme,Code,Keywords\nAll,,\n,"Money, owed","• top up\n• #refund\n• 401k"\n,No,café\n'),
        ("book.csv", "Theme;Code;Word\nA;Money, owed;top up\nA;;#refund\nA;;401k\nA;No;café"),
        (
            "book.csv",
            "Code;Label;Definition;Keywords\n1;Money, owed;Debts;top up / #refund / 401k\n2;No;;café",
        ),
        ("book.txt", "Kategorie\tStichwörter\nMoney, owed\ttop up, #refund, 401k\nNo\tcafé"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_form_gives_the_same_codebook(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(
        text.lstrip("\ufeff") if encoding == "utf-16" else text, encoding, newline=""
    )
    assert list(read_codebook(tmp_path / name).items()) == list(BOOK.items())


def test_a_table_in_memory_or_a_workbook_gives_the_same_codebook(tmp_path):
    table = pd.DataFrame({"Name": list(BOOK), "Keywords": list(BOOK.values())})
    assert read_codebook(table) == BOOK
    wide = pd.DataFrame([[name, *words, "", ""][:4] for name, words in BOOK.items()])
    wide.columns = ["Code", "Words", "", ""]
    wide.to_excel(tmp_path / "book.xlsx", index=False, startrow=2, startcol=1)
    assert read_codebook(tmp_path / "book.xlsx") == BOOK


@pytest.mark.parametrize("name", ["book.csv", "book.yaml"])
def test_a_windows_code_page_is_refused_with_the_cure(tmp_path, name):
    (tmp_path / name).write_text("name,keywords\nNo,café\n", "cp1252")
    with pytest.raises(ValueError, match=r"Save it as .*UTF-8"):
        read_codebook(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("book.yaml", "Farm: [barn]\nFarm: [soil]", "'Farm' is given twice"),
        ("book.csv", "name,keywords\nFarm,barn; crop\nFarm,soil", "'Farm' is given twice"),
        ("book.yaml", "Farm: [barn]\nSea:", "'Sea'"),
        ("book.csv", "name,keywords\nFarm,barn\nSea,", "'Sea'"),
        ("book.yaml", "Farm: [barn]\nSea: [ship, barn]", "'barn'"),
        ("book.yaml", "- barn", "lines such as"),
        ("book.yaml", "Farm: {a: b}", "plain list"),
        ("book.yaml", "", "no entries"),
        ("book.csv", "Farm,barn\nSea,ship", "first row is 'Farm', 'barn'"),
        ("book.csv", "name,first,second\nFarm,barn,soil", "two columns"),
        ("book.csv", "Farm,Sea\nbarn,ship\nsoil,boat", "Give each entry a row"),
        ("book.csv", "name,keywords,excluded words\nFarm,barn,owl", "cannot exclude"),
        ("book.csv", "name,keywords,notes\nFarm,barn,soil,crop", "longer than its header"),
        ("book.yaml", "Farm: barn, *", "would match any word"),
    ],
)
def test_a_mistake_is_named_before_training(tmp_path, no_training, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=cause):
        explore(posts(32), codebook=tmp_path / name, out=tmp_path / "run", progress=False)


def test_entries_lead_the_topics_and_are_checked_against_peoples_codes(tmp_path):
    table = posts()
    book = {"Sea": ["ship", "submarine"], "Football": ["goal", "striker"], "Farm": ["wheat"]}
    coded = table.assign(code=table.subject.where(table.index % 2 == table.index // 24 % 2))
    found = explore(coded, codebook=book, check_column="code", num_topics=5, refits=1, out=tmp_path)
    assert found.topics.name[:3].tolist() == list(book)
    sizes = table.subject.value_counts()
    assert found.topics.documents[:3].tolist() == [sizes["sea"], 0, sizes["farm"]]
    assert found.topics.stability[[0, 2]].tolist() == [1, 1]
    keywords = pd.read_csv(tmp_path / "codebook.csv").set_index("keyword")
    assert keywords.documents[["ship", "submarine"]].tolist() == [table.text.str.contains("ship").sum(), 0]
    assert keywords.absent.tolist() == [False, False, True, True, False]
    assert "harbour" in keywords.added["ship"].split()
    assert any("'Football'" in note for note in found.notes)
    assert found.agreement["rows"] == 96
    assert found.agreement["agreement"] == 1
    assert found.check.matched_by.tolist() == ["rows", "name", "rows", "name"]
    assert (found.top_words[1], 1 in set(found.typical.topic)) == ([], False)
