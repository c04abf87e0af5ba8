"""The tables that have a line for each row of the input, or for each passage."""

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.run.tagged import document_columns, main_columns, share_columns
from lightning_topics.tables.spreadsheet import with_columns


@derived
def documents(state: RunState) -> pd.DataFrame:
    """The user's table, with its index, and then `added_columns`."""
    return with_columns(state.run.rows.table, added_columns(state))


@derived
def added_columns(state: RunState) -> pd.DataFrame:
    run, codes, placement = state.run, state.codes, state.contents.placement
    dropping, tones = run.asked["drop_duplicates"], run.tones.passages if run.has_tone else None
    return document_columns(
        run.documents, placement, state.naming.names, dropping, codes.answers, codes.given.index, tones
    )


@derived
def passages(state: RunState) -> pd.DataFrame:
    """Every passage, also of the rows that are set aside. A text that was not cut is one passage."""
    places = state.run.passages()
    added = share_columns(places["known_words"], state.contents.placement.passages, state.naming.names)
    if state.run.has_tone:
        added["tone"] = state.run.tones.passages
    return with_columns(places[["row", "passage", "start", "end", "text"]], added)


@derived
def rows(state: RunState) -> pd.DataFrame:
    """`state.texts`, with any `code` that a person gave, and the main topic."""
    main, given = main_columns(state.contents.placement.texts, state.naming.names), state.codes.given
    table = (
        state.texts.join(given[["code", "coded_in"]].set_axis(given.index + 1)) if len(given) else state.texts
    )
    return table.join(main.set_axis(table.index))


def similar(state: RunState, row: int, n: int) -> pd.DataFrame:
    """The n rows most like this one, by Σₖ √(aₖ bₖ) over their topic shares."""
    if row not in state.shares.index:
        raise InputError(f"Row {row} was set aside, or is not from 1 to {len(state.plan.used):,}.")
    similarity = (np.sqrt(state.shares) @ np.sqrt(state.shares.loc[row])).drop(row).nlargest(n)
    return similarity.reset_index(name="similarity").join(state.texts["text"], on="row")
