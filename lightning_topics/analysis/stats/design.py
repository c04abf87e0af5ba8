"""Covariates as the columns of one regression, less those that cannot be estimated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.stats.means import as_weights
from lightning_topics.analysis.stats.pooling import in_order, pooled
from lightning_topics.analysis.stats.regression import pivotal_clusters
from lightning_topics.errors import InputError
from lightning_topics.notes import Note
from lightning_topics.tables.columns import listing

MAX_TERMS = 200
_FEW_CLUSTERS = 20
_LISTED = 5


class Term(NamedTuple):
    name: str  # party[Republican], or age
    covariate: str
    level: str | None  # None for a number
    reference: str | None
    documents: int
    spread: float  # the standard deviation of its values
    clustered: bool
    alone: tuple[str, ...] = ()  # of the level and its reference, those that are one cluster or one document
    reference_documents: int = 0


class Estimand(NamedTuple):
    """One thing to estimate: a level against another of the same covariate, or one unit more of a number."""

    term: Term
    weights: np.ndarray  # (columns,) over the design's coefficients
    no_interval: str  # why it can have none, or ""
    estimable: bool = True


@dataclass(eq=False)
class Design:
    rows: np.ndarray  # (documents,) which are in the regression
    matrix: np.ndarray  # (rows, columns): a constant, any periods, and last the terms, all standardised
    clusters: np.ndarray | None  # (rows,) codes from 0
    weights: np.ndarray  # (rows,) all above 0
    terms: list[Term] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    within_periods: bool = False
    cluster_name: str = ""  # of the column. A note never quotes its values, which may be people's addresses
    # With `within_periods`: for each covariate and level, the periods in which it has a document.
    periods: dict[tuple[str, str | None], set[Any]] = field(default_factory=dict)
    levels: dict[str, pd.Series] = field(default_factory=dict)  # each covariate of labels, in `rows`
    replan: Callable[..., "Design"] | None = None  # `plan_effects` on the same columns, given new `weights`
    _estimands: dict[bool, list[Estimand]] = field(default_factory=dict, init=False)  # slow on many rows

    @property
    def term_columns(self) -> range:
        return range(self.matrix.shape[1] - len(self.terms), self.matrix.shape[1])

    def units(self, clustered: bool) -> np.ndarray:
        """(rows,) codes of what is taken to be independent: the clusters, or else the documents."""
        return self.clusters if clustered and self.clusters is not None else np.arange(len(self.matrix))

    def within(self, documents: np.ndarray) -> "Design":
        """The design of only these (documents,), which may have lost levels or whole covariates."""
        if self.replan is None or documents[self.rows].all():
            return self
        weights = np.zeros(len(documents))
        weights[self.rows] = self.weights
        return self.replan(weights=weights * documents)

    def influences(self) -> np.ndarray:
        """(columns, rows): each coefficient as a weighted sum of the rows' outcomes."""
        weighted = self.matrix.T * self.weights
        return np.linalg.solve(weighted @ self.matrix, weighted)

    def contrasts(self, all_pairs: bool = False) -> list[Estimand]:
        """Each term. With `all_pairs`, also each pair of levels of which neither is the reference."""
        if all_pairs not in self._estimands:
            self._estimands[all_pairs] = self._contrasts(all_pairs)
        return self._estimands[all_pairs]

    def _contrasts(self, all_pairs: bool) -> list[Estimand]:
        columns = np.eye(self.matrix.shape[1])[self.term_columns]
        found = [(term, column / term.spread) for term, column in zip(self.terms, columns, strict=True)]
        if all_pairs:
            found += [
                (_against(second, first), weights - first_weights)
                for (first, first_weights), (second, weights) in combinations(found, 2)
                if first.covariate == second.covariate
            ]
        weights = np.array([weights for _, weights in found])
        scaled = self.matrix * np.sqrt(self.weights)[:, None]
        pivotal = {
            clustered: pivotal_clusters(scaled, self.units(clustered), weights)
            for clustered in {term.clustered for term in self.terms}
        }
        return [
            Estimand(term, weights, self._no_interval(term, pivotal[term.clustered][place]), self._meet(term))
            for place, (term, weights) in enumerate(found)
        ]

    def _meet(self, term: Term) -> bool:
        """Whether a level and its reference share a period.

        The regression would also link two that never meet, through a chain of other levels. That takes each
        difference along the chain to hold in all periods, which no document shows.
        """
        if (term.covariate, term.level) not in self.periods:
            return True
        return bool(self.periods[term.covariate, term.level] & self.periods[term.covariate, term.reference])

    def _no_interval(self, term: Term, pivotal: np.ndarray) -> str:
        unit = self.cluster_name if term.clustered else "document"
        if not self._meet(term):
            return f"{term.level} and {term.reference} share no period"
        if term.alone:
            verb = "has" if len(term.alone) == 1 else "each have"
            return f"{' and '.join(term.alone)} {verb} only one {unit}"
        if not len(pivotal):
            return ""
        held = ["period"] * self.within_periods
        held += dict.fromkeys(other.covariate for other in self.terms if other.covariate != term.covariate)
        fixed = f"among documents of the same {' and '.join(held)}, " if held else ""
        return f"{fixed}the comparison hangs entirely on a single {unit}"


