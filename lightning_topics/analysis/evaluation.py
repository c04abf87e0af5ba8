"""Measures of a fitted topic model, beyond those that the Trainer logs."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from scipy.spatial.distance import jensenshannon
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score, normalized_mutual_info_score

from lightning_topics.analysis.stats.seed_tests import seed_difference
from lightning_topics.errors import InputError
from lightning_topics.functional.coherence import npmi_of_counts, topic_diversity
from lightning_topics.models.completion import completion
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.text.corpus.counts import as_counts
from lightning_topics.text.words.tokenizer import Tokenizer
from lightning_topics.text.words.vocabulary import Tokenize, count_words


def forest_f1(train: Any, train_labels: Any, test: Any, test_labels: Any) -> float:
    """Macro F1 of the paper's classifier on (documents, topics) proportions: 10 trees of depth 8."""
    forest = RandomForestClassifier(n_estimators=10, max_depth=8, random_state=0).fit(train, train_labels)
    return float(f1_score(test_labels, forest.predict(test), average="macro"))


def document_scores(train: Any, train_labels: Any, test: Any, test_labels: Any) -> dict[str, float]:
    """The forest's `f1`, and the `nmi` of each test document's largest topic with its label."""
    agreement = normalized_mutual_info_score(test_labels, np.argmax(np.asarray(test), 1))
    return {"f1": forest_f1(train, train_labels, test, test_labels), "nmi": float(agreement)}


def topic_scores(top_words: Any, counts: Any) -> dict[str, float]:
    """`npmi`, `strict` NPMI and `diversity` of the first ten of (topics, n) word indices, in these counts."""
    top, counts = torch.as_tensor(np.array(top_words)[:, :10]), as_counts(counts, counts.shape[1])
    return {
        "npmi": float(npmi_of_counts(top, counts).mean()),
        "strict": float(npmi_of_counts(top, counts, unseen=-1.0).mean()),
        "diversity": float(topic_diversity(top)),
    }


def share_scores(shares: Any, truth: Any) -> dict[str, float]:
    """How well (documents, topics) shares measure known categories. Compare at one number of topics.

    `truth` is a label for each document, or its (documents, categories) proportions. Each topic counts for
    the category that supplies most of it.

    Returns:
        overlap: the part of a mean document that lands in its own categories.
        effect: the part of a true difference between groups that is left in the shares.
        size_error: the part of the corpus that would have to move to make the categories' sizes right.
        found: the part of the categories that have a topic.
        nmi: between each document's largest topic and its largest category.
    """
    shares = np.asarray(shares, float)
    actual = (
        pd.get_dummies(np.asarray(truth)).to_numpy(float) if np.ndim(truth) == 1 else np.asarray(truth, float)
    )
    homes = np.argmax(shares.T @ actual, 1)
    measured = np.zeros_like(actual)
    np.add.at(measured.T, homes, shares.T)
    centred = actual - actual.mean(0)
    return {
        "overlap": float(np.minimum(measured, actual).sum() / len(actual)),
        "effect": float(np.vdot(measured, centred) / np.vdot(centred, centred)),
        "size_error": float(np.abs((measured - actual).mean(0)).sum() / 2),
        "found": len(np.unique(homes)) / actual.shape[1],
        "nmi": float(normalized_mutual_info_score(actual.argmax(1), shares.argmax(1))),
    }


def align_topics(first: Any, second: Any, threshold: float = math.inf) -> pd.DataFrame:
    """Competitive linking of two (topics, words) tables of probabilities over one vocabulary.

    The closest pair by Jensen–Shannon divergence (in bits) is linked and set aside, then the next, until
    the divergence passes `threshold`. Returns `first`, `second` and `divergence`, closest first.
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    if first.shape[1] != second.shape[1]:
        raise InputError(
            f"The topics have {first.shape[1]} and {second.shape[1]} words. Fit on one vocabulary."
        )
    with np.errstate(invalid="ignore"):  # rounding can take the square of a zero distance below 0
        costs = np.nan_to_num([jensenshannon(topic[None], second, base=2, axis=1) ** 2 for topic in first])
    links = []
    while np.isfinite(least := costs.min()) and least <= threshold:
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        links.append((int(row), int(column), float(least)))
        costs[row], costs[:, column] = np.inf, np.inf
    return pd.DataFrame(links, columns=["first", "second", "divergence"])


def seed_p_value(first: Sequence[float], second: Sequence[float], paired: bool = False) -> float:
    """Welch's two-sided t-test on two models' scores, one a seed. NaN with fewer than two seeds each.

    Where both ran on the same seeds, in the same order, `paired` is the sharper test.
    """
    return seed_difference(first, second, paired).p_value


def perplexity(model: TopicModule, texts_or_counts: Any, embeddings: Any = None) -> float:
    """By document completion: half of a document's distinct words give its shares, and the rest are scored.

    Scoring the words that the shares came from would reward a model for copying them.
    """
    batches = model.batches(texts_or_counts, embeddings)
    if not (words := sum(int((documents.offsets.diff() // 2).sum()) for documents in batches)):
        raise InputError("No document holds two words of the model's vocabulary, so none can be completed.")
    return math.exp(-float(completion(model, texts_or_counts, embeddings).double().sum()) / words)


def reference_npmi(
    top_words: Sequence[Sequence[str]],
    texts: Iterable[str],
    tokenizer: Tokenize | None = None,
    unseen: float = 0.0,
) -> np.ndarray:
    """Each topic's NPMI in an outside corpus, which need not share the model's vocabulary."""
    words, columns = np.unique(np.array(top_words), return_inverse=True)
    counts: sp.csr_matrix = count_words(texts, tokenizer or Tokenizer(None, min_length=1), words.tolist())
    if not counts.shape[0]:
        raise InputError("The reference corpus holds no documents.")
    return npmi_of_counts(torch.from_numpy(columns).view(len(top_words), -1), counts, unseen).numpy()


def intrusion_questions(model: TopicModule, shown: int = 5, seed: int = 0) -> pd.DataFrame:
    """One word-intrusion question a topic: `topic`, `word_1`, `word_2`, … in random order, and `intruder`.

    The intruder is a top word of another topic that lies in the lower half of this topic's ranking; if
    there is none, the one ranked lowest. Drop that column before people see the questions.
    """
    vocabulary, rng = np.array(model.vocabulary), np.random.default_rng(seed)
    order = model.top_word_indices(len(vocabulary)).cpu().numpy()
    questions = []
    for topic, ranks in enumerate(order.argsort(1)):
        others = np.setdiff1d(order[:, :shown], order[topic, :shown])
        if not len(others):
            raise InputError(f"No topic has a top word that topic {topic} lacks, so there is no intruder.")
        intruder = rng.choice(others[ranks[others] >= min(len(ranks) // 2, ranks[others].max())])
        words = vocabulary[rng.permutation([*order[topic, :shown], intruder])]
        questions.append([topic, *words, vocabulary[intruder]])
    return pd.DataFrame(
        questions, columns=["topic", *(f"word_{n + 1}" for n in range(shown + 1)), "intruder"]
    )
