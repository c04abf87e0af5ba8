"""Every comparison that a reader can choose: each pair of a column's levels, and the slope of each number."""

from copy import deepcopy
from typing import NamedTuple

import pandas as pd

from lightning_topics.analysis.categories.corrected import category_contrasts
from lightning_topics.analysis.stats.design import Design, plan_effects
from lightning_topics.analysis.stats.effects import Effect, estimate_contrasts
from lightning_topics.run.entries import entry_sizes
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState


class Contrasts(NamedTuple):
    covariate: str
    held: list[str]  # what is held fixed
    effects: list[Effect]


@derived
def designs_of(state: RunState) -> list[Design]:
    """The run's own; and where the group is not among its covariates, one of the group alone."""
    plan, group = state.plan, state.run.columns.group
    designs = [plan.design]
    if plan.groups is not None and all(term.covariate != group for term in plan.design.terms):
        periods = None
        if plan.bins is not None and state.run.asked["within_periods"]:
            periods = pd.Series(plan.bins.codes, plan.groups.index).where(plan.bins.codes >= 0)
        designs.append(plan_effects(plan.groups.to_frame(group), plan.clusters, None, periods, plan.weights))
    return [design for design in designs if design.terms]


@derived
def all_contrasts(state: RunState, of: str = "shares") -> list[Contrasts]:
    """One for each covariate, the group first, `of` the topics' "shares" or "mentions", or "categories"."""
    found = []
    for design in designs_of(state):
        if of == "categories":
            effects = category_contrasts(state.coded.sample, design) if state.coded else []
        else:
            effects = topic_effects(state, design, of, all_pairs=True)
        names = list(dict.fromkeys(term.covariate for term in design.terms))
        for name in names:
            held = ["period"] * design.within_periods + [other for other in names if other != name]
            found.append(Contrasts(name, held, [one for one in effects if one.term.covariate == name]))
    return sorted(found, key=lambda one: one.covariate != state.run.columns.group)


def topic_effects(state: RunState, design: Design, of: str, all_pairs: bool) -> list[Effect]:
    """On the topics' "shares" or "mentions". A codebook's entry that codes support has its category's."""
    effects, sizes = _estimated(state, design, of, all_pairs), entry_sizes(state)
    places = {state.shares.columns.get_loc(topic): code for topic, code in sizes.corrected.items()}
    return sizes.coded.within(deepcopy(effects), design, places) if sizes.coded and places else effects


@derived
def _estimated(state: RunState, design: Design, of: str, all_pairs: bool) -> list[Effect]:
    return estimate_contrasts(getattr(state, of), design, all_pairs, state.plan.intervals)
