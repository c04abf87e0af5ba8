from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.tables.dates import parse_dates


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *(
            (value, "2016-03-25")
            for value in (
                *("2016-03-25", " 2016/3/25 ", "2016.03.25", "20160325", 20160325, "25/03/2016", "3/25/16"),
                *("25.03.2016", "25. 3. 2016", "25-03-2016", "March 25, 2016", "25 Mar 2016", "25-Mar-16"),
                *("Friday, March 25th, 2016", date(2016, 3, 25), np.datetime64("2016-03-25")),
            )
        ),
        *(
            (value, "2016-03-25 14:30")
            for value in (
                *("2016-03-25T14:30:00Z", "2016-03-25 14:30:00+02:00", "2016-03-25 14:30 UTC"),
                *("3/25/2016 2:30 PM", "25.03.2016 14:30", "Fri Mar 25 14:30:00 +0000 2016"),
                *(
                    "Fri, 25 Mar 2016 14:30:00 EST",
                    "Fri Mar 25 2016 14:30:00 GMT+0100 (Central European Time)",
                ),
                *("2016/03/25 2:30:00 PM GMT+1", "2016/03/25 2:30:00 p. m. GMT-5", "2016/03/25 2:30 pm AEDT"),
                *("2016/03/25 2:30:00 PM GMT+5:30", "25.03.2016 14:30 MEZ", "2016-03-25 14:30:00-03"),
                *("2016-03-25T14:30:00.000+01:00[Europe/Paris]", "2016-03-25 14:30 America/New_York"),
                *("Mar 25, 2016 2:30 PM (UTC+01:00)", "Mar 25, 2016 2:30 PM Pacific Daylight Time"),
                *(1458916200, "1458916200000", pd.Timestamp("2016-03-25 14:30", tz="Asia/Tokyo")),
            )
        ),
        *((value, "1790-01-01") for value in ("1790", 1790, 1790.0, "1790.0")),
        *(
            (value, "2016-04-01")
            for value in ("2016-04", "April 2016", "04/2016", "201604", "2016Q2", "Q2 2016")
        ),
        ("0001-01-01", "0001-01-01"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_usual_spellings(value, expected):
    assert parse_dates([value]).to_numpy()[0] == np.datetime64(expected)


@given(
    moments=st.lists(st.datetimes(datetime(1000, 1, 1), datetime(2999, 1, 1)), max_size=5),
    spelling=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y"]),
)
def test_a_column_is_read_in_the_order_that_it_proves(moments, spelling):
    days = [moment.date() for moment in (*moments, datetime(2001, 2, 27))]
    assert [moment.date() for moment in parse_dates([day.strftime(spelling) for day in days])] == days


def test_blanks_keep_their_rows():
    column = pd.Series(["", "2016", None, "NA", np.nan, "2016"], index=list("abcdef"))
    assert parse_dates(column).dropna().index.tolist() == ["b", "f"]
    assert parse_dates([None, None]).isna().all()


def test_a_typed_column_keeps_its_clock():
    column = pd.Series(pd.date_range("2016-01-01", periods=1, tz="Europe/Paris"))
    assert parse_dates(column)[0] == pd.Timestamp("2016-01-01")


@pytest.mark.parametrize("zone", ["", " %z", " GMT%z"])
def test_a_stated_format_keeps_the_clock_too(zone):
    dates = parse_dates(["01/01/2020 00:30 GMT+0100", "01/07/2020 00:30 GMT+0200"], "%d/%m/%Y %H:%M" + zone)
    assert dates.tolist() == [pd.Timestamp("2020-01-01 00:30"), pd.Timestamp("2020-07-01 00:30")]


def test_date_format_settles_day_and_month():
    with pytest.raises(ValueError, match=r"swapped.*date_format to '%d/%m/%Y'"):
        parse_dates(["01/02/2016", "03/03/2016"])
    assert parse_dates(["01/02/2016", date(2016, 2, 3)], "%d/%m/%Y").dt.month.tolist() == [2, 2]
    with pytest.raises(ValueError, match="disagree"):
        parse_dates(["13/02/2016", "02/13/2016"])
    with pytest.raises(ValueError, match=r"Row 2 .*date_format='%d/%m/%Y'"):
        parse_dates(["01/02/2016", "2016"], "%d/%m/%Y")


@pytest.mark.parametrize(
    "value", ["soon", "now", "March", "March 5", "12:30", "7", "42454", "2016.5", "2016-13-45", "2016-25-03",
              "31/02/2016", "1 May 2016 10:00 or so", "word " * 1000],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_what_is_no_date_is_refused_with_its_row(value):
    with pytest.raises(ValueError, match=r"Row 2 .*cannot be read as a date") as refusal:
        parse_dates(["2016-01-01", value])
    assert len(str(refusal.value)) < 300


def test_a_spreadsheets_day_numbers_need_the_option():
    with pytest.raises(ValueError, match="date_format, to 'excel'"):
        parse_dates(["42454"])
    dates = parse_dates(["42454", 25569.75, "25569,5", ""], "excel")
    assert dates[:3].tolist() == list(
        map(pd.Timestamp, ["2016-03-25", "1970-01-01 18:00", "1970-01-01 12:00"])
    )
    assert pd.isna(dates[3])
