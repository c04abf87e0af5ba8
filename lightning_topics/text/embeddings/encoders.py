"""A pretrained sentence encoder: finding it, knowing it again, and running it."""

import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath
from threading import Lock
from typing import Any, Self

import numpy as np
import torch

from lightning_topics.errors import InputError
from lightning_topics.storage.files import default_cache
from lightning_topics.text.embeddings.integer_encoder import IntegerEncoder, Layout
from lightning_topics.text.embeddings.model_files import (
    as_fitted,
    damaged,
    downloaded,
    fingerprint_of,
    settings_in,
)

_LONGEST = 20_000  # characters: past any encoder's window, so the rest need not be tokenised
_ONE_AT_A_TIME = Lock()  # to load a model, or to run sentence-transformers, whose tokenizer keeps state
_E5 = re.compile(r"(?i)(?<![a-z\d])e5(?![a-z\d])(?!.*instruct)")


@dataclass(frozen=True)
class SentenceEncoder:
    """A sentence-transformers model, as a fit used it. It reads a long text up to its window.

    Attributes:
        name: on the Hub, or else the last part of its folder's path.
        revision: the commit on the Hub. None for a folder.
        fingerprint: of its files. None only where a model of the first formats names it.
        prefix: put before each text.
        integers: whether it runs in 8 bits on the CPU, and not through sentence-transformers.
        width: the leading numbers of each vector that are kept, where the model saved a `truncate_dim`.
        calms: whether a text in capitals is put in lower case. An encoder may group such texts by their case.
        paired: whether its 8-bit weights are scaled so that the quickest kernel is exact on any processor.
        folder: the one that was given in this process. It is never stored.
    """

    name: str
    revision: str | None = None
    fingerprint: str | None = None
    prefix: str = ""
    integers: bool = False
    width: int | None = None
    calms: bool = False
    paired: bool = False
    folder: Path | None = field(default=None, compare=False)

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> Self:
        """For a new fit, from a Hub name or a folder."""
        if (folder := Path(name).expanduser()).is_dir():
            encoder = cls(folder.resolve().name, None, fingerprint_of(folder), folder=folder.resolve())
            with suppress(OSError):  # so that a model finds it again here, with no path in its checkpoint
                encoder._note().parent.mkdir(parents=True, exist_ok=True)
                encoder._note().write_bytes(os.fsencode(folder.resolve()))
        else:
            folder = downloaded(str(name), None)
            encoder = cls(str(name), folder.name, fingerprint_of(folder))
        _refuse_own_code(encoder.name, folder)
        on_gpu = torch.cuda.is_available() and find_spec("sentence_transformers")
        return replace(
            encoder,
            prefix="query: " * _is_e5(encoder.name, folder),
            integers=not on_gpu and _layout(folder) is not None,
            width=settings_in(folder, "config_sentence_transformers.json").get("truncate_dim"),
            calms=True,
            paired=True,
        )

    def __call__(self, texts: list[str], device: torch.device | str = "cpu", threads: int = 0) -> np.ndarray:
        texts = [text[:_LONGEST].encode(errors="replace").decode() for text in texts]
        texts = [_lower(text) if self.calms and text.isupper() and " " in text else text for text in texts]
        texts = [self.prefix + text.removeprefix(self.prefix) for text in texts]
        with _ONE_AT_A_TIME:
            model = _loaded(self, self.folder)
            if not isinstance(model, IntegerEncoder):
                return model.encode(texts, device=str(device), show_progress_bar=False)[:, : self.width]
        return model(texts, threads)[:, : self.width]

    def at(self, name: str | os.PathLike[str]) -> Self:
        """The same encoder, from a Hub name or a folder. Any other is refused."""
        if self.revision is not None and str(name) == self.name and not Path(name).is_dir():
            return self
        found = self.named(name)
        if self.fingerprint not in (None, found.fingerprint):
            raise InputError(
                f"embeddings={str(name)!r} is not the encoder that the model was fitted with, {self}: their "
                "files differ, and so would their vectors. Give that one, or fit a new model."
            )
        return replace(
            self, name=found.name, revision=found.revision, fingerprint=found.fingerprint, folder=found.folder
        )

    def identity(self) -> list[Any]:
        """All that its vectors depend on."""
        fingerprint = self.fingerprint or fingerprint_of(self._found())
        return [fingerprint, self.prefix, self.integers, self.width, self.calms, self.paired]

    def to_dict(self) -> dict[str, Any]:
        encoder = self
        if self.fingerprint is None and Path(self.name).is_dir():  # the first formats held a folder's path
            encoder = self.at(self.name)
        return {name: value for name, value in asdict(encoder).items() if name != "folder"}

    def __str__(self) -> str:
        return repr(self.name) + (f" at revision {self.revision[:8]}" if self.revision else "")

    def _found(self) -> Path:
        if self.fingerprint is None and Path(self.name).is_dir():
            return Path(self.name)
        if self.revision or not (self.fingerprint or PureWindowsPath(self.name).root):
            return as_fitted(downloaded(self.name, self.revision), self.fingerprint)
        noted = [Path(os.fsdecode(self._note().read_bytes()))] if self._note().is_file() else []
        places = [place for place in (self.folder, *noted, Path(self.name)) if place and place.is_dir()]
        for place in places:
            if fingerprint_of(place) == self.fingerprint:
                return place
        cause = f"The files in {places[0]} have changed since" if places else "It was not found here"
        raise InputError(
            f"The model was fitted with the encoder in a folder called {self}. {cause}. Give the original "
            "folder as `embeddings`, for example with --embeddings PATH."
        )

    def _note(self) -> Path:
        return default_cache() / "encoders" / str(self.fingerprint)


