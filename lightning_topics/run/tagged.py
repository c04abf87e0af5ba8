"""The columns that documents.csv and `apply` add to the user's own."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lightning_topics.run.naming import Naming
from lightning_topics.run.plan import set_aside


def share_columns(rows: pd.DataFrame, shares: np.ndarray, naming: Naming) -> pd.DataFrame:
    """`known_words`, the model's shares and the main topic, from each row's `known_words` and `placed`."""
    columns = pd.DataFrame(shares.astype(np.float32)).add_prefix("topic_")
    columns.insert(0, "known_words", rows["known_words"].to_numpy(np.int64))
    return columns.join(naming.main_topics(shares, rows["placed"].to_numpy()))


def document_columns(
    documents: pd.DataFrame,
    shares: np.ndarray,
    mentions: np.ndarray | None,
    naming: Naming,
    drop_duplicates: bool,
    answers: pd.DataFrame,
) -> pd.DataFrame:
    """From the like parts of a `Run`. The index of `documents` holds positions in the input."""
    columns = share_columns(documents, shares, naming)
    if drop_duplicates:
        columns.insert(columns.shape[1] - 2, "dropped_as_duplicate", documents["duplicate"].to_numpy())
    if mentions is not None:
        raised = (naming.merged(mentions) > 0) & documents["placed"].to_numpy()[:, None]
        columns["topics"] = _listed(raised, list(map(str, naming.members)))
        columns["topics_named"] = _listed(raised, [naming.names[topic] for topic in naming.members])
    reasons = set_aside(documents).to_numpy()
    if len(answers):
        coded = documents["code"].notna().to_numpy() if "code" in documents else False
        columns = columns.join(answers.reset_index(drop=True)[np.isin(reasons, ["", "duplicate"]) | coded])
    if "wave" in documents:
        columns["added_by_update"] = documents["wave"].to_numpy()
    return columns.assign(set_aside=reasons, row=documents.index + 1)


def _listed(chosen: np.ndarray, labels: Sequence[str]) -> pd.Series:
    """For each row of (rows, labels) booleans, its labels as "a; b", or None."""
    cells: list[list[str]] = [[] for _ in range(len(chosen))]
    for row, label in np.argwhere(chosen).tolist():
        cells[row].append(labels[label])
    return pd.Series(["; ".join(own) or None for own in cells], dtype=object)
