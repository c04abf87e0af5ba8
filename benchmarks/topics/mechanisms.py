"""What each tuned mechanism of the grouping is worth, on the corpus that misses it most.

Only the grouping is done again, so a row's two figures come from the same three trained networks.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from unittest.mock import patch

import methods
import numpy as np
import reference
from command import Row, chosen_tables
from sklearn.preprocessing import normalize

from lightning_topics import ContrastiveClusters, ContrastiveNTM, TopicModel, explore
from lightning_topics.analysis.evaluation import share_scores, topic_scores
from lightning_topics.functional import mixture_fit, starting_topics, vectors, word_vectors
from lightning_topics.nn import mixture_layer

PHRASES = {"text_args": {"phrases": True}}
SETTINGS = {
    "words alone": PHRASES,
    "encoder": PHRASES | {"embeddings": methods.EMBEDDER},
    "whole texts": {"passage_words": 0},
    "ContrastiveNTM": PHRASES | {"model": ContrastiveNTM},
}


def with_own_counts(corpus, fixed, shares):
    topics = corpus.topics(fixed + corpus.counts.T @ shares)
    return mixture_fit.word_evidence(corpus.counts, topics, corpus.background)


def plain_k_means(points, n, rng):
    return normalize(vectors._k_means(points, n, rng).cluster_centers_)


GROUPING = {
    "the untrained directions": (
        ("questions", "encoder"),
        patch.object(mixture_layer, "_UNTRAINED_WEIGHT", 0),
    ),
    "the directions of words": (
        ("questions", "words alone"),
        patch.object(mixture_layer, "by_words", lambda *_: 0),
    ),
    "more weight for mutual neighbours": (
        ("banking", "encoder"),
        patch.multiple(vectors, _MUTUAL=0, _ONE_WAY=0.4),
    ),
    "Ward's start of k-means": (
        ("questions", "words alone"),
        patch.object(starting_topics, "cluster_centres", plain_k_means),
    ),
    "a lower cost for mixing unrelated topics": (
        ("joined", "whole texts"),
        patch.object(mixture_fit, "_mix_cost", lambda *_: 0.2),
    ),
    "leaving a text's own counts out": (
        ("posts", "ContrastiveNTM"),
        patch.object(mixture_fit, "_evidence", with_own_counts),
    ),
    "keeping near the network's topics": (
        ("banking", "ContrastiveNTM"),
        patch.multiple(mixture_fit, _START_PULL=0, _START_POWER=1),
    ),
}
LISTS = {
    "a word's own vector": (("20ng-counts", "npmi"), patch.object(word_vectors, "_WORD_ODDS", 0)),
    "discounting rare words": (("tweets-2016", "strict"), patch.object(word_vectors, "_RARITY", 0)),
    "smoothing": (("tweets-2016", "strict"), patch.object(word_vectors, "_SMOOTHING", 0)),
    "the plain frequencies": (("tweets-2016", "strict"), patch.object(word_vectors, "_PLAIN", 0)),
}


@cache
def fitted(name: str, setting: str | None = None):
    """Three models, what they were fitted to, and what scores them."""
    if setting:
        (source, truth), topics = reference.coded(name), reference.CODED[name]
    else:
        corpus = reference.load(name)
        source, truth, topics = corpus.train.counts, corpus.test.counts, corpus.topics
    models = [TopicModel(topics, random_state=seed, **SETTINGS.get(setting, {})) for seed in range(3)]
    prepared = models[0].prepare(source)
    return [model.train(prepared) for model in models], prepared, truth


def regrouped(change, *corpus):
    models, prepared, truth = fitted(*corpus)
    for model in models:
        for side, own in ("with", nullcontext()), ("without", change):
            with own:
                model.model_.fit_shares(prepared.unit_rows())
            yield side, model, prepared, truth


def grouping() -> Iterator[Row]:
    for mechanism, (corpus, change) in GROUPING.items():
        for side, model, prepared, truth in regrouped(change, *corpus):
            score = share_scores(model.tag(prepared).shares, truth)["overlap"]
            yield {"mechanism": mechanism, "on": ", ".join(corpus), "side": side, "score": score}


def lists() -> Iterator[Row]:
    for mechanism, ((name, measure), change) in LISTS.items():
        for side, model, _, held_out in regrouped(change, name):
            score = topic_scores(np.asarray(model.model_.top_word_indices(10)), held_out)[measure]
            yield {"mechanism": mechanism, "on": f"{name}, {measure}", "side": side, "score": score}


def refits() -> Iterator[Row]:
    """How often a topic comes back. Refits share no encoder where `explore` is given a model."""
    for name, encoder in (
        ("bills", "none"),
        ("posts", "none"),
        ("questions", "none"),
        ("banking", methods.EMBEDDER),
    ):
        settings = {"num_topics": reference.CODED[name], "embeddings": encoder, "progress": False}
        for side, model in ("with", None), ("without", ContrastiveClusters):
            score = explore(reference.coded(name)[0], model=model, **settings).topics["stability"].mean()
            yield {"mechanism": "one encoder for all refits", "on": name, "side": side, "score": score}


if __name__ == "__main__":
    for rows in chosen_tables(__doc__, [grouping, lists, refits]):
        print(rows.pivot_table("score", ["mechanism", "on"], "side", sort=False).round(3), flush=True)
