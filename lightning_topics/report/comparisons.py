"""The comparisons, as the page's scripts read them."""

import math
from typing import Any

import numpy as np

from lightning_topics.analysis.stats.effects import Effect
from lightning_topics.analysis.stats.pooling import has_order, in_order
from lightning_topics.report.facets import Facet
from lightning_topics.report.packing import all_rounded, rounded
from lightning_topics.run.contrasts import all_contrasts, designs_of
from lightning_topics.run.tables.declared import Tables


def covariate_views(tables: Tables, facets: list[Facet], shown: list[int]) -> list[dict[str, Any]]:
    """One for each covariate, the group first. Estimates are for the topics of `shown`, in that order."""
    places = tables.shares.columns.get_indexer(shown)
    keys = {facet.name: facet.key for facet in facets if facet.key not in ("period", "wave", "category")}
    categories = {one.covariate: one.effects for one in all_contrasts(tables, "categories")}
    return [
        {"name": name, "held": held, "facet": keys.get(name)}
        | _view(tables, effects, places, categories.get(name, []))
        for name, held, effects in all_contrasts(tables)
    ]


def _view(
    tables: Tables, effects: list[Effect], places: np.ndarray, categories: list[Effect]
) -> dict[str, Any]:
    """`usual` is the pair to show first. A number's slope is given for a round `step` near its spread."""
    columns, first = tables.run.columns, effects[0].term

    def contrasts(step: float) -> dict[str, Any]:
        return {
            "contrasts": [_contrast(effect, places, step) for effect in effects],
            "category_contrasts": [_contrast(effect, slice(None), step) for effect in categories],
        }

    if first.level is None:
        step = 10.0 ** round(math.log10(first.spread))
        amount = np.format_float_positional(step, trim="-")
        words = f"{amount} more"
        if first.covariate == columns.time and tables.run.documents["date"].dtype.kind == "M":
            words = f"{amount} year{'s' * (step != 1)} later"
        return {"levels": [], "usual": [None, None], "step": words} | contrasts(step)
    sizes = {first.reference: first.reference_documents} | {
        one.term.level: one.term.documents for one in effects
    }
    reference = columns.references.get(first.covariate)

    def merit(effect: Effect) -> tuple[bool, bool, bool, int]:
        term = effect.term
        comparable, size = not np.isnan(effect.estimate).all(), term.documents * term.reference_documents
        return comparable, term.reference == reference, not effect.no_interval, size

    usual = max(effects, key=merit).term
    labels = next(own.levels[first.covariate] for own in designs_of(tables) if first.covariate in own.levels)
    order: list[Any] = in_order(labels) if has_order(labels) else sorted(sizes, key=lambda name: -sizes[name])
    return {
        "levels": [{"name": name, "documents": sizes[name]} for name in order],
        "usual": [usual.level, usual.reference],
    } | contrasts(1)


def _contrast(effect: Effect, places: np.ndarray | slice, step: float) -> dict[str, Any]:
    return {
        "level": effect.term.level,
        "reference": effect.term.reference,
        "clustered": effect.term.clustered,
        "freedom": rounded(effect.freedom),
        "no_interval": effect.no_interval,
        "estimate": all_rounded(step * effect.estimate[places]),
        "reach": all_rounded(step * effect.reach[places]),
        "p": all_rounded(effect.p_adjusted[places]),
    }
