"""What `update` announces where nothing changed, and whether it still finds what did.

    python benchmarks/explore/splits.py ../shared/data/coded/posts.parquet --splits 20

Each split draws old rows and twice as many new ones from one table. The control judges the same update as if
the old rows had not been fitted: no second measurement, and the model's own word on which rows have no topic.
With a `label` column, the first splits are updated twice more: with three times as much of the label that
one topic holds most of, and with 60 rows of a label that was kept out of the old rows.
"""

import argparse

import numpy as np
import pandas as pd

from lightning_topics import explore, update
from lightning_topics.analysis.stats.changes import share_changes
from lightning_topics.tables.readers import read_texts


def plainly_clear(found):
    return share_changes(found.shares, found.rows.loc[found.shares.index, "wave"].to_numpy() > 0)["clear"]


def split(table, seed, size, embeddings, changed):
    table = table.sample(frac=1, random_state=seed, ignore_index=True)
    unseen = table["label"] == table["label"][0] if changed else pd.Series(False, table.index)
    old, new, spare = (table[~unseen][rows] for rows in np.s_[:size, size : 3 * size, 3 * size :])
    found = explore(old[["text"]], embeddings=embeddings, refits=0, seed=seed, progress=False)

    def updated(*parts):
        return update(found, pd.concat(parts)[["text"]], all_new=True, progress=False)

    later = updated(new)
    untagged, aside = later.main_topic.isna().to_numpy(), (later.rows["set_aside"] != "").to_numpy()
    scores = {
        "announces anything": (later.changes["verdict"] != "").any(),
        "  control": (plainly_clear(later) | later.changes["new"]).any(),
        "no topic, old rows": untagged[:size].mean(),
        "  of which set aside, old": aside[:size].mean(),
        "no topic, new rows": untagged[size:].mean(),
        "  of which set aside, new": aside[size:].mean(),
        "  control, new rows": (found.model.model.main_topics(new["text"].tolist()) < 0).mean(),
    }
    if changed:
        label, topic = pd.crosstab(old["label"].to_numpy(), found.main_topic.array).stack().idxmax()
        more = spare[spare["label"] == label][: 2 * (new["label"] == label).sum()]
        later = updated(new, more)
        scores["finds the rise"] = later.changes["verdict"][topic] == "rose"
        scores["  control, the rise"] = plainly_clear(later)[topic]
        scores["finds the new subject"] = updated(new, table[unseen][:60]).changes["new"].any()
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--changed", type=int, default=8, help="how many of them also get real changes")
    parser.add_argument("--old_rows", type=int, default=400)
    parser.add_argument("--embeddings", default="none")
    given = parser.parse_args()
    table, lines = read_texts(given.table, "text")[1], []
    for seed in range(given.splits):
        changed = "label" in table and seed < given.changed
        lines.append(split(table, seed, given.old_rows, given.embeddings, changed))
        print(seed, *(f"{score:.3g}" for score in lines[-1].values()), flush=True)
    print(pd.DataFrame(lines, dtype=float).agg(["mean", "count"]).T.round(3))


if __name__ == "__main__":
    main()
