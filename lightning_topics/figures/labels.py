"""Users' labels, made safe to show."""

import html
import unicodedata

from lightning_topics.hierarchy.data.results import HierarchyTables


def topic_name(level: int, topic: object) -> str:
    return f"{level}.{topic}"


def topic_labels(tables: HierarchyTables, level: int, words: int) -> list[str]:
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
