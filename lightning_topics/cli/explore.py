"""`explore` and `report`. Their flags are parsed before anything slow is imported."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from lightning_topics.run.settings import flags, kind_of

# The setting that opens each section of the help.
_SECTIONS = {
    "text_column": "columns",
    "num_topics": "topics",
    "passage_words": "texts",
    "date_format": "the file",
    "language": "words",
}
_ONE_AT_A_TIME = ("text_column", "language")  # repeated for several values, so that FILE may follow them


def explore_command(args: list[str]) -> None:
    parser = _explore_parser()
    chosen = vars(parser.parse_args(args))
    if "config" in chosen:
        from lightning_topics.run.config_file import read_config

        chosen = read_config(chosen.pop("config"), chosen)
    if "source" not in chosen:
        parser.error("name the FILE to explore, before the flags")

    from lightning_topics.cli.summary import show
    from lightning_topics.jobs.explore import explore

    show(explore(**chosen).tables, Path(chosen["out"]))


def report_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics report",
        description="Rebuild a run's report and tables, with the names, merges and hiding of its edits.yaml.",
    )
    parser.add_argument("out", metavar="DIR", type=Path, help="a folder that `explore` wrote")
    parser.add_argument(
        "--codes",
        metavar="FILE",
        action="append",
        help="a filled sheet from `sample`, whose codes the run keeps; repeat it for several",
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="take codes that clash with another sheet's or look misspelt"
    )
    parser.add_argument(
        "--encoding", metavar="NAME", default=SUPPRESS, help="of the sheet, if it is a CSV file"
    )
    parser.add_argument("--sheet", metavar="NAME", default=SUPPRESS, help="the one to read, in a workbook")
    given = vars(parser.parse_args(args))

    from lightning_topics.cli.summary import show
    from lightning_topics.jobs.report import rebuild_report
    from lightning_topics.run.cautions import cautions

    found = rebuild_report(**given, progress=True).tables
    print("\n".join(found.edits.summary() + cautions(found)))
    show(found, given["out"])


def _explore_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "lightning-topics explore",
        usage="%(prog)s FILE --out DIR [flags]",
        description="From a table of texts to a report on what is said, by whom, when, and how surely.",
        allow_abbrev=False,
        argument_default=SUPPRESS,
    )
    parser.add_argument(
        "source", metavar="FILE", nargs="?", help="a table, an export or a text file; or a folder of them"
    )
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier run in that folder")
    parser.add_argument("--config", metavar="FILE", type=Path, help="a run's config.yaml; flags override it")
    for option in flags():
        if option.name in _SECTIONS:
            section = parser.add_argument_group(_SECTIONS[option.name])
        kind, default, description = kind_of(option), option.default, option.metadata["help"]
        form: dict[str, Any] = {"type": kind, "metavar": option.metadata["value"]}
        if kind is bool:
            form = {"action": "store_true"}
        elif isinstance(default, tuple):
            form |= (
                {"action": "append"} if option.name in _ONE_AT_A_TIME else {"nargs": "+", "action": "extend"}
            )
        if default and kind is not bool:
            description += f" (default: {default[0] if isinstance(default, tuple) else default})"
        section.add_argument(f"--{option.name}", help=description, **form)
        if default is True:
            section.add_argument(f"--no_{option.name}", dest=option.name, action="store_false", help="do not")
    return parser
