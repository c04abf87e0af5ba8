"""The files of a pretrained encoder: fetching them from the Hub, and knowing them again."""

import hashlib
import json
import shutil
from fnmatch import fnmatch
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.storage.files import default_cache

# What a model's folder can hold that does not shape its vectors.
_OTHER_FORMATS = ["onnx/*", "openvino/*", "*.onnx", "*.gguf", "*.h5", "*.ot", "*.msgpack"]
_UNUSED = [".*", "*/.*", "*.md", "*.py", "data_config.json", *_OTHER_FORMATS]
_PICKLED = ["pytorch_model*"]  # used only for want of safetensors
_MOST_FILES = 16  # whose every subset can be tried in a second


def downloaded(name: str, revision: str | None) -> Path:
    """The folder of a Hub model. The Hub is asked, and shows its progress, only for one that is not here."""
    if folder := cached(name, revision):
        return folder
    failure: object = "it has no weights for PyTorch"
    for repository in _repositories(name):
        try:
            for unused in _UNUSED + _PICKLED, _UNUSED:
                if _has_weights(folder := _snapshot(repository, revision, unused, only_here=False)):
                    break
            else:
                continue
            if not (folder / "modules.json").is_file():
                _confirm_plain(repository, folder.name)
            return folder
        except Exception as error:  # the Hub's client and its HTTP library share no base class
            failure = error
            if revision and (folder := cached(repository, revision, whole=False)):
                return folder  # `as_fitted` tells whether it has all that the fit had
    raise InputError(
        f"embeddings={name!r} is not a column or a model's folder, and could not be loaded from the Hugging "
        f"Face Hub ({_brief(failure)}). Check the name, as in sentence-transformers/all-MiniLM-L6-v2, and "
        "the connection; or name a folder with the model."
    )


def cached(name: str, revision: str | None = None, whole: bool = True) -> Path | None:
    """The folder of a Hub model that is on this machine already.

    `AutoModel` fetches only the transformer. Such a copy is not `whole`: it does not say how to pool.
    """
    for repository in _repositories(name):
        try:
            folder = _snapshot(repository, revision, _UNUSED + _PICKLED if whole else ["*"], only_here=True)
        except (OSError, ValueError):
            continue
        if _has_weights(folder) and (not whole or _says_how_to_pool(repository, folder)):
            return folder
    return None


def may_download() -> bool:
    """False where the user has set HF_HUB_OFFLINE."""
    from huggingface_hub import constants

    return not constants.HF_HUB_OFFLINE


def as_fitted(folder: Path, fingerprint: str | None) -> Path:
    """A Hub model's folder as a fit saw it, which may have been before all of its files were fetched."""
    digests = _digests(folder)
    if fingerprint in (None, _summed(digests)):
        return folder
    sizes = range(len(digests) if len(digests) <= _MOST_FILES else 0)
    for files in (list(files) for size in sizes for files in combinations(digests, size)):
        if _summed(files) == fingerprint:
            copy = default_cache() / "encoders" / f"{fingerprint}-files"
            for name, digest in files:
                if not (copy / name).is_file() or _digest(copy / name) != digest:
                    (copy / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(folder / name, copy / name)
            return copy
    raise damaged(folder, "its files are not those that the model was fitted with")


def fingerprint_of(folder: Path) -> str:
    return _summed(_digests(folder))


def settings_in(folder: Path, name: str) -> Any:
    """The content of a JSON file, which is empty if the folder lacks it."""
    try:
        return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}
    except ValueError as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, cause: object) -> InputError:
    return InputError(
        f"The encoder in {folder} is damaged, or is no sentence encoder ({_brief(cause)}). Check the name, "
        "or delete the folder and fetch it again."
    )


def _repositories(name: str) -> list[str]:
    return [name] if "/" in name else [f"sentence-transformers/{name}", name]


def _snapshot(repository: str, revision: str | None, unused: list[str], only_here: bool) -> Path:
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(repository, revision=revision, ignore_patterns=unused, local_files_only=only_here)
    )


def _has_weights(folder: Path) -> bool:
    return any(path.suffix in (".safetensors", ".bin") for path in folder.rglob("*"))


def _says_how_to_pool(repository: str, folder: Path) -> bool:
    """Whether it has `modules.json`, or the cache knows that the repository has none."""
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(repository, "modules.json", revision=folder.name) is not None


def _confirm_plain(repository: str, revision: str) -> None:
    """Raise unless the Hub says that there is no `modules.json`. The cache remembers that answer.

    Without a connection, `snapshot_download` returns whatever part of a model it has.
    """
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        hf_hub_download(repository, "modules.json", revision=revision)
    except LocalEntryNotFoundError as error:
        raise FileNotFoundError("the Hub is out of reach, and the copy here lacks modules.json") from error
    except EntryNotFoundError:
        pass


def _digests(folder: Path) -> list[tuple[str, str]]:
    if not ((folder / "config.json").is_file() or (folder / "modules.json").is_file()):
        raise damaged(folder, "it has no config.json")
    unused = _UNUSED + _PICKLED if any(folder.glob("*.safetensors")) else _UNUSED
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return [(name, _digest(folder / name)) for name in names if not any(fnmatch(name, no) for no in unused)]


def _summed(digests: list[tuple[str, str]]) -> str:
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:32]


def _digest(path: Path) -> str:
    return _digest_at(path, path.stat().st_ctime_ns)


@cache
def _digest_at(path: Path, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _brief(cause: object) -> str:
    return " ".join(str(cause).split())[:150]
