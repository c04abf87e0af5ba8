"""The scikit-learn face of `ContrastiveNTM`."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from lightning_topics.data.bag_of_words import BagOfWordsDataModule
from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.data.text import TextDataModule
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.models.contrastive_ntm import ContrastiveNTM
from lightning_topics.text.counts import as_counts, as_texts
from lightning_topics.training import fit_quietly


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Topic proportions from raw texts or from a (documents, words) matrix of counts.

    Args:
        n_components: the number of topics.
        random_state: fixes the result. None draws fresh entropy, and leaves the global generators alone.
        max_epochs: None takes the automatic budget.
        contrastive_weight: 0 turns the contrastive term off.
        model_args: further arguments of `ContrastiveNTM`.
        text_args: arguments of `TextDataModule` for raw texts, such as `language` or `max_words`.
        accelerator: Lightning's name for the device to train on.
        verbose: show a progress bar.

    Attributes:
        components_: (topics, words) nonnegative scores, which sort as `top_words` does.
        topic_word_: (topics, words) probabilities.
        vocabulary_: one word a column. For counts, the DataFrame's column names, or else x0, x1, ….
        model_: the fitted `ContrastiveNTM`, in float64 on the CPU.
    """

    def __init__(
        self,
        n_components: int = 20,
        *,
        random_state: int | np.random.RandomState | None = None,
        max_epochs: int | None = None,
        contrastive_weight: float = 1.0,
        model_args: dict[str, Any] | None = None,
        text_args: dict[str, Any] | None = None,
        accelerator: str = "cpu",
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.random_state = random_state
        self.max_epochs = max_epochs
        self.contrastive_weight = contrastive_weight
        self.model_args = model_args
        self.text_args = text_args
        self.accelerator = accelerator
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn topics from all of X. `y` is not used."""
        state = (
            np.random.RandomState() if self.random_state is None else check_random_state(self.random_state)
        )
        arguments = {"contrastive_weight": self.contrastive_weight, **(self.model_args or {})}
        model = ContrastiveNTM(self.n_components, seed=int(state.randint(2**31 - 1)), **arguments)
        fit_quietly(
            model,
            self._data(X),
            progress=self.verbose,
            max_epochs=self.max_epochs,
            accelerator=self.accelerator,
        )
        model.trainer = None  # it holds the training data
        self.model_ = model.double()
        self.vocabulary_ = model.vocabulary
        self.topic_word_ = model.topic_word().numpy()
        scores = model.word_scores().numpy()
        # Words that a topic avoids score below 0. They keep their order, just above it.
        self.components_ = scores.clip(min=0) + 1e-9 * (scores - scores.min(axis=1, keepdims=True))
        self._n_features_out = self.n_components
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(documents, topics) proportions."""
        counts = self._counts(X)
        return self.model_.transform(counts).numpy()

    def score(self, X: Any, y: Any = None) -> float:
        """The mean NPMI of the topics' top ten words in the documents of X. Higher is better."""
        counts = self._counts(X)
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
        text_args = {"val_fraction": 0.0, **(self.text_args or {})}
        if (texts := as_texts(X, text_args.get("text_column", "text"))) is not None:
            return TextDataModule(texts, **text_args)
        counts = self._checked(X, reset=True, ensure_min_features=2)
        names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(counts.shape[1])])
        return BagOfWordsDataModule(counts, names)

    def _counts(self, X: Any) -> sp.csr_matrix:
        check_is_fitted(self)
        if (texts := as_texts(X, (self.text_args or {}).get("text_column", "text"))) is not None:
            if hasattr(self, "n_features_in_") and not hasattr(self, "feature_names_in_"):
                raise ValueError(
                    "This TopicModel was fitted on counts, and knows no words. Pass counts again."
                )
            return self.model_.count(texts)
        return as_counts(self._checked(X, reset=False), len(self.vocabulary_))

    def _checked(self, X: Any, **checks: Any) -> Any:
        counts = validate_data(self, X, accept_sparse="csr", dtype=(np.float32, np.float64), **checks)
        check_non_negative(counts, type(self).__name__)
        return counts
