"""A study's YAML, turned into checked trials."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from jsonargparse import Namespace
from lightning.pytorch import Callback, Trainer

from lightning_topics import __version__
from lightning_topics.callbacks.beta import BetaWarmStart
from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.errors import InputError
from lightning_topics.experiments.differences import References
from lightning_topics.experiments.own_code import code_digests
from lightning_topics.experiments.recipes import RecipeParser, with_published
from lightning_topics.experiments.scores import SCORING
from lightning_topics.models.guards import refuse_half_precision
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.tables.columns import listing

_KEYS = ("corpora", "models", "seeds", "topics", "baseline", "split", "test", "trainer")
_ENTRY_KEYS = ("config", "model", "data", "trainer", "labels")


@dataclass
class Trial:
    """One run of a study: a model on a corpus, with one number of topics and one seed."""

    corpus: str
    model: str
    topics: int
    seed: int
    config: Namespace  # parsed, with `model` and `trainer`
    data: CorpusDataModule  # shared by the runs that read the same documents in the same way
    labels: str | None
    key: str  # changes with any setting, count, label or code of the user's, so a finished run is known by it
    trained: bool = True


class Study:
    """Every run of a recipe, and those of an untrained control. A mistake raises here, before any training.

    Args:
        path: the YAML file.
        changes: top-level keys that take the place of the file's.
        only: names of the corpora or the models to keep.
        limits: Trainer flags that override those of every run.
        data_root: a folder with one subfolder for each corpus, used as its `data_dir`.
    """

    def __init__(
        self,
        path: Path,
        changes: dict[str, Any],
        only: Sequence[str] = (),
        limits: dict[str, int] | None = None,
        data_root: Path | None = None,
    ) -> None:
        recipe = _checked(_read(path), _KEYS, str(path)) | changes
        corpora, models = (_entries(recipe, kind, path) for kind in ("corpora", "models"))
        baseline, test = str(recipe.get("baseline", next(iter(models)))), recipe.get("test", "paired")
        self.split = recipe.get("split", "test")
        _checked(dict.fromkeys([baseline]), list(models), "baseline")
        _checked(dict.fromkeys([str(test)]), ("paired", "welch"), "test")
        _checked(dict.fromkeys([self.split]), ("val", "test"), "split")
        _checked(dict.fromkeys(only), [*corpora, *models], "--only")
        corpora, models = ({n: e for n, e in kind.items() if n in only} or kind for kind in (corpora, models))
        seeds, sizes = _numbers(recipe, "seeds", [0, 1, 2]), _numbers(recipe, "topics", [None])
        base = baseline if baseline in models else next(iter(models))
        self.references = References(baseline, f"{base}, untrained", test == "paired")
        if self.references.control in models:
            raise InputError(
                f"{self.references.control!r} is the name of the control. Give that model another."
            )

        self.parser = RecipeParser()
        self.parser.add_lightning_class_args(Trainer, "trainer")
        self.parser.add_lightning_class_args(TopicModule, "model", subclass_mode=True)
        self.parser.add_lightning_class_args(CorpusDataModule, "data", subclass_mode=True)
        self._data: dict[str, tuple[CorpusDataModule, str]] = {}
        self.trials = []
        for corpus, topics, model in product(corpora, sizes, models):
            layers = [
                {"model": "ContrastiveNTM", "trainer": recipe.get("trainer", {})},
                *_layers(corpora[corpus], path),
                *_layers(models[model], path),
            ]
            layers += [{"model": {"init_args": {"num_topics": topics}}}] * (topics is not None)
            layers += [{"data": {"init_args": {"data_dir": str(data_root / corpus)}}}] if data_root else []
            layers += [{"trainer": limits or {}}]
            try:
                self.trials += self._trials(corpus, model, layers, corpora[corpus].get("labels"), seeds)
            except ValueError as error:
                raise InputError(f"Model {model!r} on corpus {corpus!r}: {error}") from None
        control = self.references.control
        self.trials += [
            replace(trial, model=control, key=f"{trial.key}-untrained", trained=False)
            for trial in self.trials
            if trial.model == base
        ]

    def instantiate(self, config: Namespace, seed: int) -> tuple[TopicModule, dict[str, Any]]:
        """A new model, and the Trainer's flags with new callbacks."""
        config = config.clone()
        config["model.init_args.seed"] = seed
        made = self.parser.instantiate_classes(config)
        flags = {name: made.trainer[name] for name in self._trainer_flags(config)}
        if isinstance(flags.get("callbacks"), Callback):
            flags["callbacks"] = [flags["callbacks"]]
        return made.model, {"devices": 1} | flags

    def _trials(
        self, corpus: str, name: str, layers: list[dict[str, Any]], labels: str | None, seeds: list[int]
    ) -> list[Trial]:
        parts = [part for layer in layers for part in with_published(layer).items()]
        config = self.parser.parse_args(
            [f"--{key}={part if isinstance(part, str) else json.dumps(part)}" for key, part in parts]
        )
        settings = yaml.safe_load(self.parser.dump(config, skip_none=False))
        data, content = self._datamodule(config, json.dumps(settings["data"], sort_keys=True))
        config.pop("data")
        model, flags = self.instantiate(config, seeds[0])
        if flags["devices"] != 1:
            raise InputError("Each run takes one device. Start the command once for each, with --only.")
        model.check_fit(data.schema())
        for callback in flags.get("callbacks", ()):
            if isinstance(callback, BetaWarmStart):
                callback.check(model)
        if distillation := getattr(model, "distillation", None):
            distillation.check_installed()
        classes = None if labels is None else list(map(str, data.column(labels)))
        if not len(data.rows(self.split).numbers):
            raise InputError(f"There are no {self.split} documents. Set test_fraction, or `split: val`.")
        if "precision" in flags:
            refuse_half_precision(Trainer(accelerator="cpu", precision=flags["precision"], logger=False))
        identity = json.dumps(
            [settings, content, classes, self.split, code_digests(settings), __version__, SCORING],
            sort_keys=True,
        )
        key = hashlib.sha256(identity.encode()).hexdigest()[:12]
        return [
            Trial(corpus, name, model.num_topics, seed, config, data, labels, f"{key}-{seed}")
            for seed in seeds
        ]

    def _datamodule(self, config: Namespace, settings: str) -> tuple[CorpusDataModule, str]:
        if settings not in self._data:
            data = self.parser.instantiate_classes(config).data
            digest = hashlib.sha256(json.dumps(data.vocabulary).encode())
            counts, rows = data.corpus.counts, data.training_rows()
            for part in (
                counts.indptr,
                counts.indices,
                counts.data,
                data.corpus.splits,
                *rows.inputs.values(),
            ):
                digest.update(np.ascontiguousarray(part).data)
            self._data[settings] = data, digest.hexdigest()
        return self._data[settings]

    def _trainer_flags(self, config: Namespace) -> list[str]:
        defaults = self.parser.get_defaults().trainer
        return [name for name in config.trainer.as_dict() if config.trainer[name] != defaults.get(name)]


