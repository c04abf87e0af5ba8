"""Which comparisons the documents allow. It needs no topics, so it is checked before training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lightning_topics.analysis.design import Design, plan_effects
from lightning_topics.analysis.pooling import pooled
from lightning_topics.analysis.settings import Settings
from lightning_topics.tables.columns import listing
from lightning_topics.tables.time_bins import TimeBins, bin_dates

MAX_TREND_CELLS = 200_000
_TIED_TO_TIME = 0.25


@dataclass
class Plan:
    used: (
        np.ndarray
    )  # (documents,) those with a known word that are not dropped; the rest is about these only
    groups: pd.Series | None
    bins: TimeBins | None
    clusters: pd.Series | None
    design: Design
    notes: list[str]


def plan_analysis(documents: pd.DataFrame, covariates: pd.DataFrame, settings: Settings) -> Plan:
    """`documents` and `covariates` are those of a `Run`."""
    wordless = (documents["known_words"] == 0) & ~documents["duplicate"]
    used = (~wordless & ~documents["duplicate"]).to_numpy()
    documents, notes = documents[used], []
    if wordless.any():
        notes.append(
            f"Set aside as empty, or without a known word: {wordless.sum():,} of the {len(used):,} "
            "rows. They stay in documents.csv, with known_words 0."
        )
    groups = bins = clusters = None
    if settings.group_column:
        groups, said = pooled(documents["group"], settings.group_column)
        notes += said
        if groups is not None and groups.isna().any():
            notes.append(
                f"Left out of the figures by group for a missing value in {settings.group_column!r}: "
                f"{groups.isna().sum():,} of the documents."
            )
    if settings.time_column:
        bins, said = _bins(documents["date"], settings, 0 if groups is None else groups.nunique())
        notes += said
    if settings.group_column and settings.time_column and (groups is None or bins is None):
        notes.append("Themes are left out: they need at least two groups and two periods.")
    if settings.cluster_column:
        clusters = documents["cluster"].rename(settings.cluster_column)
    references = dict(pair.split("=", 1) for pair in settings.reference)
    periods = None
    if bins is not None:
        periods = pd.Series(bins.codes, documents.index, name=settings.time_column).where(bins.codes >= 0)
    design = plan_effects(
        covariates[used], clusters, references, periods if settings.within_periods else None
    )
    if periods is not None and design.terms and not settings.within_periods:
        notes += _time_warnings(design, periods)
    return Plan(used, groups, bins, clusters, design, list(dict.fromkeys(notes + design.notes)))


def _time_warnings(design: Design, periods: pd.Series) -> list[str]:
    """A warning for the covariates with a term whose variance the period largely explains."""
    terms = pd.DataFrame(design.matrix[:, design.term_columns])
    within = terms.groupby(periods[design.rows].to_numpy())
    sizes = within.size() - 1
    unexplained = within.var().fillna(0).T @ sizes / max(sizes.sum(), 1)
    tied = [
        term.covariate
        for term, part in zip(design.terms, unexplained, strict=True)
        if part < 1 - _TIED_TO_TIME and term.covariate != periods.name
    ]
    if not tied or not sizes.any():
        return []
    return [
        f"Warning: {listing(dict.fromkeys(tied))} changes with the period, so its effects may be differences "
        "between times. within_periods compares only documents of the same period."
    ]


def _bins(dates: pd.Series, settings: Settings, groups: int) -> tuple[TimeBins | None, list[str]]:
    if dates.isna().all():
        return None, [f"Trends are left out: no document has a date in {settings.time_column!r}."]
    bins = bin_dates(dates, settings.bin_size)
    if len(bins.labels) < 2:
        return None, [f"Trends are left out: all dates fall in one period, {bins.labels[0]}."]
    if len(bins.labels) * (groups + 1) * (settings.num_topics or 1) > MAX_TREND_CELLS:
        raise ValueError(
            f"{len(bins.labels):,} periods × {groups + 1} series × {settings.num_topics} topics is past a "
            f"report's limit of {MAX_TREND_CELLS:,} points. Choose a larger bin_size, or fewer topics."
        )
    notes = []
    if undated := int(dates.isna().sum()):
        notes.append(f"Left out of the trends for a missing date: {undated:,} of the documents.")
    if len(bins.labels) > 10 and len(np.unique(bins.codes[bins.codes >= 0])) < len(bins.labels) / 3:
        notes.append(
            f"Warning: most periods from {dates.min().date()} to {dates.max().date()} are empty. "
            "Check the dates for strays, or choose a larger bin_size."
        )
    return bins, notes
