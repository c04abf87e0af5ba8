"""A run from a folder of exports, which is then sent on."""

import base64
import gzip
import re
from zipfile import ZipFile

import pandas as pd
import pytest

from lightning_topics import apply, explore
from lightning_topics.jobs.reading.input import read_input
from lightning_topics.run.settings import Settings
from tests.analysis.posts import SUBJECTS, posts


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """With its run inside it."""
    home = tmp_path_factory.mktemp("private-place")
    table = posts(96)
    table["author"] = table.author.str.replace("author ", "secret") + "@example.org"
    table.loc[0, ["author", "party"]] = "SECRET2@example.org", "Democratic"
    table.loc[1, ["author", "party"]] = "secret-loner@example.org", "Green"
    table[:48].to_csv(home / "a.csv", index=False)
    table[48:].to_csv(home / "b.csv", index=False)
    (home / "stop.txt").write_text("barn")
    (home / "book.yaml").write_text(f"Sea: {SUBJECTS['sea'][:2]}")
    files = {"stop_words": home / "stop.txt", "codebook": home / "book.yaml"}
    explore(home, group_column="party", num_topics=4, refits=0, out=home / "run", progress=False, **files)
    return home, files


def unpacked(path):
    if path.suffix != ".html":
        with ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    page = path.read_bytes()
    packed = re.findall(rb'octet-stream">([^<]+)<', page)
    assert packed
    return page + b"".join(gzip.decompress(base64.b64decode(data)) for data in packed)


@pytest.mark.parametrize("name", ["report.html", "report.xlsx", "model.ckpt"])
def test_what_is_sent_on_names_no_folder_and_no_author(exports, name):
    content = unpacked(exports[0] / "run" / name)
    assert b"harvest" in content
    assert re.findall(rb"(?i)private-place\d*/|secret[-\d]", content) == []


def test_results_inside_the_input_folder_never_become_input(exports):
    home, files = exports
    for overwrite in False, True:
        apply(home / "run", home / "a.csv", out=home / "tagged.csv", overwrite=overwrite, progress=False)
    assert (
        len(read_input(home, Settings(**files)).texts) == len(pd.read_csv(home / "run/documents.csv")) == 96
    )
    with pytest.raises(FileExistsError, match="is the input folder"):
        explore(home, out=home)
