"""The tables that compare groups and periods."""

import pandas as pd

from lightning_topics.analysis.stats.effects import effects_table
from lightning_topics.analysis.stats.trends import shares_by_group
from lightning_topics.analysis.stats.waves import trends_by_wave
from lightning_topics.run.contrasts import topic_effects
from lightning_topics.run.entries import entry_sizes
from lightning_topics.run.memo import derived
from lightning_topics.run.sides import with_sides
from lightning_topics.run.state import RunState


@derived
def effects(state: RunState) -> pd.DataFrame:
    found = topic_effects(state, state.plan.design, "shares", all_pairs=False)
    return state.named(effects_table(found, state.shares.columns))


@derived
def groups(state: RunState) -> pd.DataFrame:
    return (
        pd.DataFrame()
        if state.plan.groups is None
        else entry_sizes(state).applied(state.named(_groups(state)))
    )


@derived
def _groups(state: RunState) -> pd.DataFrame:
    plan = state.plan
    given = state.shares, plan.groups, plan.clusters, plan.weights
    return with_sides(state, lambda raised: shares_by_group(*given, raised, plan.intervals))


@derived
def trends(state: RunState) -> pd.DataFrame:
    return (
        pd.DataFrame() if state.plan.bins is None else entry_sizes(state).applied(state.named(_trends(state)))
    )


@derived
def _trends(state: RunState) -> pd.DataFrame:
    plan = state.plan
    assert plan.bins is not None
    by_row = {
        "groups": plan.groups,
        "clusters": plan.clusters,
        "weights": plan.weights,
    }
    given = state.shares, state.run.waves[plan.used], plan.bins, plan.intervals
    return with_sides(state, lambda raised: trends_by_wave(*given, mentions=raised, **by_row))


@derived
def themes(state: RunState) -> pd.DataFrame:
    """Each sub-theme's `weight` on each `label` of each `mode`: group, period and topic."""
    table = state.run.themes.weights
    heirs = {str(column): str(state.contents.heirs[topic]) for column, topic in enumerate(state.run.numbers)}
    table = table.assign(label=table["label"].mask(table["mode"] == "topic", table["label"].map(heirs)))
    table = table.groupby(["theme", "subtheme", "mode", "label"], sort=False, as_index=False)["weight"].sum()
    names = table["label"].map({str(topic): name for topic, name in state.naming.names.items()})
    return table.assign(name=names.where(table["mode"] == "topic", table["label"]))
