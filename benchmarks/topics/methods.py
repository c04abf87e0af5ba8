"""Each topic model under comparison, as a function from a corpus and a seed to a `Fit`.

Times are CPU seconds of one thread, from counts (or texts, for those that embed them) to topics.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from reference import CODED, Benchmark, Split, as_tokens

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
EMBEDDINGS = Path(__file__).resolve().parents[2] / "out" / "embeddings"


@dataclass
class Fit:
    scores: np.ndarray  # (topics, words), highest first
    proportions: Callable[[Split], np.ndarray]
    seconds: float
    embedding: float = 0.0  # the part of those seconds that went to the sentence encoder
    clusters: np.ndarray | None = None  # each training document's one topic, where a method gives no shares


def lightning_topics(corpus: Benchmark, seed: int) -> Fit:
    from lightning_topics import TopicModel

    if corpus.name in CODED:
        return _from_texts(corpus, seed)
    start = time.process_time()
    model = TopicModel(corpus.topics, random_state=seed).fit(corpus.train.counts)
    return Fit(model.components_, lambda split: model.transform(split.counts), time.process_time() - start)


def with_embeddings(corpus: Benchmark, seed: int) -> Fit:
    from lightning_topics import TopicModel

    if corpus.name in CODED:
        return _from_texts(corpus, seed, EMBEDDER)
    vectors, embedding = _embedded(corpus, corpus.train)
    start = time.process_time()
    model = TopicModel(corpus.topics, random_state=seed, embeddings=vectors).fit(corpus.train.counts)
    seconds = embedding + time.process_time() - start
    return Fit(
        model.components_,
        lambda split: model.transform(split.counts, _embedded(corpus, split)[0]),
        seconds,
        embedding,
    )


def _from_texts(corpus: Benchmark, seed: int, encoder: str | None = None) -> Fit:
    """Passages need the texts. The words are scored over the same vocabulary as the others'."""
    from lightning_topics import TopicModel

    start = time.process_time()
    model = TopicModel(corpus.topics, random_state=seed, embeddings=encoder).fit(corpus.train.texts)
    # With an encoder, the time would depend on which vectors an earlier seed left in the cache.
    seconds = np.nan if encoder else time.process_time() - start
    scores = pd.DataFrame(model.components_, columns=model.vocabulary_).reindex(columns=corpus.vocabulary)
    return Fit(scores.fillna(0).to_numpy(), lambda split: model.transform(split.texts), seconds)


def lda(corpus: Benchmark, seed: int) -> Fit:
    import tomotopy

    documents = as_tokens(corpus.train.counts, corpus.vocabulary)
    start = time.process_time()
    model = tomotopy.LDAModel(k=corpus.topics, seed=seed)
    for words in filter(None, documents):
        model.add_doc(words)
    model.train(500, workers=1)
    seconds = time.process_time() - start

    column = {word: place for place, word in enumerate(corpus.vocabulary)}
    scores = np.zeros((corpus.topics, len(column)))
    scores[:, [column[word] for word in model.used_vocabs]] = [
        model.get_topic_word_dist(k) for k in range(model.k)
    ]

    def proportions(split: Split) -> np.ndarray:
        result = np.full((split.counts.shape[0], model.k), 1 / model.k)
        unseen = [model.make_doc(words) for words in as_tokens(split.counts, corpus.vocabulary) if words]
        result[split.counts.getnnz(axis=1) > 0] = model.infer(unseen, workers=1)[0]
        return result

    return Fit(scores, proportions, seconds)


def nmf(corpus: Benchmark, seed: int) -> Fit:
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import normalize

    start = time.process_time()
    model = make_pipeline(TfidfTransformer(), NMF(corpus.topics, random_state=seed)).fit(corpus.train.counts)
    seconds = time.process_time() - start
    return Fit(model[-1].components_, lambda split: normalize(model.transform(split.counts), "l1"), seconds)


def bertopic(corpus: Benchmark, seed: int, k_means: bool = True) -> Fit:
    """K-means is BERTopic's own way to get a given number of topics. Its default, HDBSCAN, chooses one."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import CountVectorizer
    from umap import UMAP

    from lightning_topics import Tokenizer

    vectors, embedding = _embedded(corpus, corpus.train)
    words = {"analyzer": Tokenizer()} if corpus.name in CODED else {"token_pattern": r"(?u)\b\w+\b"}
    # UMAP compiles on its first use, with other code for a large input. Neither counts as its time.
    UMAP(metric="cosine").fit(vectors[:200])
    UMAP(metric="cosine", force_approximation_algorithm=True, random_state=seed).fit(vectors[:200])
    start = time.process_time()
    model = BERTopic(
        language="multilingual",  # only so that it leaves the texts as they are
        umap_model=UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed),
        hdbscan_model=KMeans(corpus.topics, random_state=seed) if k_means else None,
        vectorizer_model=CountVectorizer(vocabulary=corpus.vocabulary, **words),
    ).fit(corpus.train.texts, vectors)
    seconds = embedding + time.process_time() - start
    clusters = np.array(model.topics_)
    real = slice(int(clusters.min() < 0), None)  # HDBSCAN's outliers come first
    centres = model.topic_embeddings_ / np.linalg.norm(model.topic_embeddings_, axis=1, keepdims=True)
    return Fit(
        model.c_tf_idf_.toarray()[real],
        lambda split: _embedded(corpus, split)[0] @ centres[real].T,
        seconds,
        embedding,
        clusters,
    )


def _embedded(corpus: Benchmark, split: Split) -> tuple[np.ndarray, float]:
    """A split's sentence embeddings, made once, and the time that they took."""
    path = EMBEDDINGS / f"{corpus.name}-{'train' if split is corpus.train else 'test'}.npz"
    if not path.exists():
        from sentence_transformers import SentenceTransformer

        embedder = SentenceTransformer(EMBEDDER, device="cpu")
        start = time.process_time()
        vectors = embedder.encode(split.texts)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, vectors=vectors, seconds=time.process_time() - start)
    with np.load(path) as stored:
        return stored["vectors"], float(stored["seconds"])


METHODS: dict[str, Callable[[Benchmark, int], Fit]] = {
    "lightning-topics": lightning_topics,
    "with-embeddings": with_embeddings,
    "lda": lda,
    "nmf": nmf,
    "bertopic": bertopic,
    "bertopic-hdbscan": partial(bertopic, k_means=False),
}
