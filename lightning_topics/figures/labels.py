"""Users' labels, made safe to show."""

import html
import unicodedata

_LONGEST = 40


def topic_name(level: int, topic: object) -> str:
    return f"{level}.{topic}"


def printable(label: object) -> str:
    """Short, on one line, and without the control characters that a terminal would obey."""
    text = str(label)
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."
    return "".join(" " if unicodedata.category(mark) in ("Cc", "Cs", "Zl", "Zp") else mark for mark in text)


def plotted(label: object) -> str:
    """For plotly, which reads tags, entities, %{templates} and $TeX$ in any text."""
    return html.escape(printable(label), quote=False).replace("%", "&#37;").replace("$", "&#36;")
