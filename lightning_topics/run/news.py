"""What the last update brought, in texts."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.names.typical import quotes
from lightning_topics.run.exploration import Exploration
from lightning_topics.run.listed import passage_topics


def news_quotes(exploration: Exploration) -> pd.DataFrame:
    """As `exploration.quotes`, from the new rows, for each topic that is new or clearly changed."""
    found, changes, run = [], exploration.changes, exploration.run
    if len(changes):
        rows, led = exploration.rows, passage_topics(exploration)
        owners = exploration.passages["row"].to_numpy() - 1
        authors = pd.factorize(rows.get("cluster", rows.get("group", rows.index.to_series())))[0][owners]
        for place, topic in changes["topic"][changes["new"] | changes["clear"]].items():
            own = np.flatnonzero((run.waves[owners] == len(run.origin.updates)) & (led == topic))
            passages, shares = exploration.passages.iloc[own], exploration.passage_shares[own, place]
            chosen = quotes(passages, shares, exploration.top_words[topic], authors[own]) if len(own) else []
            found += [(topic, *passages[["row", "passage"]].iloc[one], quote) for one, quote in chosen]
    return pd.DataFrame(found, columns=["topic", "row", "passage", "quote"])
