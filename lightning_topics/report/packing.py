"""Data as the page carries it."""

import base64
import json
import math
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.run.tables.declared import Tables

View = dict[str, Any]
Rows = dict[str, np.ndarray]  # some rows of a table, by column


def pack(content: View) -> str:
    """JSON, gzipped, in base64: half the size, and with no character that means anything in HTML.

    A `text` of the content is most of the work and seldom changes with an edit, so its part is kept.
    """
    start, begun = _begun(tuple(content.get("text", ())))
    stream, rest = begun.copy(), _json({name: own for name, own in content.items() if name != "text"})
    return base64.b64encode(start + stream.compress(rest[1:]) + stream.flush()).decode()


@lru_cache(5)  # a page tries a few samples
def _begun(texts: tuple[str, ...]) -> tuple[bytes, Any]:
    stream = zlib.compressobj(5, wbits=31)
    return stream.compress(_json({"text": texts})[:-1] + b"," if texts else b"{"), stream


def _json(content: View) -> bytes:
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="replace")


def rounded(value: float) -> float | None:
    """Five significant digits, and None for NaN."""
    return None if math.isnan(value) else float(f"{value:.5g}")


def all_rounded(values: Iterable[float]) -> list[float | None]:
    return [rounded(value) for value in values]


def figures(row: Mapping[str, float], names: Iterable[str]) -> View:
    return {name: rounded(row[name]) for name in names}


def base_view(tables: Tables, documents: int, effective: float) -> View:
    """What a figure rests on. Only a weighted run shows an effective base."""
    return {
        "documents": int(documents),
        "effective": rounded(effective) if tables.run.columns.weight else None,
    }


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
