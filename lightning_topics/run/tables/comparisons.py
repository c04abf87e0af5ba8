"""The tables that compare groups and periods."""

from functools import partial

import numpy as np
import pandas as pd

from lightning_topics.analysis.names.theme_names import theme_weights
from lightning_topics.analysis.stats.effects import effects_table
from lightning_topics.analysis.stats.means import as_weights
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
    if state.plan.groups is None:
        return pd.DataFrame()
    return entry_sizes(state).applied(state.named(_groups(state)))


@derived
def _groups(state: RunState) -> pd.DataFrame:
    plan = state.plan
    given = state.shares, plan.groups, plan.clusters, plan.weights
    return with_sides(state, lambda raised: shares_by_group(*given, raised, plan.intervals))


@derived
def trends(state: RunState) -> pd.DataFrame:
    if state.plan.bins is None:
        return pd.DataFrame()
    return entry_sizes(state).applied(state.named(_trends(state)))


@derived
def _trends(state: RunState) -> pd.DataFrame:
    plan = state.plan
    assert plan.bins is not None
    given = state.shares, state.run.waves[plan.used], plan.bins, plan.intervals
    trends_of = partial(
        trends_by_wave, *given, groups=plan.groups, clusters=plan.clusters, weights=plan.weights
    )
    return with_sides(state, lambda raised: trends_of(mentions=raised))


@derived
def themes(state: RunState) -> pd.DataFrame:
    """Each sub-theme's `weight` on each `label` of each `mode`: group, period and topic."""
    table = state.run.themes.weights
    if len(table):
        table = pd.concat([_as_shaped(state, own) for _, own in table.groupby("subtheme", sort=False)])
    table = table.groupby(["theme", "subtheme", "mode", "label"], sort=False, as_index=False)["weight"].sum()
    names = table["label"].map({str(topic): name for topic, name in state.naming.names.items()})
    return table.assign(name=names.where(table["mode"] == "topic", table["label"]))


def _as_shaped(state: RunState, subtheme: pd.DataFrame) -> pd.DataFrame:
    """The fit knew only the model's topics. The weight of one that was since split, or that an added topic
    came from, is divided as its parts pass their overall shares in the sub-theme's groups and periods."""
    plan, contents, numbers = state.plan, state.contents, state.contents.placement.numbers
    assert plan.bins is not None and plan.groups is not None
    parts = pd.DataFrame({"label": [str(contents.sources[one]) for one in numbers], "part": 1.0})
    if contents.lessons:
        shares, weights = contents.placement.tags.shares[plan.used], as_weights(plan.weights, plan.used.sum())
        who = plan.groups.map(theme_weights(subtheme, "group")).astype(float).fillna(0).to_numpy()
        when = np.append(theme_weights(subtheme, "period").reindex(plan.bins.labels, fill_value=0), 0)
        inside = weights * who * when[plan.bins.codes] + 1e-30
        excess = np.average(shares, 0, inside) - np.average(shares, 0, weights)
        parts["part"] = excess.clip(0) + 1e-12
        parts["part"] /= parts.groupby("label")["part"].transform("sum")
    parts["heir"] = [str(contents.heirs[one]) for one in numbers]
    topics = subtheme[subtheme["mode"] == "topic"].merge(parts, on="label")
    topics = topics.assign(label=topics["heir"], weight=topics["weight"] * topics["part"])
    return pd.concat([subtheme[subtheme["mode"] != "topic"], topics[subtheme.columns]])
