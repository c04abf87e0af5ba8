"""The one way to fit topics to texts and to tag texts with them, with scikit-learn's interface."""

import os
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import torch
from lightning.pytorch import Callback
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from lightning_topics.data.bag_of_words import BagOfWordsDataModule
from lightning_topics.data.in_memory import TextArguments
from lightning_topics.data.rows import RowsDataModule
from lightning_topics.errors import InputError
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.functional.threads import one_thread
from lightning_topics.hierarchy.families import topic_families
from lightning_topics.models import tagging
from lightning_topics.models.checkpoint import save_model, stored_class, unknown_argument
from lightning_topics.models.contrastive_clusters import ContrastiveClusters
from lightning_topics.models.contrastive_ntm import ContrastiveNTM
from lightning_topics.models.extending import with_new_topics
from lightning_topics.models.tagging import Tagged
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.initialisers import TrainedStart
from lightning_topics.nn.shares import EncoderShares
from lightning_topics.text.codebook import as_codebook, keywords_of
from lightning_topics.text.corpus.counts import in_vocabulary_order
from lightning_topics.text.options import TextOptions
from lightning_topics.text.prepared import Prepared
from lightning_topics.training import fit_quietly

_CHUNKS_A_TOPIC = 200  # enough for first topics, which serve only to find the passages
_METADATA = ("label_column", "prior_covariates", "topic_covariates")


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Topic shares from raw texts or from a (documents, words) matrix of counts.

    Args:
        n_components: the number of topics. A codebook that would take them all gets free ones beside it.
        random_state: fixes the result. None draws fresh entropy, and leaves the global generators alone.
        max_epochs: None takes the automatic budget.
        contrastive_weight: the model's. 0 leaves the default model's encoder untrained.
        model_args: further arguments of the model.
        text_args: arguments of `TextDataModule` for raw texts, such as `language` or `max_words`.
        accelerator: Lightning's name for the device to train on.
        verbose: show a progress bar.
        embeddings: a sentence encoder's Hub name or folder, a function from a list of texts to an array, a
            column's name, or an array with a row for each document of `fit`.
        codebook: name → keywords. Its entries are topics 0, 1, …, and the rest are free.
        passage_words: None cuts a text where its subject changes, a number cuts it into passages of about
            so many words, and 0 keeps it whole.
        model: a topic model's class, a function `(num_topics, seed=...)` that builds one, or one that is
            built and not fitted. None is `ContrastiveClusters`, or `ContrastiveNTM` where `text_args` name a
            label or covariates, which only that reads.

    Attributes:
        components_: (topics, words) nonnegative scores, which sort as `top_words` does.
        topic_word_: (topics, words) probabilities.
        sizes_: (topics,) mean shares of the training documents.
        vocabulary_: one word a column. For counts, the DataFrame's column names, or else x0, x1, ….
        model_: the fitted Lightning module, in float64 on the CPU.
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
        passage_words: int | None = None,
        model: Any = None,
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
        self.passage_words = passage_words
        self.model = model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn topics from all of X. `y` is not used."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The same as `fit` and then `transform`, but the texts are counted and embedded only once."""
        self._build(0)  # so that a wrong argument is refused before the texts are read
        prepared = self.prepare(X)
        shares = self.train(prepared).tag(prepared).shares
        self.sizes_ = shares.mean(0)
        return shares

    def prepare(self, X: Any, learned: np.ndarray | None = None) -> Prepared:
        """The first step of `fit`: learn the words of X or its `learned` rows, and count and embed them."""
        for stale in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        arguments = TextArguments({"embeddings": self.embeddings, **(self.text_args or {})})
        X, codebook = _listed(X), (self.model_args or {}).get("codebook", self.codebook)
        if (texts := arguments.texts_of(X)) is None:
            counts = self._checked(X, reset=True, ensure_min_features=2)
            names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(counts.shape[1])])
            data = BagOfWordsDataModule(counts, names, embeddings=arguments.embeddings)
            return Prepared.from_counts(data.schema(), data.rows())
        keywords = [word for items in as_codebook(codebook or {}).values() for word in keywords_of(items)]
        return arguments.prepared(texts, keywords, learned, self.passage_words, self.accelerator)

    def train(self, prepared: Prepared, callbacks: Sequence[Callback] = ()) -> Self:
        """The second step of `fit`: train the network, and group what it makes of the texts."""
        model, own, data = self._unfitted(prepared)
        flags = {"accelerator": self.accelerator, "callbacks": list(callbacks)}
        with one_thread("blas"):  # NumPy's idle threads would hold up torch's
            fit_quietly(model, data, progress=self.verbose, max_epochs=self.max_epochs, **flags)
            model.trainer = None  # it holds the training data
            return self._keep(_by_passages(model, own))

    def train_encoder(self, prepared: Prepared) -> np.ndarray:
        """Half of the default model's `train`: its (words, width) vectors. The estimator stays as it is."""
        plain = copy(self).set_params(n_components=1, codebook=None, model_args={"shares": EncoderShares()})
        model, _, data = plain._unfitted(prepared)
        fit_quietly(model, data, accelerator=self.accelerator)
        return cast(ContrastiveClusters, model.cpu()).bag.learned()

    def regroup(self, prepared: Prepared, word_vectors: np.ndarray) -> Self:
        """The other half: group the texts by such vectors. It needs no Trainer, so any thread may do it."""
        model, own, data = self._unfitted(prepared)
        model.initialiser = TrainedStart(word_vectors)
        model.prepare(data, model.seed)
        model.fit_shares(data.rows("train"))
        return self._keep(_by_passages(model, own))

    def tag(self, X: Any, embeddings: Any = None) -> Tagged:
        """All that the model makes of texts, counts, or what `prepare` returned. `transform` is a part."""
        if isinstance(X, Prepared):
            return tagging.tag(self.model_, X.pieces, X.rows, text_vectors=X.text_vectors)
        documents = self._documents(X)
        return tagging.tag(
            self.model_, *self.model_.fitted_schema.in_pieces(documents, embeddings), embeddings
        )

    def transform(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """(documents, topics) shares. After a fit on an array of vectors, give X's as `embeddings`."""
        return self.tag(X, embeddings).shares

    def main_topics(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """(documents,) each document's largest topic, or −1 where it fits none."""
        tagged = self.tag(X, embeddings)
        return np.where(tagged.placed, tagged.shares.argmax(1), -1)

    def mentions(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """(documents, topics) booleans: whether a passage of the document is about the topic."""
        return self.tag(X, embeddings).mentions

    def embed(self, X: Any, embeddings: Any = None) -> np.ndarray:
        """(documents, dimensions) unit vectors from the trained encoder; zeros where no word is known."""
        documents = self._documents(X)
        if self.model_.learned_width:  # that encoder reads the words alone
            documents = replace(self.model_.fitted_schema, vectors=None).transform(documents)
        return self.model_.embed(documents, embeddings).numpy()

    def extended(
        self, old: Sequence[str], new: Sequence[str], embeddings: Any = None, train: bool = True
    ) -> Self:
        """A copy with more topics, after its own, for the subjects that `new` texts have and `old` ones lack.

        A text that fits no added topic gets the shares that it gets now. A few thousand old texts are enough.
        Vectors of your own are those of `old` and then of `new`. Without `train`, the search is quicker and
        misses more.
        """
        check_is_fitted(self)
        schema, texts = self.model_.fitted_schema, [*old, *new]
        source = schema.vectors and schema.vectors.with_argument(embeddings, tuple)
        whole = not schema.follows_subjects or (source and not source.encoder)
        options = TextOptions(tokenizer=schema.tokenizer, min_df=2, max_words=None)
        try:
            both = Prepared.from_texts(texts, options, passage_words=schema.passage_words if whole else None)
        except InputError:  # no two of the texts have a word in common
            return copy(self)
        both = both.embedded(source, embeddings) if source else both
        is_new = both.pieces.owners[np.diff(both.units, prepend=-1) > 0] >= len(old)
        grown = with_new_topics(
            self.model_, RowsDataModule(both.schema, both.unit_rows(), list), is_new, train
        )
        extended = copy(self)._keep(grown)
        if hasattr(self, "sizes_"):
            extended.sizes_ = np.pad(self.sizes_, (0, len(extended.components_) - len(self.sizes_)))
        return extended

    def families(self, n: int | None = None) -> np.ndarray:
        """(topics, n): 1 for the family that each topic belongs to, by what it is about. None chooses n."""
        check_is_fitted(self)
        model, topics = self.model_, len(self.topic_word_)
        if not hasattr(self, "sizes_"):  # a checkpoint's families go by its words, as they always have
            return topic_families(self.topic_word_, np.ones(topics), n, model.seed)
        centres = None if model.added else model.share_layer.topic_centres()
        return topic_families(
            self.topic_word_, self.sizes_, n, model.seed, None if centres is None else centres.numpy()
        )

    def score(self, X: Any, y: Any = None) -> float:
        """The mean NPMI of the topics' top ten words in the documents of X. Higher is better."""
        documents = self._documents(X)
        counts = self.model_.fitted_schema.count(documents)
        return float(npmi_of_counts(self.model_.top_word_indices(10), counts).mean())

    def top_words(self, n: int = 10) -> list[list[str]]:
        check_is_fitted(self)
        return self.model_.top_words(n)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model as a checkpoint."""
        check_is_fitted(self)
        save_model(self.model_, path)

    @classmethod
    def load(cls, path: Any, model: Any = None, tokenizer: Any = None, embeddings: Any = None) -> Self:
        """From any topic model's checkpoint. The other arguments are your own, which no file can hold."""
        loaded = (model or stored_class(path)).load_from_checkpoint(
            path, tokenizer=tokenizer, embeddings=embeddings
        )
        return cls(loaded.num_topics)._keep(loaded)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        return tags

    def _unfitted(self, prepared: Prepared) -> tuple[TopicModule, Prepared, RowsDataModule]:
        """A new model, and what it learns from."""
        state = (
            np.random.RandomState() if self.random_state is None else check_random_state(self.random_state)
        )
        model, own = self._build(int(state.randint(2**31 - 1))), prepared.only(prepared.learned)
        loading = TextArguments(self.text_args or {}).loading
        grouped = _CHUNKS_A_TOPIC * model.num_topics if own.in_chunks else None
        return model, own, RowsDataModule(own.schema, own.unit_rows(), own.unit_texts, grouped, **loading)

    def _build(self, seed: int) -> TopicModule:
        given: dict[str, Any] = {"contrastive_weight": self.contrastive_weight, "codebook": self.codebook}
        arguments = {name: value for name, value in given.items() if value is not None} | (
            self.model_args or {}
        )
        if not isinstance(self.model, TopicModule):
            metadata = any((self.text_args or {}).get(name) for name in _METADATA)
            build: Any = self.model or (ContrastiveNTM if metadata else ContrastiveClusters)
            try:
                return build(self.n_components, **{"seed": seed} | arguments)
            except TypeError as error:
                if (name := unknown_argument(error)) not in arguments:
                    raise
                advice = " For the paper's, give model=ContrastiveNTM." * (build is ContrastiveClusters)
                raise InputError(f"The model has no argument `{name}`.{advice}") from None
        if self.model.schema is not None or arguments or self.n_components != self.model.num_topics:
            raise InputError(
                "A `model` that is already built must not be fitted, and takes no codebook or other numbers "
                "of topics. Pass its class, or functools.partial(its class, its other arguments)."
            )
        model = deepcopy(self.model)
        if model.draws_seed:
            model.seed, model.draws_seed = seed, False
        return model

    def _keep(self, model: TopicModule) -> Self:
        # In float64, a document's shares are the same to the last digits in any batch.
        self.model_ = model.cpu().to(torch.float64)
        self.vocabulary_, self.topic_word_ = model.vocabulary, model.topic_word().numpy()
        scores = model.word_scores().numpy()
        # Words that a topic avoids score below 0. They keep their order, just above it.
        self.components_ = scores.clip(min=0) + 1e-9 * (scores - scores.min(axis=1, keepdims=True))
        self._n_features_out = len(scores)
        return self

    def _documents(self, X: Any) -> Any:
        """X as the fitted model takes it."""
        check_is_fitted(self)
        if self.model_.fitted_schema.texts(X := _listed(X)) is None:
            return self._checked(in_vocabulary_order(X, self.vocabulary_), reset=False)
        if hasattr(self, "n_features_in_") and not hasattr(self, "feature_names_in_"):
            raise InputError("This TopicModel was fitted on counts, and knows no words. Pass counts again.")
        return X

    def _checked(self, X: Any, **checks: Any) -> Any:
        counts = validate_data(self, X, accept_sparse="csr", dtype=(np.float32, np.float64), **checks)
        check_non_negative(counts, type(self).__name__)
        return counts


def _by_passages(model: TopicModule, own: Prepared) -> TopicModule:
    """Topics that were found in chunks show where the passages really end. Those are then grouped."""
    if own.in_chunks:
        numbers = tagging.passage_numbers(model, own.pieces, own.rows)
        model.fit_shares(model.with_inputs(own.rows.joined(numbers), lambda: own.pieces.joined(numbers)))
    return model


def _listed(X: Any) -> Any:
    return list(X) if isinstance(X, Iterator) else X
