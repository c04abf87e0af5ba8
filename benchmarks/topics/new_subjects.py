"""How well `TopicModel.extended` finds a subject that a fit has not seen, and how seldom it invents one.

python benchmarks/topics/new_subjects.py [--embeddings] [--corpora banking questions]

The old rows lack one category. The new rows are 1,000 held-out ones and 60 of that category; for the false
alarms they are the 1,000 alone. A category with fewer than 60 rows gives all that it has.
"""

import argparse

import numpy as np
import pandas as pd
from methods import EMBEDDER
from reference import CODED, coded
from sklearn.metrics import f1_score

from lightning_topics import TopicModel
from lightning_topics.text.embeddings.vectors import VectorSource

HELD_OUT, NEW, CATEGORIES = 1_000, 60, 10


def remembering(encoder):
    """Embeds each text once over all the trials."""
    known = {}

    def embed(texts):
        if missing := [text for text in texts if text not in known]:
            known.update(zip(missing, encoder(missing), strict=True))
        return np.array([known[text] for text in texts])

    return embed


def trials(name, embeddings, seed):
    texts, labels = coded(name)
    texts, rng, sizes = np.array(texts, object), np.random.default_rng(seed), pd.Series(labels).value_counts()
    for category in rng.choice(sizes.index[sizes >= 0.8 * NEW].sort_values(), CATEGORIES, replace=False):
        others = rng.permutation(texts[labels != category]).tolist()
        usual, old = others[:HELD_OUT], others[HELD_OUT:]
        subject = rng.permutation(texts[labels == category])[:NEW].tolist()
        model = TopicModel(CODED[name], random_state=seed, embeddings=embeddings).fit(old)
        tags = model.extended(old, usual + subject).main_topics(usual + subject)
        truth = np.arange(len(tags)) >= HELD_OUT
        scores = [f1_score(truth, tags == topic) for topic in np.unique(tags[tags >= CODED[name]])]
        yield {
            "F1": max(scores, default=0),
            "new topics": len(scores),
            "false alarm": len(model.extended(old, usual).components_) > CODED[name],
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=["banking", "questions"])
    parser.add_argument("--embeddings", action="store_true")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    given = parser.parse_args()
    embeddings = remembering(VectorSource.of(EMBEDDER, tuple).encoder) if given.embeddings else None
    for name in given.corpora:
        table = pd.DataFrame([trial for seed in given.seeds for trial in trials(name, embeddings, seed)])
        print(name, table.mean().round(2).to_dict(), flush=True)
