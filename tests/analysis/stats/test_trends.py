import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lightning_topics.analysis.stats.trends import fewest_documents, shares_by_group, shares_over_time
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.time_bins import bin_dates
from tests.analysis.effects import PLAIN
from tests.analysis.posts import posts

TABLE = posts()
SHARES = pd.DataFrame(np.random.default_rng(0).dirichlet(np.full(3, 9), len(TABLE)))


def interval(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


def test_each_cell_has_its_mean_its_t_interval_and_its_size():
    years = TABLE.year.where(TABLE.year != 2016)
    groups = TABLE.party.where(TABLE.index % 5 > 0)
    trends = shares_over_time(SHARES, bin_dates(parse_dates(years)), groups, intervals=PLAIN)
    assert len(trends) == 3 * 8 * 3
    for row in trends.itertuples():
        values = SHARES[row.topic][(years == int(row.period)) & (pd.isna(row.group) | (groups == row.group))]
        assert row.documents == len(values)
        expected = [values.mean(), *interval(values)] if len(values) else [np.nan] * 3
        np.testing.assert_allclose([row.share, row.low, row.high], expected)
    assert (trends.documents[trends.period == "2016"] == 0).all()


def test_a_busy_period_lifts_no_topic():
    rows = [*TABLE.index, *TABLE.index[TABLE.year == 2015].repeat(9)]
    busy = shares_over_time(SHARES.loc[rows], bin_dates(parse_dates(TABLE.year[rows].tolist())))
    np.testing.assert_allclose(busy.share, shares_over_time(SHARES, bin_dates(parse_dates(TABLE.year))).share)


def test_equal_clusters_give_the_interval_of_their_means():
    table = shares_by_group(SHARES, TABLE.party, TABLE.author, intervals=PLAIN)
    means = SHARES.groupby([TABLE.party, TABLE.author]).mean()
    assert table.clustered.all()
    for row in table.itertuples():
        np.testing.assert_allclose([row.low, row.high], interval(means.loc[row.group, row.topic]))


def test_groups_that_are_the_clusters_are_not_clustered():
    table = shares_by_group(SHARES, TABLE.author, TABLE.author)
    pd.testing.assert_frame_equal(table, shares_by_group(SHARES, TABLE.author))


def test_one_document_has_a_share_and_no_band():
    table = shares_by_group(SHARES[:3], pd.Series(["a", "a", "b"]))
    assert table.share.notna().all()
    assert table.low.isna().tolist() == (table.group == "b").tolist()


@pytest.mark.parametrize(
    ("sizes", "overall", "fewest"),
    [
        ([2000, 3000, 368], [2000, 3000, 368], 20),
        ([10, 0, 10, 9], [10, 0, 10, 9], 5),
        ([1, 1, 2], [90, 80, 70], 3),
        ([1, 1, 2], [1, 1, 2], 1),
        ([0, 0], [50, 50], 3),
    ],
)
def test_how_many_documents_a_peak_needs(sizes, overall, fewest):
    assert fewest_documents(np.array(sizes), np.array(overall)) == fewest
