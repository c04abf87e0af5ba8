"""A row is not always one person, nor a cell one value."""

import numpy as np
import pandas as pd
import pytest

from lightning_topics import explore, update
from lightning_topics.errors import InputError
from lightning_topics.jobs.reading.input import read_input
from lightning_topics.report.content import page_content
from lightning_topics.run.settings import Settings
from tests.analysis.posts import posts

TABLE = posts()[["text", "year"]]
ROWS = np.arange(len(TABLE))
ARMS = np.where(ROWS // 4 % 2, "Treatment", "Control")
CHANNELS = np.array(["App", "Shop; App", "Shop", "", "Phone; Shop", "App; Phone"])[ROWS % 6]


def given(table, **settings):
    return read_input(table, Settings(**settings))


def test_overlapping_groups_are_refused_with_advice_that_works():
    table = TABLE.assign(via=CHANNELS)
    with pytest.raises(InputError, match=r"several answers.*'App \(96\)'.*`covariates`.*'via: App'"):
        given(table, group_column="via")
    assert given(table, group_column="via: App").documents.group.value_counts().to_dict() == {
        "yes": 96,
        "no": 64,
    }
    chosen = given(table, covariates="via").covariates.eq("yes").sum()
    assert chosen.to_dict() == {"via: App": 96, "via: Phone": 64, "via: Shop": 96}


def test_rows_that_repeat_with_their_ids_count_once():
    table = pd.concat([TABLE.assign(reviewId=ROWS)] * 3, ignore_index=True)
    assert given(table).documents.duplicate.tolist() == [False] * 192 + [True] * 384
    for others in table.drop(columns="reviewId"), table.assign(reviewId=table.index):
        assert not given(others).documents.duplicate.any()
    assert not given(table.assign(wave=table.index // 192), time_column="wave").documents.duplicate.any()
    assert given(table.rename(columns={"reviewId": "n"}), id_column="n").documents.duplicate.sum() == 384


@pytest.mark.parametrize("columns", [["id", "text", "tag"], ["text", "year", "tag"]])
def test_a_row_for_each_tag_is_one_text_with_several_codes(columns):
    first = TABLE.assign(id=ROWS, tag="a")
    table = pd.concat([first, first[:50].assign(tag="b")]).sort_index(kind="stable")[columns]
    found = given(table, check_column="tag")
    assert found.codes.value_counts().to_dict() == {"a": 142, "a; b": 50}
    assert found.codes.index.tolist() == np.flatnonzero(~found.documents.duplicate).tolist()


def test_a_row_for_each_tag_is_no_row_for_each_group():
    table = pd.concat([TABLE.assign(id=ROWS, tag=tag) for tag in "ab"])
    with pytest.raises(InputError, match=r"192 rows repeat .* check_column"):
        given(table, group_column="tag")


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [
        ("record_id", ROWS // 4, True),
        ("VP", [f"P{row // 4:03}" for row in ROWS], True),
        ("who", [f"Ann {'ABCDEF'[row // 32]}{'abcdefgh'[row // 4 % 8]}" for row in ROWS], True),
        ("panel_ref", ROWS // 4, True),
        ("panel_ref", ROWS % 47, False),  # changes its arm
        ("age", ROWS // 4, False),
        ("product_id", ROWS // 4, False),
        ("day", pd.date_range("2024", periods=48).repeat(4).astype(str), False),
    ],
)
def test_people_are_found_by_how_their_values_behave(name, values, found):
    table = TABLE.assign(arm=ARMS, **{name: values})
    for settings in {"group_column": "arm"}, {}:
        assert given(table, **settings).columns.cluster == (name if found else None)


def test_a_value_on_a_persons_first_row_holds_for_her_others():
    table = TABLE.assign(record_id=ROWS // 4, arm=np.where(ROWS % 4, "", ARMS))
    found = given(table, group_column="arm")
    assert found.documents.group.tolist() == found.covariates.arm.tolist() == ARMS.tolist()
    later = table.assign(arm=np.where(ROWS % 4 == 2, ARMS, ""))
    assert given(later, group_column="arm").documents.group.count() == 48


@pytest.mark.parametrize("label", ["A Google user", "Amazon Kunde", "[deleted]", "Некто"])
def test_a_label_that_many_share_is_no_person(label):
    names = pd.Series([f"user {row}" for row in ROWS]).mask(ROWS % 3 == 0, label)
    table = TABLE.assign(arm=ARMS, userName=names)
    assert given(table, group_column="arm").columns.cluster is None
    named = given(table, group_column="arm", cluster_column="userName")
    assert named.documents.cluster.isna().sum() == 64 and named.columns.found_cluster


def test_someone_who_writes_a_lot_in_one_group_is_a_person():
    names = pd.Series([f"user {row}" for row in ROWS]).mask((ARMS == "Control") & (ROWS < 80), "Ann")
    assert given(TABLE.assign(arm=ARMS, userName=names), group_column="arm").documents.cluster.count() == 192


def test_labels_keep_their_order_in_a_saved_and_updated_run(tmp_path):
    sizes, scale = ["tiny", "big", "huge"], ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
    table = TABLE.assign(
        size=pd.Categorical.from_codes(np.minimum(ROWS % 4, 2), sizes, ordered=True),
        view=np.array(scale)[ROWS // 4 % 4],
        via=np.roll(CHANNELS, 1)[ROWS // 5],
        code=np.where(ROWS % 5 % 2, "a", "b"),
    )
    roles = {"group_column": "size", "time_column": "year", "check_column": "code"}
    old = ROWS % 7 > 1
    settings = {"covariates": ["size", "view", "via"], "num_topics": 3, "refits": 0, "progress": False}
    explore(table[old], **roles, **settings, out=tmp_path / "run")
    found = update(tmp_path / "run", table[~old].astype({"size": str}), progress=False)
    for own in found.groups, found.trends, found.categories:
        assert own.group.dropna().unique().tolist() == sizes
    page = page_content(found.tables, [])
    assert [group["name"] for group in page["groups"]] == sizes and page["groups_in_order"]
    assert [level["name"] for level in page["covariates"][1]["levels"]] == scale
    assert found.effects.term.unique().tolist()[:6] == [
        *(f"size[{level}]" for level in sizes[1:]),
        *(f"view[{level}]" for level in scale[1:]),
        "via: App[yes]",
    ]
