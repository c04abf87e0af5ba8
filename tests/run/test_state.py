"""An edit or a code recomputes what depends on it, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError
from lightning_topics.run.coded import with_codes
from lightning_topics.run.edits import Edits
from lightning_topics.run.tables import comparisons
from lightning_topics.run.tables.declared import TABLES, Tables
from tests.report.planted import posts, run_of

POSTS = posts()
RUN = run_of(POSTS, covariates=["author"], names=["Farming"])


def test_tables_after_edits_and_codes_equal_those_computed_afresh():
    tables, drawn = Tables(RUN), np.random.default_rng(0).permutation(400)[:120]
    codes = with_codes(RUN, POSTS.topic.map({0: "Farming"}).fillna("Other")[drawn], None)[0]
    for step in [Edits({1: "Sea"}), codes, Edits({0: "Other"}, [[1, 2]], [3])]:
        for name in TABLES:
            getattr(tables, name)
        (tables.edit if isinstance(step, Edits) else tables.recode)(step)
        afresh = Tables(tables.run, tables.edits, tables.plan)
        for name in TABLES:
            pd.testing.assert_frame_equal(getattr(tables, name), getattr(afresh, name), obj=name)


def test_a_name_computes_no_figure_again_and_a_merge_does(monkeypatch):
    tables, calls, compute = Tables(RUN), [], comparisons.shares_by_group
    monkeypatch.setattr(comparisons, "shares_by_group", lambda *given: calls.append(1) or compute(*given))
    assert "Sea" not in set(tables.groups["name"])
    tables.edit(Edits({1: "Sea"}, hide=[3]))
    assert ("Sea" in set(tables.groups["name"]), len(calls)) == (True, 1)
    tables.edit(Edits(merge=[[1, 2]]))
    assert (set(tables.groups["topic"]), len(calls)) == ({0, 1, 3}, 2)


def test_refused_edits_change_nothing():
    tables = Tables(RUN, Edits({1: "Sea"}))
    with pytest.raises(InputError, match="9 is not a topic"):
        tables.edit(Edits(merge=[[1, 9]]))
    assert (tables.edits, tables.naming.names[1]) == (Edits({1: "Sea"}), "Sea")


def test_a_family_counts_a_text_once():
    mentions = RUN.tags.mentions.copy()
    mentions[:, 1] |= mentions[:, 0]
    tables = Tables(run_of(POSTS, mentions=mentions))
    family = tables.families.set_index("topics").loc["0 1"]
    assert family["mentions"] == pytest.approx(POSTS.topic[POSTS.topic >= 0].isin([0, 1]).mean())
