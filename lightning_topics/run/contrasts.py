"""Every comparison that a reader can choose: each pair of a column's levels, and the slope of each number."""

from typing import NamedTuple

import pandas as pd

from lightning_topics.analysis.categories.corrected import category_contrasts
from lightning_topics.analysis.stats.design import Design, plan_effects
from lightning_topics.analysis.stats.effects import Effect, estimate_contrasts
from lightning_topics.run.exploration import Exploration


class Contrasts(NamedTuple):
    covariate: str
    held: list[str]  # what is held fixed
    effects: list[Effect]


def designs_of(exploration: Exploration) -> list[Design]:
    """The run's own; and where the group is not among its covariates, one of the group alone."""
    plan, group = exploration.plan, exploration.run.columns.group
    designs = [plan.design]
    if plan.groups is not None and all(term.covariate != group for term in plan.design.terms):
        periods = None
        if plan.bins is not None and exploration.run.asked["within_periods"]:
            periods = pd.Series(plan.bins.codes, plan.groups.index).where(plan.bins.codes >= 0)
        designs.append(
            plan_effects(
                plan.groups.to_frame(group), plan.clusters, None, periods, plan.weights, plan.guarded
            )
        )
    return [design for design in designs if design.terms]


def all_contrasts(exploration: Exploration, of: str = "shares") -> list[Contrasts]:
    """One for each covariate, the group first, `of` the topics' "shares" or "mentions", or "categories"."""
    found = []
    for design in designs_of(exploration):
        effects = _effects(exploration, design, of)
        names = list(dict.fromkeys(term.covariate for term in design.terms))
        for name in names:
            held = ["period"] * design.within_periods + [other for other in names if other != name]
            found.append(Contrasts(name, held, [one for one in effects if one.term.covariate == name]))
    return sorted(found, key=lambda one: one.covariate != exploration.run.columns.group)


def _effects(exploration: Exploration, design: Design, of: str) -> list[Effect]:
    coded = exploration.coded
    if of == "shares":
        return exploration.contrasts(design, all_pairs=True)
    if of == "categories":
        return category_contrasts(coded.sample, design) if coded else []
    effects, topics = estimate_contrasts(exploration.mentions, design, all_pairs=True), exploration.topics
    corrected = topics["topic"][topics["basis"] == "codes"].map(exploration.entry_categories).to_dict()
    return coded.within(effects, design, corrected) if coded else effects
