"""The runs that the tests of several folders read. As a plugin, each is fitted once in a process."""

import shutil

import pandas as pd
import pytest

import lightning_topics as lt
from tests.analysis.posts import posts
from tests.analysis.reviews import OPTIONS, named, reviews


@pytest.fixture(scope="session")
def table():
    table = posts()
    odd = table[:3].assign(
        text=["", table.text[5].upper(), "=SUM(A1) sea ship tide"],
        age=[-1.5, 30, 40],
        subject=[None, table.subject[5], "sea"],
    )
    return pd.concat([table, odd], ignore_index=True)


@pytest.fixture(scope="session")
def explored(table, tmp_path_factory):
    """One full run, which no test may change: its folder and its tables."""
    folder = tmp_path_factory.mktemp("explored") / "run"
    return folder, lt.explore(
        table,
        group_column="party",
        time_column="year",
        covariates=["party", "age"],
        cluster_column="author",
        num_topics=4,
        compare_topics=[2],
        refits=1,
        drop_duplicates=True,
        out=folder,
        progress=False,
    )


@pytest.fixture
def folder(explored, tmp_path):
    return shutil.copytree(explored[0], tmp_path / "run")


@pytest.fixture(scope="session")
def rated(tmp_path_factory):
    """The folder of a run with an outcome, which is blank in its first five rows."""
    table, folder = reviews(), tmp_path_factory.mktemp("rated") / "run"
    table = table.assign(score=table.score.mask(table.index < 5), id=table.index)
    found = lt.explore(table, outcome_column="score", group_column="site", time_column="year", **OPTIONS)
    named(found).save(folder)
    return folder
