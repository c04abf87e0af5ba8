"""The scikit-learn face of `ContrastiveNTM`."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from lightning_topics.data.bag_of_words import BagOfWordsDataModule
from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.data.text import TextDataModule
from lightning_topics.errors import InputError
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.hierarchy.families import topic_families
from lightning_topics.text.counts import as_texts, in_vocabulary_order
from lightning_topics.training import default_model, fit_quietly


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Topic shares from raw texts or from a (documents, words) matrix of counts.

    Args:
        n_components: the number of topics.
        random_state: fixes the result. None draws fresh entropy, and leaves the global generators alone.
        max_epochs: None takes the automatic budget.
        contrastive_weight: of the contrastive term. None is 0, or 1 with a sampler or a contrast.
        model_args: further arguments of `ContrastiveNTM`.
        text_args: arguments of `TextDataModule` for raw texts, such as `language` or `max_words`.
        accelerator: Lightning's name for the device to train on.
        verbose: show a progress bar.
        embeddings: a sentence-transformers model's Hub name or folder, a function from a list of texts to an
            array, a column's name, or an array with a row for each document of `fit`.
        codebook: name → keywords. Its entries are topics 0, 1, …, and the rest are free.

    Attributes:
        components_: (topics, words) nonnegative scores, which sort as `top_words` does.
        topic_word_: (topics, words) probabilities.
        sizes_: (topics,) mean shares of the training documents.
        vocabulary_: one word a column. For counts, the DataFrame's column names, or else x0, x1, ….
        model_: the fitted `ContrastiveNTM`, in float64 on the CPU.
    """

    def __init__(
        self,
        n_components: int = 20,
        *,
        random_state: int | np.random.RandomState | None = None,
        max_epochs: int | None = None,
        contrastive_weight: float | None = None,
        model_args: dict[str, Any] | None = None,
        text_args: dict[str, Any] | None = None,
        accelerator: str = "cpu",
        verbose: bool = False,
        embeddings: Any = None,
        codebook: dict[str, Any] | None = None,
    ) -> None:
        self.n_components = n_components
        self.random_state = random_state
        self.max_epochs = max_epochs
        self.contrastive_weight = contrastive_weight
        self.model_args = model_args
        self.text_args = text_args
        self.accelerator = accelerator
        self.verbose = verbose
        self.embeddings = embeddings
        self.codebook = codebook

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn topics from all of X. `y` is not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The same as `fit` and then `transform`, but the texts are counted and embedded only once."""
        state = (
            np.random.RandomState() if self.random_state is None else check_random_state(self.random_state)
        )
        arguments = {"contrastive_weight": self.contrastive_weight, "codebook": self.codebook}
        seed = int(state.randint(2**31 - 1))
        model = default_model(self.n_components, seed=seed, **arguments | (self.model_args or {}))
        data = self._data(X)
        fit_quietly(
            model, data, progress=self.verbose, max_epochs=self.max_epochs, accelerator=self.accelerator
        )
        rows = data.rows()
        model.trainer = None  # it holds the training data
        self.model_ = model.cpu().double()
        self.vocabulary_ = model.vocabulary
        self.topic_word_ = model.topic_word().numpy()
        scores = model.word_scores().numpy()
        # Words that a topic avoids score below 0. They keep their order, just above it.
        self.components_ = scores.clip(min=0) + 1e-9 * (scores - scores.min(axis=1, keepdims=True))
        self._n_features_out = self.n_components
        shares = model.transform(rows).numpy()
        self.sizes_ = shares.mean(0)
        return shares

    def transform(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """(documents, topics) shares. After a fit on an array of vectors, give X's as `embeddings`."""
        documents = self._documents(X)
        return self.model_.transform(documents, embeddings).numpy()

    def main_topics(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """(documents,) each document's largest topic, or −1 where it fits none."""
        documents = self._documents(X)
        shares, placed = self.model_.measure(documents, embeddings)
        return np.where(placed.numpy(), shares.numpy().argmax(1), -1)

    def families(self, n: int | None = None) -> np.ndarray:
        """(topics, n): 1 for the family that each topic belongs to, by what it is about. None chooses n."""
        check_is_fitted(self)
        return topic_families(self.topic_word_, self.sizes_, n, self.model_.seed)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean NPMI of the topics' top ten words in the documents of X. Higher is better."""
        documents = self._documents(X)
        counts = self.model_.count(documents)
        return float(npmi_of_counts(self.model_.top_word_indices(10), counts).mean())

    def top_words(self, n: int = 10) -> list[list[str]]:
        check_is_fitted(self)
        return self.model_.top_words(n)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        return tags

    def _data(self, X: Any) -> CorpusDataModule:
        for stale in ("n_features_in_", "feature_names_in_"):
            if hasattr(self, stale):
                delattr(self, stale)
        text_args = {"val_fraction": 0.0, "embeddings": self.embeddings, **(self.text_args or {})}
        X, column = list(X) if isinstance(X, Iterator) else X, text_args.get("text_column", "text")
        if (texts := as_texts(X, column)) is None:
            counts = self._checked(X, reset=True, ensure_min_features=2)
            names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(counts.shape[1])])
            return BagOfWordsDataModule(counts, names, embeddings=text_args["embeddings"])
        if isinstance(X, pd.DataFrame) and X.shape[1] > 1:  # its other columns may be covariates or vectors
            return TextDataModule(X, **text_args)
        name = column if isinstance(column, str) else column[0]
        text_args["text_column"] = name
        return TextDataModule(pd.DataFrame({name: texts}, dtype=object), **text_args)

    def _documents(self, X: Any) -> Any:
        """X as the fitted model takes it."""
        check_is_fitted(self)
        X = list(X) if isinstance(X, Iterator) else X
        if as_texts(X, (self.text_args or {}).get("text_column", "text")) is None:
            return self._checked(in_vocabulary_order(X, self.vocabulary_), reset=False)
        if hasattr(self, "n_features_in_") and not hasattr(self, "feature_names_in_"):
            raise InputError("This TopicModel was fitted on counts, and knows no words. Pass counts again.")
        return X

    def _checked(self, X: Any, **checks: Any) -> Any:
        counts = validate_data(self, X, accept_sparse="csr", dtype=(np.float32, np.float64), **checks)
        check_non_negative(counts, type(self).__name__)
        return counts
