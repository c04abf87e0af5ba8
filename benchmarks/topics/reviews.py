"""Whether `explore` finds the subjects that people marked: in reviews, and in the coded corpora.

python benchmarks/topics/reviews.py defaults parts lda categories counts
.venv-peers/bin/python benchmarks/topics/reviews.py bertopic
"""

from collections.abc import Iterator
from contextlib import nullcontext
from itertools import product
from unittest.mock import patch

import methods
import numpy as np
import pandas as pd
import reference
from command import Row, chosen_tables

from lightning_topics import MixtureShares, TextDataModule, TopicModel, explore
from lightning_topics.analysis.evaluation import share_scores
from lightning_topics.text.embeddings.encoders import SentenceEncoder
from lightning_topics.text.passages.pieces import Pieces

REVIEWS, TOPICS, SEEDS, FEW = ["hotels", "foods"], 20, range(3), 350
ENCODERS = {"the default": None, "words alone": "none"}
CENTRES, LAYER = "lightning_topics.functional.centres.", "lightning_topics.nn.centre_layer."
WITHOUT = {
    "all parts": nullcontext(),
    "tone's directions kept": patch(CENTRES + "_TONES", 0),
    "the shared directions kept": patch(CENTRES + "_SHARED_KEPT", 1),
    "no directions of words": patch(LAYER + "by_words", lambda counts, words: 0),
    "a topic for every clause": patch(LAYER + "_NEAR", 1e-6),
}


def reviews(name: str, size: int | None = None, seed: int = 0) -> tuple[list[str], np.ndarray]:
    table = pd.read_parquet(reference.DATA / "reviews" / f"{name}.parquet")
    table = table.sample(size, random_state=seed) if size else table
    return table["text"].tolist(), table.drop(columns="text").to_numpy(bool)


def scored(method: str, name: str, mentions: np.ndarray, truth: np.ndarray) -> Row:
    """A topic stands for the subject that it correlates with most, or for none if that is under 0.1."""

    def correlations(tags: np.ndarray) -> np.ndarray:
        first, second = ((one - one.mean(0)) / np.maximum(one.std(0), 1e-9) for one in (tags, truth))
        return first.T @ second / len(truth)

    phi = correlations(mentions)
    tags = mentions @ (np.eye(truth.shape[1])[phi.argmax(1)] * (phi.max(1) > 0.1)[:, None]) > 0
    error = np.abs(tags.mean(0) - truth.mean(0)).mean()
    return {"method": method, "corpus": name, "phi": np.diag(correlations(tags)).mean(), "size error": error}


def explored(texts: list[str], **settings: object):
    return explore(texts, refits=0, progress=False, **settings).run


def defaults() -> Iterator[Row]:
    for (method, encoder), name, size, seed in product(ENCODERS.items(), REVIEWS, (None, FEW), SEEDS):
        texts, truth = reviews(name, size, seed)
        run = explored(texts, num_topics=TOPICS, embeddings=encoder, seed=seed)
        yield scored(method, f"{name} {size or ''}", run.tags.mentions, truth)


def parts() -> Iterator[Row]:
    """One thing is changed at a time. Only the grouping is done again, as training does not read it."""
    for name in REVIEWS:
        texts, truth = reviews(name)
        model = TopicModel(TOPICS, embeddings=methods.EMBEDDER, text_args={"phrases": True})
        prepared = model.prepare(texts)
        for seed in SEEDS:
            model.set_params(random_state=seed, model_args=None).train(prepared)
            for method, change in WITHOUT.items():
                with change:
                    model.model_.fit_shares(prepared.unit_rows())
                yield scored(method, name, model.tag(prepared).mentions, truth)
            model.set_params(model_args={"shares": MixtureShares()}).train(prepared)
            yield scored("the mixture", name, model.tag(prepared).mentions, truth)


def lda() -> Iterator[Row]:
    for name, seed in product(REVIEWS, SEEDS):
        texts, truth = reviews(name)
        data = TextDataModule(texts, val_fraction=0)
        whole = reference.Split(data.counts(), texts, None)
        fit = methods.lda(reference.Benchmark(name, whole, whole, data.vocabulary, TOPICS), seed)
        yield scored("LDA, at a share of 0.1", name, fit.proportions(whole) >= 0.1, truth)


def bertopic() -> Iterator[Row]:
    """On sentences, with k-means for the same number of topics. It takes long, so it has one seed."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from umap import UMAP

    from lightning_topics.text.passages.sentences import sentence_ends_of

    for name in REVIEWS:
        texts, truth = reviews(name)
        pieces = Pieces.of(
            [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
            for text, ends in zip(texts, sentence_ends_of(texts), strict=True)
        )
        model = BERTopic(
            umap_model=UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0),
            hdbscan_model=KMeans(TOPICS, random_state=0),
        ).fit(pieces.texts, SentenceEncoder.named(methods.EMBEDDER)(pieces.texts))
        mentions = np.zeros((len(texts), TOPICS), bool)
        mentions[pieces.owners, model.topics_] = True
        yield scored("BERTopic on sentences", name, mentions, truth)


def categories() -> Iterator[Row]:
    for name, topics in reference.CODED.items():
        texts, truth = reference.coded(name)
        for (method, encoder), seed in product(ENCODERS.items(), SEEDS):
            shares = explored(texts, num_topics=topics, embeddings=encoder, seed=seed).tags.shares
            yield {"method": method, "corpus": name, "overlap": share_scores(shares, truth)["overlap"]}


def counts() -> Iterator[Row]:
    """The number of topics where none is given."""
    corpora = {name: reviews(name)[0] for name in REVIEWS} | {"hotels 350": reviews("hotels", FEW)[0]}
    corpora |= {name: reference.coded(name)[0] for name in ("bills", "banking", "questions", "questions-400")}
    for name, texts in corpora.items():
        yield {"method": "the default", "corpus": name, "topics": explored(texts).num_topics}


if __name__ == "__main__":
    for rows in chosen_tables(__doc__, [defaults, parts, lda, bertopic, categories, counts]):
        means = rows.groupby(["method", "corpus"], sort=False).mean()
        print(means.unstack(sort=False).round(3).to_string(), flush=True)
