"""Which differences between a study's models hold over seeds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.holm import CLEAR, holm
from lightning_topics.analysis.stats.seed_tests import seed_difference

SETTING = ["corpus", "topics"]
# Which way is better. Time depends on the machine's load, so it gets no verdict.
SCORES = {"npmi": 1, "npmi_strict": 1, "diversity": 1, "f1": 1, "nmi": 1, "perplexity": -1, "seconds": 0}
_TESTED = ["difference", "low", "high", "p_value"]


class References(NamedTuple):
    """What each model of a study is compared with."""

    baseline: str
    control: str  # the name of the untrained model
    paired: bool = True


def differences(runs: pd.DataFrame, references: References) -> pd.DataFrame:
    """Each trained model `against` the baseline and against the control, on each `score`.

    `p_adjusted` is Holm's correction. All comparisons with the baseline are one family. Whether a model
    learned anything is a question of its own, so its scores against the control are another.
    The `verdict` is "better", "worse" or "unclear".
    """
    rows = []
    for setting, own in runs.groupby(SETTING, sort=False):
        scores = {name: table.set_index("seed") for name, table in own.groupby("model", sort=False)}
        trained = [name for name in scores if name != references.control]
        for against in (name for name in (references.baseline, references.control) if name in scores):
            for model in (name for name in trained if name != against):
                for score in (name for name in SCORES if name in runs):
                    first, second = scores[model][score].dropna(), scores[against][score].dropna()
                    if references.paired:  # a failed run leaves its seed without a partner
                        first, second = first.align(second, "inner")
                    if seeds := min(len(first), len(second)):
                        found = seed_difference(first.to_numpy(), second.to_numpy(), references.paired)
                        rows.append((*setting, model, against, score, seeds, *found))
    table = pd.DataFrame(rows, columns=[*SETTING, "model", "against", "score", "seeds", *_TESTED])
    gain = table["score"].map(SCORES) * table["difference"]
    families = table.groupby([*SETTING, "model"]).ngroup().where(table["against"] == references.control, -1)
    judged = table["p_value"].where(table["score"].map(SCORES) != 0).astype(float)
    adjusted = judged.groupby(families).transform(lambda own: holm(own.to_numpy()))
    verdict = np.select([adjusted.isna(), adjusted >= CLEAR, gain > 0], ["", "unclear", "better"], "worse")
    return table.assign(p_adjusted=adjusted, verdict=verdict)


def summarise(runs: pd.DataFrame, found: pd.DataFrame, references: References) -> pd.DataFrame:
    """A row for each setting and model: each score's mean, `_sd`, and uncorrected `_p` against the baseline.

    `found` is the runs' `differences`.
    """
    keys = [*SETTING, "model"]
    models, p_values = runs.groupby(keys, sort=False), found[found["against"] == references.baseline]
    table = models.size().to_frame("seeds")
    for score in (name for name in SCORES if name in runs):
        table[score], table[f"{score}_sd"] = models[score].mean(), models[score].std()
        own = p_values[p_values["score"] == score].set_index(keys)["p_value"]
        table[f"{score}_p"] = own.reindex(table.index).to_numpy(float)
    return table.reset_index()
