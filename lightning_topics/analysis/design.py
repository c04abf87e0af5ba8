"""Covariates as the columns of one regression, less those that cannot be estimated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.variables import in_order, pooled
from lightning_topics.text.columns import listing

MAX_TERMS = 200
_FEW_CLUSTERS = 20


class Term(NamedTuple):
    name: str  # party[Republican], or age
    covariate: str
    level: str | None  # None for a number
    reference: str | None
    documents: int
    spread: float  # the standard deviation of its values
    clustered: bool


@dataclass
class Design:
    rows: np.ndarray  # (documents,) which are in the regression
    matrix: np.ndarray  # (rows, 1 + terms): a constant, then each term centred and divided by its spread
    clusters: np.ndarray | None  # (rows,) codes from 0
    terms: list[Term] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan_effects(
    covariates: pd.DataFrame, clusters: pd.Series | None = None, references: Mapping[str, str] | None = None
) -> Design:
    """The design for float columns (numbers) and other columns (labels), with notes on what is left out.

    A document that lacks a covariate or its cluster is left out. So is a covariate that does not vary, that
    has a level for nearly every document, or that follows from those before it.
    """
    references, notes = references or {}, list[str]()
    if clusters is not None and clusters.nunique() < 2:
        notes.append(f"Effects are not clustered: {clusters.name!r} has fewer than two values.")
        clusters = None
    columns = {}
    for name in covariates:
        column, said = _usable(covariates[name], name, references.get(name))
        notes += said
        if column is not None:
            columns[name] = column

    while True:  # leaving a covariate out can bring back the rows that lacked it
        design, failure = _assemble(columns, clusters, references, len(covariates))
        if failure is None:
            break
        del columns[failure[0]]
        notes.append(f"{failure[0]!r} is left out of the effects: {failure[1]}.")
    if design.terms:
        notes += _cautions(design, columns, clusters)
    design.notes = notes
    return design


def _usable(column: pd.Series, name: str, reference: str | None) -> tuple[pd.Series | None, list[str]]:
    if not pd.api.types.is_float_dtype(column):
        return pooled(column, name, reference)
    if column.nunique() < 2:
        return None, [f"{name!r} is left out: it has fewer than two values, so there is nothing to compare."]
    return column, []


def _assemble(
    columns: dict[str, pd.Series], clusters: pd.Series | None, references: Mapping[str, str], size: int
) -> tuple[Design, tuple[str, str] | None]:
    """The design, or else the first covariate that cannot join it and the reason."""
    rows = np.ones(size, bool) if clusters is None else clusters.notna().to_numpy()
    for column in columns.values():
        rows = rows & column.notna().to_numpy()
    codes = None if clusters is None else pd.factorize(clusters[rows])[0]
    design = Design(rows, np.ones((rows.sum(), 1)), codes)
    for name, column in columns.items():
        values = column[rows]
        if values.nunique() < 2:
            return design, (name, "it does not vary among the documents that have the other covariates")
        clustered = clusters is not None and clusters.name != name
        if pd.api.types.is_float_dtype(values):
            block = values.to_numpy()[:, None]
            terms = [Term(name, name, None, None, len(values), float(block.std()), clustered)]
        else:
            block, terms = _indicators(values, name, references.get(name), codes if clustered else None)
        if len(design.terms) + len(terms) > MAX_TERMS:
            return design, (name, f"its levels pass the limit of {MAX_TERMS} terms")
        matrix = np.hstack([design.matrix, (block - block.mean(0)) / block.std(0)])
        if len(matrix) <= matrix.shape[1]:
            return design, (name, f"{len(matrix)} documents are too few for {matrix.shape[1] - 1} terms")
        if np.linalg.eigvalsh(matrix.T @ matrix / len(matrix))[0] < 1e-9:
            earlier = listing(dict.fromkeys(term.covariate for term in design.terms))
            return design, (name, f"it is collinear with {earlier}, so their effects cannot be told apart")
        design.matrix, design.terms = matrix, design.terms + terms
    return design, None


def _indicators(
    labels: pd.Series, name: str, reference: str | None, clusters: np.ndarray | None
) -> tuple[np.ndarray, list[Term]]:
    levels = in_order(labels)
    codes = pd.Index(levels).get_indexer(labels)
    sizes = np.bincount(codes)
    spans = sizes if clusters is None else pd.Series(clusters).groupby(codes).nunique().to_numpy()
    # Where each level lies inside one cluster, clustering would be on the term that is tested.
    clustered = clusters is not None and bool(spans.max() > 1)
    if reference not in levels:
        # Every comparison inherits the reference's uncertainty, so a thin level is passed over.
        sound = (spans if clustered else sizes) > 1
        reference = levels[int((sound & (sizes >= sizes[sound].max(initial=0) / 10)).argmax())]
    others = [code for code, level in enumerate(levels) if level != reference]
    block = (codes[:, None] == np.array(others)).astype(float)
    return block, [
        Term(f"{name}[{levels[code]}]", name, levels[code], reference, int(sizes[code]), spread, clustered)
        for code, spread in zip(others, block.std(0).tolist(), strict=True)
    ]


def _cautions(design: Design, columns: dict[str, pd.Series], clusters: pd.Series | None) -> list[str]:
    notes = []
    if lacking := int((~design.rows).sum()):
        needed = columns if clusters is None else columns | {str(clusters.name): clusters}
        names = listing(name for name, column in needed.items() if column.isna().any())
        notes.append(f"Left out of the effects for a missing value in {names}: {lacking:,} of the documents.")
    if clusters is None or design.clusters is None:
        return notes
    if own := list(dict.fromkeys(term.covariate for term in design.terms if not term.clustered)):
        notes.append(
            f"The effects of {listing(own)} are not clustered on {clusters.name!r}, which is the very thing "
            "being compared. Their intervals treat documents as independent."
        )
    if any(term.clustered for term in design.terms) and (count := design.clusters.max() + 1) < _FEW_CLUSTERS:
        notes.append(
            f"Warning: {clusters.name!r} gives only {count} clusters. With so few, the effects' intervals are "
            "wide and approximate, and a real difference can go undetected."
        )
    return notes
