import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.pooling import MAX_LEVELS, OTHER, in_order, pooled


def test_rare_levels_past_the_limit_are_pooled_and_counted():
    labels, notes = pooled(pd.Series(np.repeat([str(n) for n in range(60)], range(3, 63))), "x")
    assert in_order(labels) == [*map(str, range(61 - MAX_LEVELS, 60)), OTHER]
    assert f"{sum(range(3, 14))} documents are pooled" in notes[0]
