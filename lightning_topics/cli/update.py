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

    from lightning_topics.jobs.results import open_run
    from lightning_topics.jobs.update import update

    given.run = open_run(given.run)
    found = update(**vars(given)).tables
    if len(found.run.documents) > len(given.run.run.documents):
        _show_changes(found)
    if found.coded and found.run.code_cells()[found.run.waves == found.run.waves[-1]].isna().all():
        print(
            f"To correct the new rows' categories, code a sample of them: lightning-topics sample {given.out}"
        )
    print(f"Report: {Path(given.out) / 'report.html'}")


def _show_changes(found: "Tables") -> None:
    from lightning_topics.run.news import news, trend

    about, steps = news(found), trend(found)
    print(f"{about.sides} {about.mix}".strip())
    changes = found.changes[
        (found.changes["verdict"] != "") & ~found.changes["topic"].isin(found.naming.hidden)
    ]
    changes = changes.sort_values(["new", "same_mix_change"], ascending=False)
    columns = {
        "Topic": changes["topic"].map(str),
        "<": changes["verdict"],
        "<Name": changes["name"],
        "Before": [shown(share, ".1%") for share in changes["before"]],
        "Latest": [shown(share, ".1%") for share in changes["after"]],
        f"Points, {f'same {about.held_fixed}' if about.held_fixed else 'change'} (95%)": [
            " to ".join(shown(100 * end, "+.1f") for end in ends)
            for ends in changes[["same_mix_low", "same_mix_high"]].to_numpy()
        ],
    }
    if len(steps.columns) > 2:
        columns["<Trend, %"] = [
            " ".join(shown(100 * share, ".1f") for share in steps.loc[topic]) for topic in changes["topic"]
        ]
    if len(changes):
        print_table(list(columns), zip(*columns.values(), strict=True))
        if len(steps.columns) > 2:
            print(f"The trend is of {'; '.join(steps.columns)}.")
    if not found.changes["new"].any():
        print("The new rows hold no subject that the run lacked.")
    print(about.untested or f"No {'other ' * bool(len(changes))}topic changed by more than chance explains.")