def _lower(text: str) -> str:
    """These capitals tell Turkish, in which I is that of the dotless ı."""
    return (text.replace("I", "ı").replace("İ", "i") if re.search("[İĞŞ]", text) else text).lower()


@lru_cache(maxsize=1)
def _loaded(encoder: SentenceEncoder, _: Path | None) -> Any:
    if not (encoder.integers or find_spec("sentence_transformers")):
        raise InputError(
            f"The encoder {encoder} runs through sentence-transformers, which is not installed. Install the "
            "`embeddings` extra: pip install sentence-transformers."
        )
    folder = encoder._found()
    try:
        if encoder.integers and (layout := Layout.of(folder)):
            return IntegerEncoder(folder, layout, encoder.paired)
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            return SentenceTransformer(str(folder), device="cpu", trust_remote_code=False)
    except Exception as error:  # each library has its own kinds, and some raise a bare Exception
        raise damaged(folder, error) from error


def _layout(folder: Path) -> Layout | None:
    try:
        return Layout.of(folder)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged(folder, error) from error


def _is_e5(name: str, folder: Path) -> bool:
    """E5 models were trained with "query: " before each text. A renamed folder's card still tells one."""
    card = folder / "README.md"
    named = re.search(rb"(?m)^- name: (\S+)", card.read_bytes()) if card.is_file() else None
    return bool(_E5.search(name) or (named and _E5.search(named[1].decode(errors="replace"))))


def _refuse_own_code(name: str, folder: Path) -> None:
    """Without its code, such a model fails to load, or loads as another architecture with random weights."""
    modules = [module.get("type", "") for module in settings_in(folder, "modules.json")]
    own = [kind for kind in modules if not kind.startswith("sentence_transformers.")]
    if network := settings_in(folder, "config.json").get("auto_map", {}).get("AutoModel"):
        adopted = find_spec("transformers") and hasattr(import_module("transformers"), network.split(".")[-1])
        own += [] if adopted else [network]
    if own:
        raise InputError(
            f"The encoder {name!r} needs code from its own repository ({own[0]}), and no such code is run. "
            "Choose another encoder, or load this one yourself and pass its `encode` as `embeddings`."
        )
