"""Data as the page carries it."""

import base64
import gzip
import json
import math
from collections.abc import Iterable
from typing import Any

View = dict[str, Any]


def pack(content: object) -> str:
    """JSON, gzipped, in base64: half the size, and with no character that means anything in HTML."""
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 5, mtime=0)).decode()


def rounded(value: float) -> float | None:
    """Five significant digits, and None for NaN."""
    return None if math.isnan(value) else float(f"{value:.5g}")


def all_rounded(values: Iterable[float]) -> list[float | None]:
    return [rounded(value) for value in values]
