import pandas as pd
import pytest
import torch

from lightning_topics.hierarchy.data.results import HierarchyTables
from lightning_topics.hierarchy.functional.greedy import independent_levels
from lightning_topics.hierarchy.functional.levels import arranged

MARKUP = "<b>$x$ %{z}</b>"


@pytest.fixture
def tables():
    torch.manual_seed(0)
    fits = [[torch.rand(size, rank, dtype=torch.float64) for size in (2, 120, 500)] for rank in (3, 2)]
    labels = [
        pd.Index([MARKUP, "2016"], name=MARKUP),
        pd.RangeIndex(120, name="time"),
        pd.Index([f"w{number}" for number in range(500)], name="word"),
    ]
    return HierarchyTables(arranged(independent_levels(fits), 2), labels, 2, [0.1, 0.2])
