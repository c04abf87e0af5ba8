"""Fifty topics of 20 Newsgroups in six families, against the newsgroups' own six.

python benchmarks/hierarchy/families.py [posts.parquet] [--seeds 3]
"""

import argparse
import time

import numpy as np
import pandas as pd
from ncpd_common import listed, print_header, print_row
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import fetch_20newsgroups
from sklearn.preprocessing import normalize

import lightning_topics as lt
from lightning_topics.analysis.evaluation import share_scores

FAMILIES = 6
RELIGION = ("alt.atheism", "soc.religion.christian", "talk.religion.misc")


def posts(path):
    """The texts without their headers, and (posts, 6) with a 1 for each one's family."""
    if path:
        table = pd.read_parquet(path)
        texts, groups = table["text"], table["label_text"]
    else:
        bunch = fetch_20newsgroups()
        texts, groups = bunch.data, np.array(bunch.target_names)[bunch.target]
    families = ["religion" if group in RELIGION else group.partition(".")[0] for group in groups]
    return [text.partition("\n\n")[2] for text in texts], pd.get_dummies(families).to_numpy(float)


def ward(shares, counts):
    """Ward's linkage on the cosine distances of c-TF-IDF rows, in BERTopic's manner."""
    totals = (counts.T @ shares).T
    rows = normalize(normalize(totals, "l1") * np.log1p(totals.sum(1).mean() / totals.sum(0)))
    distances = 1 - (rows @ rows.T)[np.triu_indices(len(rows), 1)]
    return np.eye(FAMILIES)[fcluster(linkage(distances, "ward"), FAMILIES, "maxclust") - 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "posts",
        nargs="?",
        help="a Parquet file with `text` and `label_text`; by default scikit-learn fetches them",
    )
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    texts, truth = posts(options.posts)
    scores, seconds = [], []
    for seed in range(options.seeds):
        model = lt.TopicModel(50, random_state=seed)
        shares = model.fit_transform(texts)
        began = time.process_time()
        families = model.families(FAMILIES)
        seconds.append(time.process_time() - began)
        groupings = families, ward(shares, model.model_.schema.count(texts)), np.eye(50)
        scores.append([share_scores(shares @ grouping, truth)["overlap"] for grouping in groupings])
    print_header("grouping", "mean overlap", "by seed")
    names = "`families(6)`", "Ward on c-TF-IDF", "each topic given its true family"
    for name, own in zip(names, np.transpose(scores), strict=True):
        print_row(name, listed([own.mean()]), listed(own))
    print(f"\n`families(6)` took at most {max(seconds):.2f} s.")


if __name__ == "__main__":
    main()