def _against(term: Term, other: Term) -> Term:
    """A level against another, from the two terms that compare them with the reference."""
    alone = [one.level for one in (term, other) if one.level is not None and one.level in one.alone]
    return term._replace(reference=other.level, reference_documents=other.documents, alone=tuple(alone))


def plan_effects(
    covariates: pd.DataFrame,
    clusters: pd.Series | None = None,
    references: Mapping[str, str] | None = None,
    periods: pd.Series | None = None,
    weights: Any = None,
) -> Design:
    """The design for float columns (numbers) and other columns (labels), with notes on what is left out.

    With `periods`, each gets its own intercept. A document that lacks a covariate, its cluster or its period,
    or whose weight is 0, is left out. So is a covariate that does not vary, that has a level for nearly every
    document, or that follows from those before it.
    """
    references, notes = references or {}, list[Note]()
    weights = as_weights(weights, len(covariates))
    if clusters is not None and clusters.nunique() < 2:
        notes.append(Note(f"Effects are not clustered: {clusters.name!r} has fewer than two values."))
        clusters = None
    if periods is not None and periods.nunique() > MAX_TERMS:
        raise InputError(
            f"within_periods with {periods.nunique():,} periods is past the limit of {MAX_TERMS}. "
            "Choose a larger bin_size."
        )
    columns = {}
    for name in covariates:
        column, said = _usable(covariates[name], name, references.get(name))
        notes += said
        if column is not None:
            columns[name] = column

    while columns:  # leaving a covariate out can bring back the rows that lacked it
        needed = [column for column in (*columns.values(), clusters, periods) if column is not None]
        whole = np.all([column.notna() for column in needed], axis=0)
        design = _bare_design(whole & (weights > 0), clusters, periods, weights)
        if failure := _add_terms(design, columns, clusters, references):
            del columns[failure[0]]
            notes.append(Note(f"{failure[0]!r} is left out of the effects: {failure[1]}."))
            continue
        if not whole.all():
            names = listing(dict.fromkeys(column.name for column in needed if column.isna().any()))
            lost = f"{(~whole).sum():,} of the documents"
            notes.append(Note(f"Left out of the effects for a missing value in {names}: {lost}."))
        bases = {term.covariate: term.reference for term in design.terms if term.reference is not None}
        design.levels = {name: columns[name][design.rows] for name in bases}
        design.replan = partial(plan_effects, covariates, clusters, bases, periods)
        if periods is not None and design.within_periods:
            for name, labels in design.levels.items():
                met = periods[design.rows].groupby(labels.to_numpy()).unique()
                design.periods |= {(name, level): set(own) for level, own in met.items()}
        design.notes = notes + _cautions(design)
        return design
    return Design(np.zeros(len(covariates), bool), np.ones((0, 1)), None, np.ones(0), notes=notes)


def _usable(column: pd.Series, name: str, reference: str | None) -> tuple[pd.Series | None, list[Note]]:
    if not pd.api.types.is_float_dtype(column):
        return pooled(column, name, reference)
    if column.nunique() < 2:
        return None, [
            Note(f"{name!r} is left out: it has fewer than two values, so there is nothing to compare.")
        ]
    return column, []


def _bare_design(
    rows: np.ndarray, clusters: pd.Series | None, periods: pd.Series | None, weights: np.ndarray
) -> Design:
    design = Design(rows, np.ones((rows.sum(), 1)), None, weights[rows])
    if clusters is not None:
        design.clusters, design.cluster_name = pd.factorize(clusters[rows])[0], str(clusters.name)
    if periods is not None and periods[rows].nunique() > 1:
        intercepts = pd.get_dummies(periods[rows], drop_first=True).to_numpy(float)
        design.matrix, design.within_periods = _extended(design.matrix, intercepts), True
    return design


