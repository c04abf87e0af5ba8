"""How well the categories follow people's codes, on corpora that people coded in full.

    python benchmarks/explore/corrected_shares.py shares      # the gain, and how often intervals hold
    python benchmarks/explore/corrected_shares.py mixed       # the same with chosen and hand-picked rows
    python benchmarks/explore/corrected_shares.py teaching    # chosen rows against random ones
    python benchmarks/explore/corrected_shares.py division    # of 300 codes between teaching and drawing
    python benchmarks/explore/corrected_shares.py several     # reviews, which have several codes each

Each corpus is fitted once. A draw then calls `sample` and `add_codes`, as a user would. The gain is the
squared error of counting 300 random codes, over ours; a category that a draw misses has a share of 0.
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from coded_corpora import DATA, TOPICS
from statsmodels.stats.proportion import proportion_confint

from lightning_topics import explore, open_run, sample
from lightning_topics.analysis.categories.codes import joined
from lightning_topics.analysis.categories.corrected import category_effects, category_shares
from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.run.parts import Codes

sys.path.append(os.fspath(DATA.parent))
from score import category_scores

CODES, PICKED, RARE = 300, 40, 0.02
REVIEWS = {"hotels": 20, "foods": 20}


def fitted(name, given):
    """The corpus, and a run that never saw its labels."""
    table = pd.read_parquet(DATA / ("reviews" if name in REVIEWS else "coded") / f"{name}.parquet")
    home = given.runs and given.runs / name
    if home and home.exists():
        return table, open_run(home)
    options = {"num_topics": (TOPICS | REVIEWS)[name]} | (
        {"embeddings": given.embeddings} if given.embeddings else {}
    )
    return table, explore(table[["text"]], refits=0, progress=False, out=home, **options)


def coded(run, labels, seed, *steps):
    """The run with no codes but those of these steps: each a number of rows, and whether they teach."""
    run.tables.recode(Codes())
    for rows, teach in steps:
        if rows:
            run.add_codes(labels[sample(run, rows, teach=teach, seed=seed).index], overwrite=True)
    return run


def answers(run):
    return run.run.codes.answers["category"]


def gain(run, labels):
    """As its inverse, which may be averaged."""
    truth = labels.value_counts(normalize=True)
    shares = run.coder.set_index("category")["share"].reindex(truth.index, fill_value=0)
    return np.square(shares - truth).sum() / ((truth * (1 - truth)).sum() * (1 / CODES - 1 / len(labels)))


def expected_gain(run, labels):
    """As `gain`, over all the samples that could be drawn, from the model's errors on the rows not chosen."""
    truth, codes = pd.get_dummies(labels).astype(float), run.run.codes
    errors = (truth[codes.probabilities.columns] - codes.probabilities).dropna().drop(codes.chosen)
    ours = (len(errors) / len(truth)) ** 2 * errors.var().sum() * (1 / len(codes.drawn) - 1 / len(errors))
    ours += np.square(truth.drop(columns=errors.columns).mean()).sum()  # the categories that no code has
    return ours / (truth.var().sum() * (1 / CODES - 1 / len(truth)))


def held(table, truth):
    return ((table["low"] <= truth) & (truth <= table["high"]))[table["low"].notna()]


def coverage(codes, labels, rng):
    """Rows fall into three groups, one of them small, with odds that depend on their label."""
    odd = pd.factorize(labels)[0] % 2
    small, first = rng.random((2, len(labels))) < [0.03 + 0.08 * odd, 0.25 + 0.3 * odd]
    groups = pd.Series(np.select([small, first], ["small", "a"], "b"), labels.index, name="group")
    table, truths = category_shares(codes, groups), pd.crosstab(groups, labels, normalize="index")
    overall, cells = table[table["group"].isna()], table.dropna(subset="group")
    truth = labels.value_counts(normalize=True)[overall["category"]].to_numpy()
    effects = category_effects(codes, plan_effects(groups.to_frame(), references={"group": "a"}))
    differences = (truths - truths.loc["a"]).stack()[zip(effects["level"], effects["category"], strict=True)]
    found = {
        "held": held(overall, truth),
        "held, rare": held(overall[truth < RARE], truth[truth < RARE]),
        "held, by group": held(
            cells, truths.stack()[zip(cells["group"], cells["category"], strict=True)].to_numpy()
        ),
        "held, differences": held(effects, differences.to_numpy()),
    }
    return {name: own.mean() for name, own in found.items()}


