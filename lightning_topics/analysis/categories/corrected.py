"""Shares of people's categories in all rows, from a model's probabilities and a random sample of codes.

With f a row's probability of a category, y its code and π its chance of being coded, the outcome

    f + (y − f) / π  where the row is coded,    f  elsewhere

has the mean of y, however wrong the model is. Means and regressions of it are the corrected figures
(Angelopoulos et al. 2023; Egami et al. 2023). A better model only narrows their intervals.

The errors of a rare category often look too calm, because the few large ones were not drawn. So where the
model itself expects more error than the codes show, a part of that shortfall is added to the variance.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.agreement import precision_and_recall
from lightning_topics.analysis.categories.random_sample import coding_rates
from lightning_topics.analysis.stats.changes import share_changes
from lightning_topics.analysis.stats.design import Design, Estimand
from lightning_topics.analysis.stats.effects import Effect, effects_table, fitted_contrasts, tested
from lightning_topics.analysis.stats.means import Means, as_weights, cell_means, score_interval, sums
from lightning_topics.analysis.stats.regression import Regression
from lightning_topics.analysis.stats.trends import Cells, group_cells, one_cell, period_cells
from lightning_topics.notes import Note
from lightning_topics.tables.time_bins import TimeBins

FEWEST_CODES = 10  # in a group or period, for a corrected figure
_LEAN = 1 / 4


class Margins(NamedTuple):
    """What is added to the variance that the sample shows."""

    unseen: float = 1 / 4  # this part of the error that the model expects, and the sample lacks
    one_more: float = 0  # this part of the variance that one more miscoded row would bring
    few: float = 50  # in a sample of no more, the upper bound leans as far as Wilson's


class Corrected(NamedTuple):
    outcomes: np.ndarray  # (rows, categories)
    cells: np.ndarray  # of each sampled row, as are the next two
    parts: np.ndarray  # how far its error moves its cell's share
    stretch: np.ndarray  # what stands for 1 / π


@dataclass
class CodedSample:
    """Each has a row for each document that counts."""

    codes: pd.DataFrame  # a `code_table`
    probabilities: pd.DataFrame  # a coded row's must not have seen its own code
    waves: Any = None  # rows that arrived together, and so had one chance of being drawn
    weights: Any = None
    clusters: pd.Series | None = None
    random: bool = True  # otherwise nothing can be corrected
    # Above 0 for coded rows outside the sample: how far the row's code counts, and the sample is spared it.
    known: Any = 0.0
    margins: Margins = field(default_factory=Margins)

    @cached_property
    def notes(self) -> list[Note]:
        if not self.random or not (waiting := int(((self.rates == 0) & (self.given > 0)).sum())):
            return []
        fact = f"The categories' figures leave out {waiting:,} rows that have no coded sample yet."
        return [Note(fact, "To bring them in, code the rows that `sample` draws.")]

    @cached_property
    def coded(self) -> np.ndarray:
        """Whether a row is in the random sample."""
        return self.codes.to_numpy(bool).any(1) & (self.given > 0) & (self._open == 1)

    @cached_property
    def rates(self) -> np.ndarray:
        return coding_rates(self.coded, self.waves, (self.given > 0) * self._open)

    @cached_property
    def counted(self) -> np.ndarray:
        """The weights, with 0 in the waves that have no sample."""
        return self.given * (self.rates > 0)

    @cached_property
    def errors(self) -> np.ndarray:
        """(sampled rows, categories) y − f."""
        return self.codes[self.coded].to_numpy(float) - self._chances[self.coded]

    @cached_property
    def unseen(self) -> np.ndarray:
        """(sampled rows, categories) how far the squared errors fall short of what the model expects."""
        chances = self._chances[self.coded]
        shortfall = (chances * (1 - chances) - self.errors**2) * (1 - self.rates[self.coded])[:, None]
        return self.margins.unseen * shortfall

    def corrected(self, cells: np.ndarray, size: int) -> Corrected:
        """For rows in `size` cells. Those at −1 form one more.

        A cell's sample stands for exactly its weight that is not known, so more codes correct it no more.
        """
        cells, weights = cells % (size + 1), self.counted
        own, stands_for = cells[self.coded], weights[self.coded] / self.rates[self.coded]
        parts = stands_for / np.bincount(own, stands_for)[own]
        stretch = parts * np.bincount(cells, weights * self._open)[own] / weights[self.coded]
        corrections = sums(self.errors, own, size + 1, parts)
        outcomes, apart = corrections[cells], self._open < 1
        outcomes += self._chances
        unknown = self._open[apart, None]
        outcomes[apart] = unknown * outcomes[apart] + (1 - unknown) * self.codes[apart].to_numpy(bool)
        outcomes[self.coded] += stretch[:, None] * (self.errors - corrections[own])
        parts = stretch * weights[self.coded] / np.bincount(cells, weights)[own]
        return Corrected(outcomes, own, parts, stretch)

    @cached_property
    def _chances(self) -> np.ndarray:
        return np.ascontiguousarray(self.probabilities)

    @cached_property
    def _open(self) -> np.ndarray:
        return np.ones(len(self.codes)) - self.known

    @cached_property
    def given(self) -> np.ndarray:
        return as_weights(self.weights, len(self.codes))


def category_shares(
    sample: CodedSample, groups: pd.Series | None = None, bins: TimeBins | None = None
) -> pd.DataFrame:
    """The part of the documents that have each `category`: overall, in each `group` and in each `period`.

    `share`, `low` and `high` are blank where fewer than FEWEST_CODES of the `documents` were `coded`.
    """
    layouts = [one_cell(len(sample.codes))]
    layouts += [] if groups is None else [group_cells(groups)]
    layouts += [] if bins is None else [period_cells(bins)]
    return _shares_in(sample, layouts)


def group_shares(sample: CodedSample, groups: pd.Series) -> pd.DataFrame:
    """The rows of `category_shares` that have a group."""
    return _shares_in(sample, [group_cells(groups)])


def _shares_in(sample: CodedSample, layouts: list[Cells]) -> pd.DataFrame:
    table = pd.concat([_cell_shares(sample, cells) for cells in layouts], ignore_index=True)
    columns = ["category", "group", "period", "share", "low", "high", "documents", "effective", "coded"]
    return table.reindex(columns=columns).astype({"group": object, "period": object})


def category_summary(sample: CodedSample, tags: pd.DataFrame) -> pd.DataFrame:
    """Each category's overall share, the model's precision and recall on the sample, and `more_codes`.

    That is about how many more would halve the interval. It is blank where coding every row would not.
    """
    given = sample.codes.to_numpy(bool)
    checked = sample.coded if sample.coded.any() else given.any(1)  # other rows are easier, or harder
    table = category_shares(sample)[["category", "share", "low", "high"]]
    table = table.join(precision_and_recall(given[checked], tags.to_numpy(bool)[checked]))
    return table.assign(more_codes=_codes_to_halve(sample) if table["share"].notna().any() else np.nan)


def category_effects(sample: CodedSample, design: Design) -> pd.DataFrame:
    """As `effects_table`, with `category` for the topic."""
    table = effects_table(category_contrasts(sample, design, all_pairs=False), sample.codes.columns)
    return table.rename(columns={"topic": "category"})


def category_contrasts(sample: CodedSample, design: Design, all_pairs: bool = True) -> list[Effect]:
    """As `estimate_contrasts`. A level with too few codes has no estimate."""
    design = design.within(sample.counted > 0)
    if not design.terms:
        return []
    coded, levels = sample.coded[design.rows], design.levels
    # With the first labels as its cells, their differences are exactly those between `category_shares`.
    cells, size = np.full(len(sample.codes), -1), 0
    for labels in list(levels.values())[:1]:
        cells[design.rows], size = pd.factorize(labels)[0], labels.nunique()
    outcomes, _, _, stretch = sample.corrected(cells, size)
    inside = design.rows[sample.coded]
    influences = design.influences()[:, coded] * stretch[inside]
    sizes = {name: labels[coded].value_counts() for name, labels in levels.items()}

    effects = []
    for contrast, fit in fitted_contrasts(outcomes, design, all_pairs):
        if reason := _why_uncorrected(contrast, sample, sizes, coded.sum()):
            effects.append(tested(contrast._replace(no_interval=reason, estimable=False), fit))
            continue
        effects.append(tested(contrast, _widened(fit, sample, contrast.weights @ influences, inside)))
    return effects


def category_changes(
    sample: CodedSample, before: np.ndarray, after: np.ndarray, groups: pd.Series | None
) -> pd.DataFrame:
    """As `share_changes`, with `category` for the topic. A side with too few codes has no figure.

    A category is `new` where nobody gave it to a row before.
    """
    sides = np.select([before, after], [0, 1], -1)
    outcomes, own, _, stretch = sample.corrected(sides, 2)
    table = share_changes(
        pd.DataFrame(outcomes, columns=sample.codes.columns),
        after,
        groups,
        sample.clusters,
        sample.given * (before | after),
        widen=lambda fit, influences: _widened(fit, sample, influences[sample.coded] * stretch, slice(None)),
    ).rename(columns={"topic": "category"})
    thin = (np.bincount(own, minlength=3)[:2] < FEWEST_CODES) | (not sample.random)
    for side, blank in zip(("before", "after"), thin, strict=True):
        table[side] = np.nan if blank else table[side].clip(0, 1)
    if thin.any():
        table[table.loc[:, "change":"p_adjusted"].columns], table["clear"] = np.nan, False
    new, place = ~sample.codes[~after].any().to_numpy() & ~thin[0], table.columns.get_loc("clear")
    verdicts = np.where(table["same_mix_change"] > 0, "rose", "fell")
    table.insert(place + 1, "new", new)
    table.insert(place + 2, "verdict", np.select([new, table["clear"]], ["new", verdicts], "").astype(object))
    return table


def _widened(fit: Regression, sample: CodedSample, influences: np.ndarray, inside: Any) -> Regression:
    """One contrast's fit, with its `Margins`. `influences` are those of the sampled rows `inside`."""
    squares = np.square(influences)
    one_more = (squares**1.5).sum() / max(np.sqrt(squares).sum() / 2, 1e-300)
    added = np.maximum(squares @ sample.unseen[inside], 0) + sample.margins.one_more * one_more
    usual = np.square(sample.errors).sum(0) / max(len(sample.errors), 1)
    return fit._replace(
        errors=np.sqrt(fit.errors**2 + added),
        pooled=np.maximum(fit.pooled, np.sqrt(squares.sum() * usual)),
        freedom=np.minimum(fit.freedom, max(squares.sum() ** 2 / max(squares @ squares, 1e-300) - 1, 1)),
    )


