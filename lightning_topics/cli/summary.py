"""What the terminal shows of a run."""

import math
from pathlib import Path

import pandas as pd

from lightning_topics.cli.terminal import print_table, shown
from lightning_topics.cli.tone_summary import show_tone
from lightning_topics.run.asking import advice
from lightning_topics.run.tables.categories import agreement
from lightning_topics.run.tables.declared import Tables

_HINTS = 3


def show(found: Tables, folder: Path) -> None:
    if found.coded:
        _show_categories(found, folder)
    _show_topics(found)
    if len(found.counts):
        _show_counts(found)
    if agreed := agreement(found):
        _show_agreement(found, agreed.overall)
    if found.run.has_tone:
        show_tone(found)
    for hint in found.suggestions[:_HINTS].itertuples():
        which = " and ".join(map(str, hint.topics))
        rows = ", ".join(f"{row}.{passage}" for row, passage in hint.rows)
        print(f"You might {hint.action} {which or f'a topic from rows {rows}'}. {hint.reason}")
    print(f"To name, merge, split or add topics, or to code texts: lightning-topics edit {folder}")
    print(f"Report: {folder / 'report.html'}")


def _show_topics(found: Tables) -> None:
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
            f"{row.name}: " * (row.topic in found.naming.given)
            + (", ".join(found.contents.top_words[row.topic]) or "not discussed"),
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


def _show_counts(found: Tables) -> None:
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


def _show_categories(found: Tables, folder: Path) -> None:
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
    print("A share counts the model's answers for every row, corrected by its mistakes on the sample.")
    if len(found.category_changes):
        _show_changes(found.category_changes)
    if len(found.reliability):
        _show_reliability(found, folder)
    if said := advice(found):
        print(f"{said} `sample` draws rows, and `sample --teach` chooses them.")


def _show_changes(changes: pd.DataFrame) -> None:
    for row in changes[changes["clear"]].itertuples():
        change = "was not coded before" if row.new else row.verdict
        print(f"In the new rows, {row.category!r} {change}: {row.before:.1%} then, {row.after:.1%} now.")
    if changes["p_adjusted"].notna().any() and not changes["clear"].any():
        print("No category changed in the new rows by more than chance explains.")


def _show_reliability(found: Tables, folder: Path) -> None:
    overall = found.reliability.iloc[0]
    print(
        f"People agree on {overall['agreement']:.0%} of the {overall['rows']:,} rows that several coded "
        f"(Krippendorff's alpha {shown(overall['alpha'], '.2f')}). reliability.csv has each category's."
    )
    if len(found.unsettled):
        print(f"On {len(found.unsettled):,} rows the first person's code stands, until you settle them:")
        print(f"  lightning-topics sample {folder} --settle --out to-settle.xlsx")


def _show_agreement(found: Tables, overall: dict[str, float]) -> None:
    print(
        f"Where each topic is read as one category, the topics match {overall['held_out']:.0%} of the "
        f"{overall['rows']:,} coded rows. That describes the topics, and not the categories' figures."
    )
