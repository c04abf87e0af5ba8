"""The runs that earlier releases stored still open, and give what they gave."""

import shutil

import numpy as np
import pandas as pd
import pytest

import lightning_topics as lt
from lightning_topics.run.archive import load_run, save_run
from tests.corpora import theme_vectors
from tests.stored import FIXTURES, NEW, TABLE

RUNS = sorted(path.parent for path in FIXTURES.glob("format-*/*/run.zip"))
TAGGED = [path for path in RUNS if (path / "tagged.csv").exists()]


def name_of(path):
    return path.relative_to(FIXTURES).as_posix()


def assert_holds(path, stored):
    """Every column of the stored file, and perhaps more."""
    expected = pd.read_csv(stored)
    pd.testing.assert_frame_equal(pd.read_csv(path)[expected.columns], expected, atol=1e-5, obj=stored.name)


@pytest.mark.parametrize("stored", TAGGED, ids=name_of)
def test_a_stored_run_tags_new_rows_as_it_did(stored, tmp_path):
    source = stored.parent / "new.csv" if (stored.parent / "new.csv").exists() else NEW
    embeddings = theme_vectors if stored.name == "vectors" else None
    lt.apply(stored, source, out=tmp_path / "tagged.csv", embeddings=embeddings, progress=False)
    assert_holds(tmp_path / "tagged.csv", stored / "tagged.csv")


@pytest.mark.parametrize("again", [False, True], ids=["as stored", "saved again"])
@pytest.mark.parametrize("stored", RUNS, ids=name_of)
def test_a_stored_run_gives_the_tables_that_it_gave(stored, again, tmp_path):
    for path in stored.iterdir():
        if path.suffix != ".csv" or path.name == "documents.csv":
            shutil.copy(path, tmp_path)
    if again:
        save_run(load_run(stored / "run.zip"), tmp_path / "run.zip")
    lt.rebuild_report(tmp_path)
    for path in stored.glob("*.csv"):
        if path.name != "tagged.csv":
            assert_holds(tmp_path / path.name, path)


def test_stored_passages_become_places_in_their_texts():
    stored = FIXTURES / "format-2-5822107/passages"
    run, documents = load_run(stored / "run.zip"), pd.read_csv(stored / "documents.csv")
    assert len(run.tags.passages) > len(documents)
    assert run.passages().groupby("row").text.agg("".join).tolist() == documents.text.fillna("").tolist()
    np.testing.assert_allclose(run.tags.shares, documents.filter(regex=r"topic_\d"), atol=1e-6)


def test_a_stored_run_of_format_3_is_updated_again():
    stored = lt.open_run(FIXTURES / "format-3/updated")
    later = lt.update(stored, TABLE.assign(year=2005, weight=1), progress=False)
    old = later.documents[:130][stored.documents.columns]
    pd.testing.assert_frame_equal(old, stored.documents, check_dtype=False)
    assert len(later.documents) == 130 + len(TABLE)
    assert later.topics["name"][0] == "First"
