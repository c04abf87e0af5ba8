"""Data as the page carries it."""

import base64
import gzip
import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

View = dict[str, Any]
Rows = dict[str, np.ndarray]  # some rows of a table, by column


def pack(content: object) -> str:
    """JSON, gzipped, in base64: half the size, and with no character that means anything in HTML."""
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 5, mtime=0)).decode()


def rounded(value: float) -> float | None:
    """Five significant digits, and None for NaN."""
    return None if math.isnan(value) else float(f"{value:.5g}")


def all_rounded(values: Iterable[float]) -> list[float | None]:
    return [rounded(value) for value in values]


def figures(row: Mapping[str, float], names: Iterable[str]) -> View:
    return {name: rounded(row[name]) for name in names}


def bands(rows: Rows | pd.DataFrame, of: str = "share") -> View:
    """A column as `share`, with the `low` and `high` of its intervals."""
    prefix = "" if of == "share" else f"{of}_"
    return {"share": all_rounded(rows[of])} | {
        end: all_rounded(rows[prefix + end]) for end in ("low", "high")
    }


def parted(table: pd.DataFrame, *keys: str) -> dict[Any, Rows]:
    """The rows for each value of the keys. Arrays are many times quicker to slice than DataFrames."""
    columns = {name: column.to_numpy() for name, column in table.items()}
    places = table.groupby(list(keys)).indices if len(table) else {}
    return {key: {name: column[own] for name, column in columns.items()} for key, own in places.items()}
