import gzip
import zipfile

import pytest

from lightning_topics.errors import InputError
from lightning_topics.tables import opening
from lightning_topics.tables.files import TABLES
from tests.tables.sources import read, written


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.xlsx", "a.docx"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 10_000)
    content = b"text\n" + b"a\n" * 500_000
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", content)
    if name.endswith(".gz"):
        written(tmp_path / name, gzip.compress(content))
    with pytest.raises(InputError, match=rf"{name} unpacks past the limit"):
        read(tmp_path / name)


@pytest.mark.parametrize("suffix", [*TABLES, ".txt", ".csv.xz", ".zip", ".docx", ".pdf"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 4], ids=["empty", "junk"])
def test_a_file_that_is_not_what_its_name_says_is_named(tmp_path, suffix, content):
    with pytest.raises(InputError, match="broken"):
        read(written(tmp_path / f"broken{suffix}", content))
