from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.time_bins import bin_dates

moments = st.lists(st.datetimes(datetime(1960, 1, 1), datetime(1980, 1, 1)), min_size=1, max_size=8)


@given(moments=moments, size=st.sampled_from([None, "30 days", "2 weeks", "month", "5 years", "decade"]))
def test_each_date_lies_in_its_bin(moments, size):
    dates = parse_dates(moments)
    bins = bin_dates(dates, size)
    np.testing.assert_array_equal(bins.starts.searchsorted(dates, side="right") - 1, bins.codes)
    assert (bins.codes.min(), bins.codes.max()) == (0, len(set(bins.labels)) - 1)


@given(
    moments=moments, kind=st.sampled_from([("week", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")])
)
def test_bins_are_pandas_periods(moments, kind):
    dates = parse_dates(moments)
    bins = bin_dates(dates, kind[0])
    assert list(bins.starts[bins.codes]) == list(dates.dt.to_period(kind[1]).dt.start_time)


@pytest.mark.parametrize(
    ("dates", "size", "labels"),
    [
        (["2015-12-31", "2016-02-01"], "month", ["2015-12", "2016-01", "2016-02"]),
        (["2015-12-31", "2016-02-01"], "quarters", ["2015-Q4", "2016-Q1"]),
        (["2016-02-01", "2016-03-02"], "30 days", ["2016-02-01", "2016-03-02"]),
        (["1799", "1800"], "decade", ["1790s", "1800s"]),
        (["1799", "1800"], "5 years", ["1795–1799", "1800–1804"]),
        (["2016-02-01 23:10", "2016-02-02 00:10"], None, ["2016-02-01 23:00", "2016-02-02 00:00"]),
        (["2014", "2016"], None, ["2014", "2015", "2016"]),
        (["2016"], None, ["2016"]),
    ],
)
def test_labels_follow_the_calendar_and_empty_bins_stay(dates, size, labels):
    assert bin_dates(parse_dates(dates), size).labels == labels


@pytest.mark.parametrize(
    ("last", "size"),
    [("1790-02-01", "day"), ("1790-06-01", "week"), ("1792-01-02", "month"), ("2024", "decade")],
)
def test_the_automatic_size(last, size):
    assert bin_dates(parse_dates(["1790-01-08", last])).size == size


def test_a_missing_date_has_no_bin():
    assert bin_dates(parse_dates(["2016", "", "2017"])).codes.tolist() == [0, -1, 1]


@pytest.mark.parametrize(
    ("dates", "size", "message"),
    [
        (["0001-01-01", "2016"], None, "0001-01-01.*limit of 1,000 years"),
        (["9999-12-31", "2016"], "day", "9999-12-31.*limit of 1,000 years"),
        (["1900", "2016"], "day", "limit of 10,000.*bin_size"),
        (["2016"], "fortnight", "bin_size='fortnight'"),
        (["2016"], "0 days", "bin_size='0 days'"),
        ([""], None, "No row has a date"),
    ],
)
def test_refusals(dates, size, message):
    with pytest.raises(ValueError, match=message):
        bin_dates(parse_dates(dates), size)
