"""The base of the DataModules that start from raw text."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.tables.files import default_cache
from lightning_topics.text.corpus import Corpus, count_corpus
from lightning_topics.text.store import FORMAT_VERSION, content_key, open_corpus, prepare_corpus
from lightning_topics.text.tokenizer import Tokenizer
from lightning_topics.text.vocabulary import Tokenize, WordFilter, tally


class RawTextDataModule(CorpusDataModule):
    """Tokenises and counts texts, in memory or, for a large source, into a prepared corpus on disk.

    Args:
        language: ISO 639-1 code for the stop words and lemmas; None for no stop words.
        stop_words: more words to drop.
        lemmatize: replace each word by its lemma. Needs the `lemmas` extra.
        tokenizer: any function from a text to its words, in place of the three settings above.
        min_df: keep words found in at least this many training documents. None means 1 under 200
            documents, and then one for each thousand, from 2 to 5.
        max_df: keep words found in at most this share of them. None means 0.5, unless that would drop
            over a tenth of the words.
        max_words: keep this many words, those found in the most documents. None keeps all.
        min_count: keep words that occur at least this often in all.
        cache_dir: keep the counts in this folder, memory-mapped. With None, only a large source is
            kept, under ~/.cache/lightning-topics.
        num_proc: processes that tokenise into the cache. None uses up to four cores.
    """

    def __init__(
        self,
        *,
        language: str | None = "en",
        stop_words: Sequence[str] = (),
        lemmatize: bool = False,
        tokenizer: Tokenize | None = None,
        min_df: int | None = None,
        max_df: float | None = None,
        max_words: int | None = 5_000,
        min_count: int = 1,
        cache_dir: str | Path | None = None,
        num_proc: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.tokenizer = tokenizer or Tokenizer(language, stop_words, lemmatize=lemmatize)
        self.word_filter = WordFilter(min_df, max_df, max_words, min_count)
        self.cache_dir = cache_dir
        self.num_proc = num_proc or min(os.cpu_count() or 1, 4)
        self._own: Corpus | None = None
        self._recounted: tuple[Tokenize, Corpus] | None = None

    def assign_splits(self, sizes: np.ndarray) -> np.ndarray:
        """0 (train), 1 (validation) or 2 (test) for each document, given its number of distinct words."""
        raise NotImplementedError

    def split_settings(self) -> dict[str, Any]:
        """Whatever `assign_splits` depends on, for the cache's key."""
        raise NotImplementedError

    def is_large(self) -> bool:
        return False

    @property
    def corpus(self) -> Corpus:
        if self._own is None:
            self._own = self._count(self.tokenizer, self.word_filter)
        return self._own

    def corpus_for(self, vocabulary: list[str], tokenizer: Tokenize | None) -> Corpus:
        if tokenizer is None:
            if type(self.tokenizer) is Tokenizer:
                raise ValueError(
                    "The model was fitted with your own tokenizer. Pass it again as `tokenizer`."
                )
            tokenizer = self.tokenizer
        if self._own and self._own.vocabulary == vocabulary and tokenizer == self.tokenizer:
            return self._own
        if not (
            self._recounted
            and self._recounted[1].vocabulary == vocabulary
            and self._recounted[0] == tokenizer
        ):
            self._recounted = tokenizer, self._count(tokenizer, vocabulary)
        return self._recounted[1]

    def prepare_data(self) -> None:
        """Fill the cache in one process a node, while the others wait without a time limit."""
        model = self._model()
        fresh = self.trainer is None or (self.trainer.state.fn == "fit" and not (model and model.schema))
        if fresh and self._cache() is not None:
            _ = self.corpus

    def _cache(self) -> Path | None:
        if self.cache_dir is not None:
            return Path(self.cache_dir).expanduser()
        return default_cache() if self.is_large() else None

    def _count(self, tokenizer: Tokenize, words: WordFilter | list[str]) -> Corpus:
        if (cache := self._cache()) is None:
            tallies = [tally(texts, tokenizer) for texts in self.text_chunks()]
            blocks, vocabulary, splits = count_corpus(tallies, self.assign_splits, words)
            return Corpus(sp.vstack(list(blocks), format="csr"), vocabulary, splits)
        settings = {
            "format": FORMAT_VERSION,
            "tokenizer": _fingerprint(tokenizer),
            "words": asdict(words) if isinstance(words, WordFilter) else words,
            "splits": self.split_settings(),
        }
        folder = cache / content_key(self.text_chunks(), settings)
        prepare_corpus(folder, self.text_chunks(), tokenizer, self.assign_splits, words, self.num_proc)
        return open_corpus(folder)


def _fingerprint(tokenizer: Tokenize) -> Any:
    if type(tokenizer) is Tokenizer:
        return tokenizer.settings()
    from datasets.fingerprint import Hasher

    return Hasher.hash(tokenizer)
