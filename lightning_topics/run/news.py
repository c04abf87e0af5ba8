"""What the last update brought, in texts."""

import pandas as pd

from lightning_topics.run.listed import passage_topics
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.changes import changes
from lightning_topics.run.tables.topics import quotes_among


def news_quotes(state: RunState) -> pd.DataFrame:
    """Quotes from the new rows, for each topic that is new or clearly changed."""
    table, led = changes(state), passage_topics(state)
    new = state.run.waves[state.counted_passages["row"] - 1] == len(state.run.origin.updates)
    topics = table["topic"][table["new"] | table["clear"]] if len(table) else []
    return quotes_among(state, {topic: new & (led == topic) for topic in topics})
