import pytest

from lightning_topics.errors import InputError
from tests.tables.sources import SENTENCES, read, written


@pytest.mark.parametrize("content", ["\n".join(SENTENCES), "\n1\t".join(["id\tanswer", *SENTENCES])])
def test_the_advice_to_rename_works(tmp_path, content):
    path = written(tmp_path / "a.dat", content)
    with pytest.raises(InputError, match=r"rename it a\.dat\.txt"):
        read(path)
    assert read(path.rename(tmp_path / "a.dat.txt"))[1] == SENTENCES


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.rtf", "{\\rtf1 Hello}", "save it as .docx"),
        ("a.xml", "<a>Hello</a>", "as CSV"),
        ("a.rds", b"\0\1", "as CSV"),
        ("a.dat", "Title: Buses\nAbstract: Late\n\n" * 9, "as CSV"),
    ],
)
def test_other_files_and_their_folder_get_a_way_out(tmp_path, name, content, advice):
    for source in written(tmp_path / name, content), tmp_path:
        with pytest.raises(InputError, match=advice):
            read(source)
