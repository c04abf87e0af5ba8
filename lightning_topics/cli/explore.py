"""`explore` and `report`. Their flags are parsed before anything slow is imported."""

import math
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lightning_topics.cli.terminal import print_table, shown
from lightning_topics.run.settings import flags, kind_of

if TYPE_CHECKING:
    from lightning_topics.run.exploration import Exploration

# The setting that opens each section of the help.
_SECTIONS = {
    "text_column": "columns",
    "num_topics": "topics",
    "passage_words": "texts",
    "date_format": "the file",
    "language": "words",
}
_ONE_AT_A_TIME = ("text_column", "language")  # FILE may follow these
_CONFUSIONS = 5


def explore_command(args: list[str]) -> None:
    parser = _explore_parser()
    chosen = vars(parser.parse_args(args))
    if "config" in chosen:
        from lightning_topics.run.config_file import read_config

        chosen = read_config(chosen.pop("config"), chosen)
    if "source" not in chosen:
        parser.error("name the FILE to explore, before the flags")

    from lightning_topics.jobs.explore import explore

    show(explore(**chosen), Path(chosen["out"]))


def report_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics report",
        description="Rebuild a run's report and tables, with the names, merges and hiding of its edits.yaml.",
    )
    parser.add_argument("out", metavar="DIR", type=Path, help="a folder that `explore` wrote")
    parser.add_argument(
        "--codes", metavar="FILE", help="a filled sheet from `sample`; the run keeps its codes"
    )
    parser.add_argument("--overwrite", action="store_true", help="let it change the codes of another sheet")
    parser.add_argument(
        "--encoding", metavar="NAME", default=SUPPRESS, help="of the sheet, if it is a CSV file"
    )
    parser.add_argument("--sheet", metavar="NAME", default=SUPPRESS, help="the one to read, in a workbook")
    given = vars(parser.parse_args(args))

    from lightning_topics.jobs.explore import rebuild_report

    found = rebuild_report(**given, progress=True)
    print("\n".join(found.edits.summary() + found.cautions))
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


def show(found: "Exploration", folder: Path) -> None:
    _show_topics(found)
    if len(found.counts):
        _show_counts(found)
    if found.agreement:
        _show_agreement(found, found.agreement)
    if found.coded:
        _show_categories(found)
    edits = folder / "edits.yaml"
    print(f"To name, merge or hide topics, edit {edits} and run: lightning-topics report {folder}")
    print(f"Report: {folder / 'report.html'}")


def _show_topics(found: "Exploration") -> None:
    """A codebook's entries in their order, then the largest topics first."""
    topics = found.topics.query("not hidden").sort_values("share", ascending=False, kind="stable")
    topics = topics.sort_values(
        "topic", key=lambda topic: topic.clip(upper=len(found.run.codebook.names)), kind="stable"
    )
    tested = len(found.run.refits.stability) > 0
    rows = [
        [
            str(row.topic),
            f"{row.share:.1%}",
            f"{row.documents:,}",
            *[shown(row.stability, ".0%")] * tested,
            f"{row.name}: " * (row.topic in found.named)
            + (", ".join(found.top_words[row.topic]) or "not discussed"),
        ]
        for row in topics.itertuples()
    ]
    if found.unplaced:
        rows.append(["none", "", f"{found.unplaced:,}", *[""] * tested, "These fit no topic."])
    print_table(["Topic", "Share", "Documents", *["Stability"] * tested, "<Top words"], rows)
    weighted = f", weighted by {found.run.columns.weight!r}" * bool(found.run.columns.weight)
    print(f"Share is a topic's part of all the texts{weighted}. Documents counts those in which it leads.")
    if tested:
        print("Stability is how often it came back when fitted again to a random four fifths of them.")


def _show_counts(found: "Exploration") -> None:
    rows = [
        [
            str(row.num_topics),
            f"{row.held_out:.3f} ± {row.held_out_error:.3f}" if row.held_out else "best",
            f"{row.npmi:.2f}",
            f"{row.diversity:.0%}",
            shown(row.stability, ".0%"),
            "recommended" * row.recommended,
        ]
        for row in found.counts.itertuples()
    ]
    print_table(["Topics", "Held-out fit", "Coherence", "Diversity", "Stability", "<"], rows)
    counts = found.counts["num_topics"]
    best = counts[found.counts["recommended"]].item()
    print(f"Recommended: {best} topics, the fewest that predict unseen documents about as well as any.")
    if best == counts.max():
        print("That is the largest count tried, so more may do better still.")


def _show_categories(found: "Exploration") -> None:
    rows = [
        [
            row.category,
            shown(row.share, ".1%"),
            "–" if math.isnan(row.low) else f"{row.low:.1%} to {row.high:.1%}",
            f"{row.coded:,}",
            shown(row.recall, ".0%"),
            shown(row.precision, ".0%"),
        ]
        for row in found.coder.sort_values(["share", "coded"], ascending=False).itertuples()
    ]
    print_table(["<Category", "Share", "95% interval", "Coded", "Recall", "Precision"], rows)
    print("A share counts the coder's answers for every row, corrected by its mistakes on the coded rows.")


def _show_agreement(found: "Exploration", overall: dict[str, float]) -> None:
    from lightning_topics.analysis.categories.agreement import NO_CODE

    print(
        f"The topics agree with the codes on {overall['agreement']:.0%} of the "
        f"{overall['rows']:,} coded rows (Cohen's kappa {shown(overall['kappa'], '.2f')})."
    )
    if (found.check["matched_by"] == "rows").any():
        print(
            "A topic that is not named after a code counts as its rows' commonest code. "
            f"With each row left out of that choice, the agreement is {overall['held_out']:.0%}."
        )
    for row in found.confusions.head(_CONFUSIONS).itertuples():
        topic = (
            "a topic that stands for no code"
            if row.tagged_as == NO_CODE
            else f"the topic of {row.tagged_as!r}"
        )
        print(f"  {row.documents:,} coded {row.code!r} have {topic}")
