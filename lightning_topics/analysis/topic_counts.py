"""Which number of topics predicts unseen documents best."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


def held_out_table(likelihoods: Mapping[int, np.ndarray]) -> pd.DataFrame:
    """From each count's log likelihoods of the same held-out documents, a row for each count.

    `held_out` is the mean for a document, less the best count's, and `held_out_error` the standard error of
    that difference. The fewest topics that are within one error of the best are `recommended`.
    """
    scores = pd.DataFrame(dict(sorted(likelihoods.items())), dtype=float)
    differences = scores.sub(scores[scores.mean().idxmax()], axis=0)
    table = pd.DataFrame({"held_out": differences.mean(), "held_out_error": differences.sem().fillna(0)})
    close = table["held_out"] + table["held_out_error"] >= 0
    return table.assign(recommended=table.index == close.idxmax()).reset_index(names="num_topics")
