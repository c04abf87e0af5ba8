"""How often weighted 95% intervals hold the population's figure, in unequal samples of the bills.

    python benchmarks/explore/weighted_coverage.py

The population is all bills, tagged by one model. Senate bills are three times as likely to be drawn, and so
are those of every other policy area. Units are drawn with replacement: single bills, or clusters of up to
five bills of one area and chamber. For the categories, 300 of the drawn rows show their label.
"""

import argparse

import numpy as np
import pandas as pd
from coded_corpora import features, tagged

from lightning_topics.analysis.categories.coder import fit_coder
from lightning_topics.analysis.categories.codes import code_table
from lightning_topics.analysis.categories.corrected import CodedSample, category_shares
from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.analysis.stats.effects import effects_table, estimate_contrasts
from lightning_topics.analysis.stats.intervals import USUAL, Intervals
from lightning_topics.analysis.stats.trends import shares_by_group, shares_overall
from lightning_topics.storage.old_intervals import OLD_INTERVALS

CODES = 300


def held(table, truth, prefix=""):
    return (
        (table[f"{prefix}low"] <= np.asarray(truth)) & (np.asarray(truth) <= table[f"{prefix}high"])
    ).mean()


def figures(table, tags, rows, clusters=None, weights=None, guarded=True):
    intervals = USUAL if guarded else Intervals(**OLD_INTERVALS["t"])
    shares, chambers = pd.DataFrame(tags.shares[rows]), table["chamber"].iloc[rows].reset_index(drop=True)
    given = clusters, weights, tags.mentions[rows], intervals
    design = plan_effects(chambers.to_frame(), clusters, None, None, weights)
    return (
        shares_overall(shares, *given),
        shares_by_group(shares, chambers, *given),
        effects_table(estimate_contrasts(shares, design, intervals=intervals), shares.columns),
    )


def replicate(rng, table, tags, units, size, truth):
    chances = table["odds"].groupby(units).first().to_numpy()
    members = table.groupby(units).indices
    drawn = rng.choice(len(chances), round(size * len(chances) / len(table)), p=chances / chances.sum())
    rows = np.concatenate([members[unit] for unit in drawn])
    clusters = pd.Series(np.arange(len(drawn)).repeat([len(members[unit]) for unit in drawn]), name="unit")
    weights, found = 1 / table["odds"].to_numpy()[rows], {}
    for method, given in {
        "ours": (weights, True),
        "± t errors": (weights, False),
        "no weights": (None, True),
    }.items():
        overall, groups, effects = figures(table, tags, rows, clusters, *given)
        found[method] = {
            "size": held(overall, truth[0]["share"]),
            "by chamber": held(groups, truth[1]["share"]),
            "effect": held(effects, truth[2]["estimate"]),
        }
        if given[1]:
            found[method]["mentions by chamber"] = held(groups, truth[1]["mentions"], "mentions_")
    labels = table["label"].iloc[rows].reset_index(drop=True)
    codes = code_table(labels.where(rng.permutation(len(rows)) < CODES))
    chances = fit_coder(features(tags, rows), codes)[1].probabilities
    for method, own in ("ours", weights), ("no weights", None):
        categories = category_shares(CodedSample(codes, chances, weights=own, clusters=clusters))
        found[method]["category"] = held(
            categories, table["label"].value_counts(normalize=True)[categories["category"]]
        )
    return pd.DataFrame(found).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--rows", type=int, default=1_000)
    given, rng = parser.parse_args(), np.random.default_rng(0)
    table, tags = tagged("bills")
    table = table.astype({"label": str, "chamber": str})
    senate = table["chamber"] == "S"
    table["odds"] = 3.0 ** (senate.astype(int) + pd.factorize(table["label"], sort=True)[0] % 2)
    truth = figures(table, tags, np.arange(len(table)))
    fives = table.groupby(["label", "chamber"]).cumcount() // 5
    designs = {
        "single bills": np.arange(len(table)),
        "clusters": table.groupby(["label", "chamber", fives]).ngroup().to_numpy(),
    }
    for name, units in designs.items():
        tables = [replicate(rng, table, tags, units, given.rows, truth) for _ in range(given.replicates)]
        print(f"{name}\n{(sum(tables) / len(tables)).to_string(float_format='{:.1%}'.format, na_rep='')}\n")


if __name__ == "__main__":
    main()
