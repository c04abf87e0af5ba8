import numpy as np
import pandas as pd
import pytest

from lightning_topics import explore
from lightning_topics.run.tables.declared import Tables
from tests.analysis.posts import posts
from tests.analysis.runs import changed

TABLE = posts(96).assign(weight=np.random.default_rng(0).integers(0, 4, 96))


@pytest.fixture(scope="module")
def found():
    columns = {"group_column": "party", "time_column": "year", "weight_column": "weight"}
    return explore(TABLE, num_topics=4, refits=0, progress=False, **columns)


def test_whole_weights_give_the_figures_of_repeated_rows(found):
    rows = found.documents.loc[TABLE.index.repeat(TABLE.weight)]
    shares = rows.filter(regex=r"topic_\d")
    np.testing.assert_allclose(found.topics.share, shares.mean(), atol=1e-6)
    np.testing.assert_allclose(
        found.topics.leads, np.bincount(shares.to_numpy().argmax(1), None, 4) / len(rows)
    )
    by_party, by_year = shares.groupby(rows.party).mean(), shares.groupby(rows.year).mean()
    np.testing.assert_allclose(found.groups.share, by_party.T.stack(), atol=1e-6)
    np.testing.assert_allclose(found.trends.share[found.trends.group.isna()], by_year.T.stack(), atol=1e-6)
    np.testing.assert_allclose(found.effects.estimate, by_party.diff().iloc[1], atol=1e-6)
    assert found.topics.base[0] == np.count_nonzero(TABLE.weight)
    assert found.topics.effective[0] == pytest.approx(TABLE.weight.sum() ** 2 / (TABLE.weight**2).sum())


@pytest.mark.parametrize("name", ["topics", "groups", "trends", "effects"])
def test_weights_of_one_change_nothing(found, name):
    ones = Tables(changed(found.run, documents=found.run.documents.assign(weight=1.0)))
    pd.testing.assert_frame_equal(getattr(ones, name), getattr(Tables(changed(found.run, weight=None)), name))
