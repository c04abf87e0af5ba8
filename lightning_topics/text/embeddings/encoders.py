"""A pretrained sentence encoder: finding it, knowing it again, and running it."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from fnmatch import fnmatch
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import numpy as np
import torch

from lightning_topics.errors import InputError
from lightning_topics.storage.files import default_cache
from lightning_topics.text.embeddings.integer_encoder import LIBRARIES, IntegerEncoder, Layout

_LONGEST = 20_000  # characters: past any encoder's window, so the rest need not be tokenised
# What a model's folder can hold that does not shape its vectors.
_OTHER_FORMATS = ["onnx/*", "openvino/*", "*.onnx", "*.gguf", "*.h5", "*.ot", "*.msgpack"]
_UNUSED = [".*", "*/.*", "*.md", "*.py", "data_config.json", *_OTHER_FORMATS]
_PICKLED = "pytorch_model*"  # used only for want of safetensors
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
        folder: the one that was given in this process. It is never stored.
    """

    name: str
    revision: str | None = None
    fingerprint: str | None = None
    prefix: str = ""
    integers: bool = False
    folder: Path | None = field(default=None, compare=False)

    @classmethod
    def named(cls, name: str | os.PathLike[str]) -> Self:
        """For a new fit, from a Hub name or a folder."""
        quick, full = all(map(find_spec, LIBRARIES)), find_spec("sentence_transformers")
        if not (quick or full):
            raise _needs_extra(name, "If you meant a column of vectors, the table has none of that name.")
        if (folder := Path(name).expanduser()).is_dir():
            encoder = cls(folder.resolve().name, None, _fingerprint(folder), folder=folder.resolve())
            with suppress(OSError):  # so that a model finds it again here, with no path in its checkpoint
                encoder._note().parent.mkdir(parents=True, exist_ok=True)
                encoder._note().write_bytes(os.fsencode(folder.resolve()))
        else:
            folder = _downloaded(str(name), None)
            encoder = cls(str(name), folder.name, _fingerprint(folder))
        integers = quick and not (full and torch.cuda.is_available()) and _layout(folder) is not None
        return replace(encoder, prefix="query: " * _is_e5(encoder.name, folder), integers=integers)

    def __call__(self, texts: list[str], device: torch.device | str = "cpu") -> np.ndarray:
        texts = [text[:_LONGEST].encode(errors="replace").decode() for text in texts]
        texts = [self.prefix + text.removeprefix(self.prefix) for text in texts]
        return _loaded(self, self.folder)(texts, str(device))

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
        return replace(found, prefix=self.prefix, integers=self.integers)

    def identity(self) -> list[Any]:
        """All that its vectors depend on."""
        return [self.fingerprint or _fingerprint(self._found()), self.prefix, self.integers]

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
            return _downloaded(self.name, self.revision)
        noted = [Path(os.fsdecode(self._note().read_bytes()))] if self._note().is_file() else []
        places = [place for place in (self.folder, *noted, Path(self.name)) if place and place.is_dir()]
        for place in places:
            if _fingerprint(place) == self.fingerprint:
                return place
        cause = f"The files in {places[0]} have changed since" if places else "It was not found here"
        raise InputError(
            f"The model was fitted with the encoder in a folder called {self}. {cause}. Give the original "
            "folder as `embeddings`, for example with --embeddings PATH."
        )

    def _note(self) -> Path:
        return default_cache() / "encoders" / str(self.fingerprint)


@lru_cache(maxsize=1)
def _loaded(encoder: SentenceEncoder, _: Path | None) -> Callable[[list[str], str], np.ndarray]:
    if not all(map(find_spec, LIBRARIES if encoder.integers else ["sentence_transformers"])):
        raise _needs_extra(encoder.name)
    folder = encoder._found()
    try:
        if encoder.integers and (layout := Layout.of(folder)):
            quick = IntegerEncoder(folder, layout)
            return lambda texts, _: quick(texts)
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            model = SentenceTransformer(str(folder), device="cpu", trust_remote_code=False)
    except Exception as error:  # each library has its own kinds, and some raise a bare Exception
        raise _damaged(folder, error) from error
    return lambda texts, device: model.encode(texts, device=device, show_progress_bar=False)


@cache
def _downloaded(name: str, revision: str | None) -> Path:
    """The folder of a Hub model. The Hub is asked, and shows its progress, only for one that is not here."""
    from huggingface_hub import snapshot_download

    failure: Exception | None = None
    for only_here in True, False:
        for repository in [name] if "/" in name else [f"sentence-transformers/{name}", name]:
            for unused in [*_UNUSED, _PICKLED], _UNUSED:
                try:
                    found = snapshot_download(
                        repository, revision=revision, ignore_patterns=unused, local_files_only=only_here
                    )
                except Exception as error:  # the Hub's client and its HTTP library share no base class
                    failure = error
                    break
                names = {path.name for path in Path(found).iterdir()}
                if "config.json" in names and any(name.endswith((".safetensors", ".bin")) for name in names):
                    return Path(found)
                failure = FileNotFoundError("it has no weights for PyTorch")
    raise InputError(
        f"embeddings={name!r} is not a column or a model's folder, and could not be loaded from the Hugging "
        f"Face Hub ({_brief(failure)}). Check the name, as in sentence-transformers/all-MiniLM-L6-v2, and "
        "the connection; or name a folder with the model."
    ) from failure


def _fingerprint(folder: Path) -> str:
    if not ((folder / "config.json").is_file() or (folder / "modules.json").is_file()):
        raise _damaged(folder, "it has no config.json")
    unused = [*_UNUSED, _PICKLED] if any(folder.glob("*.safetensors")) else _UNUSED
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    used = [name for name in names if not any(fnmatch(name, pattern) for pattern in unused)]
    digests = [(name, _digest(folder / name, (folder / name).stat().st_ctime_ns)) for name in used]
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:32]


@cache
def _digest(path: Path, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _layout(folder: Path) -> Layout | None:
    try:
        return Layout.of(folder)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _damaged(folder, error) from error


def _is_e5(name: str, folder: Path) -> bool:
    """E5 models were trained with "query: " before each text. A renamed folder's card still tells one."""
    card = folder / "README.md"
    named = re.search(rb"(?m)^- name: (\S+)", card.read_bytes()) if card.is_file() else None
    return bool(_E5.search(name) or (named and _E5.search(named[1].decode(errors="replace"))))


def _needs_extra(name: object, advice: str = "") -> InputError:
    return InputError(
        f"embeddings={str(name)!r} needs the `embeddings` extra: pip install sentence-transformers "
        f"onnxruntime onnx. {advice}".strip()
    )


def _damaged(folder: Path, cause: object) -> InputError:
    return InputError(
        f"The encoder in {folder} is damaged, or is no sentence encoder ({_brief(cause)}). Check the name, "
        "or delete the folder and fetch it again."
    )


def _brief(cause: object) -> str:
    return " ".join(str(cause).split())[:150]
