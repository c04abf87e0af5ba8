"""What every topic model shares: its vocabulary, its topics, `transform`, evaluation and checkpoints."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from lightning.pytorch import Callback, LightningModule
from lightning.pytorch.callbacks import Timer
from lightning.pytorch.loggers import WandbLogger
from torch import Tensor
from torchmetrics.utilities.distributed import gather_all_tensors

from lightning_topics.callbacks.budget import AutomaticBudget
from lightning_topics.callbacks.function_words import FunctionWordCheck
from lightning_topics.callbacks.loss_log import LossLog
from lightning_topics.callbacks.topic_table import WandbTopics
from lightning_topics.callbacks.trainer_state import missing_callbacks, training_data
from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.data.loaders import OrderedLoader, batches_done
from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Guide
from lightning_topics.functional.mixture import Measurement, completion
from lightning_topics.functional.topics import Ranking, check_ranking, word_scores
from lightning_topics.functional.word_statistics import word_statistics
from lightning_topics.metrics.held_out import HeldOutScores
from lightning_topics.models.checkpoint import (
    check_restorable,
    check_trainable,
    from_extra_state,
    load_model,
    stamp,
    to_extra_state,
)
from lightning_topics.models.checkpoint_io import use_whole_checkpoints
from lightning_topics.models.guards import check_vocabulary_size, evaluating, refuse_half_precision
from lightning_topics.models.share_fitting import ShareSchedule, training_is_over
from lightning_topics.nn.initialisers import AssociationStart, Initialiser, Start, fitting_sample
from lightning_topics.nn.loss_terms import TrainingSet
from lightning_topics.nn.share_layer import Grouping, ShareLayer
from lightning_topics.nn.shares import EncoderShares, MixtureShares, Shares
from lightning_topics.storage.arguments import as_builtin, revived
from lightning_topics.text.codebook import as_codebook, entry_vectors, keyword_documents, keyword_matrix
from lightning_topics.text.corpus import Rows
from lightning_topics.text.embeddings import Encode, VectorSource
from lightning_topics.text.model_input import input_rows, with_encoder
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.tokenizer import Tokenize

MAX_TOPICS = 1_000
_TRANSFORM_BATCH = 4096
_VARIANTS = ("initialiser", "encoder_input", "sampler", "contrast", "shares", "codebook")


class TopicModule(LightningModule):
    """The base of the topic models. A subclass writes the five methods that raise here, and its training."""

    takes_metadata = False
    damp_counts = False  # whether it reconstructs log₂(1 + count), which its start must then match

    def __init__(
        self,
        num_topics: int,
        initialiser: Initialiser | None,
        ranking: Ranking,
        seed: int | None,
        shares: Shares | None = None,
        codebook: Any = None,
    ) -> None:
        super().__init__()
        if not isinstance(num_topics, int | np.integer) or not 1 <= num_topics <= MAX_TOPICS:
            raise InputError(f"num_topics={num_topics!r} must be a whole number from 1 to {MAX_TOPICS:,}.")
        if seed is not None and seed < 0:
            raise InputError(f"seed={seed} must be 0 or more.")
        check_ranking(ranking)
        self.num_topics, self.ranking = int(num_topics), ranking
        self.seed, self._seed_given = int(seed or 0), seed is not None
        self.schema: Preprocessing | None = None
        self.vector_source: VectorSource | None = None
        self.shares, self._shares_given = shares or MixtureShares(), shares is not None
        self.share_layer = ShareLayer()
        self._share_schedule = ShareSchedule()
        self.initialiser = initialiser or AssociationStart()
        self.scores = HeldOutScores()
        self.training_inputs: dict[str, Any] = {}
        self.codebook = {} if codebook is None else as_codebook(codebook, self.num_topics)
        if self.codebook and isinstance(self.shares, EncoderShares):
            raise InputError("EncoderShares cannot keep topics to a codebook. Leave `shares` out.")

    def remember(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as hyperparameters in builtins, with default variants spelt out."""
        names = [name for name in arguments if name not in ("self", "__class__", "kwargs")]
        resolved = {name: getattr(self, name) for name in names if name in _VARIANTS}
        self.save_hyperparameters(as_builtin({name: arguments[name] for name in names} | resolved))

    def build(self, schema: Preprocessing) -> None:
        """Create the layers."""
        raise NotImplementedError

    def initialise(self, start: Start) -> None:
        """Set the layers' first values."""
        raise NotImplementedError

    def proportions(self, documents: Documents) -> Tensor:
        """(documents, topics), each row from its own document alone."""
        raise NotImplementedError

    def held_out_loss(self, documents: Documents) -> Tensor:
        """(documents,), free of noise."""
        raise NotImplementedError

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        """(topics, words) W and the (words,) log background b, with p(word | topic k) = softmax(W_k + b)."""
        raise NotImplementedError

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        """Arrays with a row for each row of the corpus. A training batch holds its own in `inputs`."""
        return {}

    @property
    def vocabulary(self) -> list[str]:
        return list(self._fitted().vocabulary)

    @property
    def tokenizer(self) -> Tokenize | None:
        return self.schema.tokenizer if self.schema else None

    @tokenizer.setter
    def tokenizer(self, function: Tokenize | None) -> None:
        self.schema = self._fitted().with_tokenizer(function)

    @property
    def vector_width(self) -> int:
        """Of the embeddings in a batch's `inputs["vectors"]`; 0 without them."""
        return (self.vector_source and self.vector_source.width) or 0

    @torch.no_grad()
    def word_scores(self, ranking: Ranking | None = None) -> Tensor:
        """(topics, words) scores that `top_words` sorts by, on the CPU."""
        self._fitted()
        parameters = self.share_layer.topic_parameters() or self.topic_parameters()
        return word_scores(*parameters, ranking or self.ranking).detach().cpu().clone()

    def top_word_indices(self, n: int = 10, ranking: Ranking | None = None) -> Tensor:
        """(topics, n) columns of the vocabulary, best first; fewer if the vocabulary is smaller."""
        if n < 1:
            raise InputError(f"n={n} must be 1 or more.")
        return self.word_scores(ranking).argsort(dim=1, descending=True, stable=True)[:, :n].contiguous()

    def top_words(self, n: int = 10, ranking: Ranking | None = None) -> list[list[str]]:
        """Each topic's n best words, by "relevance", "probability" or "weight". None is the model's."""
        vocabulary = self.vocabulary
        return [[vocabulary[word] for word in topic] for topic in self.top_word_indices(n, ranking).tolist()]

    def topic_word(self) -> Tensor:
        """(topics, words): p(word | that topic alone)."""
        return self.word_scores("probability")

    def count(self, texts_or_counts: Any) -> sp.csr_matrix:
        """(documents, words) counts over `vocabulary`, as `transform` sees them."""
        return self._fitted().count(texts_or_counts)

    def transform(self, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
        """(documents, topics) shares on the CPU, from texts or from counts over `vocabulary`.

        A model with covariates reads them from a DataFrame. Any other input has them all missing. A model
        that was fitted on your own vectors takes those of these documents as `embeddings`.
        """
        return self.measure(texts_or_counts, embeddings).shares

    @torch.no_grad()
    def measure(self, texts_or_counts: Any, embeddings: Any = None) -> Measurement:
        """The `shares` that `transform` gives, and (documents,) `placed`: False where no topic fits."""
        shares, placed = [torch.zeros(0, self.num_topics)], [torch.zeros(0, dtype=torch.bool)]
        for documents in self.batches(texts_or_counts, embeddings):
            found = self._measure(documents)
            shares.append(found.shares.cpu())
            placed.append(found.placed.cpu())
        return Measurement(torch.cat(shares), torch.cat(placed))

    @torch.no_grad()
    def completion(self, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
        """(documents,) log likelihoods of every other distinct word, from the shares that the rest give.

        On documents that were not fitted, the mean is higher for a better number of topics.
        """
        batches = self.batches(texts_or_counts, embeddings)
        topics = self.share_layer.word_probabilities(self.topic_word().to(self.device))
        scores = [completion(documents, self._measure, topics).cpu() for documents in batches]
        return torch.cat([torch.zeros(0), *scores])

    def codebook_table(self, texts_or_counts: Any) -> pd.DataFrame:
        """A row for each keyword: `topic`, `name`, `keyword`, and how many of these `documents` hold it."""
        counts = (
            texts_or_counts.matrix() if isinstance(texts_or_counts, Rows) else self.count(texts_or_counts)
        )
        return keyword_documents(self.codebook, self._fitted(), counts)

    def absent_entries(self) -> list[int]:
        """The topics of the codebook's entries that the training documents do not discuss."""
        self._fitted()
        return self.share_layer.absent_entries()

    def batches(self, texts_or_counts: Any, embeddings: Any = None) -> Iterator[Documents]:
        """What `transform` takes, as batches on the model's device."""
        rows = input_rows(texts_or_counts, embeddings, self._fitted(), self.vector_source, self.device)
        return (documents.to(self.device) for documents in OrderedLoader(rows, _TRANSFORM_BATCH))

    def forward(self, documents: Documents) -> Tensor:
        """(documents, topics) shares. A document with no known word gets the prior's."""
        return self._measure(documents).shares

    def step_seed(self) -> int:
        """The seed of this rank's noise. It follows from the batch's number, so resuming is exact."""
        key = [self.seed, self.global_rank, batches_done(self.trainer)]
        return int(np.random.SeedSequence(key).generate_state(1)[0])

    def step_generator(self) -> torch.Generator:
        return torch.Generator(self.device).manual_seed(self.step_seed())

    def setup(self, stage: str) -> None:
        refuse_half_precision(self.trainer)
        use_whole_checkpoints(self.trainer)
        if stage == "fit":
            check_trainable(self)
            self.train()
            self.training_inputs, self._share_schedule = {}, ShareSchedule()
            self.training_inputs = self.document_inputs(
                training_data(self.trainer), self.trainer.strategy.root_device
            )

    def teardown(self, stage: str) -> None:
        self.training_inputs = {}

    def configure_model(self) -> None:
        if self._trainer is None or self.trainer.state.fn != "fit":
            return
        if self.schema is not None:
            with torch.device("cpu"):
                self._go_on_with(training_data(self.trainer))
            return
        seed = self.seed if self._seed_given else int(torch.randint(2**31, (), device="cpu"))
        seed = self.trainer.strategy.broadcast(seed)
        # Lightning has made the root device torch's default. The start is the same on every device, since it
        # is made on the CPU, and the Trainer then moves the model.
        with torch.device("cpu"):
            self.cpu().prepare(training_data(self.trainer), seed)

    @torch.no_grad()
    def prepare(self, data: CorpusDataModule, seed: int) -> None:
        """Take the vocabulary and the starting weights from the data. `Trainer.fit` does this by itself."""
        self._adopt(data.schema(), seed, data.vector_source())
        settings = self.initialiser, self.num_topics, seed, self.damp_counts, self._guide()
        self.initialise(Start.from_rows(data.training_rows(), *settings))

    def configure_callbacks(self) -> list[Callback]:
        return missing_callbacks(self.default_callbacks(), self.trainer.callbacks)  # type: ignore[attr-defined]

    def default_callbacks(self) -> list[type[Callback]]:
        trainer, kinds = self.trainer, list[type[Callback]]([LossLog, FunctionWordCheck])
        if any(isinstance(logger, WandbLogger) for logger in trainer.loggers):
            kinds.append(WandbTopics)
        timed = any(isinstance(callback, Timer) for callback in trainer.callbacks)  # type: ignore[attr-defined]
        if timed and trainer.max_epochs == -1 and trainer.max_steps == -1:
            kinds.append(AutomaticBudget)  # `max_time` alone gives the schedules no length
        return kinds

    def on_train_epoch_end(self) -> None:
        if training_is_over(self.trainer):
            self._fit_shares()

    def on_train_end(self) -> None:
        self._fit_shares(final=True)
        self._broadcast_buffers()

    def on_validation_epoch_start(self) -> None:
        self._fit_shares()
        self._broadcast_buffers()
        self.scores.reset()
        self._scored_words = self.top_word_indices(10).to(self.device)

    def validation_step(self, batch: Documents, batch_idx: int) -> None:
        # Pairs of words are counted in a sparse Tensor, and MPS lacks most operations on those.
        counted = batch.to(torch.device("cpu")) if self.device.type == "mps" else batch
        counts = counted.as_sparse(len(self._fitted().vocabulary))
        self.scores.update(self._scored_words, counts, self.held_out_loss(batch))

    def on_validation_epoch_end(self) -> None:
        stage = "test" if self.trainer.testing else "val"
        for name, score in self.scores.compute().items():
            # The score already covers every rank. Taking the largest of equal values leaves it exact.
            self.log(f"{stage}/{name}", score, prog_bar=name == "npmi", sync_dist=True, reduce_fx="max")

    on_test_epoch_start, test_step, on_test_epoch_end = (
        on_validation_epoch_start,
        validation_step,
        on_validation_epoch_end,
    )

    def predict_step(self, batch: Documents, batch_idx: int) -> Tensor:
        """The step's rows from all ranks, so that each rank returns every row once, in order."""
        self._fitted()
        shares = self(batch)
        return shares if self.trainer.world_size == 1 else torch.cat(gather_all_tensors(shares))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._fit_shares()
        checkpoint["state_dict"].update(self.share_layer.state_dict(prefix="share_layer."))
        stamp(self, checkpoint)
        checkpoint["fitted"] = from_extra_state(checkpoint["state_dict"].pop("_extra_state"))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_restorable(self, checkpoint)
        if "fitted" not in checkpoint or checkpoint["hyper_parameters"]["num_topics"] != self.num_topics:
            raise InputError(
                f"The checkpoint does not hold a {type(self).__name__} with num_topics={self.num_topics}. "
                "Give the model the arguments that it was fitted with."
            )
        if list(self.codebook) != list(checkpoint["hyper_parameters"].get("codebook") or ()):
            raise InputError("The checkpoint was fitted with another codebook. Give the model the same.")
        if not self._shares_given:
            self._infer_by(revived(checkpoint["fitted"].get("shares")) or self.shares)
        checkpoint["state_dict"]["_extra_state"] = to_extra_state(checkpoint["fitted"])

    @classmethod
    def load_from_checkpoint(
        cls,
        checkpoint_path: Any,
        *args: Any,
        tokenizer: Tokenize | None = None,
        embeddings: Any = None,
        **kwargs: Any,
    ) -> Self:
        """The fitted model, from its checkpoint alone.

        Pass `tokenizer` again if it was your own, and `embeddings` for a function or a moved folder.
        """
        model = load_model(cls, checkpoint_path, *args, **kwargs)
        model.tokenizer = tokenizer
        if embeddings is not None:
            model.vector_source = with_encoder(model.vector_source, embeddings)
        return model

    def get_extra_state(self) -> Tensor:
        """The schema travels in `state_dict`, which is all that spawned processes hand back."""
        if self.schema is None:
            return to_extra_state({})
        vectors = self.vector_source and self.vector_source.to_dict()
        return to_extra_state(
            {
                "schema": self.schema.to_dict(),
                "seed": self.seed,
                "vectors": vectors,
                "shares": as_builtin(self.shares),
            }
        )

    def set_extra_state(self, state: Tensor) -> None:
        if fitted := from_extra_state(state):
            source = (
                VectorSource.from_dict(fitted["vectors"], self._embedder()) if fitted.get("vectors") else None
            )
            self._adopt(Preprocessing.from_dict(fitted["schema"], self.tokenizer), fitted["seed"], source)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if "_extra_state" in state_dict:  # torch would set it too late for the layers to be built
            self.set_extra_state(state_dict["_extra_state"])
        # The weights are the same under any way of inferring shares, so a checkpoint's may be changed.
        own = self.share_layer.state_dict(prefix="share_layer.")
        kept = {
            name: value for name, value in state_dict.items() if name in own or "share_layer." not in name
        }
        return super().load_state_dict(own | kept, *args, **kwargs)

    def check_schema(self, schema: Preprocessing) -> None:
        """Raise unless this model can be fitted to such data."""
        check_vocabulary_size(len(schema.vocabulary), self.num_topics)
        if schema.columns and not self.takes_metadata:
            raise InputError(
                f"{type(self).__name__} uses no labels or covariates. Scholar and ContrastiveNTM do."
            )

    def _adopt(self, schema: Preprocessing, seed: int, source: VectorSource | None) -> None:
        self.check_schema(schema)
        held = self.schema and (len(self.schema.vocabulary), self.schema.columns, self.vector_width)
        self.schema, self.seed, self.vector_source = schema, seed, source
        if held != (len(schema.vocabulary), schema.columns, self.vector_width):
            self.build(schema)
            self._infer_by(self.shares)

    def _infer_by(self, shares: Shares) -> None:
        self.shares = shares
        if "shares" in self.hparams:
            self.hparams["shares"] = as_builtin(shares)
        if schema := self.schema:
            sizes = self.num_topics, len(schema.vocabulary), self.vector_width, len(self.codebook)
            self.share_layer = shares.build(*sizes, bool(schema.columns))
            self.to(self.device, self.dtype)

    @torch.no_grad()
    def _go_on_with(self, data: CorpusDataModule) -> None:
        """A fitted model keeps its vocabulary, and takes its idf from the documents that it is now given."""
        rows, schema = data.training_rows(), self._fitted()
        idf = torch.from_numpy(word_statistics(rows.blocks(), len(schema.vocabulary)).idf).float()
        for name, buffer in self.named_buffers():
            if name.rpartition(".")[2] == "idf":
                buffer.copy_(idf)
        self.schema = replace(schema, num_documents=len(rows.numbers))
        data.warn_of_new_words(schema.vocabulary)

    def _measure(self, documents: Documents) -> Measurement:
        with torch.autocast(self.device.type, enabled=False):
            return self.share_layer(documents, self.proportions)

    def _embedder(self) -> Encode | None:
        return self.vector_source.encoder if self.vector_source else None

    def _guide(self) -> Guide | None:
        if not self.codebook:
            return None
        vectors = entry_vectors(self.codebook, self._embedder())
        return Guide(keyword_matrix(self.codebook, self._fitted()), vectors)

    @torch.no_grad()
    def _fit_shares(self, final: bool = False) -> None:
        """Bring the shares up to date with the weights. It changes nothing that training reads."""
        trainer = self._trainer
        if not (trainer and self.share_layer.learns and self._share_schedule.advance(trainer, final)):
            return
        sample = fitting_sample(training_data(trainer).rows("train").without_empty(), self.seed)
        with torch.autocast(self.device.type, enabled=False), evaluating(self):
            proportions = torch.cat([self.proportions(batch).cpu() for batch in self.batches(sample)])
            topics = word_scores(*self.topic_parameters(), "probability").cpu()
            grouping = sample.matrix(), proportions.float().numpy(), topics.float().numpy(), sample.vectors()
            self.share_layer.fit(Grouping(*grouping, self._guide()), self._share_schedule.thorough)

    def _broadcast_buffers(self) -> None:
        """Each rank has tracked its own last batch in its running statistics. Give all the first's."""
        if self.trainer.world_size > 1:
            for buffer in self.buffers():
                torch.distributed.broadcast(buffer, 0)

    def _fitted(self) -> Preprocessing:
        if self.schema is None:
            raise InputError("The model is not fitted. Call Trainer.fit, or give a checkpoint (ckpt_path).")
        return self.schema
