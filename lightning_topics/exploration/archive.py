"""run.zip: a `Run` as JSON, Parquet and NumPy files, none of which holds pickled code."""

import json
from dataclasses import asdict, fields
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from lightning_topics.analysis.run import Columns, Run
from lightning_topics.errors import InputError
from lightning_topics.exploration.settings import Settings

FORMAT_VERSION = 2


def save_run(run: Run, path: Path) -> None:
    described: dict[str, Any] = {"format_version": FORMAT_VERSION}
    with ZipFile(path, "w") as archive:
        for part in fields(run):
            value = getattr(run, part.name)
            if isinstance(value, pd.DataFrame):
                archive.writestr(f"{part.name}.parquet", value.to_parquet(index=False, compression="zstd"))
            elif isinstance(value, np.ndarray):
                with archive.open(f"{part.name}.npy", "w", force_zip64=True) as file:
                    np.save(file, value, allow_pickle=False)
            else:
                described[part.name] = asdict(value) if isinstance(value, Columns) else value
        archive.writestr("run.json", json.dumps(described))


def load_run(path: Path) -> Run:
    """The run in a file of this format or an earlier one."""
    try:
        with ZipFile(path) as archive:
            parts = json.loads(archive.read("run.json"))
            if (version := parts.pop("format_version")) > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format {version}, and this version reads up to {FORMAT_VERSION}. "
                    "Upgrade lightning-topics."
                )
            for member in map(Path, archive.namelist()):
                if member.suffix == ".parquet":
                    parts[member.stem] = pd.read_parquet(BytesIO(archive.read(member.name)))
                elif member.suffix == ".npy":
                    parts[member.stem] = np.load(BytesIO(archive.read(member.name)), allow_pickle=False)
        # Parquet keeps no rows of a table without columns, and gives lists back as arrays.
        parts["covariates"] = parts["covariates"].reindex(parts["documents"].index)
        for table in parts["stability"], parts["comparison"]:
            table["words"] = table["words"].map(str.split if version == 1 else list)
        if version == 1:
            parts = _from_format_1(parts)
        return Run(**parts | {"columns": Columns(**parts["columns"])})
    except (BadZipFile, KeyError, TypeError, json.JSONDecodeError):
        raise InputError(
            f"{path} is damaged, or was not written by `explore`. Run `explore` again, into another folder."
        ) from None


def _from_format_1(parts: dict[str, Any]) -> dict[str, Any]:
    """Format 1 wrote derived values over the settings, had no phrases, and placed any text with a word."""
    settings = parts.pop("settings")
    columns = {role: settings[f"{role}_column"] for role in ("group", "time", "cluster")}
    references = dict(pair.split("=", 1) for pair in settings["reference"])
    documents, passages = parts["documents"], parts["passages"]
    return parts | {
        "asked": Settings(**settings, phrases=False, keep_placeholders=True).as_dict(),
        "columns": columns | {"text": [settings["text_column"]], "references": references},
        "measured": False,
        "passage_words": settings["passage_words"],
        "documents": documents.assign(placeholder=False, placed=documents["known_words"] > 0),
        "passages": passages.assign(placed=passages["known_words"] > 0),
    }