def _add_terms(
    design: Design, columns: dict[str, pd.Series], clusters: pd.Series | None, references: Mapping[str, str]
) -> tuple[str, str] | None:
    """Stops at the first covariate that cannot join the design, and returns its name and the reason."""
    for name, column in columns.items():
        values = column[design.rows]
        if values.nunique() < 2:
            return name, "it does not vary among the documents that have the other columns"
        clustered = clusters is not None and clusters.name != name
        if pd.api.types.is_float_dtype(values):
            block = values.to_numpy()[:, None]
            terms = [Term(name, name, None, None, len(values), float(block.std()), clustered)]
        else:
            codes = design.clusters if clustered else None
            block, terms = _indicators(values, name, references.get(name), codes)
        if len(design.terms) + len(terms) > MAX_TERMS:
            return name, f"its levels pass the limit of {MAX_TERMS} terms"
        matrix = _extended(design.matrix, block)
        if len(matrix) <= matrix.shape[1]:
            return name, f"{len(matrix)} documents are too few for {matrix.shape[1] - 1} terms"
        if np.linalg.eigvalsh(matrix.T @ matrix / len(matrix))[0] < 1e-9:
            earlier = ["the periods"] * design.within_periods + [
                repr(term.covariate) for term in design.terms
            ]
            names = ", ".join(dict.fromkeys(earlier))
            return name, f"it is collinear with {names}, so their effects cannot be told apart"
        design.matrix, design.terms = matrix, design.terms + terms
    return None


def _extended(matrix: np.ndarray, block: np.ndarray) -> np.ndarray:
    return np.hstack([matrix, (block - block.mean(0)) / block.std(0)])


def _indicators(
    labels: pd.Series, name: str, reference: str | None, clusters: np.ndarray | None
) -> tuple[np.ndarray, list[Term]]:
    levels = in_order(labels)
    codes = pd.Index(levels).get_indexer(labels)
    sizes = np.bincount(codes)
    spans = sizes if clusters is None else pd.Series(clusters).groupby(codes).nunique().to_numpy()
    # If each level lies inside one cluster, the clusters themselves are compared, and are not clustered on.
    clustered = clusters is not None and bool(spans.max() > 1)
    alone = (spans if clustered else sizes) == 1
    if reference in levels:
        base = levels.index(reference)
    else:  # every comparison inherits the reference's uncertainty, so a thin level is passed over
        base = int((~alone & (sizes >= sizes[~alone].max(initial=0) / 10)).argmax())
    others = [code for code in range(len(levels)) if code != base]
    block = (codes[:, None] == np.array(others)).astype(float)
    return block, [
        Term(
            name=f"{name}[{levels[code]}]",
            covariate=name,
            level=levels[code],
            reference=levels[base],
            documents=int(sizes[code]),
            spread=float(spread),
            clustered=clustered,
            alone=tuple(levels[side] for side in (code, base) if alone[side]),
            reference_documents=int(sizes[base]),
        )
        for code, spread in zip(others, block.std(0), strict=True)
    ]


def _cautions(design: Design) -> list[Note]:
    lacking = [
        f"No {'interval' if estimable else 'estimate'} for {term.covariate!r}"
        + (f", {term.level} against {term.reference}" if term.level is not None else "")
        + f": {reason}."
        for term, _, reason, estimable in design.contrasts()
        if reason
    ]
    if len(lacking) > _LISTED:
        lacking[_LISTED - 1 :] = [
            f"{len(lacking) - _LISTED + 1} more comparisons have no interval, for like reasons."
        ]
    notes, name = [Note(fact, kind="detail") for fact in lacking], design.cluster_name
    if design.clusters is None:
        return notes
    if own := list(dict.fromkeys(term.covariate for term in design.terms if not term.clustered)):
        fact = (
            f"The effects of {listing(own)} are not clustered on {name!r}, which is the very thing being "
            "compared. Their intervals treat documents as independent."
        )
        notes.append(Note(fact))
    if any(term.clustered for term in design.terms) and (count := design.clusters.max() + 1) < _FEW_CLUSTERS:
        fact = (
            f"{name!r} gives only {count} clusters. With so few, the effects' intervals are wide and "
            "approximate, and a real difference can go undetected."
        )
        notes.append(Note(fact, kind="warning"))
    return notes
