"""Tables for the terminal."""

import math
from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A heading that begins with < is of a column of text. Cells are printed as they are, never as markup."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=SIMPLE_HEAD)
    for heading in headings:
        text = heading.startswith("<")
        table.add_column(heading.removeprefix("<"), justify="left" if text else "right", no_wrap=not text)
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def shown(number: float, form: str) -> str:
    return "–" if math.isnan(number) else format(number, form)
