"""Which differences between models hold over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from lightning_topics.analysis.stats.holm import CLEAR, holm

SETTING = ["corpus", "topics"]
# Which way is better. Time depends on the machine's load, so it gets no verdict.
SCORES = {"npmi": 1, "npmi_strict": 1, "diversity": 1, "f1": 1, "nmi": 1, "perplexity": -1, "seconds": 0}
_TESTED = ["difference", "low", "high", "p_value"]


class Study(NamedTuple):
    baseline: str
    control: str  # the name of the untrained model
    paired: bool = True


class Difference(NamedTuple):
    estimate: float
    low: float  # of the 95% interval
    high: float
    p_value: float


def seed_difference(first: Sequence[float], second: Sequence[float], paired: bool = True) -> Difference:
    """The mean of `first` less that of `second`, with a two-sided t-test: seed by seed, or else Welch's.

    With fewer than two seeds there is no interval and no p-value.
    """
    samples = [np.subtract(first, second)] if paired else [np.asarray(first), -np.asarray(second)]
    sizes = np.array([len(sample) for sample in samples])
    estimate = float(sum(sample.mean() for sample in samples)) if sizes.all() else np.nan
    if sizes.min() < 2:
        return Difference(estimate, np.nan, np.nan, np.nan)
    # The floor keeps the rounding of equal scores from passing for a difference.
    variances = np.maximum([sample.var(ddof=1) for sample in samples], 1e-18) / sizes
    error, freedom = np.sqrt(variances.sum()), variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    reach = float(stdtrit(freedom, 0.975) * error)
    p_value = float(2 * stdtr(freedom, -abs(estimate) / error))
    return Difference(estimate, estimate - reach, estimate + reach, p_value)


def differences(runs: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Each trained model `against` the baseline and against the control, on each `score`.

    `p_adjusted` is Holm's correction. All comparisons with the baseline are one family. Whether a model
    learned anything is a question of its own, so its scores against the control are another.
    The `verdict` is "better", "worse" or "unclear".
    """
    rows = []
    for setting, own in runs.groupby(SETTING, sort=False):
        scores = {name: table.set_index("seed") for name, table in own.groupby("model", sort=False)}
        trained = [name for name in scores if name != study.control]
        for against in (name for name in (study.baseline, study.control) if name in scores):
            for model in (name for name in trained if name != against):
                for score in (name for name in SCORES if name in runs):
                    first, second = scores[model][score].dropna(), scores[against][score].dropna()
                    if study.paired:  # a failed run leaves its seed without a partner
                        first, second = first.align(second, "inner")
                    if seeds := min(len(first), len(second)):
                        found = seed_difference(first.to_numpy(), second.to_numpy(), study.paired)
                        rows.append((*setting, model, against, score, seeds, *found))
    table = pd.DataFrame(rows, columns=[*SETTING, "model", "against", "score", "seeds", *_TESTED])
    gain = table["score"].map(SCORES) * table["difference"]
    families = table.groupby([*SETTING, "model"]).ngroup().where(table["against"] == study.control, -1)
    judged = table["p_value"].where(table["score"].map(SCORES) != 0).astype(float)
    adjusted = judged.groupby(families).transform(lambda own: holm(own.to_numpy()))
    verdict = np.select([adjusted.isna(), adjusted >= CLEAR, gain > 0], ["", "unclear", "better"], "worse")
    return table.assign(p_adjusted=adjusted, verdict=verdict)


def summarise(runs: pd.DataFrame, found: pd.DataFrame, study: Study) -> pd.DataFrame:
    """A row for each setting and model: each score's mean, `_sd`, and uncorrected `_p` against the baseline.

    `found` is the runs' `differences`.
    """
    keys = [*SETTING, "model"]
    models, p_values = runs.groupby(keys, sort=False), found[found["against"] == study.baseline]
    table = models.size().to_frame("seeds")
    for score in (name for name in SCORES if name in runs):
        table[score], table[f"{score}_sd"] = models[score].mean(), models[score].std()
        own = p_values[p_values["score"] == score].set_index(keys)["p_value"]
        table[f"{score}_p"] = own.reindex(table.index).to_numpy(float)
    return table.reset_index()
