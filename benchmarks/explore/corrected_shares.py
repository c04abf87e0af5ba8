"""The coder's accuracy, and how near the corrected shares come to those of a fully coded corpus.

    python benchmarks/explore/corrected_shares.py
    .venv-peers/bin/python benchmarks/explore/corrected_shares.py --embeddings

Each draw reveals the labels of 300 random rows. The draws are spread over three fits of the topic model.
Rows fall into three groups, one of them small, with odds that depend on their label. A category that a draw
misses has no interval, and its share counts as 0. The gain is the squared error of the codes alone over ours.
"""

import argparse

import numpy as np
import pandas as pd
from coded_corpora import TOPICS, features, tagged
from statsmodels.stats.proportion import proportion_confint

from lightning_topics.analysis.categories.coder import fit_coder
from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.categories.corrected import CodedSample, category_effects, category_shares
from lightning_topics.analysis.categories.random_sample import why_not_random
from lightning_topics.analysis.stats.design import plan_effects

FITS = 3
RARE = 0.02


def grouped(labels, rng):
    odd = pd.factorize(labels)[0] % 2
    small, first = rng.random((2, len(labels))) < [0.03 + 0.08 * odd, 0.25 + 0.3 * odd]
    return pd.Series(np.select([small, first], ["small", "a"], "b"), name="group")


def held(table, truth):
    return (table["low"] <= truth) & (truth <= table["high"])


def draw(rng, labels, groups, tags, size):
    coded = rng.permutation(len(labels)) < size
    codes = code_table(labels.where(coded))
    coding = fit_coder(features(tags), codes)[1]
    sample = CodedSample(codes, coding.probabilities)
    table = category_shares(sample, groups)

    truth = labels.value_counts(normalize=True)
    overall = table[table["group"].isna()].set_index("category").reindex(truth.index)
    alone = codes[coded].mean().reindex(truth.index, fill_value=0)
    uncorrected = coding.tags.mean().reindex(truth.index, fill_value=0)
    low, high = proportion_confint(alone * size, size, method="wilson")
    shown = overall["low"].notna()

    truths = pd.crosstab(groups, labels, normalize="index")
    cells = table.dropna(subset=["group", "low"])
    effects = category_effects(sample, plan_effects(groups.to_frame(), references={"group": "a"}))
    effects = effects.dropna(subset="low")
    differences = (truths - truths.loc["a"]).stack()[zip(effects["level"], effects["category"], strict=True)]
    return {
        "accuracy": (coding.category == labels)[~coded].mean(),
        "error": np.square(overall["share"].fillna(0) - truth).sum(),
        "error alone": np.square(alone - truth).sum(),
        "error uncorrected": np.square(uncorrected - truth).sum(),
        "shown": shown.mean(),
        "held": held(overall, truth)[shown].mean(),
        "held, rare": held(overall, truth)[shown & (truth < RARE)].mean(),
        "held, by group": held(
            cells, truths.stack()[zip(cells["group"], cells["category"], strict=True)].to_numpy()
        ).mean(),
        "held, effects": held(effects, differences.to_numpy()).mean(),
        "width / Wilson's": (overall["high"] - overall["low"]).sum() / (high - low)[shown].sum(),
        "false alarms": float(
            bool(why_not_random(coded, tags.shares, {"group": groups}, tags.counts.getnnz(1)))
        ),
    }


def measure(name, given):
    rng, draws = np.random.default_rng(0), []
    for seed, own in enumerate(np.array_split(range(given.draws), FITS)):
        table, tags = tagged(name, given.embeddings, seed)
        labels = table["label"].astype(str)
        groups = grouped(labels, rng)
        draws += [draw(rng, labels, groups, tags, given.codes) for _ in own]
    means = pd.DataFrame(draws).mean()
    alone = means.pop("error alone")
    gains = {"gain": alone / means.pop("error"), "gain, uncorrected": alone / means.pop("error uncorrected")}
    return pd.concat([means, pd.Series(gains)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=list(TOPICS), default=list(TOPICS))
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--codes", type=int, default=300)
    parser.add_argument("--embeddings", action="store_true")
    given = parser.parse_args()
    print(pd.DataFrame({name: measure(name, given) for name in given.corpora}).round(3).to_string())


if __name__ == "__main__":
    main()
