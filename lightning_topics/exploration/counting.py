"""The input's words, counted, and the number of topics that they can bear."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.data.text import TextDataModule
from lightning_topics.errors import InputError
from lightning_topics.exploration.reading import FEWEST_TEXTS, Input
from lightning_topics.exploration.settings import MAX_TOPICS, Settings
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.text.codebook import Codebook, keywords_of
from lightning_topics.text.options import TextOptions
from lightning_topics.text.passages import automatic_passage_words, split_passages
from lightning_topics.text.vocabulary import Tokenize, count_words

_SHORT_TEXT_WORDS = 12


@dataclass
class Split(Input):
    passages: pd.DataFrame  # `document` and `text`
    passage_words: int

    @property
    def fitted(self) -> np.ndarray:
        """(passages,) which are trained on."""
        return self.learned[self.passages["document"]]


def in_passages(given: Input, settings: Settings) -> Split:
    words = settings.passage_words
    if words is None and not isinstance(given.embeddings, np.ndarray):
        words = automatic_passage_words(given.texts)
    return Split(**vars(given), passages=split_passages(given.texts, words or 0), passage_words=words or 0)


def count_texts(
    given: Split, settings: Settings, codebook: Codebook | None, tokenizer: Tokenize | None
) -> TextDataModule:
    options = TextOptions.among(vars(settings) | {"tokenizer": tokenizer})
    embeddings = given.embeddings
    if isinstance(embeddings, np.ndarray):
        embeddings = embeddings[given.fitted]
    # The texts stand under every text column's name, so that the checkpoint reads a table as the run did.
    first, *others = given.columns.text
    texts = given.passages["text"][given.fitted].to_frame(first).assign(**dict.fromkeys(others, ""))
    columns = given.columns.text if others else first
    data = _Texts(texts, columns, val_fraction=0, embeddings=embeddings, **options.arguments())
    data.keywords = [keyword for own in (codebook or {}).values() for keyword in keywords_of(own)]
    return data


def choose_num_topics(data: TextDataModule, settings: Settings, model: Any, entries: int) -> int:
    counts, words = data.corpus.rows().without_empty().matrix(), len(data.vocabulary)
    chosen = settings.num_topics or (model.num_topics if isinstance(model, TopicModule) else None)
    if chosen is None:
        chosen = automatic_topics(counts.shape[0], words)
        # A codebook leaves some topics free, for what it does not cover.
        chosen = max(chosen, min(entries + max(chosen // 4, 2), MAX_TOPICS)) if entries else chosen
    most, fewest = max([chosen, *settings.compare_topics]), min([chosen, *settings.compare_topics])
    if entries > fewest:
        raise InputError(
            f"The codebook has {entries} entries, which is more than {fewest} topics. Each entry needs one: "
            f"give num_topics and compare_topics {entries} or more, up to {MAX_TOPICS}."
        )
    # Texts with the same known words have the same product with any vector, and others all but never do.
    texts = len(np.unique(counts @ np.random.default_rng(0).random(words)))
    if texts < FEWEST_TEXTS or most > min(texts, words):
        raise InputError(
            f"{texts:,} documents with {words:,} different words are too few for {most} topics. A report "
            f"needs {FEWEST_TEXTS} documents that differ, and a document and a word for each topic. Add "
            "texts, lower num_topics, or split long texts with passage_words."
        )
    return chosen


def automatic_topics(texts: int, words: int) -> int:
    """√texts / 2 up to 20, at 1,600 texts. Then it doubles for 16 times the texts, up to 60."""
    count = min(math.sqrt(texts) / 2, 20 * (texts / 1_600) ** 0.25, 60)
    return max(min(round(count), words // 10), 2)


def with_known_words(given: Split, data: TextDataModule) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The documents and passages. Until the fit, all count as `placed` that may be."""
    texts, known = given.passages["text"], np.zeros(len(given.passages), np.int64)
    known[given.fitted] = np.ravel(data.counts().sum(1))
    if not given.fitted.all():
        aside = count_words(texts[~given.fitted], data.tokenizer, data.vocabulary)
        known[~given.fitted] = np.ravel(aside.sum(1))
    placed = known > 0 if given.embeddings is None else texts.str.strip() != ""
    passages = given.passages.assign(known_words=known, placed=placed)
    sums = passages.groupby("document").agg({"known_words": "sum", "placed": "any"})
    return given.documents.join(sums), passages


def suggestions(given: Split, passages: pd.DataFrame) -> list[str]:
    middle = passages["known_words"][passages["known_words"] > 0].median()
    if given.embeddings is not None or middle >= _SHORT_TEXT_WORDS:
        return []
    return [
        f"These texts are short: the middle one has {middle:.0f} known words. Sentence embeddings often "
        "group such texts better: try --embeddings sentence-transformers/all-MiniLM-L6-v2 (one download)."
    ]


class _Texts(TextDataModule):
    """Knows the codebook's keywords before there is a model, whose size depends on the words."""

    keywords: list[str]

    def model_keywords(self) -> list[str]:
        return self.keywords
