"""How every topic model is fitted and scored under a Trainer."""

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

from lightning_topics.callbacks.beta import BetaWarmStart
from lightning_topics.callbacks.budget import AutomaticBudget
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
from lightning_topics.models.checkpoint import check_trainable
from lightning_topics.models.checkpoint_io import use_whole_checkpoints
from lightning_topics.models.guards import check_vocabulary_size, evaluating, refuse_half_precision
from lightning_topics.models.stored_topics import StoredTopics
from lightning_topics.nn.initialisers import AssociationStart, Initialiser, Start, fitting_sample
from lightning_topics.nn.parts import Part, inputs_of
from lightning_topics.nn.share_layer import Grouping, ShareLayer
from lightning_topics.nn.shares import CentreShares, EncoderShares, MixtureShares, Shares
from lightning_topics.text.codebook import (
    as_codebook,
    entry_vectors,
    keyword_matrix,
    keywords_of,
    with_free_topics,
)
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.embeddings.opinions import opinion_vectors
from lightning_topics.text.preprocessing import Preprocessing

MAX_TOPICS = 1_000


class TopicModule(StoredTopics):
    """The base of the topic models. A subclass writes `build`, `initialise`, `proportions`,
    `topic_parameters` and `held_out_loss`, and its training.

    A fit has three steps: `prepare`, the Trainer's loop over `training_step`, and `fit_shares`. What a fitted
    model can do is in `FittedTopics`, and its checkpoints are in `StoredTopics`.
    """

    takes_metadata = False
    reads_beta = False  # whether its loss has a β for `BetaWarmStart` to set
    damp_counts = False  # whether it reads log₂(1 + count), which its start must then match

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
        self.initialiser.check_start(type(self).__name__, vectors=self.learned_width > 0)
        self.scores = HeldOutScores()
        self._training_inputs: dict[str, Any] = {}
        self.codebook = {} if codebook is None else as_codebook(codebook, self.num_topics)
        if self.codebook and isinstance(self.shares, EncoderShares):
            raise InputError("EncoderShares cannot keep topics to a codebook. Leave `shares` out.")

    def with_default_seed(self, seed: int) -> Self:
        """Itself, with this seed unless it was given one."""
        if not self._seed_given:
            self.seed, self._seed_given = seed, True
        return self

    def initialise(self, start: Start) -> None:
        """Set the layers' first values."""
        raise NotImplementedError

    def held_out_loss(self, documents: Documents) -> Tensor:
        """(documents,), free of noise."""
        raise NotImplementedError

    def check_fit(self, schema: Preprocessing) -> None:
        """Raise unless this model can be fitted to such data, with a use for each of its arguments."""
        check_vocabulary_size(len(schema.vocabulary), self.num_topics)
        if schema.columns and not self.takes_metadata:
            raise InputError(
                f"{type(self).__name__} uses no labels or covariates. Scholar and ContrastiveNTM do."
            )

    def request(self, metadata: bool) -> Request:
        keywords = [word for items in self.codebook.values() for word in keywords_of(items)]
        inputs = self._training_inputs, self._own_inputs
        return Request(self.schema, keywords, self.seed, self._budget(metadata), *inputs)

    def step_generator(self) -> torch.Generator:
        """For all the noise of a training step, so that resuming is exact."""
        return torch.Generator(self.device).manual_seed(self._step_seed())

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
            self._training_inputs = inputs_of(
                self._training_parts(), training_data(self.trainer), self.trainer.strategy.root_device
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
        self.check_fit(schema := data.schema())
        if schema.by_clause and self.learned_width and not self._shares_given:
            self._settle("shares", CentreShares())
        self._adopt(schema, seed)
        settings = self.initialiser, self.num_topics, seed, self.damp_counts, self._guide()
        self.initialise(Start.from_rows(data.training_rows(), *settings))

    @torch.no_grad()
    def fit_shares(self, rows: Rows) -> None:
        """Group these documents as the network sees them now. It changes nothing that training reads."""
        sample = fitting_sample(rows.without_empty(), self.seed)
        with torch.autocast(self.device.type, enabled=False), evaluating(self):
            proportions = torch.cat([self.proportions(batch) for batch in self.batches(sample)])
            topics, words = word_scores(*self.topic_parameters(), "probability"), self._word_vectors()
            grouping = Grouping(
                sample.matrix(),
                _array(proportions),
                _array(topics),
                sample.vectors(),
                self._guide(),
                None if words is None else _array(self.embed(sample)),
                None if words is None else _array(words),
                self.seed,
                sample.owners(),
                lambda: opinion_vectors(self._encoder()),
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
        trainer, kinds = self.trainer, list[type[Callback]]([LossLog])
        held = trainer.callbacks  # type: ignore[attr-defined]
        if any(isinstance(logger, WandbLogger) for logger in trainer.loggers):
            kinds.append(WandbTopics)
        if any(isinstance(one, Timer) for one in held) and trainer.max_epochs == trainer.max_steps == -1:
            kinds.append(AutomaticBudget)  # `max_time` alone gives the schedules no length
        return missing_callbacks(kinds + [BetaWarmStart] * self.reads_beta, held)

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
        super().on_save_checkpoint(checkpoint)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if self._trainer and self.trainer.global_step:  # within a run, these shares stand until its next step
            self._shares_step = self.trainer.global_step
        return super().load_state_dict(state_dict, *args, **kwargs)

    def _training_parts(self) -> list[Part]:
        """The parts whose `document_inputs` only the training batches need."""
        return []

    def _budget(self, metadata: bool) -> Budget:
        """How long `AutomaticBudget` trains, on data with labels or covariates or without."""
        return FULL_BUDGET

    def _word_vectors(self) -> Tensor | None:
        """(words, width) unit vectors in the space of `encode`, where there are any."""
        return None

    def _step_seed(self) -> int:
        """The seed of this rank's noise. It follows from the batch's number, so resuming is exact."""
        key = [self.seed, self.global_rank, batches_done(self.trainer)]
        return int(np.random.SeedSequence(key).generate_state(1)[0])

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
