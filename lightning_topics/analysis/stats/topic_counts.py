"""Which number of topics predicts unseen documents best."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

# With enough documents any gain passes its error, so a smaller part of the log likelihood counts as none.
# It is about 2% of the perplexity.
_NEGLIGIBLE = 0.004


def held_out_table(likelihoods: Mapping[int, np.ndarray]) -> pd.DataFrame:
    """From each count's log likelihoods of the same held-out documents, a row for each count.

    `held_out` is the mean for a document, less the best count's, and `held_out_error` the standard error of
    that difference. The fewest topics that are within one error of the best, or within a small fraction of
    its log likelihood, are `recommended`.
    """
    scores = pd.DataFrame(dict(sorted(likelihoods.items())), dtype=float)
    best = scores[scores.mean().idxmax()]
    differences = scores.sub(best, axis=0)
    table = pd.DataFrame({"held_out": differences.mean(), "held_out_error": differences.sem().fillna(0)})
    close = -table["held_out"] <= table["held_out_error"].clip(lower=_NEGLIGIBLE * abs(best.mean()))
    return table.assign(recommended=table.index == close.idxmax()).reset_index(names="num_topics")
