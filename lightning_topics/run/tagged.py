"""The columns that documents.csv, passages.csv and `apply` add to the user's own."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import joined
from lightning_topics.analysis.tone.sides import text_sides, text_tones
from lightning_topics.run.placement import Placed, Placement
from lightning_topics.run.plan import set_aside


def share_columns(known_words: pd.Series, placed: Placed, names: Mapping[int, str]) -> pd.DataFrame:
    """`known_words`, each topic's share before merges, and the main topic."""
    columns = pd.DataFrame(placed.unmerged, columns=placed.numbers, dtype=np.float32)
    columns = columns.sort_index(axis=1).add_prefix("topic_")
    columns.insert(0, "known_words", known_words.to_numpy(np.int64))
    return columns.join(main_columns(placed, names))


def main_columns(placed: Placed, names: Mapping[int, str]) -> pd.DataFrame:
    main_name = pd.Series(names, dtype=object).reindex(placed.main).reset_index(drop=True)
    return pd.DataFrame({"main_topic": placed.main_or_blank, "main_name": main_name})


def document_columns(
    documents: pd.DataFrame,
    placement: Placement,
    names: Mapping[int, str],
    drop_duplicates: bool,
    answers: pd.DataFrame,
    coded: Sequence[int] = (),
    tones: np.ndarray | None = None,
) -> pd.DataFrame:
    """`documents` and `answers` are as in a `Run`. The index of `documents`, and `coded`, hold positions.

    `tones` are those of the passages, in a run that has tone.
    """
    columns = share_columns(documents["known_words"], placement.texts, names)
    if drop_duplicates:
        columns.insert(columns.shape[1] - 2, "dropped_as_duplicate", documents["duplicate"].to_numpy())
    columns["topics"] = _listed(placement.mentions, list(map(str, placement.members)))
    columns["topics_named"] = _listed(placement.mentions, [names[topic] for topic in placement.members])
    if tones is not None:
        passages = placement.tags.passages
        sides = text_sides(tones, placement.raising, passages["document"].to_numpy(), len(documents))
        columns["tone"] = text_tones(tones, passages).astype(np.float32)
        for name, sign in ("praises", 1), ("complains_of", -1):
            columns[name] = _listed(sides == sign, [names[topic] for topic in placement.members])
    reasons = set_aside(documents).to_numpy()
    if len(answers):
        answered = np.isin(reasons, ["", "duplicate"]) | documents.index.isin(coded)
        columns = columns.join(answers.reset_index(drop=True)[answered])
    if "wave" in documents:
        columns["added_by_update"] = documents["wave"].to_numpy()
    return columns.assign(set_aside=reasons, row=documents.index + 1)


def _listed(chosen: np.ndarray, labels: Sequence[str]) -> pd.Series:
    """For each row of (rows, labels) booleans, its labels as "a; b", or None."""
    return joined(pd.DataFrame(chosen, columns=labels, copy=False))
