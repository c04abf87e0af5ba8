"""How every topic model is fitted, scored and stored."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from lightning.pytorch import Callback
from lightning.pytorch.callbacks import Timer
from lightning.pytorch.loggers import WandbLogger
from torch import Tensor
from torchmetrics.utilities.distributed import gather_all_tensors

from lightning_topics.callbacks.budget import AutomaticBudget
from lightning_topics.callbacks.function_words import FunctionWordCheck
from lightning_topics.callbacks.loss_log import LossLog
from lightning_topics.callbacks.topic_table import WandbTopics
from lightning_topics.callbacks.trainer_state import missing_callbacks, training_data
from lightning_topics.data.corpus_module import CorpusDataModule, Request
from lightning_topics.data.loaders import batches_done
from lightning_topics.data.run_sizes import FULL_BUDGET, Budget
from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Guide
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
from lightning_topics.models.fitted_topics import FittedTopics
from lightning_topics.models.guards import check_vocabulary_size, evaluating, refuse_half_precision
from lightning_topics.nn.added_topics import AddedTopics
from lightning_topics.nn.initialisers import AssociationStart, Initialiser, Start, fitting_sample
from lightning_topics.nn.loss_terms import TrainingSet
from lightning_topics.nn.share_layer import Grouping, ShareLayer
from lightning_topics.nn.shares import EncoderShares, MixtureShares, Shares
from lightning_topics.storage.arguments import as_builtin, revived
from lightning_topics.text.codebook import (
    as_codebook,
    entry_vectors,
    keyword_matrix,
    keywords_of,
    with_free_topics,
)
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.embeddings.vectors import Encode
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.words.tokenizer import Tokenize

MAX_TOPICS = 1_000
_VARIANTS = ("initialiser", "encoder_input", "sampler", "contrast", "shares", "codebook")


class TopicModule(FittedTopics):
    """The base of the topic models. A subclass writes the five methods that raise, and its training.

    A fit has three steps: `prepare`, the Trainer's loop over `training_step`, and `fit_shares`.
    """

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
        self.schema = self.added = None
        self.shares, self._shares_given = shares or MixtureShares(), shares is not None
        self.share_layer = ShareLayer()
        self._shares_step = 0  # the optimiser step at which the shares were last fitted
        self.initialiser = initialiser or AssociationStart()
        self.scores = HeldOutScores()
        self._training_inputs: dict[str, Any] = {}
        self.codebook = {} if codebook is None else as_codebook(codebook, self.num_topics)
        if self.codebook and isinstance(self.shares, EncoderShares):
            raise InputError("EncoderShares cannot keep topics to a codebook. Leave `shares` out.")

    def remember(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as hyperparameters in builtins, with default variants spelt out."""
        names = [name for name in arguments if name not in ("self", "__class__", "kwargs")]
        resolved = {name: getattr(self, name) for name in names if name in _VARIANTS}
        self.save_hyperparameters(as_builtin({name: arguments[name] for name in names} | resolved))

    def with_default_seed(self, seed: int) -> Self:
        """Itself, with this seed unless it was given one."""
        if not self._seed_given:
            self.seed, self._seed_given = seed, True
        return self

    def build(self, schema: Preprocessing) -> None:
        """Create the layers."""
        raise NotImplementedError

    def initialise(self, start: Start) -> None:
        """Set the layers' first values."""
        raise NotImplementedError

    def held_out_loss(self, documents: Documents) -> Tensor:
        """(documents,), free of noise."""
        raise NotImplementedError

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        """Arrays with a row for each row of the corpus. A training batch holds its own in `inputs`."""
        return {}

    def budget(self, metadata: bool) -> Budget:
        """How long `AutomaticBudget` trains, on data with labels or covariates or without."""
        return FULL_BUDGET

    def request(self, metadata: bool) -> Request:
        keywords = [word for items in self.codebook.values() for word in keywords_of(items)]
        return Request(self.schema, keywords, self.seed, self.budget(metadata), self._training_inputs)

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
            if self.added:
                raise InputError(
                    "A model with added topics cannot be trained on. Fit a new one to all the texts."
                )
            self.train()
            self._training_inputs, self._shares_step = {}, 0
            self._training_inputs = self.document_inputs(
                training_data(self.trainer), self.trainer.strategy.root_device
            )

    def teardown(self, stage: str) -> None:
        self._training_inputs = {}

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
        self._resize(with_free_topics(self.num_topics, len(self.codebook)))
        self._adopt(data.schema(), seed)
        settings = self.initialiser, self.num_topics, seed, self.damp_counts, self._guide()
        self.initialise(Start.from_rows(data.training_rows(), *settings))

    @torch.no_grad()
    def fit_shares(self, rows: Rows) -> None:
        """Group these documents as the network sees them now. It changes nothing that training reads."""
        sample = fitting_sample(rows.without_empty(), self.seed)
        with torch.autocast(self.device.type, enabled=False), evaluating(self):
            proportions = torch.cat([self.proportions(batch) for batch in self.batches(sample)])
            topics, words = word_scores(*self.topic_parameters(), "probability"), self.word_vectors()
            grouping = Grouping(
                sample.matrix(),
                _array(proportions),
                _array(topics),
                sample.vectors(),
                self._guide(),
                None if words is None else _array(self.embed(sample)),
                None if words is None else _array(words),
                self.seed,
            )
            self.share_layer.fit(grouping)

    def update_shares(self) -> None:
        """Within a fit, bring the shares up to date, so that what is scored or saved is a whole model.

        Only the first process does so, without waiting for the others, since it alone writes checkpoints.
        """
        trainer = self._trainer
        if not (trainer and trainer.state.fn == "fit" and trainer.state.status == "running"):
            return
        if self.share_layer.learns and trainer.is_global_zero and self._shares_step != trainer.global_step:
            self._shares_step = trainer.global_step
            self.fit_shares(training_data(trainer).rows("train"))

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
        self.update_shares()
        self._broadcast_buffers()

    def on_validation_epoch_start(self) -> None:
        self.update_shares()
        self._broadcast_buffers()
        self.scores.reset()
        self._scored_words = self.top_word_indices(10).to(self.device)

    def validation_step(self, batch: Documents, batch_idx: int) -> None:
        # Pairs of words are counted in a sparse Tensor, and MPS lacks most operations on those.
        counted = batch.to(torch.device("cpu")) if self.device.type == "mps" else batch
        counts = counted.as_sparse(len(self.fitted_schema.vocabulary))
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
        shares = self(batch)
        return shares if self.trainer.world_size == 1 else torch.cat(gather_all_tensors(shares))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.update_shares()
        checkpoint["state_dict"].update(self.share_layer.state_dict(prefix="share_layer."))
        stamp(self, checkpoint)
        checkpoint["fitted"] = from_extra_state(checkpoint["state_dict"].pop("_extra_state"))

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_restorable(self, checkpoint)
        topics, entries = checkpoint["hyper_parameters"].get("num_topics"), len(self.codebook)
        if "fitted" not in checkpoint or with_free_topics(topics, entries) != with_free_topics(
            self.num_topics, entries
        ):
            raise InputError(
                f"The checkpoint does not hold a {type(self).__name__} with num_topics={self.num_topics}. "
                "Give the model the arguments that it was fitted with."
            )
        if list(self.codebook) != list(checkpoint["hyper_parameters"].get("codebook") or ()):
            raise InputError("The checkpoint was fitted with another codebook. Give the model the same.")
        self._resize(topics)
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
        model.schema = model.fitted_schema.with_encoder(embeddings)
        return model

    def get_extra_state(self) -> Tensor:
        """The schema travels in `state_dict`, which is all that spawned processes hand back."""
        if self.schema is None:
            return to_extra_state({})
        fitted: dict[str, Any] = {
            "schema": self.schema.to_dict(),
            "seed": self.seed,
            "shares": as_builtin(self.shares),
        }
        if self.added:
            fitted["added"] = [len(self.added.bias), self.added.new_words]
        return to_extra_state(fitted)

    def set_extra_state(self, state: Tensor) -> None:
        if fitted := from_extra_state(state):
            schema = Preprocessing.from_dict(fitted["schema"], self.tokenizer, self._encoder())
            (topics, new_words), words = fitted.get("added", (0, 0)), schema.vocabulary
            self._adopt(replace(schema, vocabulary=words[: len(words) - new_words]), fitted["seed"])
            self.schema = schema
            if topics:
                self.added = AddedTopics(topics, new_words, len(words), self.vector_width)
                self.to(self.device, self.dtype)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if "_extra_state" in state_dict:  # torch would set it too late for the layers to be built
            self.set_extra_state(state_dict["_extra_state"])
        # The weights are the same under any way of inferring shares, so a checkpoint's may be changed.
        own = self.share_layer.state_dict(prefix="share_layer.")
        kept = {
            name: value for name, value in state_dict.items() if name in own or "share_layer." not in name
        }
        if self._trainer and self.trainer.global_step:  # within a run, these shares stand until its next step
            self._shares_step = self.trainer.global_step
        return super().load_state_dict(own | kept, *args, **kwargs)

    def check_schema(self, schema: Preprocessing) -> None:
        """Raise unless this model can be fitted to such data."""
        check_vocabulary_size(len(schema.vocabulary), self.num_topics)
        if schema.columns and not self.takes_metadata:
            raise InputError(
                f"{type(self).__name__} uses no labels or covariates. Scholar and ContrastiveNTM do."
            )

    def _adopt(self, schema: Preprocessing, seed: int) -> None:
        self.check_schema(schema)
        held = self.schema and (len(self.schema.vocabulary), self.schema.columns, self.vector_width)
        self.schema, self.seed = schema, seed
        if held != (len(schema.vocabulary), schema.columns, self.vector_width):
            self.build(schema)
            self._infer_by(self.shares)

    def _resize(self, num_topics: int) -> None:
        """A codebook that is all the topics gets free ones when it is fitted. Older checkpoints have none."""
        if num_topics != self.num_topics:
            self.num_topics = self.hparams["num_topics"] = num_topics
            self.schema = None  # so that the layers are built again

    def _infer_by(self, shares: Shares) -> None:
        self.shares = shares
        if "shares" in self.hparams:
            self.hparams["shares"] = as_builtin(shares)
        if schema := self.schema:
            sizes = self.num_topics, len(schema.vocabulary), self.vector_width, len(self.codebook)
            self.share_layer = shares.build(*sizes, bool(schema.columns))
            self.share_layer.reserve(self.learned_width)
            self.to(self.device, self.dtype)

    @torch.no_grad()
    def _go_on_with(self, data: CorpusDataModule) -> None:
        """A fitted model keeps its vocabulary, and takes its idf from the documents that it is now given."""
        rows, schema = data.training_rows(), self.fitted_schema
        idf = torch.from_numpy(word_statistics(rows.blocks(), len(schema.vocabulary)).idf).float()
        for name, buffer in self.named_buffers():
            if name.rpartition(".")[2] == "idf":
                buffer.copy_(idf)
        self.schema = replace(schema, num_documents=len(rows.numbers))
        data.warn_of_new_words(schema.vocabulary)

    def _encoder(self) -> Encode | None:
        return self.schema.vectors.encoder if self.schema and self.schema.vectors else None

    def _guide(self) -> Guide | None:
        if not self.codebook:
            return None
        vectors = entry_vectors(self.codebook, self._encoder())
        return Guide(keyword_matrix(self.codebook, self.fitted_schema), vectors)

    def _broadcast_buffers(self) -> None:
        """Each rank has tracked its own last batch in its running statistics. Give all the first's."""
        if self.trainer.world_size > 1:
            for buffer in self.buffers():
                torch.distributed.broadcast(buffer, 0)


def _array(values: Tensor) -> np.ndarray:
    return values.cpu().float().numpy()
