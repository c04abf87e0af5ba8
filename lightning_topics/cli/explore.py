"""`explore` and `report`."""

from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table
from rich.text import Text

from lightning_topics.analysis.exploration import Exploration
from lightning_topics.analysis.settings import Settings
from lightning_topics.exploration.folder import EDITS, PAGE
from lightning_topics.exploration.pipeline import explore, rebuild_report
from lightning_topics.tables.columns import listing


def explore_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics explore",
        description="From a table of texts to a report on what is said, by whom, when, and how surely.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "source",
        metavar="FILE",
        nargs="?",
        help="CSV, TSV, Excel, Parquet, JSON Lines or text; or a folder of texts",
    )
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in that folder")
    parser.add_argument("--config", type=Path, help="an earlier run's config.yaml; flags override it")
    for option in fields(Settings):
        kind, description = option.metadata["kind"], option.metadata["help"]
        form: dict[str, Any] = {
            "type": kind,
            "metavar": "N" if kind is int else "COLUMN" if "column" in option.name else "TEXT",
        }
        if kind is bool:
            form = {"action": "store_true"}
        elif option.default == ():
            form |= {"nargs": "+", "action": "extend"}
        elif option.default is not None:
            description += f" (default: {option.default})"
        parser.add_argument(f"--{option.name}", default=None, help=description, **form)

    given = {name: value for name, value in vars(parser.parse_args(args)).items() if value is not None}
    chosen = (_read_config(given.pop("config")) if "config" in given else {}) | given
    if "source" not in chosen:
        parser.error("name the FILE to explore, before the flags")
    _show(explore(**chosen), Path(chosen["out"]))


def report_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics report",
        description=f"Rebuild a run's report and tables, with the names, merges and hiding of its {EDITS}.",
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="a folder that `explore` wrote")
    folder = parser.parse_args(args).folder
    _show(rebuild_report(folder), folder)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(path.read_text("utf-8-sig"))
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(config, dict):
        raise ValueError(f"{path} must hold lines such as `text_column: text`.")
    if unknown := config.keys() - {"source", *(option.name for option in fields(Settings))}:
        raise ValueError(f"{path} holds {listing(unknown)}, which `explore` has no flag for.")
    return config


def _show(exploration: Exploration, folder: Path) -> None:
    table = Table("Topic", "Share", "Returns", "Top words", box=SIMPLE_HEAD)
    for column in table.columns[:3]:
        column.justify = "right"
    topics = exploration.topics.query("not hidden").sort_values("share", ascending=False, kind="stable")
    for row in topics.itertuples():
        name = f"{row.name}: " if row.topic in exploration.edits.names else ""
        returns = "–" if pd.isna(row.stability) else f"{row.stability:.0%}"
        table.add_row(str(row.topic), f"{row.share:.1%}", returns, Text(name + row.words))
    console = Console(highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)
    print(f"To name, merge or hide topics, edit {folder / EDITS} and run: lightning-topics report {folder}")
    print(f"Report: {folder / PAGE}")
