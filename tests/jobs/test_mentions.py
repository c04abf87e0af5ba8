"""Answers that raise two subjects."""

import shutil

import numpy as np
import pandas as pd
import pytest

from lightning_topics import apply, explore, rebuild_report
from tests.analysis.posts import SUBJECTS

RNG = np.random.default_rng(0)
RAISED = [[["farm"], ["sea"], ["school"], ["clinic"], ["farm", "sea"]][row % 5] for row in range(300)]
TABLE = pd.DataFrame(
    {
        "text": [
            " ".join(" ".join(RNG.choice(SUBJECTS[one], 12)).capitalize() + "." for one in own)
            for own in RAISED
        ],
        "code": ["; ".join(own) for own in RAISED],
        "region": ["north", "south"] * 150,
    }
)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    codes, out = TABLE.code.sample(120, random_state=0), tmp_path_factory.mktemp("mentions")
    return explore(TABLE, group_column="region", num_topics=4, refits=0, codes=codes, out=out, progress=False)


def read(found, name):
    return pd.read_csv(found.saved.folder / f"{name}.csv")


def test_the_tables_count_the_topics_that_each_row_lists(found):
    documents = read(found, "documents")
    raised = documents.topics.str.get_dummies("; ")
    assert raised.sum(axis=1).tolist() == list(map(len, RAISED))
    np.testing.assert_allclose(read(found, "topics").mentions, raised.mean())
    np.testing.assert_allclose(
        read(found, "groups").mentions, raised.groupby(documents.region).mean().T.stack()
    )
    together = read(found, "together")
    assert set(together.topic.astype(str)) <= set(documents.topics[4].split("; "))


def test_a_passage_is_a_place_in_its_text(found):
    passages = read(found, "passages")
    assert len(passages) == 360
    assert passages.text.tolist() == [
        TABLE.text[one.row - 1][one.start : one.end] for one in passages.itertuples()
    ]


def test_the_coder_gives_both_categories_also_to_new_rows(found):
    tagged = apply(found.saved.folder, TABLE, progress=False).table
    assert tagged.topics.tolist() == found.documents.topics.tolist()
    assert tagged.category.tolist() == found.documents.category.tolist() == TABLE.code.tolist()


def test_new_codes_leave_the_passages_alone_unless_the_topics_changed_too(found, tmp_path):
    home = shutil.copytree(found.saved.folder, tmp_path / "run")
    path, sheet = home / "passages.csv", pd.DataFrame({"row": [1], "code": ["farm"]})
    written = path.stat().st_ino
    rebuild_report(home, sheet, overwrite=True)
    assert path.stat().st_ino == written
    (home / "edits.yaml").write_text("names: {0: Renamed}")
    rebuild_report(home, sheet, overwrite=True)
    assert "Renamed" in set(pd.read_csv(path).main_name)
