import sys

import pytest

from lightning_topics.errors import InputError
from tests.tables.sources import read, written


def pdf(path, text, **passwords):
    pypdf = pytest.importorskip("pypdf")
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def entry(key, value):
        return DictionaryObject({NameObject(key): value})

    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = entry("/BaseFont", NameObject("/Helvetica"))
    font.update(entry("/Subtype", NameObject("/Type1")))
    page[NameObject("/Resources")] = entry("/Font", entry("/F1", font))
    content = ContentStream(None, writer)
    content.set_data(f"BT /F1 12 Tf ({text}) Tj ET".encode())
    page.replace_contents(content)
    if passwords:
        writer.encrypt(**passwords)
    writer.write(path)


def test_a_text_a_file_and_those_without_are_named(tmp_path):
    word = pytest.importorskip("docx").Document()
    word.add_paragraph("Late ").add_run("buses").bold = True
    word.add_table(1, 1).cell(0, 0).text = "In a table"
    page = "<head><title>x</title></head><nav>Menu</nav>"
    page += "<h1>Caf&eacute; é</h1><p>is <b>sh</b>ut\n now</p><script>x</script>"
    written(tmp_path / "a/deep/page.html", page)
    written(tmp_path / "a/old.htm", '<meta charset="windows-1252"><p>café<br>thé', "cp1252")
    word.save(tmp_path / "a/talk.docx")
    written(tmp_path / "note.txt", "Plain")
    pdf(tmp_path / "paper.pdf", "Printed words")
    pdf(tmp_path / "x-locked.pdf", "Secret", user_password="password")
    pdf(tmp_path / "x-scan.pdf", "")
    written(tmp_path / "x-torn.docx", (tmp_path / "a/talk.docx").read_bytes()[:900])
    table, texts, said = read(tmp_path)
    assert texts[:5] == [
        "Café é\n\nis shut now",
        "café\nthé",
        "Late buses\n\nIn a table",
        "Plain",
        "Printed words",
    ]
    assert table["folder"].tolist() == ["a/deep", "a", "a", "", "", "", "", ""]
    assert "3 of the 8 files" in said and texts[5:] == [""] * 3
    assert all(
        name in said for name in ("x-locked.pdf (encrypted", "x-scan.pdf (scanned", "x-torn.docx (damaged")
    )


def test_without_the_extra_the_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "docx", None)
    for name in ("a.txt", "b.docx"):
        written(tmp_path / name, "x")
    with pytest.raises(InputError, match=r"\.docx files.*pip install .lightning-topics\[documents\]"):
        read(tmp_path)


def test_another_encoding_is_refused_with_its_cure(tmp_path):
    written(tmp_path / "a.txt", "café", "cp1252")
    with pytest.raises(InputError, match=r"a\.txt is not utf-8.*`encoding`"):
        read(tmp_path)
    assert read(tmp_path, encoding="cp1252")[1] == ["café"]


def test_a_pdf_with_only_an_owners_password(tmp_path):
    pdf(tmp_path / "a.pdf", "Open words", user_password="", owner_password="x", algorithm="AES-128")
    assert read(tmp_path / "a.pdf")[1] == ["Open words"]


@pytest.mark.parametrize(
    ("label", "encoding", "words"),
    [("gb2312", "gb18030", "朱镕基𠮷"), ("Shift_JIS", "cp932", "①髙"), ("iso-8859-1", "cp1252", "“œuf”")],
)
def test_a_page_is_decoded_as_a_browser_would(tmp_path, label, encoding, words):
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={label}"><p>{words}</p><p>end'
    assert read(written(tmp_path / "a.html", page, encoding))[1] == [f"{words}\n\nend"]


@pytest.mark.parametrize(
    "markup",
    [
        "<a href=x>late</a><a href=y>buses</a>",
        "<span class=tag>late</span><span class=tag>buses</span>",
        "<button>late</button><label>buses</label>",
        "<figure>late<figcaption>buses</figcaption></figure>",
        "late<img src=x>buses",
        "late<hr>buses",
        "<span style='color:red'>la</span><span lang=en>te</span> <span>b</span>us<!-- -->es",
        "<div>" * 400 + "late" + "</div>" * 400 + "buses",
    ],
    ids=range(8),
)
def test_elements_glue_no_words_and_cut_none(tmp_path, markup):
    assert read(written(tmp_path / "a.html", markup))[1][0].split() == ["late", "buses"]


def test_a_text_box_is_paragraphs_of_its_own(tmp_path):
    docx = pytest.importorskip("docx")
    word = docx.Document()
    paragraph = word.add_paragraph("Bo")
    inner = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in ("one", "two"))
    box = f"<w:pict {docx.oxml.ns.nsdecls('w')}><w:txbxContent>{inner}</w:txbxContent></w:pict>"
    paragraph.add_run().element.append(docx.oxml.parse_xml(box))
    paragraph.add_run("dy")
    word.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx")[1] == ["Body\n\none\n\ntwo"]