def _why_uncorrected(contrast: Estimand, sample: CodedSample, sizes: dict[str, pd.Series], codes: int) -> str:
    term = contrast.term
    if not contrast.estimable:
        return contrast.no_interval
    if not sample.random:
        return "the codes are no random sample"
    if term.level is None:
        return f"fewer than {FEWEST_CODES} documents are coded" if codes < FEWEST_CODES else ""
    thin = [
        str(side)
        for side in (term.level, term.reference)
        if sizes[term.covariate].get(side, 0) < FEWEST_CODES
    ]
    return f"fewer than {FEWEST_CODES} documents of {' and of '.join(thin)} are coded" if thin else ""


def _cell_means(sample: CodedSample, cells: Cells) -> tuple[Means, np.ndarray, np.ndarray, np.ndarray]:
    """The corrected means; each cell's codes; 1 / their effective number; and `Corrected.parts`."""
    size = len(cells.labels)
    outcomes, own, parts, _ = sample.corrected(cells.codes, size)
    found = cell_means(outcomes, cells.codes, size, sample.counted, sample.clusters, cells.fewest)
    codes, step = (np.bincount(own, weights, size + 1)[:size] for weights in (None, parts**2))
    unseen = np.maximum(sums(sample.unseen, own, size + 1, parts**2)[:size], 0)
    return found._replace(variances=found.variances + unseen), codes, step, parts


