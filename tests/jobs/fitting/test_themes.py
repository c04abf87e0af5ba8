import numpy as np
import pandas as pd
import pytest

from lightning_topics.analysis.stats.trends import shares_over_time
from lightning_topics.jobs.fitting.themes import emphasis_tensor, fit_themes, has_enough
from lightning_topics.tables.dates import parse_dates
from lightning_topics.tables.time_bins import bin_dates


def test_planted_subthemes_come_back_with_who_and_when():
    planted = {("a", 2001): [0, 1], ("a", 2002): [0, 1], ("b", 2003): [2, 3], ("b", 2004): [2, 3]}
    planted |= {("c", 2005): [4, 5], ("c", 2006): [4, 5]}
    shares = np.full((6, 6), 0.05)
    for row, topics in enumerate(planted.values()):
        shares[row, topics] = 0.4
    groups, years = zip(*planted, strict=True)
    tensor, labels = emphasis_tensor(
        shares_over_time(pd.DataFrame(shares), bin_dates(parse_dates(years)), pd.Series(groups))
    )
    assert tensor[1, 2].tolist() == pytest.approx([0, 0, 0.4 - 1 / 6, 0.4 - 1 / 6, 0, 0])
    assert np.isnan(tensor[1, 0]).all()

    themes, error = fit_themes(tensor, labels, seed=0)
    assert error < 0.01
    assert themes.groupby("mode").weight.sum().tolist() == pytest.approx([1, 1, 1], abs=1e-4)
    found = themes[themes.weight > 0.05].groupby("subtheme").label.agg(" ".join)
    assert set(found) == {"a 2001 2002 0 1", "b 2003 2004 2 3", "c 2005 2006 4 5"}


def test_a_month_without_texts_neither_breaks_a_pattern_nor_gets_weight():
    tensor = np.repeat(np.eye(3).repeat(2, 0).repeat(2, 1)[:, None], 4, 1)  # three pairs of like authors
    tensor[0, 0] = tensor[1, 3] = tensor[:, 2] = np.nan
    themes, error = fit_themes(tensor, [list("abcdef"), list("1234"), list("uvwxyz")], seed=0)
    assert error < 0.01
    periods = themes[themes["mode"] == "period"].groupby("label").weight.sum()
    assert periods.tolist() == pytest.approx([5 / 16, 6 / 16, 0, 5 / 16], abs=0.005)


def test_themes_need_enough_groups_and_periods():
    shapes = [(2, 6), (4, 3), (2, 5), (9, 2), (1, 30)]
    assert [has_enough(np.ones((*shape, 4))) for shape in shapes] == [True, True, False, False, False]
