"""All that fitting produced, and its file. A report is rebuilt from this alone."""

import json
from dataclasses import asdict, dataclass, fields
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from lightning_topics.analysis.settings import Settings

FORMAT_VERSION = 1


@dataclass
class Run:
    """Saved as a zip of JSON, Parquet and NumPy files, none of which holds pickled code."""

    settings: Settings
    source: str  # the input's file name, without its folder
    versions: dict[str, str]
    notes: list[str]
    vocabulary: list[str]
    theme_error: float | None
    documents: pd.DataFrame  # as in Study, with `known_words`
    covariates: pd.DataFrame
    passages: pd.DataFrame  # as in Study, with `known_words`
    stability: pd.DataFrame
    themes: pd.DataFrame
    comparison: pd.DataFrame
    proportions: np.ndarray  # (passages, topics)
    word_scores: np.ndarray  # (topics, words) relevance
    npmi: np.ndarray  # (topics,)

    def save(self, path: Path) -> None:
        described = {"format_version": FORMAT_VERSION, "settings": asdict(self.settings)}
        with ZipFile(path, "w") as archive:
            for part in fields(self):
                value = getattr(self, part.name)
                if part.type is pd.DataFrame:
                    archive.writestr(
                        f"{part.name}.parquet", value.to_parquet(index=False, compression="zstd")
                    )
                elif part.type is np.ndarray:
                    with archive.open(f"{part.name}.npy", "w", force_zip64=True) as file:
                        np.save(file, value, allow_pickle=False)
                else:
                    described.setdefault(part.name, value)
            archive.writestr("run.json", json.dumps(described))

    @classmethod
    def load(cls, path: Path) -> "Run":
        try:
            with ZipFile(path) as archive:
                parts = json.loads(archive.read("run.json"))
                if (version := parts.pop("format_version")) > FORMAT_VERSION:
                    raise ValueError(
                        f"{path} has format {version}, and this version reads up to {FORMAT_VERSION}. "
                        "Upgrade lightning-topics."
                    )
                for part in fields(cls):
                    if part.type is pd.DataFrame:
                        parts[part.name] = pd.read_parquet(BytesIO(archive.read(f"{part.name}.parquet")))
                    elif part.type is np.ndarray:
                        parts[part.name] = np.load(
                            BytesIO(archive.read(f"{part.name}.npy")), allow_pickle=False
                        )
            return cls(**parts | {"settings": Settings(**parts["settings"])})
        except (BadZipFile, KeyError, TypeError, json.JSONDecodeError):
            raise ValueError(
                f"{path} is damaged, or was not written by `explore`. Run `explore` again."
            ) from None
