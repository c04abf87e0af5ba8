"""The further fits that test a run: refits for stability, and other numbers of topics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch

from lightning_topics.analysis.stability import leading_words, resampled, stability_table
from lightning_topics.analysis.topic_counts import held_out_table
from lightning_topics.data.bag_of_words import BagOfWordsDataModule
from lightning_topics.data.text import TextDataModule
from lightning_topics.exploration.settings import Settings
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.text.tokenizer import Tokenizer
from lightning_topics.training import fit_quietly

# A number of topics and a refit's number, from 1. Refit 0 is the fit to every document.
Fit = tuple[int, int]

_COMPARISON = ["num_topics", "topic", "npmi", "stability", "words"]
_COMPARISON_REFITS = 2
_SCORED_DOCUMENTS = 50_000


class Outcome(NamedTuple):
    word_scores: np.ndarray  # (topics, words) relevance
    held_out: np.ndarray  # log likelihoods of the passages that were not fitted, where counts are compared


@dataclass
class Refitter:
    """All that a refit needs, so that it can run in another process. Nothing is counted or embedded again."""

    build: Callable[[int, int], TopicModule]  # from a number of topics and a seed
    counts: sp.csr_matrix  # (passages, words)
    vectors: np.ndarray | None  # (passages, width)
    entries: np.ndarray | None  # (entries, width) the codebook's vectors, so that no worker loads the encoder
    owners: np.ndarray  # (passages,) each one's document
    vocabulary: list[str]
    tokenizer: Tokenizer  # for the codebook's keywords
    settings: Settings
    accelerator: str

    @classmethod
    def of(
        cls,
        data: TextDataModule,
        owners: np.ndarray,
        entries: np.ndarray | None,
        build: Callable[[int, int], TopicModule],
        settings: Settings,
        accelerator: str,
    ) -> Self:
        """For the training rows of `data`. `owners` has one for each of its rows."""
        rows, vectors = data.training_rows(), data.vectors()
        vectors = None if vectors is None else np.asarray(vectors[rows.numbers])
        corpus = rows.matrix(), vectors, entries, owners[rows.numbers], data.vocabulary, data.tokenizer
        return cls(build, *corpus, settings, accelerator)

    def __call__(self, fit: Fit) -> Outcome:
        count, number = fit
        seed, everything = self.settings.seed + number, np.arange(len(self.owners))
        # Four fifths of under five documents is all of them, so passages are drawn.
        units = self.owners if len(np.unique(self.owners)) >= 5 else everything
        chosen = resampled(units, seed) if number else everything
        data = BagOfWordsDataModule(self.counts[chosen], self.vocabulary, embeddings=self._vectors_of(chosen))
        data.tokenizer = self.tokenizer
        if self.entries is not None:
            data.encoder = lambda texts: self.entries
        model = self.build(count, seed)
        fit_quietly(model, data, accelerator=self.accelerator)
        held_out, unseen = np.zeros(0), np.setdiff1d(everything, chosen)
        if self.settings.compare_topics and 0 < number <= _COMPARISON_REFITS:
            held_out = model.completion(self.counts[unseen], self._vectors_of(unseen)).numpy()
        return Outcome(model.word_scores("relevance").cpu().numpy(), held_out)

    def fits(self, num_topics: int) -> list[Fit]:
        """The largest first, so that no long job is left for last."""
        fits = {(num_topics, number) for number in range(1, self.settings.refits + 1)}
        for count in self._counts(num_topics):
            fits |= {(count, number) for number in range(_COMPARISON_REFITS + 1)}
        return sorted(fits - {(num_topics, 0)}, key=lambda fit: (-fit[0], fit[1]))

    def stability(self, outcomes: Mapping[Fit, Outcome], count: int, refits: int) -> pd.DataFrame:
        scores = [outcomes[count, number].word_scores for number in range(refits + 1)]
        return stability_table(scores[0], scores[1:], self.vocabulary)

    def coherence(self, top_words: np.ndarray) -> np.ndarray:
        """(topics,) NPMI, from (topics, n) columns of the vocabulary."""
        rows = np.random.default_rng(0).permutation(len(self.owners))[:_SCORED_DOCUMENTS]
        return npmi_of_counts(torch.from_numpy(top_words), self.counts[np.sort(rows)]).numpy()

    def comparison(
        self, outcomes: Mapping[Fit, Outcome], num_topics: int
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A row for each topic of each count, and one for each count. All get the same resamples."""
        tables, likelihoods = [], {}
        for count in self._counts(num_topics):
            scores = outcomes[count, 0].word_scores
            returns = self.stability(outcomes, count, _COMPARISON_REFITS).groupby("topic")["returned"].mean()
            npmi = self.coherence(np.argsort(-scores, kind="stable")[:, :10].copy())
            words = [leading_words(own, self.vocabulary) for own in scores]
            values = count, range(count), npmi, returns.to_numpy(float), words
            tables.append(pd.DataFrame(dict(zip(_COMPARISON, values, strict=True))))
            refits = range(1, _COMPARISON_REFITS + 1)
            likelihoods[count] = np.concatenate([outcomes[count, number].held_out for number in refits])
        if not tables:
            return pd.DataFrame(columns=_COMPARISON), pd.DataFrame()
        return pd.concat(tables, ignore_index=True), held_out_table(likelihoods)

    def _counts(self, num_topics: int) -> list[int]:
        return sorted({num_topics, *self.settings.compare_topics}) if self.settings.compare_topics else []

    def _vectors_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.vectors is None else self.vectors[rows]
