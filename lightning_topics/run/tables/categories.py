"""The tables that follow from people's codes."""

import pandas as pd

from lightning_topics.analysis.categories import corrected
from lightning_topics.analysis.categories.agreement import Agreement, compare_with_codes
from lightning_topics.analysis.categories.reliability import between_people
from lightning_topics.run.entered import opinions
from lightning_topics.run.entries import entry_sizes
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.run.waves import sides


def categories(state: RunState) -> pd.DataFrame:
    """Each category's corrected `share` and its interval. A blank `group` or `period` is all of them."""
    return state.coded.shares if state.coded else pd.DataFrame()


def category_effects(state: RunState) -> pd.DataFrame:
    return state.coded.effects if state.coded else pd.DataFrame()


@derived
def category_changes(state: RunState) -> pd.DataFrame:
    """Each category's corrected share `before` and `after`, which is in the rows of the last update."""
    if not (state.coded and state.run.origin.updates):
        return pd.DataFrame()
    return corrected.category_changes(state.coded.sample, *sides(state), state.plan.groups)


@derived
def reliability(state: RunState) -> pd.DataFrame:
    """How far people agree on the rows that several coded: on all their codes, and on each category."""
    lines = _by_several(state)
    return between_people(lines["document"], lines["code"])


@derived
def unsettled(state: RunState) -> pd.DataFrame:
    """The rows on which people differ, with each one's code. The first stands until it is settled."""
    lines, entered = _by_several(state), state.codes.entered
    lines = lines[~lines["document"].isin(entered["document"][entered["settles"]])]
    lines = lines[lines.groupby("document")["code"].transform("nunique") > 1]
    table = lines.pivot(index="document", columns="person", values="code").add_prefix("by ")
    texts = state.run.documents["text"][table.index]
    return pd.DataFrame({"row": table.index + 1, "text": texts}).join(table).reset_index(drop=True)


@derived
def _by_several(state: RunState) -> pd.DataFrame:
    lines = opinions(state.codes).query("not settles")
    lines = lines[lines["document"].duplicated(keep=False)]
    return lines.assign(person=lines["person"].replace({"": "the unnamed"}))


def coder(state: RunState) -> pd.DataFrame:
    """Each category's `precision` and `recall`, and the `more_codes` that would halve its interval."""
    return state.coded.summary if state.coded else pd.DataFrame()


def disagreements(state: RunState) -> pd.DataFrame:
    if not state.coded:
        return pd.DataFrame()
    return state.coded.disagreements.assign(text=lambda table: state.shown.texts[table.index])


def check(state: RunState) -> pd.DataFrame:
    """For each of the people's codes: its topics, how many rows agree, and the error in its size."""
    return found.codes if (found := agreement(state)) else pd.DataFrame()


def confusions(state: RunState) -> pd.DataFrame:
    """How many `documents` with a `code` were `tagged_as` another, the commonest first."""
    return found.confusions if (found := agreement(state)) else pd.DataFrame()


@derived
def agreement(state: RunState) -> Agreement | None:
    if state.codes.given.empty:
        return None
    codes = state.codes.given["code"]
    codes = codes.set_axis(codes.index + 1)[state.plan.used[codes.index]]
    names = entry_sizes(state).categories
    return compare_with_codes(codes, state.main_topic[codes.index], state.shares.loc[codes.index], names)
