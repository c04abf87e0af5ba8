"""From the pieces of texts to their passages, and from the passages' topics to each text's."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from lightning_topics.functional.segments import subject_runs, summing
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.passages.by_length import document_proportions
from lightning_topics.text.passages.pieces import Pieces

# A passage raises its largest topic. One with this many known words also raises any with this share.
_MIXED_WORDS, _MIXED_SHARE = 10, 0.25
_TEXTS = 50_000  # that are cut at a time, since each of their pieces needs several numbers a topic


class Tagged(NamedTuple):
    """What a model makes of some texts."""

    shares: np.ndarray  # (texts, topics): the mean of a text's passages, weighted by their known words
    placed: np.ndarray  # (texts,) whether it fits any topic
    mentions: np.ndarray  # (texts, topics) whether it raises the topic
    # `document` (a position among the texts), `start` and `end` in it, `known_words` and `placed`, in order.
    passages: pd.DataFrame
    passage_shares: np.ndarray  # (passages, topics)
    passage_rows: Rows  # their counts and pretrained vectors

    @property
    def known_words(self) -> np.ndarray:
        return np.bincount(self.passages["document"], self.passages["known_words"]).astype(np.int64)

    def text_rows(self) -> Rows:
        return self.passage_rows.joined(self.passages["document"].to_numpy())


def passage_numbers(model: TopicModule, pieces: Pieces, rows: Rows) -> np.ndarray:
    """(pieces,) the number of each one's passage."""
    opens = np.ones(len(pieces.owners), bool)
    several = np.bincount(pieces.owners)[pieces.owners] > 1
    if (cost := model.fitted_schema.switch_cost) and several.any():
        rows, places = model.with_inputs(rows, lambda: pieces.texts), np.flatnonzero(several)
        words = rows.lengths()
        for some in np.split(places, np.flatnonzero(np.diff(pieces.owners[places] // _TEXTS)) + 1):
            affinities = _affinities(model, rows._replace(numbers=rows.numbers[some]))
            runs = subject_runs(affinities, words[some], pieces.owners[some] - pieces.owners[some[0]], cost)
            opens[some] = np.diff(runs, prepend=-1) > 0
    return opens.cumsum() - 1


def tag(
    model: TopicModule,
    pieces: Pieces,
    rows: Rows,
    embeddings: Any = None,
    text_vectors: np.ndarray | None = None,
) -> Tagged:
    """`rows` has one for each piece. Where they lack the vectors that the model needs, the passages are
    embedded, but for those that are whole texts with `text_vectors`."""
    if model.fitted_schema.by_clause:
        numbers, shares, placed = _runs_of_clauses(model, pieces, rows)
        rows = model.with_inputs(rows.joined(numbers), lambda: pieces.joined(numbers))
    else:
        numbers = passage_numbers(model, pieces, rows)
        rows = _with_vectors(model, pieces, numbers, rows.joined(numbers), embeddings, text_vectors)
        rows = model.with_inputs(rows, lambda: pieces.joined(numbers))
        shares, placed = (values.numpy() for values in model.measure(rows))
    owners = pieces.owners[np.diff(numbers, prepend=-1) > 0]
    words, sizes = rows.lengths(), np.bincount(numbers, pieces.sizes()).astype(np.int64)
    starts = sizes.cumsum() - sizes
    starts -= starts[np.searchsorted(owners, owners)]
    passages = {
        "document": owners,
        "start": starts,
        "end": starts + sizes,
        "known_words": words.astype(np.int64),
    }

    raised = (shares >= _MIXED_SHARE) & (words >= _MIXED_WORDS)[:, None]
    raised[np.arange(len(shares)), shares.argmax(1)] = True
    mentions = summing(owners) @ (raised & placed[:, None]) > 0
    means = document_proportions(owners, words, shares)
    return Tagged(
        means, mentions.any(1), mentions, pd.DataFrame(passages).assign(placed=placed), shares, rows
    )


@torch.no_grad()
def _affinities(model: TopicModule, rows: Rows) -> np.ndarray:
    """(pieces, topics) values of at most 1, by which neighbouring sentences are joined or parted."""
    if model.vector_width and "vectors" not in rows.inputs and not model.learned_width:
        return np.zeros((len(rows.numbers), 1), np.float32)  # such a network cannot judge by words alone
    batches = map(model._encoded, model.batches(rows))
    return torch.cat([model.share_layer.affinities(one, model.proportions).cpu() for one in batches]).numpy()


def _runs_of_clauses(
    model: TopicModule, pieces: Pieces, rows: Rows
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each clause's passage, and the passages' shares and `placed`. Neighbours with one topic are joined."""
    shares, placed = (
        values.numpy() for values in model.measure(model.with_inputs(rows, lambda: pieces.texts))
    )
    topics = np.where(placed, shares.argmax(1), -1)
    opens = (np.diff(topics, prepend=-2) != 0) | (np.diff(pieces.owners, prepend=-1) > 0)
    numbers = opens.cumsum() - 1
    return numbers, document_proportions(numbers, rows.lengths(), shares), placed[opens]


def _with_vectors(
    model: TopicModule,
    pieces: Pieces,
    numbers: np.ndarray,
    rows: Rows,
    embeddings: Any,
    text_vectors: np.ndarray | None,
) -> Rows:
    """The passages' rows, with the vectors that the model needs."""
    if not model.vector_width or "vectors" in rows.inputs:
        return rows
    owners = pieces.owners[np.diff(numbers, prepend=-1) > 0]
    vectors = (
        np.zeros((len(owners), model.vector_width), np.float32)
        if text_vectors is None
        else text_vectors[owners]
    )
    if (new := (np.bincount(owners)[owners] > 1) | (text_vectors is None)).any():
        texts = list(compress(pieces.joined(numbers), new))
        vectors[new] = model.fitted_schema.embed(texts, None, len(texts), embeddings)
    return rows.with_inputs(vectors=vectors)
