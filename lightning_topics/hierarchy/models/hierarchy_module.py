"""What Neural NCPD and its baselines have in common: the data, the results and the checkpoint."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import pandas as pd
import torch
from lightning.pytorch import Callback, LightningModule
from lightning.pytorch.utilities import rank_zero_info
from torch import Tensor, nn

from lightning_topics.callbacks.trainer_state import missing_callbacks
from lightning_topics.errors import InputError
from lightning_topics.hierarchy.callbacks.convergence import Convergence
from lightning_topics.hierarchy.callbacks.wandb_figures import HierarchyFigures
from lightning_topics.hierarchy.data.new_slices import Fitted, new_slices
from lightning_topics.hierarchy.data.results import HierarchyTables, level_place
from lightning_topics.hierarchy.data.tensor import WholeTensorDataModule
from lightning_topics.hierarchy.data.text_coding import TextCoding
from lightning_topics.hierarchy.functional.levels import Level, arranged
from lightning_topics.hierarchy.functional.masked import laid_out
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import DataTensor, SplitTensor, lay_out
from lightning_topics.hierarchy.models.refusals import (
    check_size,
    checked_ranks,
    refuse_dense,
    refuse_idle_arguments,
    refuse_tuning,
    warn_of_unobserved,
)
from lightning_topics.models.checkpoint import (
    default_of,
    from_extra_state,
    keep_resumed,
    load_model,
    stamp,
    to_extra_state,
)
from lightning_topics.models.checkpoint_io import use_whole_checkpoints
from lightning_topics.models.guards import refuse_half_precision
from lightning_topics.storage.arguments import as_builtin
from lightning_topics.storage.checkpoint_formats import migrate
from lightning_topics.text.words.tokenizer import Tokenize

DEFAULT_STEPS = 200


class HierarchyModel(LightningModule):
    """Decompositions of one tensor at falling ranks. Level 0 is the finest.

    A subclass writes `decompose` and `levels`. One that learns by gradient also writes `allocate`,
    `training_step` and `configure_optimizers`; for the others, `fit` ends after one step.
    """

    def __init__(self, ranks: Sequence[int], starts: int, seed: int | None) -> None:
        super().__init__()
        self.ranks = checked_ranks(ranks)
        if not isinstance(starts, int) or starts < 1:
            raise InputError(f"starts={starts!r} must be a whole number, 1 or more.")
        if not (seed is None or (isinstance(seed, Integral) and -(2**63) <= int(seed) < 2**64)):
            raise InputError(f"seed={seed!r} must be a whole number of at most 64 bits, or None.")
        self.starts, self.seed = starts, seed
        # Lightning counts steps, saves checkpoints and runs DDP only for a model with something to optimise.
        self.idle = nn.Parameter(torch.zeros(()))
        # What a checkpoint keeps of the fitted tensor, such as its shape and labels, and the levels' scores.
        self._fit: dict[str, Any] = {}
        self._tokenizer: Tokenize | None = None  # a user's own tokenizer is code, which no checkpoint holds
        self._measured_at = 0
        self._placed: dict[Observed, DataTensor] = {}

    def allocate(self, shape: Sequence[int]) -> None:
        """Make the parameters for a tensor of this shape."""

    def decompose(self, tensor: DataTensor, generator: torch.Generator) -> None:
        """Do all that needs no gradient. The tensor has unit norm."""
        raise NotImplementedError

    def idle_arguments(self) -> dict[str, str]:
        """The arguments that can have no effect at these ranks, each with the words that say when."""
        return {}

    def scores(self, observed: Observed) -> dict[str, list[float]]:
        """Each level's scores on these entries, by the name under which they are logged."""
        tensor = self.placed(observed)
        return {"error": [level.relative_error(tensor) for level in self.levels()]}

    def place_slices(self, level: Level, observed: Observed, mode: int) -> Tensor:
        """The rows of that mode's factor that fit these slices best."""
        return level.project(observed, mode)

    def levels(self) -> list[Level]:
        """The approximations of the tensor of unit norm, in any order of columns."""
        raise NotImplementedError

    def arrange(self, shape: Sequence[int]) -> list[Level]:
        """The levels as they are shown: unit columns, matched across modes, the largest topic first."""
        return arranged(self.levels(), self._topic_mode())

    def factors(self, level: int) -> list[Tensor]:
        """One (mode size, ranks[level]) tensor a mode, with columns of unit norm, the largest topic first."""
        return [self._result(factor) for factor in self._level(level).factors]

    def core(self, level: int) -> Tensor:
        """The weight of each combination of columns: ranks[level] entries along each mode."""
        chosen = self._level(level)
        refuse_dense(chosen.core_shape(), "core", "factors(level) or tables()")
        return self._result(chosen.core() * self._fit["norm"])

    def reconstruct(self, level: int) -> Tensor:
        """The dense approximation: the core multiplied by each mode's factor.

        It fills missing entries, except in a slice that had no observed one, which stays NaN.
        """
        chosen = self._level(level)
        refuse_dense(self._fit["shape"], "reconstruction", "factors(level) and core(level)")
        dense = chosen.dense().mul_(self._fit["norm"])
        for mode, indices in enumerate(self._fit.get("unobserved", ())):
            dense.movedim(mode, 0)[indices] = math.nan
        return self._result(dense)

    def relative_errors(self) -> list[float]:
        """‖X − X̂‖ / ‖X‖ at each level, over the entries that were fitted."""
        self._require_fit()
        return list(self._fit["errors"])

    def parent_weights(self, level: int, ancestor: int | None = None) -> list[Tensor]:
        """For each mode (ranks[level], ranks[ancestor]): how each topic divides among the coarser ones.

        `ancestor` is the next level by default. A row sums to 1, or to 0 for a topic that no parent uses.
        """
        ancestor = level + 1 if ancestor is None else ancestor
        if not 0 <= level < ancestor < len(self.ranks):
            raise InputError(f"Level {level} has no parents at level {ancestor}: the ranks are {self.ranks}.")
        return [self._result(matrix) for matrix in self._level(ancestor).parents[level]]

    def project(self, tensor: Any, mode: int | str = 0, level: int = 0) -> Tensor:
        """(new indices, ranks[level]): the rows that `factors(level)[mode]` would have for new slices.

        Each is the best nonnegative fit to its slice's observed entries, by the model's own loss, with the
        core and the other factors fixed. A slice that has none gives NaN.

        Args:
            tensor: what `TensorDataModule` takes, or a DataModule. Its other modes are matched to the fitted
                ones by label where both have labels, and otherwise by position. A model of texts also takes
                a table of new rows, which it counts with the fitted vocabulary, idf and bins.
            mode: the position or the name of the mode that is new.
            level: 0 is the finest.
        """
        return self._projected(tensor, mode, level)[0]

    def project_table(self, tensor: Any, mode: int | str | None = None, level: int = 0) -> pd.DataFrame:
        """`project` as labels × topics. By default the mode is the one in which the data is new, or 0."""
        rows, index = self._projected(tensor, mode, level)
        return pd.DataFrame(rows.cpu().numpy(), index).rename_axis(columns="topic")

    def tables(self) -> HierarchyTables:
        """The hierarchy as DataFrames, with the names and labels of the modes."""
        levels = self._arranged()
        labels = [
            pd.Index(mode or range(size), name=name)
            for name, mode, size in zip(self.mode_names, self._fit["labels"], self._fit["shape"], strict=True)
        ]
        return HierarchyTables(levels, labels, self._topic_mode(), self.relative_errors())

    @property
    def mode_names(self) -> list[str]:
        self._require_fit()
        return list(self._fit["names"])

    @property
    def mode_labels(self) -> list[list[str] | None]:
        self._require_fit()
        return [mode and list(mode) for mode in self._fit["labels"]]

    def setup(self, stage: str) -> None:
        trainer = self.trainer
        refuse_half_precision(trainer)
        use_whole_checkpoints(trainer)
        refuse_tuning(trainer, type(self).__name__)
        # By now Lightning has turned "no limit given" into 1000 epochs, or into -1 beside max_time.
        if stage == "fit" and trainer.max_steps == -1 and trainer.max_epochs in (1000, -1):
            rank_zero_info(
                f"{type(self).__name__} stops by {DEFAULT_STEPS} steps; set max_steps to change that."
            )
            trainer.fit_loop.epoch_loop.max_steps, trainer.fit_loop.max_epochs = DEFAULT_STEPS, -1

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """As for any module, except that it stays off Apple's MPS, which lacks the float64 of NNLS."""
        device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
        if device is not None and device.type == "mps":
            return super().to(device="cpu", dtype=dtype)
        return super().to(*args, **kwargs)

    def configure_callbacks(self) -> list[Callback]:
        return missing_callbacks([Convergence, HierarchyFigures], self.trainer.callbacks)  # type: ignore[attr-defined]

    def configure_model(self) -> None:
        if self._trainer is not None and self.trainer.state.fn == "fit" and not self._fit:
            train = self._data().splits["train"]
            check_size(train, self.ranks, self.starts)
            self.allocate(train.shape)

    def on_fit_start(self) -> None:
        self.to(self.idle.dtype)  # a checkpoint may have been written in another precision
        data, train = self._data().tensor, self._data().splits["train"]
        described = {"shape": list(train.shape), "names": data.names, "labels": data.labels}
        if data.text_coding:
            self._tokenizer = data.text_coding.preprocessing.tokenizer
        if not self._fit:
            refuse_idle_arguments(self, self.idle_arguments())
            # So `seed=n` gives the fit that follows torch.manual_seed(n).
            source = None if self.seed is None else torch.Generator().manual_seed(int(self.seed))
            seed = self.trainer.strategy.broadcast(int(torch.randint(2**62, (), generator=source)))
            tensor = self.placed(train)
            with torch.inference_mode():  # many tiny operations run faster without autograd's records
                self.decompose(tensor, torch.Generator().manual_seed(seed))
            warn_of_unobserved(unobserved := train.unobserved(), data.names, data.labels)
            self._fit = described | {"norm": train.norm, "absent": data.absent, "unobserved": unobserved}
            if data.text_coding:
                self._fit["text"] = data.text_coding.to_dict()
            self._measure()
        elif not (described.items() <= self._fit.items() and math.isclose(train.norm, self._fit["norm"])):
            raise InputError(f"This {type(self).__name__} was fitted to another tensor. Make a new one.")

    def on_train_start(self) -> None:
        # On a resume Lightning puts the optimiser's state on its own device. This puts it beside the weights.
        if self.device != self.trainer.strategy.root_device:
            for optimizer in self.trainer.optimizers:
                optimizer.load_state_dict(optimizer.state_dict())

    def training_step(self, batch: Observed, batch_idx: int) -> Tensor:
        self.trainer.should_stop = True
        return self.idle * 0

    def configure_optimizers(self) -> Any:
        return torch.optim.SGD([self.idle], lr=0.0)

    def log_loss(self, losses: Tensor, batch_idx: int) -> None:
        """Log the leading start's loss, but only where a logger or a callback would see it."""
        if batch_idx == 0 or (self.global_step + 1) % max(self.trainer.log_every_n_steps, 1) == 0:  # type: ignore[attr-defined]
            self.log("train/loss", losses.detach().min(), batch_size=1)

    def on_train_epoch_end(self) -> None:
        self._log_scores("train", self._measure())
        # Lightning's validation loop would miss the end of a fit that max_steps stops within an epoch.
        if self._data().val_fraction:
            self._log_scores("val", self.scores(self._data().splits["val"]))

    def validation_step(self, batch: Observed, batch_idx: int) -> None:
        # With nothing held out, a fit would only repeat its training errors.
        if self.trainer.state.fn != "fit" or self._data().val_fraction:
            self._log_scores("val", self.scores(batch))

    def test_step(self, batch: Observed, batch_idx: int) -> None:
        self._log_scores("test", self.scores(batch))

    def predict_step(self, batch: Any, batch_idx: int) -> Tensor:
        """`project` at level 0, of the mode in which the data is new."""
        # In inference mode, torch cannot permute a sparse tensor that was made outside that mode.
        with torch.inference_mode(False):
            return self._projected(batch, None, 0)[0]

    def teardown(self, stage: str) -> None:
        self._placed = {}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if self._placed and self.trainer.state.fn == "fit" and self._measured_at != self.global_step:
            self._measure()  # within an epoch, the stored errors lag behind the weights
            checkpoint["state_dict"]["_extra_state"] = self.get_extra_state()
        stamp(self, checkpoint)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        migrate(checkpoint)
        given, stored = as_builtin(dict(self.hparams)), checkpoint["hyper_parameters"]
        given["ranks"] = list(self.ranks)
        for name in ("ranks", "starts", "mode", "loss"):
            if (saved := stored.get(name, default_of(self, name))) != (own := given.get(name)):
                raise InputError(f"The checkpoint was fitted with {name}={saved}, not {own}. Use the same.")
        keep_resumed(self, checkpoint, ("learning_rate", "schedule", "seed"))

    # `_fit` travels with the weights, because those are all that a spawned process hands back to its parent.
    def get_extra_state(self) -> Tensor:
        return to_extra_state(self._fit)

    def set_extra_state(self, state: Tensor) -> None:
        self._fit = from_extra_state(state)

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: Any, map_location: Any = None, **overrides: Any) -> Self:  # type: ignore[override]
        """To project texts with a model that was fitted with your own tokenizer, pass it as `tokenizer`."""
        tokenizer = overrides.pop("tokenizer", None)
        model = load_model(cls, checkpoint_path, map_location, **overrides)
        model._tokenizer = tokenizer
        return model

    def _data(self) -> WholeTensorDataModule:
        data = getattr(self.trainer, "datamodule", None)
        if not isinstance(data, WholeTensorDataModule):
            raise self._needs_tensor()
        return data

    def _needs_tensor(self) -> InputError:
        return InputError(
            f"{type(self).__name__} needs a tensor. Give it a TensorDataModule or a TextTensorDataModule."
        )

    def placed(self, observed: Observed) -> DataTensor:
        """The entries in the model's units, laid out once on this process's device."""
        if not isinstance(observed, Observed):
            raise self._needs_tensor()
        if observed not in self._placed:
            if self.trainer.state.fn != "fit":
                self._require_fit()
            if self._fit and list(observed.shape) != self._fit["shape"]:
                raise InputError(
                    f"The model was fitted to shape {tuple(self._fit['shape'])}, and this tensor has "
                    f"shape {observed.shape}. Errors can be measured only on the same shape."
                )
            self._placed[observed] = self.lay_out(observed, self._fit.get("norm", observed.norm))
        return self._placed[observed]

    def lay_out(self, observed: Observed, norm: float) -> DataTensor:
        """This process's part of the entries / norm, which contracts like the whole."""
        parts = self.trainer.world_size

        def own_part(values: Tensor, scale: float, long: int) -> DataTensor:
            part = lay_out(values, scale, long, like=self.idle, part=self.global_rank, parts=parts)
            return part if parts == 1 else SplitTensor(part, parts, self._add_up, self.idle)

        return laid_out(observed, norm, own_part)

    def _add_up(self, value: Tensor) -> Tensor:
        """The sum over the processes."""
        return self.trainer.strategy.reduce(value, reduce_op="sum")

    def _measure(self) -> dict[str, list[float]]:
        """The scores on the fitted entries, which are also kept for the checkpoint."""
        scores = self.scores(self._data().splits["train"])
        finite = math.isfinite(sum(map(sum, scores.values())))
        if not (finite and all(weight.isfinite().all() for weight in self.parameters())):
            raise FloatingPointError(
                f"The fit is not finite by step {self.global_step}. Lower learning_rate."
            )
        self._fit |= {f"{name}s": levels for name, levels in scores.items()}
        self._measured_at = self.global_step
        return scores

    def _log_scores(self, stage: str, scores: dict[str, list[float]]) -> None:
        shared: dict[str, Any] = {"batch_size": 1, "sync_dist": self.trainer.world_size > 1}
        for name, levels in scores.items():
            self.log_dict({f"{stage}/{name}_{level}": score for level, score in enumerate(levels)}, **shared)
            self.log(f"{stage}/{name}", sum(levels) / len(levels), prog_bar=True, **shared)

    def _projected(self, source: Any, mode: int | str | None, level: int) -> tuple[Tensor, pd.Index]:
        chosen, fit = self._level(level), self._fit
        text = TextCoding.from_dict(fit["text"], self._tokenizer) if "text" in fit else None
        new = new_slices(
            source, Fitted(fit["shape"], fit["names"], fit["labels"], text, fit.get("absent", "zero")), mode
        )
        rows = self.place_slices(chosen, new.observed, new.mode) / fit["norm"]
        rows[new.observed.unobserved()[new.mode]] = math.nan
        return self._result(rows), new.index

    def _topic_mode(self) -> int:
        """The mode whose columns define the topics: the last, unless it is too short to tell them apart."""
        shape = self._fit["shape"]
        return len(shape) - 1 if shape[-1] >= min(self.ranks[0], max(shape)) else shape.index(max(shape))

    def _arranged(self) -> list[Level]:
        self._require_fit()
        return self.arrange(self._fit["shape"])

    def _level(self, level: int) -> Level:
        return self._arranged()[level_place(level, self.ranks)]

    def _result(self, value: Tensor) -> Tensor:
        """In the dtype of the fit, unless the tensor's scale is beyond float32."""
        dtype = next(buffer.dtype for buffer in self.buffers() if buffer.is_floating_point())
        return value.to(dtype) if 1e-32 < self._fit["norm"] < 1e37 else value

    def _require_fit(self) -> None:
        if not self._fit:
            raise InputError(
                f"This {type(self).__name__} is not fitted. Call Trainer.fit, or load a checkpoint."
            )