def _interval(found: Means, step: np.ndarray, sample: CodedSample) -> tuple[np.ndarray, np.ndarray]:
    """A share that is too high can also come from the model, so the interval leans less than Wilson's does.

    But a small sample can lack a whole category that the model has not learned either.
    """
    freedom = np.minimum(found.freedom, np.maximum(1 / np.maximum(step, 1e-12) - 1, 1))
    variances = found.variances + sample.margins.one_more * step[:, None] ** 2
    upward = np.clip(sample.margins.few / max(sample.coded.sum(), 1), _LEAN, 1)
    usual, leaning = (
        score_interval(found.means, variances, freedom, step[:, None] * own) for own in (_LEAN, upward)
    )
    return usual[0], np.maximum(usual[1], leaning[1])


def _cell_shares(sample: CodedSample, cells: Cells) -> pd.DataFrame:
    found, codes, step, _ = _cell_means(sample, cells)
    known = ((codes >= FEWEST_CODES) & sample.random)[:, None]
    # Whatever the sample says, a share holds the rows outside it that people gave the category.
    apart = sample.codes.to_numpy(bool) & (np.zeros(len(sample.codes)) < sample.known)[:, None]
    least = cell_means(apart, cells.codes, len(codes), sample.counted, None, 0).means if apart.any() else 0
    low, high = _interval(found, step, sample)
    figures = {"share": found.means.clip(least, 1), "low": low, "high": np.maximum(high, least)}.items()
    labels = cells.labels.assign(documents=found.documents, effective=found.effective, coded=codes)
    table = pd.DataFrame({"category": sample.codes.columns}).merge(labels, how="cross")
    return table.assign(**{name: np.where(known, values, np.nan).T.ravel() for name, values in figures})


