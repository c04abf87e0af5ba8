"""Parsing recipes and flags, with one short message for a mistake."""

import re
import sys
from contextlib import suppress
from pathlib import Path
from pydoc import locate
from typing import Any, NoReturn

import yaml
from jsonargparse import Namespace
from lightning.pytorch.cli import LightningArgumentParser

import lightning_topics
from lightning_topics.errors import InputError
from lightning_topics.models.published import published_arguments
from lightning_topics.storage.arguments import as_builtin

_UNKNOWN_CLASS = re.compile(
    r"Subtypes: [^\n]*?<class '((?!NoneType)[\w.]+)'>[^\n]*\n\s*Errors:\n(?:[^\n]*NoneType[^\n]*\n)?"
    r"\s*- Expected a dot import path string: (\S+)"
)
_OPTIMIZER = re.compile(r"""(?: --|['"](?:fit\.)?)(optimizer|lr_scheduler)\b""")
_BOILERPLATE = (
    "Does not validate against",
    "Subtypes:",
    "Errors:",
    "Expected a <class 'NoneType'>",
    "Expected a path but",
    "Given value",
)


def with_published(recipe: Any) -> Any:
    """The recipe with `model: {published: CORPUS}` spelt out. Its `init_args` change those settings."""
    match recipe:
        case {"model": {"published": corpus, **model}}:
            arguments = as_builtin(published_arguments(corpus)) | (model.get("init_args") or {})
            return recipe | {"model": {"class_path": "ContrastiveNTM", **model, "init_args": arguments}}
    return recipe


class RecipeParser(LightningArgumentParser):
    """Knows the package's classes by short names, and raises InputError instead of printing its usage."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # jsonargparse finds a class by its short name only once it is imported.
        self.public = {name: getattr(lightning_topics, name) for name in dir(lightning_topics)}
        # For `class_path: my_module.MySampler`. It goes last, so that a user's file hides no library.
        if (folder := str(Path.cwd())) not in sys.path:
            sys.path.append(folder)
        super().__init__(*args, **kwargs)

    def parse_string(self, *args: Any, **kwargs: Any) -> Namespace:
        # jsonargparse has had two names for the first argument.
        content, *rest = args or [kwargs.pop("content" if "content" in kwargs else "cfg_str")]
        with suppress(yaml.YAMLError):  # the parser reports that itself
            if (spelt := with_published(recipe := yaml.safe_load(content))) is not recipe:
                content = yaml.safe_dump(spelt, sort_keys=False)
        return super().parse_string(content, *rest, **kwargs)

    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        if unknown := _UNKNOWN_CLASS.search(message):
            base: Any = locate(unknown[1])
            classes = {name: found for name, found in self.public.items() if isinstance(found, type)}
            if names := sorted(
                name for name, found in classes.items() if issubclass(found, base) and found is not base
            ):
                message = f"There is no class {unknown[2]}. Name one of {', '.join(names)}, or a dotted path."
        if unwanted := _OPTIMIZER.search(message):
            message = (
                f"There is no `{unwanted[1]}` setting, since each model makes its own. "
                "Set --model.learning_rate, or override configure_optimizers in a subclass."
            )
        lines = [line.strip().removeprefix("- ") for line in message.splitlines()]
        raise InputError(
            " ".join(line for line in lines if line and not line.startswith(_BOILERPLATE))
        ) from None

    def instantiate_classes(self, *args: Any, **kwargs: Any) -> Namespace:
        try:
            return super().instantiate_classes(*args, **kwargs)
        except ValueError as error:
            # jsonargparse buries what a class said of its arguments in a report on the types that it tried.
            cause = error
            while isinstance(cause.__cause__, ValueError):
                cause = cause.__cause__
            raise cause from None
