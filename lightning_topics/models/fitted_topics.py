"""What every fitted topic model can do: list its words, and measure documents."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from lightning.pytorch import LightningModule
from torch import Tensor

from lightning_topics.data.loaders import OrderedLoader
from lightning_topics.data.rows import NewRows
from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.mixture import Measurement, completion
from lightning_topics.functional.topics import Ranking, word_scores
from lightning_topics.nn.added_topics import AddedTopics
from lightning_topics.nn.parts import TrainingSet, inputs_of
from lightning_topics.nn.share_layer import ShareLayer
from lightning_topics.nn.shares import Shares
from lightning_topics.text.codebook import Codebook, keyword_documents
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.rules import RULES
from lightning_topics.text.words.tokenizer import Tokenize
from lightning_topics.text.words.top_words import leading_words

_TRANSFORM_BATCH = 4096


class FittedTopics(LightningModule):
    """The part of `TopicModule` that needs no Trainer."""

    num_topics: int
    ranking: Ranking
    schema: Preprocessing | None
    shares: Shares
    share_layer: ShareLayer
    codebook: Codebook
    added: AddedTopics | None  # their topics come after `num_topics`
    learned_width = 0  # of `encode`, where the topics are groups of its vectors
    _input_names: set[str] | None = None  # of `_own_inputs`, once it has been called

    def proportions(self, documents: Documents) -> Tensor:
        """(documents, topics), each row from its own document alone."""
        raise NotImplementedError

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        """(topics, words) W and the (words,) log background b, with p(word | topic k) = softmax(W_k + b)."""
        raise NotImplementedError

    def encode(self, documents: Documents) -> Tensor:
        """(documents, width) unit vectors. Unless a model has its own, the roots of its proportions."""
        return self.proportions(documents).sqrt() * (documents.offsets.diff() > 0)[:, None]

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        """Arrays with a row for each document of `data`, which may also be the new ones of `transform`.

        A batch holds its own rows in `inputs`.
        """
        return {}

    @property
    def vocabulary(self) -> list[str]:
        return list(self.fitted_schema.vocabulary)

    @property
    def tokenizer(self) -> Tokenize | None:
        return self.schema.tokenizer if self.schema else None

    @tokenizer.setter
    def tokenizer(self, function: Tokenize | None) -> None:
        self.schema = self.fitted_schema.with_tokenizer(function)

    @property
    def vector_width(self) -> int:
        """Of the embeddings in a batch's `inputs["vectors"]`; 0 without them."""
        return (self.schema and self.schema.vectors and self.schema.vectors.width) or 0

    @torch.no_grad()
    def word_scores(self, ranking: Ranking | None = None) -> Tensor:
        """(topics, words) scores that `top_words` sorts by, on the CPU."""
        words = len(self.fitted_schema.vocabulary)
        parameters = self.share_layer.topic_parameters() or self.topic_parameters()
        scores = word_scores(*parameters, ranking := ranking or self.ranking)
        if added := self.added:
            scores = F.pad(
                scores, (0, words - scores.shape[1]), value=float(scores.min()) * (ranking == "weight")
            )
            scores = torch.cat([scores, word_scores(added.weights.T, added.background.T, ranking)])
        return scores.detach().cpu().clone()

    def top_word_indices(self, n: int = 10, ranking: Ranking | None = None) -> Tensor:
        """(topics, n) columns of the vocabulary, best first; fewer if the vocabulary is smaller."""
        if n < 1:
            raise InputError(f"n={n} must be 1 or more.")
        return self.word_scores(ranking).argsort(dim=1, descending=True, stable=True)[:, :n].contiguous()

    def top_words(self, n: int = 10, ranking: Ranking | None = None) -> list[list[str]]:
        """Each topic's n best words, by "relevance", "probability" or "weight". None is the model's.

        Where there are phrases, those that repeat a word are passed over, though not in `top_word_indices`.
        """
        if n < 1:
            raise InputError(f"n={n} must be 1 or more.")
        rules = self.schema.tokenizer.rules if self.schema else RULES
        vocabulary, scores = self.vocabulary, self.word_scores(ranking).double().numpy()
        return [leading_words(own, vocabulary, n, rules) for own in scores]

    def topic_word(self) -> Tensor:
        """(topics, words): p(word | that topic alone)."""
        return self.word_scores("probability")

    def count(self, texts_or_counts: Any) -> sp.csr_matrix:
        """(documents, words) counts over `vocabulary`, as `transform` sees them."""
        return self.fitted_schema.count(texts_or_counts)

    def transform(self, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
        """(documents, topics) shares on the CPU, from texts or from counts over `vocabulary`.

        A model with covariates reads them from a DataFrame. Any other input has them all missing. A model
        that was fitted on your own vectors takes those of these documents as `embeddings`.
        """
        return self.measure(texts_or_counts, embeddings).shares

    @torch.no_grad()
    def measure(self, texts_or_counts: Any, embeddings: Any = None) -> Measurement:
        """The `shares` that `transform` gives, and (documents,) `placed`: False where no topic fits."""
        found = [self._measure(batch) for batch in self.batches(texts_or_counts, embeddings)]
        return Measurement(*(torch.cat(parts).cpu() for parts in zip(*found, strict=True)))

    @torch.no_grad()
    def completion(self, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
        """(documents,) log likelihoods of every other distinct word, from the shares that the rest give.

        On documents that were not fitted, the mean is higher for a better number of topics.
        """
        return torch.cat(
            [self._completed(batch).cpu() for batch in self.batches(texts_or_counts, embeddings)]
        )

    @torch.no_grad()
    def embed(self, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
        """(documents, width) unit vectors from the trained encoder, and zeros where no word is known."""
        return torch.cat(
            [self.encode(self._own_words(batch)).cpu() for batch in self.batches(texts_or_counts, embeddings)]
        )

    @torch.no_grad()
    def affinities(self, rows: Rows) -> Tensor:
        """(documents, topics) values of at most 1, by which neighbouring sentences are joined or parted."""
        if self.vector_width and "vectors" not in rows.inputs and not self.learned_width:
            return torch.zeros(len(rows.numbers), 1)  # such a network cannot judge a sentence by its words
        batches = map(self._encoded, self.batches(rows))
        return torch.cat([self.share_layer.affinities(batch, self.proportions).cpu() for batch in batches])

    def codebook_table(self, texts_or_counts: Any) -> pd.DataFrame:
        """A row for each keyword: `topic`, `name`, `keyword`, and how many of these `documents` hold it."""
        counts = (
            texts_or_counts.matrix() if isinstance(texts_or_counts, Rows) else self.count(texts_or_counts)
        )
        return keyword_documents(self.codebook, self.fitted_schema, counts)

    def absent_entries(self) -> list[int]:
        """The topics of the codebook's entries that the training documents do not discuss."""
        return self.share_layer.absent_entries() if self.fitted_schema else []

    def with_inputs(self, rows: Rows, texts: Callable[[], Any] = list, table: Any = None) -> Rows:
        """The rows with their `document_inputs`. `texts` gives one for each row of their matrix."""
        if self._input_names == set():
            return rows
        return rows.with_inputs(**self._own_inputs(NewRows(self.fitted_schema, rows, texts, table)))

    def batches(self, texts_or_counts: Any, embeddings: Any = None) -> Iterator[Documents]:
        """What `transform` takes, as batches on the model's device."""
        given = list(texts_or_counts) if isinstance(texts_or_counts, Iterator) else texts_or_counts
        rows = self.fitted_schema.transform(given, embeddings, self.device)
        if rows is not given:
            rows = self.with_inputs(rows, lambda: self.fitted_schema.texts(given) or [], given)
        elif self._input_names is None or not self._input_names <= rows.inputs.keys():
            rows = self.with_inputs(rows)
        loader = (
            OrderedLoader(rows, _TRANSFORM_BATCH) if len(rows.numbers) else [rows.documents(rows.numbers)]
        )
        return (documents.to(self.device) for documents in loader)

    def forward(self, documents: Documents) -> Tensor:
        """(documents, topics) shares. A document with no known word gets the prior's."""
        return self._measure(documents).shares

    def _measure(self, documents: Documents) -> Measurement:
        _ = self.fitted_schema
        with torch.autocast(self.device.type, enabled=False):
            found = self.share_layer(self._encoded(documents), self.proportions)
            return self.added(documents, found) if self.added else found

    def _completed(self, documents: Documents) -> Tensor:
        """`completion` of one batch."""
        with torch.autocast(self.device.type, enabled=False):
            topics = self.topic_word().to(self.device)
            topics = topics if self.added else self.share_layer.word_probabilities(topics)
            return completion(documents, self._measure, topics)

    def _own_inputs(self, data: TrainingSet) -> dict[str, Any]:
        """What the model and its way of inferring shares want in every batch."""
        device = self._trainer.strategy.root_device if self._trainer else self.device
        inputs = inputs_of([self, self.shares], data, device)
        self._input_names = set(inputs)
        return inputs

    def _own_words(self, documents: Documents) -> Documents:
        """Without the words that came with added topics."""
        if not self.added:
            return documents
        own = len(self.added.idf) - self.added.new_words
        return documents.subset((documents.words < own).nonzero()[:, 0])

    def _encoded(self, documents: Documents) -> Documents:
        documents = self._own_words(documents)
        if not self.learned_width:
            return documents
        return documents._replace(inputs={**documents.inputs, "learned": self.encode(documents)})

    @property
    def fitted_schema(self) -> Preprocessing:
        if self.schema is None:
            raise InputError("The model is not fitted. Call Trainer.fit, or give a checkpoint (ckpt_path).")
        return self.schema
