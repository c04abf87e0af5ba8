"""Which comparisons the documents allow. It needs no topics, so it is checked before training."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.design import Design, plan_effects
from lightning_topics.analysis.stats.intervals import USUAL, Intervals
from lightning_topics.analysis.stats.pooling import pooled
from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.run.parts import Columns, Run
from lightning_topics.storage.old_intervals import OLD_INTERVALS
from lightning_topics.tables.columns import listing
from lightning_topics.tables.order import as_ordered
from lightning_topics.tables.time_bins import TimeBins, bin_dates

MAX_TREND_CELLS = 200_000
_TIED_TO_TIME = 0.25


@dataclass
class Plan:
    """`used` tells which documents count. Every other field is about those alone.

    Groups that have an order, as a scale has, are an ordered Categorical.
    """

    used: np.ndarray
    groups: pd.Series | None
    bins: TimeBins | None
    clusters: pd.Series | None
    weights: np.ndarray | None
    design: Design
    notes: list[Note]
    intervals: Intervals = USUAL

    @property
    def periods(self) -> np.ndarray | None:
        """Each one's label in `bins`, or None where it has no date."""
        return None if self.bins is None else np.array([*self.bins.labels, None])[self.bins.codes]


def set_aside(documents: pd.DataFrame) -> pd.Series:
    """Why each of a `Run`'s documents is left out of the figures, or "" where it counts."""
    reasons = {
        "no answer": documents.get("no_answer", np.zeros(len(documents), bool)),
        "placeholder": documents["placeholder"],
        "duplicate": documents["duplicate"],
        "no known word": (documents["known_words"] == 0) & ~documents["placed"],
    }
    first = np.select(list(reasons.values()), range(len(reasons)), -1)
    return pd.Series(np.array([*reasons, ""], object)[first], documents.index, dtype=object)


def plan_of(run: Run) -> Plan:
    asked = run.asked["bin_size"], run.asked["within_periods"]
    plan = plan_analysis(run.documents, run.rows.covariates, run.columns, run.num_topics, *asked)
    return replace(plan, intervals=Intervals(**OLD_INTERVALS.get(run.origin.intervals, {})))


def plan_analysis(
    documents: pd.DataFrame,
    covariates: pd.DataFrame,
    columns: Columns,
    num_topics: int,
    bin_size: str | None = None,
    within_periods: bool = False,
) -> Plan:
    """The first four arguments are those of a `Run`."""
    reasons = set_aside(documents)
    used = (reasons == "").to_numpy()
    documents, notes = documents[used], []
    if wordless := (reasons == "no known word").sum():
        fact = f"Set aside as empty, or without a known word: {wordless:,} of the {len(used):,} rows."
        notes.append(Note(fact, "They stay in documents.csv, with known_words 0."))
    groups = bins = clusters = periods = None
    if columns.group:
        groups, said = pooled(_in_own_order(documents["group"], columns, columns.group), columns.group)
        notes += said
        if groups is not None and groups.isna().any():
            lost = f"{groups.isna().sum():,} of the documents"
            notes.append(
                Note(f"Left out of the figures by group for a missing value in {columns.group!r}: {lost}.")
            )
    if columns.time:
        series = 1 if groups is None else 1 + groups.nunique()
        bins, said = _bins(documents["date"].rename(columns.time), bin_size, series, num_topics)
        notes += said
    if columns.group and columns.time and (groups is None or bins is None):
        notes.append(Note("Themes are left out: they need at least two groups and two periods."))
    if columns.cluster:
        clusters = documents["cluster"].rename(columns.cluster)
        if columns.found_cluster:
            # A row without an author is a cluster of its own. No real label has a line break.
            clusters = clusters.fillna("\n" + documents.index.to_series().astype(str))
    if bins is not None:
        periods = pd.Series(bins.codes, documents.index, name=columns.time).where(bins.codes >= 0)
    weights = documents["weight"].to_numpy(float) if columns.weight else None
    if weights is not None:
        notes.append(Note(_weighting(weights, columns.weight), kind="detail"))
    within = periods if within_periods else None
    covariates = covariates[used]
    ordered = {name: _in_own_order(covariates[name], columns, name) for name in covariates}
    design = plan_effects(covariates.assign(**ordered), clusters, columns.references, within, weights)
    if periods is not None and design.terms and not within_periods:
        notes += _time_warnings(design, periods)
    return Plan(used, groups, bins, clusters, weights, design, list(dict.fromkeys(notes + design.notes)))


def _in_own_order(column: pd.Series, columns: Columns, name: str) -> pd.Series:
    labels = name in columns.orders and not pd.api.types.is_float_dtype(column)
    return as_ordered(column, columns.orders[name]) if labels else column


def _weighting(weights: np.ndarray, name: str | None) -> str:
    if not weights.any():
        raise InputError(f"Every row with a text has the weight 0 in {name!r}, so no row would count.")
    return (
        f"Figures are weighted by {name!r}. The {np.count_nonzero(weights):,} documents of positive weight "
        f"are as precise as about {weights.sum() ** 2 / (weights @ weights):,.0f} unweighted ones."
    )


def _time_warnings(design: Design, periods: pd.Series) -> list[Note]:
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
    names = listing(dict.fromkeys(tied))
    fact = f"{names} changes with the period, so its effects may be differences between times."
    return [Note(fact, "within_periods compares only documents of the same period.", "warning")]


def _bins(
    dates: pd.Series, bin_size: str | None, series: int, num_topics: int
) -> tuple[TimeBins | None, list[Note]]:
    if dates.isna().all():
        return None, [Note(f"Trends are left out: no document has a date in {dates.name!r}.")]
    bins = bin_dates(dates, bin_size)
    if len(bins.labels) < 2:
        return None, [Note(f"Trends are left out: all dates fall in one period, {bins.labels[0]}.")]
    if len(bins.labels) * series * num_topics > MAX_TREND_CELLS:
        raise InputError(
            f"{len(bins.labels):,} periods × {series} series × {num_topics} topics is past a "
            f"report's limit of {MAX_TREND_CELLS:,} points. Choose a larger bin_size, or fewer topics."
        )
    notes = []
    if undated := int(dates.isna().sum()):
        notes.append(Note(f"Left out of the trends for a missing date: {undated:,} of the documents."))
    if len(bins.labels) > 10 and len(np.unique(bins.codes[bins.codes >= 0])) < len(bins.labels) / 3:
        fact = f"Most periods from {dates.min().date()} to {dates.max().date()} are empty."
        notes.append(Note(fact, "Check the dates for strays, or choose a larger bin_size.", "warning"))
    return bins, notes
