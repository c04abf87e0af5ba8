"""Every comparison that a reader can choose: each pair of a column's levels, and the slope of each number."""

from typing import NamedTuple

import pandas as pd

from lightning_topics.analysis.design import Design, plan_effects
from lightning_topics.analysis.effects import Effect, estimate_contrasts
from lightning_topics.analysis.exploration import Exploration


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


def all_contrasts(exploration: Exploration, outcomes: pd.DataFrame) -> list[Contrasts]:
    """One for each covariate, the group first. `outcomes` has a row for each document that counts."""
    found = []
    for design in designs_of(exploration):
        effects = estimate_contrasts(outcomes, design, all_pairs=True)
        names = list(dict.fromkeys(term.covariate for term in design.terms))
        for name in names:
            held = ["period"] * design.within_periods + [other for other in names if other != name]
            found.append(Contrasts(name, held, [one for one in effects if one.term.covariate == name]))
    return sorted(found, key=lambda one: one.covariate != exploration.run.columns.group)
