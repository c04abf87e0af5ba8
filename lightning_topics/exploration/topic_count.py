"""The number of topics that the texts can bear, and whether more would fit them better."""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp

from lightning_topics.errors import InputError
from lightning_topics.estimator import TopicModel
from lightning_topics.exploration.reading import FEWEST_TEXTS
from lightning_topics.exploration.settings import MAX_TOPICS, Settings
from lightning_topics.functional.vectors import separation
from lightning_topics.models.tagging import Tagged
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.text.codebook import with_free_topics

_JUDGED_TEXTS, _TEXTS_A_TOPIC = 4_000, 25
_CLEARLY = 0.02  # in mean silhouette


def choose_num_topics(
    counts: sp.csr_matrix, settings: Settings, model: Any, entries: int
) -> tuple[int, list[str]]:
    """From the training counts and the codebook's number of entries; with a note if it was raised."""
    size, words = counts.shape
    asked = chosen = settings.num_topics or (model.num_topics if isinstance(model, TopicModule) else None)
    if chosen is None:
        chosen = automatic_topics(size, words)
        chosen = max(chosen, min(entries + max(chosen // 4, 2), MAX_TOPICS)) if entries else chosen
    if entries > (fewest := min([chosen, *settings.compare_topics])) or entries in settings.compare_topics:
        raise InputError(
            f"The codebook has {entries} entries, which is too many for {fewest} topics. Each needs one: "
            f"give num_topics and compare_topics more than {entries}, up to {MAX_TOPICS}."
        )
    chosen = with_free_topics(chosen, entries)
    # Texts with the same known words have the same product with any vector, and others all but never do.
    texts, most = (
        len(np.unique(counts @ np.random.default_rng(0).random(words))),
        max([chosen, *settings.compare_topics]),
    )
    if texts < FEWEST_TEXTS or most > min(texts, words):
        raise InputError(
            f"{texts:,} documents with {words:,} different words are too few for {most} topics. A report "
            f"needs {FEWEST_TEXTS} documents that differ, and a document and a word for each topic. Add "
            "texts, lower num_topics, or split long texts with passage_words."
        )
    if asked in (None, chosen):
        return chosen, []
    return chosen, [f"There are {chosen} topics, so that texts outside the codebook have some of their own."]


def automatic_topics(texts: int, words: int) -> int:
    """√texts / 2 up to 20, at 1,600 texts. Then it doubles for 16 times the texts, up to 60."""
    count = min(math.sqrt(texts) / 2, 20 * (texts / 1_600) ** 0.25, 60)
    return max(min(round(count), words // 10), 2)


def finer_topics(tagged: Tagged, estimator: TopicModel) -> list[str]:
    """A note, where two or three times the topics would part the texts more cleanly."""
    rng, own = np.random.default_rng(0), len(estimator.components_)
    rows = tagged.passage_rows.without_empty().sample(_JUDGED_TEXTS, rng)
    points = estimator.model_.points(rows).float().numpy()
    counts = [
        count for count in (own, 2 * own, 3 * own) if count <= min(len(points) / _TEXTS_A_TOPIC, MAX_TOPICS)
    ]
    scores = {count: separation(points, count, rng) for count in counts if len(counts) > 1}
    if not scores or max(scores.values()) < scores[own] + _CLEARLY:
        return []
    best = min(count for count in counts[1:] if scores[count] > max(scores.values()) - _CLEARLY / 2)
    return [
        f"The number of topics, {own}, follows from the number of texts. These fall into more groups than "
        f"that, so some topics join several subjects. More would be steadier: try --num_topics {best}."
    ]
