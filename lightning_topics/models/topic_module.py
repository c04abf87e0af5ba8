"""The base of the topic models."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from lightning.pytorch import Callback, LightningModule
from lightning.pytorch.callbacks import Timer
from lightning.pytorch.loggers import WandbLogger
from torch import Tensor
from torchmetrics import MeanMetric, MetricCollection
from torchmetrics.utilities.distributed import gather_all_tensors

from lightning_topics.callbacks.beta import BetaWarmStart
from lightning_topics.callbacks.budget import AutomaticBudget
from lightning_topics.callbacks.loss_log import LossLog
from lightning_topics.callbacks.topic_table import WandbTopics
from lightning_topics.callbacks.trainer_state import missing_callbacks, training_data
from lightning_topics.data.corpus_module import CorpusDataModule, Request
from lightning_topics.data.loaders import OrderedLoader, batches_done
from lightning_topics.data.rows import NewRows
from lightning_topics.data.run_sizes import FULL_BUDGET, Budget
from lightning_topics.errors import InputError
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.guidance import Guide
from lightning_topics.functional.mixture import Measurement
from lightning_topics.functional.topics import Ranking, check_ranking, word_scores
from lightning_topics.functional.word_statistics import word_statistics
from lightning_topics.metrics.diversity import TopicDiversity
from lightning_topics.metrics.npmi import NPMI
from lightning_topics.models.checkpoint import (
    check_restorable,
    check_trainable,
    from_extra_state,
    keep_resumed,
    load_model,
    stamp,
    to_extra_state,
)
from lightning_topics.models.checkpoint_io import use_whole_checkpoints
from lightning_topics.models.guards import check_vocabulary_size, evaluating, refuse_half_precision
from lightning_topics.nn.added_topics import AddedTopics
from lightning_topics.nn.initialisers import AssociationStart, Initialiser, Start, fitting_sample
from lightning_topics.nn.parts import Part, TrainingSet, inputs_of
from lightning_topics.nn.share_layer import Grouping, ShareLayer
from lightning_topics.nn.shares import CentreShares, EncoderShares, MixtureShares, Shares
from lightning_topics.storage.arguments import as_builtin, revived
from lightning_topics.text.codebook import (
    as_codebook,
    entry_vectors,
    keyword_documents,
    keyword_matrix,
    keywords_of,
    with_free_topics,
)
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.embeddings.opinions import opinion_vectors
from lightning_topics.text.embeddings.vectors import Encode
from lightning_topics.text.preprocessing import Preprocessing
from lightning_topics.text.words.tokenizer import Tokenize
from lightning_topics.text.words.top_words import leading_words

MAX_TOPICS = 1_000
_TRANSFORM_BATCH = 4096
_VARIANTS = ("initialiser", "encoder_input", "sampler", "contrast", "shares", "codebook")
_IN_THE_OPTIMISER = ["learning_rate", "decoder_rate", "adam_beta1", "topic_prior"]


class TopicModule(LightningModule):
    """A subclass writes `build`, `initialise`, `proportions`, `topic_parameters` and `held_out_loss`, and its
    training.

    A fit has three steps: `prepare`, the Trainer's loop over `training_step`, and `fit_shares`.
    """

    takes_metadata = False
    reads_beta = False  # whether its loss has a β for `BetaWarmStart` to set
    damp_counts = False  # whether it reads log₂(1 + count), which its start must then match
    learned_width = 0  # of `_encode`, where the topics are groups of its vectors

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
        self.seed, self.draws_seed = int(seed or 0), seed is None
        self.schema: Preprocessing | None = None
        self.added: AddedTopics | None = None  # their topics come after `num_topics`
        self.shares, self._shares_given = shares or MixtureShares(), shares is not None
        self.share_layer = ShareLayer()
        self._shares_step = 0  # the optimiser step at which the shares were last fitted
        self.initialiser = initialiser or AssociationStart()
        self.initialiser.check_start(type(self).__name__, vectors=self.learned_width > 0)
        of_words: dict[str, Any] = {"npmi": NPMI(), "npmi_strict": NPMI(-1.0), "diversity": TopicDiversity()}
        self.scores = MetricCollection(of_words | {"loss": MeanMetric("disable")}, compute_groups=False)
        self._training_inputs: dict[str, Any] = {}
        self._input_names: set[str] | None = None  # of `_own_inputs`, once it has been called
        self.codebook = {} if codebook is None else as_codebook(codebook, self.num_topics)
        if self.codebook and isinstance(self.shares, EncoderShares):
            raise InputError("EncoderShares cannot keep topics to a codebook. Leave `shares` out.")

    # What a subclass writes, or calls.

    def build(self, schema: Preprocessing) -> None:
        """Create the layers."""
        raise NotImplementedError

    def initialise(self, start: Start) -> None:
        """Set the layers' first values."""
        raise NotImplementedError

    def proportions(self, documents: Documents) -> Tensor:
        """(documents, topics), each row from its own document alone."""
        raise NotImplementedError

    def topic_parameters(self) -> tuple[Tensor, Tensor]:
        """(topics, words) W and the (words,) log background b, with p(word | topic k) = softmax(W_k + b)."""
        raise NotImplementedError

    def held_out_loss(self, documents: Documents) -> Tensor:
        """(documents,), free of noise."""
        raise NotImplementedError

    def document_inputs(self, data: TrainingSet, device: torch.device) -> dict[str, Any]:
        """Arrays with a row for each document of `data`, which may also be the new ones of `transform`.

        A batch holds its own rows in `inputs`.
        """
        return {}

    def check_fit(self, schema: Preprocessing) -> None:
        """Raise unless this model can be fitted to such data, with a use for each of its arguments."""
        check_vocabulary_size(len(schema.vocabulary), self.num_topics)
        if schema.columns and not self.takes_metadata:
            raise InputError(
                f"{type(self).__name__} uses no labels or covariates. Scholar and ContrastiveNTM do."
            )

    def remember(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as hyperparameters in builtins, with default variants spelt out."""
        names = [name for name in arguments if name not in ("self", "__class__", "kwargs")]
        resolved = {name: getattr(self, name) for name in names if name in _VARIANTS}
        self.save_hyperparameters(as_builtin({name: arguments[name] for name in names} | resolved))

    def step_generator(self) -> torch.Generator:
        """For all the noise of a training step, so that resuming is exact."""
        return torch.Generator(self.device).manual_seed(self._step_seed())

    def _encode(self, documents: Documents) -> Tensor:
        """(documents, width) unit vectors. Unless a model has its own, the roots of its proportions."""
        return self.proportions(documents).sqrt() * (documents.offsets.diff() > 0)[:, None]

    def _word_vectors(self) -> Tensor | None:
        """(words, width) unit vectors in the space of `encode`, where there are any."""
        return None

    def _training_parts(self) -> list[Part]:
        """The parts whose `document_inputs` only the training batches need."""
        return []

    def _budget(self, metadata: bool) -> Budget:
        """How long `AutomaticBudget` trains, on data with labels or covariates or without."""
        return FULL_BUDGET

    def _step_seed(self) -> int:
        """The seed of this rank's noise. It follows from the batch's number, so resuming is exact."""
        key = [self.seed, self.global_rank, batches_done(self.trainer)]
        return int(np.random.SeedSequence(key).generate_state(1)[0])

    # What a fitted model can do.

    @property
    def fitted_schema(self) -> Preprocessing:
        if self.schema is None:
            raise InputError("The model is not fitted. Call Trainer.fit, or give a checkpoint (ckpt_path).")
        return self.schema

    @property
    def vocabulary(self) -> list[str]:
        return list(self.fitted_schema.vocabulary)

    @property
    def tokenizer(self) -> Tokenize | None:
        return self.schema.tokenizer if self.schema else None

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
        rules = self.fitted_schema.tokenizer.rules
        vocabulary, scores = self.vocabulary, self.word_scores(ranking).double().numpy()
        return [leading_words(own, vocabulary, n, rules) for own in scores]

    def topic_word(self) -> Tensor:
        """(topics, words): p(word | that topic alone)."""
        return self.word_scores("probability")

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
    def embed(self, texts_or_counts: Any, embeddings: Any = None) -> Tensor:
        """(documents, width) unit vectors from the trained encoder, and zeros where no word is known."""
        batches = map(self._own_words, self.batches(texts_or_counts, embeddings))
        return torch.cat([self._encode(batch).cpu() for batch in batches])

    def codebook_table(self, texts_or_counts: Any) -> pd.DataFrame:
        """A row for each keyword: `topic`, `name`, `keyword`, and how many of these `documents` hold it."""
        schema, given = self.fitted_schema, texts_or_counts
        counts = given.matrix() if isinstance(given, Rows) else schema.count(given)
        return keyword_documents(self.codebook, schema, counts)

    def absent_entries(self) -> list[int]:
        """The topics of the codebook's entries that the training documents do not discuss."""
        return self.share_layer.absent_entries() if self.fitted_schema else []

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

    def with_inputs(self, rows: Rows, texts: Callable[[], Any] = list, table: Any = None) -> Rows:
        """The rows with their `document_inputs`. `texts` gives one for each row of their matrix."""
        if self._input_names == set():
            return rows
        return rows.with_inputs(**self._own_inputs(NewRows(self.fitted_schema, rows, texts, table)))

    def forward(self, documents: Documents) -> Tensor:
        """(documents, topics) shares. A document with no known word gets the prior's."""
        return self._measure(documents).shares

    def _measure(self, documents: Documents) -> Measurement:
        _ = self.fitted_schema
        with torch.autocast(self.device.type, enabled=False):
            found = self.share_layer(self._encoded(documents), self.proportions)
            return self.added(documents, found) if self.added else found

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
        return documents._replace(inputs={**documents.inputs, "learned": self._encode(documents)})

    # Fitting and scoring under a Trainer.

    def request(self, metadata: bool) -> Request:
        keywords = [word for items in self.codebook.values() for word in keywords_of(items)]
        inputs = self._training_inputs, self._own_inputs
        return Request(self.schema, keywords, self.seed, self._budget(metadata), *inputs)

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
        seed = int(torch.randint(2**31, (), device="cpu")) if self.draws_seed else self.seed
        seed = self.trainer.strategy.broadcast(seed)
        # Lightning has made the root device torch's default. The start is the same on every device, since it
        # is made on the CPU, and the Trainer then moves the model.
        with torch.device("cpu"):
            self.cpu().prepare(training_data(self.trainer), seed)

    def configure_callbacks(self) -> list[Callback]:
        trainer, kinds = self.trainer, list[type[Callback]]([LossLog])
        held = trainer.callbacks  # type: ignore[attr-defined]
        if any(isinstance(logger, WandbLogger) for logger in trainer.loggers):
            kinds.append(WandbTopics)
        if any(isinstance(one, Timer) for one in held) and trainer.max_epochs == trainer.max_steps == -1:
            kinds.append(AutomaticBudget)  # `max_time` alone gives the schedules no length
        return missing_callbacks(kinds + [BetaWarmStart] * self.reads_beta, held)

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

    def on_train_end(self) -> None:
        self._update_shares()
        _broadcast_buffers(self)

    def on_validation_epoch_start(self) -> None:
        self._update_shares()
        _broadcast_buffers(self)
        self.scores.reset()
        self._scored_words = self.top_word_indices(10).to(self.device)

    def validation_step(self, batch: Documents, batch_idx: int) -> None:
        # Pairs of words are counted in a sparse Tensor, and MPS lacks most operations on those.
        counted = batch.to(torch.device("cpu")) if self.device.type == "mps" else batch
        counts = counted.as_sparse(len(self.fitted_schema.vocabulary))
        self.scores.update(top_words=self._scored_words, counts=counts, value=self.held_out_loss(batch))

    def on_validation_epoch_end(self) -> None:
        stage = "test" if self.trainer.testing else "val"
        for name, score in self.scores.compute().items():
            # The score already covers every rank. Taking the largest of equal values leaves it exact.
            self.log(f"{stage}/{name}", score, prog_bar=name == "npmi", sync_dist=True, reduce_fx="max")

    on_test_epoch_start = on_validation_epoch_start
    test_step = validation_step
    on_test_epoch_end = on_validation_epoch_end

    def predict_step(self, batch: Documents, batch_idx: int) -> Tensor:
        """The step's rows from all ranks, so that each rank returns every row once, in order."""
        shares = self(batch)
        return shares if self.trainer.world_size == 1 else torch.cat(gather_all_tensors(shares))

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

    def _update_shares(self) -> None:
        """Within a fit, bring the shares up to date, so that what is scored or saved is a whole model.

        Only the first process does so, without waiting for the others, since it alone writes checkpoints.
        """
        trainer = self._trainer
        if not (trainer and trainer.state.fn == "fit" and trainer.state.status == "running"):
            return
        if self.share_layer.learns and trainer.is_global_zero and self._shares_step != trainer.global_step:
            self._shares_step = trainer.global_step
            self.fit_shares(training_data(trainer).rows("train"))

    # Checkpoints.

    @property
    def hparams_initial(self) -> Any:
        """What loggers record. Lightning's own copy would lack all that the data or a checkpoint settles."""
        return deepcopy(self.hparams)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._update_shares()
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
        keep_resumed(self, checkpoint, _IN_THE_OPTIMISER + ([] if self.draws_seed else ["seed"]))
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
        model.schema = model.fitted_schema.with_tokenizer(tokenizer).with_encoder(embeddings)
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
        if self._trainer and self.trainer.global_step:  # within a run, these shares stand until its next step
            self._shares_step = self.trainer.global_step
        if "_extra_state" in state_dict:  # torch would set it too late for the layers to be built
            self.set_extra_state(state_dict["_extra_state"])
        # The weights are the same under any way of inferring shares, so a checkpoint's may be changed.
        own = self.share_layer.state_dict(prefix="share_layer.")
        kept = {
            name: value for name, value in state_dict.items() if name in own or "share_layer." not in name
        }
        return super().load_state_dict(own | kept, *args, **kwargs)

    def _adopt(self, schema: Preprocessing, seed: int) -> None:
        check_vocabulary_size(len(schema.vocabulary), self.num_topics)
        held = self.schema and (len(self.schema.vocabulary), self.schema.columns, self.vector_width)
        self.schema = schema
        self._settle("seed", seed)
        if held != (len(schema.vocabulary), schema.columns, self.vector_width):
            self.build(schema)
            self._infer_by(self.shares)

    def _resize(self, num_topics: int) -> None:
        """A codebook that would be all the topics gets free ones beside it when it is fitted."""
        if num_topics != self.num_topics:
            self._settle("num_topics", num_topics)
            self.schema = None  # so that the layers are built again

    def _infer_by(self, shares: Shares) -> None:
        self._settle("shares", shares)
        if schema := self.schema:
            sizes = self.num_topics, len(schema.vocabulary), self.vector_width, len(self.codebook)
            self.share_layer = shares.build(*sizes, bool(schema.columns))
            self.share_layer.reserve(self.learned_width)
            self.to(self.device, self.dtype)

    def _settle(self, name: str, value: Any) -> None:
        setattr(self, name, value)
        if name in self.hparams:
            self.hparams[name] = as_builtin(value)

    def _encoder(self) -> Encode | None:
        return self.schema.vectors.encoder if self.schema and self.schema.vectors else None


def _broadcast_buffers(module: LightningModule) -> None:
    """Each rank has tracked its own last batch in its running statistics. Give all the first's."""
    if module.trainer.world_size > 1:
        for buffer in module.buffers():
            torch.distributed.broadcast(buffer, 0)


def _array(values: Tensor) -> np.ndarray:
    return values.cpu().float().numpy()
