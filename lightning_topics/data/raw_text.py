"""The base of the DataModules that start from raw text."""

import logging
import math
import pickle
from dataclasses import asdict, dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.storage.files import default_cache
from lightning_topics.text.corpus.splits import TRAIN, Corpus, count_corpus
from lightning_topics.text.corpus.store import FORMAT_VERSION, content_key, open_corpus, prepare_corpus
from lightning_topics.text.options import TextOptions, takes_text_options
from lightning_topics.text.reservoir import sample_texts
from lightning_topics.text.words.dropped import DroppedWords
from lightning_topics.text.words.tokenizer import OwnTokenizer, Tokenize, Tokenizer, as_tokenizer
from lightning_topics.text.words.vocabulary import WordFilter, tally
from lightning_topics.text.words.workers import processes_for


@dataclass
class _Prepared:
    """What has been made of the texts so far, for one set of a model's keywords."""

    keywords: list[str]
    tokenizer: Tokenizer
    corpus: Corpus | None = None
    dropped: DroppedWords | None = None


class RawTextDataModule(CorpusDataModule):
    """Tokenises and counts texts, in memory or, for a large source, into a prepared corpus on disk.

    It also takes each field of `TextOptions`.

    Args:
        cache_dir: keep the counts in this folder, memory-mapped. With None, only a large source is
            kept, under ~/.cache/lightning-topics.
        num_proc: processes that tokenise into the cache. None uses up to four cores.
    """

    options: TextOptions

    @takes_text_options(max_words=5_000)  # an autoencoder's step takes time in proportion
    def __init__(
        self, *, cache_dir: str | Path | None = None, num_proc: int | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.cache_dir = None if cache_dir is None else Path(cache_dir).expanduser()
        self.num_proc = num_proc or processes_for(math.inf)
        self._made: _Prepared | None = None
        self._recounted: tuple[Tokenizer, Corpus] | None = None
        self._filled: np.ndarray | None = None

    def assign_splits(self, sizes: np.ndarray) -> np.ndarray:
        """0 (train), 1 (validation) or 2 (test) for each document, given its number of distinct words."""
        raise NotImplementedError

    def split_settings(self) -> dict[str, Any]:
        """Whatever `assign_splits` depends on, for the cache's key."""
        raise NotImplementedError

    def is_large(self) -> bool:
        return False

    @property
    def tokenizer(self) -> Tokenizer:  # type: ignore[override]
        """With the phrases that it has learned, and the keywords of the model's codebook."""
        return self._prepared().tokenizer

    @property
    def corpus(self) -> Corpus:
        made = self._prepared()
        if made.corpus is None:
            made.corpus = self._count(made.tokenizer, self.options.learner.word_filter(made.tokenizer))
        return made.corpus

    def corpus_for(self, vocabulary: list[str], tokenizer: Tokenize | None) -> Corpus:
        fitted = OwnTokenizer(None) if tokenizer is None else as_tokenizer(tokenizer)
        if isinstance(fitted, OwnTokenizer) and fitted.function is None:
            if not isinstance(own := self.options.learner.base_tokenizer(), OwnTokenizer):
                raise InputError(
                    "The model was fitted with your own tokenizer. Pass it again as `tokenizer`."
                )
            fitted = OwnTokenizer(own.function, **fitted.settings())
        for held in self._made and (self._made.tokenizer, self._made.corpus), self._recounted:
            if held and held[1] and held[1].vocabulary == vocabulary and held[0] == fitted:
                return held[1]
        self._recounted = fitted, self._count(fitted, vocabulary)
        return self._recounted[1]

    def dropped_words(self) -> pd.DataFrame:
        """The ten commonest words that each filter dropped: `filter`, `word` and `documents`.

        Past three million characters, `documents` is estimated from a sample, except for the rare words.
        """
        return self._dropped().table.copy()

    def word_notes(self) -> list[Note]:
        """Sentences that name the frequent words that were dropped, and listed words that match nothing."""
        listed = self.options.learner.base_tokenizer()
        return self._dropped().notes(listed.stop_words, listed.keep_words)

    def setup(self, stage: str | None = None) -> None:
        super().setup(stage)
        # The notes take a pass over a sample, which is spared where nobody would see them.
        heard = logging.getLogger("lightning.pytorch.utilities.rank_zero").isEnabledFor(logging.INFO)
        first = self.trainer is None or self.trainer.is_global_zero
        if stage in (None, "fit") and heard and first and self._made and self._made.corpus:
            for note in self.word_notes():
                rank_zero_info(note)

    def prepare_data(self) -> None:
        """Fill the cache in one process a node, while the others wait without a time limit."""
        fresh = self.trainer is None or (self.trainer.state.fn == "fit" and not self.request().schema)
        if fresh and self._cache() is not None:
            _ = self.corpus

    def _cache(self) -> Path | None:
        return self.cache_dir or (default_cache() if self.is_large() else None)

    def _prepared(self) -> _Prepared:
        keywords = list(self.request().keywords)
        if self._made is None or self._made.keywords != keywords:
            learner, texts = self.options.learner, list[str]()
            if learner.sample_characters:
                rows, texts, self._filled = sample_texts(self.text_chunks(), learner.sample_characters)
                if learner.learns_phrases:
                    texts = list(compress(texts, self._splits(self._filled)[rows] == TRAIN))
            self._made = _Prepared(keywords, learner.fitted_tokenizer(texts, keywords))
        return self._made

    def _splits(self, sizes: np.ndarray) -> np.ndarray:
        """Phrases come from the training split before words are counted, so it then goes by blanks."""
        if not self.options.learner.learns_phrases:
            return self.assign_splits(sizes)
        if self._filled is None:
            self._filled = sample_texts(self.text_chunks(), 0).filled
        return self.assign_splits(self._filled)

    def _dropped(self) -> DroppedWords:
        vocabulary, made = self.vocabulary, self._prepared()
        if made.dropped is None:
            made.dropped = DroppedWords(self.text_chunks, made.tokenizer, self.options.max_df, vocabulary)
        return made.dropped

    def _count(self, tokenizer: Tokenizer, words: WordFilter | list[str]) -> Corpus:
        if (cache := self._cache()) is None:
            tallies = [tally(texts, tokenizer) for texts in self.text_chunks()]
            blocks, vocabulary, splits = count_corpus(tallies, self._splits, words)
            return Corpus(sp.vstack(list(blocks), format="csr"), vocabulary, splits)
        settings = {
            "format": FORMAT_VERSION,
            "tokenizer": _fingerprint(tokenizer),
            "words": asdict(words) if isinstance(words, WordFilter) else words,
            "splits": [self.split_settings(), self.options.learner.learns_phrases],
        }
        texts = self.text_chunks()
        if settings["tokenizer"] is None:  # nothing tells it from another but the words that it gives
            texts = ([repr(tokenizer(text)) for text in chunk] for chunk in texts)
        folder = cache / content_key(texts, settings)
        prepare_corpus(folder, self.text_chunks(), tokenizer, self._splits, words, self.num_proc)
        return open_corpus(folder)


def _fingerprint(tokenizer: Tokenizer) -> Any:
    """None for a tokenizer that cannot be pickled."""
    if not isinstance(tokenizer, OwnTokenizer):
        return tokenizer.settings()
    from datasets.fingerprint import Hasher

    try:
        return [tokenizer.settings(), Hasher.hash(tokenizer.function)]
    except (pickle.PicklingError, TypeError, ValueError, RuntimeError):
        return None
