"""Printing a hierarchy of topics."""

from typing import Protocol, runtime_checkable

import pandas as pd
from lightning.pytorch import Callback, LightningModule, Trainer
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from lightning_topics.errors import InputError
from lightning_topics.figures.hierarchy import CLEAR_PARENT
from lightning_topics.figures.labels import printable, topic_name
from lightning_topics.hierarchy.data.results import HierarchyTables

# A label is listed beside a topic if it has at least this part of the leading label's weight.
_NOTABLE = 0.3


@runtime_checkable
class HasHierarchy(Protocol):
    ranks: tuple[int, ...]

    def tables(self) -> HierarchyTables: ...


class HierarchyTree(Callback):
    """Prints the tree of topics at the end of `fit`.

    Args:
        words: how many to show for each topic.
    """

    def __init__(self, words: int = 8) -> None:
        self.words = words

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if not isinstance(pl_module, HasHierarchy):
            raise InputError(
                f"HierarchyTree has no effect, since {type(pl_module).__name__} fits no hierarchy. "
                "Use TopicTable for a topic model."
            )

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and isinstance(pl_module, HasHierarchy):
            console = Console()
            # A terminal that lacks a character shows "?" for it, and the finished run does not fail.
            console.print(topic_tree(pl_module.tables(), self.words, console.encoding))


def topic_tree(tables: HierarchyTables, words: int = 8, encoding: str = "utf-8") -> Tree:
    """Each topic under its main parent, with its share and the leading labels of every mode."""
    errors = ", ".join(
        f"{error:.3f} at rank {rank}" for rank, error in zip(tables.ranks, tables.errors, strict=True)
    )
    root = Tree(Text(f"Relative error: {errors}"))
    above: dict[int, Tree] = {}
    for level in reversed(range(len(tables.ranks))):
        others = {mode: tables.top(level, mode, 3) for mode in tables.modes if mode != tables.topic_mode}
        nodes = {}
        for topic, row in tables.topics(level, words).iterrows():
            text = Text.assemble((topic_name(level, topic), "bold"), f" {row['share']:.0%}  ")
            text.append(_listed(row[f"top_{tables.topic_mode}"], encoding) or "(unused)", "bold")
            details = [
                f"{_listed([mode], encoding)}: {_listed(labels, encoding)}"
                for mode, top in others.items()
                if (labels := _notable(top[top["topic"] == topic]))
            ]
            if row["parent_weight"] < CLEAR_PARENT:
                details.append(f"{row['parent_weight']:.0%} in this parent")
            if details:
                text.append("\n" + "; ".join(details), "dim")
            nodes[topic] = (root if pd.isna(row["parent"]) else above[row["parent"]]).add(text)
        above = nodes
    return root


def _notable(top: pd.DataFrame) -> list[object]:
    return top["label"][top["weight"] >= _NOTABLE * top["weight"].max()].tolist()


def _listed(labels: list[object], encoding: str) -> str:
    return ", ".join(map(printable, labels)).encode(encoding, "replace").decode(encoding)
