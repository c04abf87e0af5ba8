"""`update`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

from lightning_topics.cli.apply import add_file_flags
from lightning_topics.cli.terminal import print_table, shown

if TYPE_CHECKING:
    from lightning_topics.run.tables.declared import Tables


def update_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics update",
        description="Add new rows to a run. Its topics stay as they are, and new subjects become new topics.",
        allow_abbrev=False,
    )
    parser.add_argument("run", metavar="RUN", help="a folder that `explore` or `update` wrote")
    parser.add_argument("source", metavar="FILE", help="the new rows; those that RUN holds count once")
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder of the new run")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in that folder")
    parser.add_argument(
        "--id_column", metavar="COLUMN", help="tells the rows that RUN holds; by default a plain id"
    )
    parser.add_argument("--all_new", action="store_true", help="FILE holds no earlier row, so add them all")
    parser.add_argument("--bin_size", metavar="SIZE", help="of the periods; by default the run's")
    other = add_file_flags(parser)
    other.add_argument("--date_format", metavar="FORMAT", help="as for strptime; or excel")
    other.add_argument("--missing", metavar="VALUE", nargs="+", action="extend", help="more marks of a blank")
    given = parser.parse_args(args)

    from lightning_topics.jobs.update import update

    found = update(**vars(given)).tables
    _show_changes(found)
    if found.coded and found.run.code_cells()[found.run.waves == found.run.waves[-1]].isna().all():
        print(
            f"To correct the new rows' categories, code a sample of them: lightning-topics sample {given.out}"
        )
    print(f"Report: {Path(given.out) / 'report.html'}")


def _show_changes(found: "Tables") -> None:
    changes = found.changes[~found.changes["topic"].isin(found.naming.hidden)]
    news = changes[changes["new"] | changes["clear"]].sort_values(["new", "change"], ascending=False)
    rows = [
        [
            str(row.topic),
            "new" if row.new else "rose" if row.change > 0 else "fell",
            row.name,
            shown(row.before, ".1%"),
            shown(row.after, ".1%"),
            f"{shown(100 * row.low, '+.1f')} to {shown(100 * row.high, '+.1f')}",
        ]
        for row in news.itertuples()
    ]
    if rows:
        print_table(["Topic", "<", "<Name", "Before", "New rows", "Change, points (95%)"], rows)
    if not news["new"].any():
        print("The new rows hold no subject that the run lacked.")
    print(f"No {'other ' * bool(rows)}topic changed by more than chance explains.")
