"""A scripted analyst, who knows the labels, splits topics and adds those that are missing.

python benchmarks/explore/shaping.py [--embeddings none] [--seeds 3]
python benchmarks/explore/shaping.py --time
"""

import sys
import time
from argparse import ArgumentParser
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_topics import InputError, explore

SHARED = Path(__file__).resolve().parents[3] / "shared"
sys.path.append(str(SHARED))
from score import share_scores  # noqa: E402

TOPICS = {"bills": 30, "banking": 80, "questions": 25}
FEWEST = 25  # rows of a subject that is worth adding


def crossed(found, labels):
    return pd.crosstab(found.main_topic, labels)


def most_mixed(found, labels):
    """By the rows of their second category."""
    return crossed(found, labels).apply(lambda row: row.nlargest(2).iloc[1], axis=1).nlargest(5).index


def missing(found, labels):
    """The categories that lead no topic, the largest first."""
    sizes = labels.value_counts()
    return sizes[sizes >= FEWEST].index.difference(crossed(found, labels).idxmax(axis=1), sort=False)


def right_side(found, labels, topic):
    first, second = crossed(found, labels).loc[topic].nlargest(2).index
    rows = (found.main_topic == topic).fillna(False) & labels.isin([first, second])
    agree = ((copy(found).split(topic).main_topic[rows] == topic) == (labels[rows] == first)).mean()
    return max(agree, 1 - agree)


def add(found, labels, category, seed):
    """The new topic's F1 from five examples, and after 40 answers. Refused examples score 0."""
    rows = labels[found.shares.index].loc[lambda own: own == category].sample(5, random_state=seed).index
    try:
        found.add_topic(f"added {category}", rows)
    except InputError:
        return 0, 0, True
    topic, scores = max(found.names), []
    for rounds in 0, 4:
        for _ in range(rounds):
            best = found.candidates(topic, 10)
            right = (labels[best["row"]] == category).to_numpy()
            found.refine(topic, yes=best[right], no=best[~right])
        taken, true = (found.main_topic == topic).fillna(False), labels == category
        scores.append(2 * (taken & true).sum() / (taken.sum() + true.sum()))
    return *scores, False


def overlap(found, labels):
    return share_scores(found.shares.to_numpy(), labels[found.shares.index].to_numpy())["overlap"]


def shaped_run(corpus, seed, options):
    table = pd.read_parquet(SHARED / f"data/coded/{corpus}.parquet")
    labels, options = table["label"].set_axis(table.index + 1), options | {"seed": seed}
    found = explore(table[["text"]], num_topics=TOPICS[corpus], **options)
    lacking = missing(found, labels)[:5]
    added = np.array([add(copy(found), labels, category, seed) for category in lacking]).reshape(-1, 3)
    result = {
        "split": np.mean([right_side(found, labels, topic) for topic in most_mixed(found, labels)]),
        **dict(zip(["5 examples", "40 answers", "refused"], pd.DataFrame(added).mean(), strict=True)),
        "subjects": len(lacking),
        "before": overlap(found, labels),
    }
    for category in lacking:
        add(found, labels, category, seed)
    while len(found.names) < TOPICS[corpus] + 10:
        found.split(most_mixed(found, labels)[0])
    plain = explore(table[["text"]], num_topics=len(found.names), **options)
    return {"corpus": corpus, **result, "shaped": overlap(found, labels), "plain fit": overlap(plain, labels)}


def action_times(options):
    """CPU time of one action and every table, over that of `explore` with its refits."""
    table, start = pd.read_parquet(SHARED / "data/dblp/train.parquet")[:20_000], time.process_time()
    found = explore(table, group_column="label", **options | {"refits": 5})
    names = [*found.tables.held()]
    [getattr(found, name) for name in names]
    whole = time.process_time() - start
    actions = {
        "split": lambda: found.split(0),
        "add": lambda: found.add_topic("Privacy", keywords=["privacy"]),
        "move": lambda: found.move(found.shares.index[:20], 1),
        "family": lambda: found.family("Mine", [0, 1]),
    }
    for action, act in actions.items():
        start = time.process_time()
        act()
        [getattr(found, name) for name in names]
        print(
            f"{action}: {(taken := time.process_time() - start):.2f} s, {taken / whole:.3f} of {whole:.0f} s"
        )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--embeddings")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--time", action="store_true")
    given = parser.parse_args()
    options = {"embeddings": given.embeddings, "refits": 0, "progress": False}
    if given.time:
        action_times(options)
    else:
        runs = pd.DataFrame(
            shaped_run(corpus, seed, options) for corpus in TOPICS for seed in range(given.seeds)
        )
        print(runs.groupby("corpus", sort=False).mean().round(3).to_string())
