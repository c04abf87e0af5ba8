"""Users' labels, made safe to show."""

import html
import unicodedata
from typing import Protocol

import pandas as pd


class Hierarchy(Protocol):
    """What the figures read of a model's `tables()`."""

    ranks: list[int]
    modes: list[str]
    topic_mode: str
    errors: list[float]

    def factor(self, level: int, mode: str) -> pd.DataFrame: ...

    def profile(self, level: int, mode: str) -> pd.DataFrame: ...

    def parents(self, level: int, mode: str) -> pd.DataFrame: ...

    def topics(self, level: int, n: int = 10) -> pd.DataFrame: ...


def topic_name(level: int, topic: object) -> str:
    return f"{level}.{topic}"


def topic_labels(tables: Hierarchy, level: int, words: int) -> list[str]:
    """Each topic's leading words. Where the topic mode has no labels, they are its leading indices."""
    leading = tables.topics(level, words)[f"top_{tables.topic_mode}"]
    return [", ".join(printable(word, 24) for word in topic) or "(unused)" for topic in leading]


def printable(label: object, longest: int = 40) -> str:
    """Short, on one line, and without the control characters that a terminal would obey."""
    text = str(label)
    text = text if len(text) <= longest else text[: longest - 3] + "..."
    return "".join(" " if unicodedata.category(mark) in ("Cc", "Cs", "Zl", "Zp") else mark for mark in text)


def plotted(label: object, longest: int = 40) -> str:
    """For plotly, which reads tags, entities, %{templates} and $TeX$ in any text."""
    return html.escape(printable(label, longest), quote=False).replace("%", "&#37;").replace("$", "&#36;")
