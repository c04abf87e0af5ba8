"""The runs that earlier releases stored still open, and give what they gave."""

import shutil

import pandas as pd
import pytest

import lightning_topics as lt
from tests.stored import FIXTURES, NEW


def test_a_stored_exploration_tags_new_rows_as_it_did(tmp_path):
    stored = FIXTURES / "format-2/exploration"
    lt.apply(stored, NEW, out=tmp_path / "tagged.csv", progress=False)
    expected = pd.read_csv(stored / "tagged.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tagged.csv")[expected.columns], expected, atol=1e-5)


@pytest.mark.parametrize(
    "stored", sorted(FIXTURES.glob("format-*/exploration")), ids=lambda path: path.parent.name
)
def test_a_stored_exploration_gives_the_tables_that_it_gave(stored, tmp_path):
    for name in ("run.zip", "edits.yaml"):
        shutil.copy(stored / name, tmp_path)
    lt.rebuild_report(tmp_path)
    for name in ("topics.csv", "effects.csv"):
        expected = pd.read_csv(stored / name)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name)[expected.columns], expected, atol=1e-6)