def narrowing(sample: CodedSample, more: int) -> float:
    """The part of their width that the overall intervals would lose, were `more` rows drawn and coded."""
    now, then = _widths(sample, np.array([0, more])).sum(1)
    return float(1 - then / now)


def _codes_to_halve(sample: CodedSample) -> np.ndarray:
    codes = sample.coded.sum()
    more = np.geomspace(codes, np.count_nonzero(sample.counted), 200) - codes
    widths = _widths(sample, more)
    halved = widths <= widths[0] / 2
    return np.where(halved.any(0), np.ceil(more[halved.argmax(0)] / 10) * 10, np.nan)


def _widths(sample: CodedSample, more: np.ndarray) -> np.ndarray:
    """(more, categories) of the overall intervals, with that many further codes and no better a model.

    The part of the variance that comes from not coding every row falls as 1 / codes − 1 / rows.
    """
    whole = one_cell(len(sample.codes))
    found, (codes,), step, parts = _cell_means(sample, whole)
    (rows,) = found.documents
    spread = np.square(sample.errors - parts @ sample.errors) * (1 - sample.rates[sample.coded])[:, None]
    curable = parts**2 @ spread + np.maximum(parts**2 @ sample.unseen, 0)
    totals = np.minimum(codes + more, rows)
    cured = (1 / codes - 1 / totals) / max(1 / codes - 1 / rows, 1e-12)
    variances = found.variances - cured[:, None] * np.minimum(curable, found.variances)
    low, high = _interval(found._replace(variances=variances), step * codes / totals, sample)
    return high - low
