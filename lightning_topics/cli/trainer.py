"""`fit`, `validate`, `test` and `predict`: LightningCLI, fitted to these models."""

import os
from pathlib import Path
from typing import Any

from jsonargparse import Namespace
from lightning.pytorch import LightningDataModule, LightningModule, Trainer
from lightning.pytorch.callbacks import ProgressBar
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.loggers import CSVLogger

from lightning_topics.callbacks.budget import AutomaticBudget
from lightning_topics.callbacks.epoch_bar import EpochBar
from lightning_topics.callbacks.kept_model import KeptModel
from lightning_topics.callbacks.topic_table import Topical, TopicTable
from lightning_topics.callbacks.trainer_state import missing_callbacks
from lightning_topics.cli.predictions import check_output, write_predictions
from lightning_topics.cli.run_folder import SaveRunConfig, claim_version, run_folder
from lightning_topics.errors import InputError, refuse_idle
from lightning_topics.experiments.own_code import texts_in
from lightning_topics.experiments.recipes import RecipeParser
from lightning_topics.hierarchy.callbacks.tree import HasHierarchy, HierarchyTree
from lightning_topics.models.checkpoint import read_checkpoint
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.storage.arguments import outside_classes
from lightning_topics.storage.files import blamed_on
from lightning_topics.storage.names import MODELS, own_class


class TopicsCLI(LightningCLI):
    def __init__(self, args: list[str]) -> None:
        self._words = args
        super().__init__(
            args=args,
            parser_class=RecipeParser,
            save_config_callback=SaveRunConfig,
            seed_everything_default=0,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
            parser_kwargs={"prog": "lightning-topics", "description": "Fit topic models, and use them."},
        )

    def subcommands(self) -> dict[str, set[str]]:  # type: ignore[override]
        """Only the one that the command starts with, if any, since each one's parser is slow to build."""
        every, first = super().subcommands(), self._words[0]
        return {first: every[first]} if first in every else every

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_lightning_class_args(Trainer, "trainer")
        parser.set_defaults({"trainer.enable_model_summary": False})
        # A checkpoint can name the model. A default class would pass its own defaults on to the one chosen.
        parser.add_lightning_class_args(LightningModule, "model", subclass_mode=True, required=False)
        parser.add_lightning_class_args(LightningDataModule, "data", subclass_mode=True)

    def _prepare_subcommand_parser(
        self, klass: type, subcommand: str, **kwargs: Any
    ) -> LightningArgumentParser:
        parser = super()._prepare_subcommand_parser(klass, subcommand, **kwargs)
        if subcommand == "predict":
            parser.add_argument(
                "--output", type=str | None, help="The CSV file to write. By default, in the run's folder."
            )
        return parser

    def _parse_ckpt_path(self) -> None:
        """Take the model from the checkpoint. Lightning's own method would import any class that it names."""
        config = self.config[self.config.subcommand]
        if config.ckpt_path not in (None, "last"):
            self._take_model(dict(read_checkpoint(config.ckpt_path)["hyper_parameters"]), config.model)
        elif self.config.subcommand != "fit" and config.ckpt_path is None:
            raise InputError(f"`{self.config.subcommand}` needs a fitted model. Add --ckpt_path FILE.")
        if self.config[self.config.subcommand].model is None:
            raise InputError("Name a model, such as --model ContrastiveNTM, or a recipe with --config.")

    def _take_model(self, stored: dict[str, Any], asked: Namespace | None) -> None:
        path, named = stored.pop("_class_path"), asked and asked.class_path
        if not (own_class(path, MODELS) or path == named):
            return
        if self.config.subcommand == "fit" and named not in (None, path):
            raise InputError(
                f"The checkpoint holds a {path}, so it cannot go on as a {named}. Name that model."
            )
        # The user's own variants stay as the flags give them. The model checks that they are there.
        arguments = {name: value for name, value in stored.items() if not outside_classes(value)}
        given, model = self._model_flags(), {"class_path": path, "init_args": arguments}
        self.config = self.parser.parse_object({self.config.subcommand: {"model": model}}, self.config)
        # A fit respells a codebook, and may add free topics beside it.
        respelt, taken = ("codebook", "num_topics") if stored.get("codebook") else (), self._model_flags()
        lost = {flag: given[flag] not in (None, taken[flag]) for flag in given if not flag.endswith(respelt)}
        refuse_idle(lost, "beside --ckpt_path, where the checkpoint has another value")

    def _model_flags(self) -> dict[str, Any]:
        """The parsed value of each of the model's arguments that a flag names."""
        model = self.config[self.config.subcommand].model
        flags = (word.partition("=")[0] for word in self._words if word.startswith("--model."))
        names = {flag: flag.removeprefix("--model.").removeprefix("init_args.") for flag in flags}
        return {flag: model.get(f"init_args.{name.partition('.')[0]}") for flag, name in names.items()}

    def instantiate_trainer(self, **kwargs: Any) -> Trainer:
        flags: Namespace = self._get(self.config_init, "trainer")
        given = (
            flags.callbacks
            if isinstance(flags.callbacks, list)
            else [flags.callbacks] * bool(flags.callbacks)
        )
        printers = {TopicTable: Topical, HierarchyTree: HasHierarchy}
        kinds: list[type] = [kind for kind, printed in printers.items() if isinstance(self.model, printed)]
        if isinstance(self.model, TopicModule) and flags.max_epochs is None and flags.max_steps == -1:
            kinds.append(AutomaticBudget)
        added = missing_callbacks(kinds, given)
        shown = flags.enable_progress_bar is not False and not flags.barebones
        if shown and not any(isinstance(callback, ProgressBar) for callback in given):
            added.append(EpochBar())
        if flags.logger in (None, True) and not flags.barebones:
            root = Path(flags.default_root_dir or ".")
            kwargs["logger"] = CSVLogger(root, version=None if flags.fast_dev_run else claim_version(root))
        self.kept = KeptModel()
        first = [self.kept] * isinstance(self.model, TopicModule)
        return super().instantiate_trainer(callbacks=first + given + added, **kwargs)

    def _run_subcommand(self, subcommand: str) -> None:
        with blamed_on(Path(self.trainer.default_root_dir)):  # a logger's failure to write names no file
            super()._run_subcommand(subcommand)

    def after_fit(self) -> None:
        trainer, saved = self.trainer, self.trainer.checkpoint_callback
        unscored = isinstance(self.model, TopicModule) and trainer.enable_validation and not self.kept.scored
        if unscored and len(self.datamodule.rows("val").numbers):  # the log ends with the kept model's scores
            trainer.validate(self.model, datamodule=self.datamodule, verbose=False)
        if self.trainer.is_global_zero and (path := getattr(saved, "best_model_path", "")):
            print(f"Checkpoint: {path}")

    def predict(self, **kwargs: Any) -> None:
        output = self._get(self.config, "output")
        config = self.config[self.config.subcommand]
        recipes = map(os.fspath, filter(None, [*(self.config.config or ()), *(config.config or ())]))
        settings = [config.ckpt_path, config.data.as_dict(), config.model.as_dict()]
        check_output(self.model, self.datamodule, output, [*recipes, *texts_in(settings)])
        kwargs["return_predictions"] = True
        batches: Any = self.trainer.predict(**kwargs)
        if self.trainer.is_global_zero:
            path = Path(output or run_folder(self.trainer) / "predictions.csv").expanduser()
            rows = write_predictions(self.model, self.datamodule, batches, path)
            print(f"Wrote {rows:,} rows to {path}")
