"""What every topic model shares: its vocabulary, its topics, `transform`, evaluation and checkpoints."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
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
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.topics import Ranking, check_ranking, word_scores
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
from lightning_topics.models.guards import refuse_half_precision
from lightning_topics.models.stored_arguments import as_builtin
from lightning_topics.nn.initialisers import AssociationStart, Initialiser, Start
from lightning_topics.nn.terms import TrainingSet
from lightning_topics.text.coding import encode_metadata
from lightning_topics.text.corpus import Rows
from lightning_topics.text.counts import counts_of
from lightning_topics.text.schema import Schema
from lightning_topics.text.tokenizer import Tokenizer
from lightning_topics.text.vocabulary import Tokenize

MAX_TOPICS = 1_000
MAX_WORDS = 1_000_000
MAX_TOPIC_WORDS = 100_000_000
_TRANSFORM_BATCH = 4096
_VARIANTS = ("initialiser", "encoder_input", "sampler", "contrast")


class TopicModule(LightningModule):
    """The base of the topic models. A subclass writes the five methods that raise here, and its training."""

    takes_metadata = False
    damp_counts = False  # whether it reconstructs log₂(1 + count), which its start must then match

    def __init__(
        self, num_topics: int, initialiser: Initialiser | None, ranking: Ranking, seed: int | None
    ) -> None:
        super().__init__()
        if not isinstance(num_topics, int | np.integer) or not 1 <= num_topics <= MAX_TOPICS:
            raise ValueError(f"num_topics={num_topics!r} must be a whole number from 1 to {MAX_TOPICS:,}.")
        if seed is not None and seed < 0:
            raise ValueError(f"seed={seed} must be 0 or more.")
        check_ranking(ranking)
        self.num_topics, self.ranking = int(num_topics), ranking
        self.seed, self._seed_given = int(seed or 0), seed is not None
        self.schema: Schema | None = None
        self.tokenizer: Tokenize | None = None
        self.initialiser = initialiser or AssociationStart()
        self.scores = HeldOutScores()
        self.training_inputs: dict[str, Any] = {}
        self.codebook: dict[str, list[str]] = {}

    def remember(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as hyperparameters in builtins, with default variants spelt out."""
        names = [name for name in arguments if name not in ("self", "__class__", "kwargs")]
        resolved = {name: getattr(self, name) for name in names if name in _VARIANTS}
        self.save_hyperparameters(as_builtin({name: arguments[name] for name in names} | resolved))

    def build(self, schema: Schema) -> None:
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

    @torch.no_grad()
    def word_scores(self, ranking: Ranking | None = None) -> Tensor:
        """(topics, words) scores that `top_words` sorts by."""
        self._fitted()
        return word_scores(*self.topic_parameters(), ranking or self.ranking).detach().clone()

    def top_word_indices(self, n: int = 10, ranking: Ranking | None = None) -> Tensor:
        """(topics, n) columns of the vocabulary, best first; fewer if the vocabulary is smaller."""
        if n < 1:
            raise ValueError(f"n={n} must be 1 or more.")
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
        return counts_of(texts_or_counts, self._fitted(), self.tokenizer)

    @torch.no_grad()
    def transform(self, texts_or_counts: Any) -> Tensor:
        """(documents, topics) proportions on the CPU, from texts or from counts over `vocabulary`.

        A model with covariates reads them from a DataFrame. Any other input has them all missing.
        """
        parts = [self(documents).cpu() for documents in self.batches(texts_or_counts)]
        return torch.cat(parts) if parts else torch.zeros(0, self.num_topics)

    def batches(self, texts_or_counts: Any) -> Iterator[Documents]:
        """What `transform` takes, as batches on the model's device."""
        rows, columns = texts_or_counts, self._fitted().columns
        if not isinstance(rows, Rows):
            counts = self.count(texts_or_counts)
            rows = Rows(counts, np.arange(counts.shape[0]))
            if columns:
                blank = pd.DataFrame(index=rows.numbers, columns=list({column.name for column in columns}))
                table = texts_or_counts if isinstance(texts_or_counts, pd.DataFrame) else blank
                rows = rows.with_inputs(metadata=encode_metadata(table, columns))
        return (documents.to(self.device) for documents in OrderedLoader(rows, _TRANSFORM_BATCH))

    def forward(self, documents: Documents) -> Tensor:
        """(documents, topics) proportions. A document with no known word gets the prior's, which are even."""
        with torch.autocast(self.device.type, enabled=False):
            empty = documents.offsets.diff() == 0
            return self.proportions(documents).masked_fill(empty[:, None], 1 / self.num_topics)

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
            self.training_inputs = {}
            self.training_inputs = self.document_inputs(
                training_data(self.trainer), self.trainer.strategy.root_device
            )

    def teardown(self, stage: str) -> None:
        self.training_inputs = {}

    def configure_model(self) -> None:
        if self.schema is not None or self._trainer is None or self.trainer.state.fn != "fit":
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
        self._adopt(data.schema(), seed, data.tokenizer)
        rows = data.training_rows()
        self.initialise(Start.from_rows(rows, self.initialiser, self.num_topics, seed, self.damp_counts))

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

    def on_train_end(self) -> None:
        self._share_buffers()

    def on_validation_epoch_start(self) -> None:
        self._share_buffers()
        self.scores.reset()
        self._scored_words = self.top_word_indices(10)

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
        proportions = self(batch)
        if self.trainer.world_size == 1:
            return proportions
        return torch.cat(gather_all_tensors(proportions))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        stamp(self, checkpoint)
        checkpoint["fitted"] = from_extra_state(checkpoint["state_dict"].pop("_extra_state"))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_restorable(self, checkpoint)
        if "fitted" not in checkpoint or checkpoint["hyper_parameters"]["num_topics"] != self.num_topics:
            raise ValueError(
                f"The checkpoint does not hold a {type(self).__name__} with num_topics={self.num_topics}. "
                "Give the model the arguments that it was fitted with."
            )
        checkpoint["state_dict"]["_extra_state"] = to_extra_state(checkpoint["fitted"])

    @classmethod
    def load_from_checkpoint(
        cls, checkpoint_path: Any, *args: Any, tokenizer: Tokenize | None = None, **kwargs: Any
    ) -> Self:
        """The fitted model, from its checkpoint alone. Pass `tokenizer` again if it was your own."""
        model = load_model(cls, checkpoint_path, *args, **kwargs)
        model.tokenizer = tokenizer or model.tokenizer
        return model

    def get_extra_state(self) -> Tensor:
        """The schema travels in `state_dict`, which is all that spawned processes hand back."""
        return to_extra_state({"schema": asdict(self._fitted()), "seed": self.seed} if self.schema else {})

    def set_extra_state(self, state: Tensor) -> None:
        if fitted := from_extra_state(state):
            self._adopt(Schema.from_dict(fitted["schema"]), fitted["seed"], self.tokenizer)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if "_extra_state" in state_dict:  # torch would set it too late for the layers to be built
            self.set_extra_state(state_dict["_extra_state"])
        return super().load_state_dict(state_dict, *args, **kwargs)

    def check_schema(self, schema: Schema) -> None:
        """Raise unless this model can be fitted to such data."""
        words = len(schema.vocabulary)
        if words < 2:
            raise ValueError(f"{self.num_topics} topics need a vocabulary of 2 words or more, not {words}.")
        if words > MAX_WORDS:
            raise ValueError(
                f"A vocabulary of {words:,} words is past the limit of {MAX_WORDS:,}. Lower max_words, raise "
                "min_df, or drop the rarest columns of the counts."
            )
        if words * self.num_topics > MAX_TOPIC_WORDS:
            raise ValueError(
                f"{self.num_topics:,} topics × {words:,} words is past the limit of {MAX_TOPIC_WORDS:,}. "
                "Lower num_topics or max_words."
            )
        if schema.columns and not self.takes_metadata:
            raise ValueError(
                f"{type(self).__name__} uses no labels or covariates. Scholar and ContrastiveNTM do."
            )

    def _adopt(self, schema: Schema, seed: int, own_tokenizer: Tokenize | None) -> None:
        self.check_schema(schema)
        held = self.schema and (len(self.schema.vocabulary), self.schema.columns)
        if held != (len(schema.vocabulary), schema.columns):
            self.build(schema)
            self.to(self.device, self.dtype)
        self.schema, self.seed = schema, seed
        self.tokenizer = own_tokenizer if schema.tokenizer is None else Tokenizer(**schema.tokenizer)

    def _share_buffers(self) -> None:
        """Each rank has tracked its own last batch in its running statistics. Give all the first's."""
        if self.trainer.world_size > 1:
            for buffer in self.buffers():
                torch.distributed.broadcast(buffer, 0)

    def _fitted(self) -> Schema:
        if self.schema is None:
            raise ValueError("The model is not fitted. Call Trainer.fit, or give a checkpoint (ckpt_path).")
        return self.schema
