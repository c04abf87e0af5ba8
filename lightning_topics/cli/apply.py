"""`apply`."""

from argparse import ArgumentParser
from dataclasses import fields
from typing import Any

from lightning_topics.cli.terminal import print_table
from lightning_topics.run.settings import kind_of
from lightning_topics.tables.options import FileOptions


def apply_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics apply",
        description="Tag the rows of a new file with a run's topics, under the names in its edits.yaml.",
        allow_abbrev=False,
    )
    parser.add_argument("run", metavar="RUN", help="a folder that `explore` wrote")
    parser.add_argument("source", metavar="FILE", help="the new rows, in any form that `explore` reads")
    parser.add_argument("--out", metavar="CSV", required=True, help="the file to write")
    parser.add_argument("--overwrite", action="store_true", help="replace that file, unless it is an input")
    add_file_flags(parser)
    given = vars(parser.parse_args(args))

    from lightning_topics.jobs.apply import apply

    counts = apply(**given).counts
    rows = [
        [str(row.topic), row.name, *_cells(row)] for row in counts.iloc[:-1].query("not hidden").itertuples()
    ]
    if counts["hidden"].any():
        rows.append(["", "(hidden topics)", *_cells(counts[counts["hidden"]].sum(numeric_only=True))])
    rows.append(["", "(no topic)", *_cells(counts.iloc[-1])])
    print_table(["Topic", "<Name", "New rows", "", "The run's", ""], rows)
    print(f"Tagged rows: {given['out']}")


def add_file_flags(parser: ArgumentParser) -> Any:
    other = parser.add_argument_group("where the file differs from the run's input")
    other.add_argument("--text_column", metavar="COLUMN", action="append", help="repeat it to join several")
    for flag in fields(FileOptions):
        about = flag.metadata
        other.add_argument(f"--{flag.name}", metavar=about["value"], type=kind_of(flag), help=about["help"])
    other.add_argument("--embeddings", metavar="NAME", help="the column of vectors, or the encoder's folder")
    return other


def _cells(row: Any) -> list[str]:
    return [
        f"{row.documents:,.0f}",
        f"{row.fraction:.1%}",
        f"{row.run_documents:,.0f}",
        f"{row.run_fraction:.1%}",
    ]