def shares(table, start, seed):
    labels, rng = table["label"].astype(str)[start.tables.plan.used], np.random.default_rng(seed)
    run = coded(start, labels, seed, (CODES, False))
    own, rest = run.coder, ~labels.index.isin(run.run.codes.given.index)
    low, high = proportion_confint(own["coded"], CODES, method="wilson")
    return {
        "accuracy on the other rows": (answers(run)[labels.index] == labels)[rest].mean(),
        "gain": gain(run, labels),
        "width / Wilson's": (own["high"] - own["low"]).sum() / (high - low).sum(),
    } | coverage(run.tables.coded.sample, labels, rng)


def mixed(table, start, seed):
    """100 chosen rows, 200 drawn, and corrections of rows that are wrongly in the largest category."""
    labels, rng = table["label"].astype(str)[start.tables.plan.used], np.random.default_rng(seed)
    run = coded(start, labels, seed, (100, True), (CODES - 100, False))
    tags = answers(run)[labels.index]
    run.add_codes(labels[(tags != labels) & (tags == tags.mode()[0])][:PICKED], overwrite=True)
    return coverage(run.tables.coded.sample, labels, rng)


def teaching(table, start, seed):
    labels = table["label"].astype(str)
    plans = {
        "100 random": [(100, False)],
        "100 chosen": [(100, True)],
        "300 random": [(300, False)],
        "300 chosen": [(300, True)],
        "300 chosen, in three sheets": [(100, True)] * 3,
    }
    return {
        name: (answers(coded(start, labels, seed, *steps)) == labels).mean() for name, steps in plans.items()
    }


def division(table, start, seed):
    labels = table["label"].astype(str)[start.tables.plan.used]
    return {
        f"gain, {own} chosen": expected_gain(
            coded(start, labels, seed, (own, True), (CODES - own, False)), labels
        )
        for own in (0, 50, 100, 150)
    }


def several(table, start, seed):
    """`phi` on the rows that nobody coded."""
    truth = table.drop(columns="text").astype(bool)
    labels = joined(truth).fillna("other")

    def phi(run):
        rest = ~truth.index.isin(run.run.codes.given.index)
        tags = run.run.codes.tags.reindex(columns=truth.columns, fill_value=False)
        return category_scores(tags[rest], truth[rest])["phi"]

    found = {f"{rows} reviews": phi(coded(start, labels, seed, (rows, False))) for rows in (100, 300)}
    if "rooms" in truth:
        run = coded(start, labels, seed)
        run.add_codes(marked(table, sample(run, 100, seed=seed)["row"] - 1))
        found["the sentences of 100"] = phi(run)
    return found


def marked(table, reviews):
    sentences = pd.read_parquet(DATA / "reviews/hotel-sentences.parquet")
    lines = []
    for review, own in sentences[sentences["review"].isin(reviews)].groupby("review"):
        end = 0
        for text, subjects in zip(own["text"], own["subjects"].fillna(""), strict=True):
            start = table["text"][review].index(text, end)
            end = start + len(text)
            lines.append((review + 1, start, end, subjects or "other"))
    return pd.DataFrame(lines, columns=["row", "start", "end", "code"])


def measure(name, given):
    draw = partial(PARTS[given.part], *fitted(name, given))
    means = pd.DataFrame(map(draw, range(given.draws))).mean()
    return means.mask(means.index.str.startswith("gain"), 1 / means)


PARTS = {part.__name__: part for part in (shares, mixed, teaching, division, several)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=list(PARTS))
    parser.add_argument("--corpora", nargs="+", choices=[*TOPICS, *REVIEWS])
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--embeddings", help="as for `explore`")
    parser.add_argument("--runs", type=Path, help="a folder that keeps the fitted runs")
    given = parser.parse_args()
    names = given.corpora or (REVIEWS if given.part == "several" else ["bills", "banking", "questions"])
    print(pd.DataFrame({name: measure(name, given) for name in names}).round(3).to_string())


if __name__ == "__main__":
    main()