def _read(path: Path) -> Any:
    if not path.is_file():
        raise FileNotFoundError(f"There is no recipe {path}. Check the path and the working folder.")
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None


def _checked(mapping: Any, keys: Sequence[str], where: str) -> dict[str, Any]:
    if not isinstance(mapping, dict):
        raise InputError(f"{where} must be a mapping with the keys {listing(keys)}.")
    if unknown := [key for key in mapping if key not in keys]:
        raise InputError(f"{where} has {listing(unknown)}. The valid ones are {listing(keys)}.")
    return mapping


def _entries(recipe: dict[str, Any], kind: str, path: Path) -> dict[str, dict[str, Any]]:
    if not isinstance(entries := recipe.get(kind), dict) or not entries:
        raise InputError(f"{path} needs `{kind}`: a mapping from names to settings.")
    return {
        str(name): _checked(entry or {}, _ENTRY_KEYS, f"{name} in {path}") for name, entry in entries.items()
    }


def _numbers(recipe: dict[str, Any], key: str, default: list[Any]) -> list[Any]:
    if key not in recipe:
        return default
    values = recipe[key]
    if not (
        isinstance(values, list) and values and all(type(value) is int and value >= 0 for value in values)
    ):
        raise InputError(f"`{key}` must be a list of whole numbers, not {values!r}.")
    return list(dict.fromkeys(values))


def _layers(entry: dict[str, Any], path: Path) -> list[dict[str, Any]]:
    """The entry's `config` file, which is named from the recipe's folder, then its own keys."""
    parts = ("model", "data", "trainer")
    own = {key: entry[key] for key in parts if key in entry}
    if "config" not in entry:
        return [own]
    file = path.parent / entry["config"]
    included = _checked(_read(file), (*parts, "seed_everything", "ckpt_path"), str(file))
    return [{key: included[key] for key in parts if key in included}, own]
