from lightning_topics.analysis.stats.effects import effects_table, estimate_contrasts
from lightning_topics.analysis.stats.intervals import USUAL, Intervals
from lightning_topics.storage.old_intervals import OLD_INTERVALS

PLAIN = Intervals(**OLD_INTERVALS["t"])  # what statsmodels and SciPy compute


def estimate_effects(shares, design, intervals=USUAL):
    return effects_table(estimate_contrasts(shares, design, intervals=intervals), shares.columns)
