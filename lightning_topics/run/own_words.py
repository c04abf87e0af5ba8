"""The passages without the mail that they quote, so that no writer is shown saying another's words."""

import pandas as pd

from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.text.noise.quotes import quoted_spans


@derived
def own_passages(state: RunState) -> pd.DataFrame:
    """As `counted_passages`. Where the model read quoted mail as any other words, it stays."""
    passages, quoted = state.counted_passages, _quoted(state)
    if not quoted:
        return passages
    texts = passages["text"].tolist()
    for place, row, start in passages[passages["row"].isin(quoted)][["row", "start"]].itertuples():
        for first, last in reversed(quoted[row]):
            if last > start and first < start + len(texts[place]):
                texts[place] = (
                    f"{texts[place][: max(first - start, 0)]}\n{texts[place][last - start :]}".rstrip()
                )
    return passages.assign(text=pd.Series(texts, passages.index, object))


@derived
def _quoted(state: RunState) -> dict[int, list[tuple[int, int]]]:
    """By row."""
    if state.run.words.rules <= 3 or state.run.asked["keep_boilerplate"]:
        return {}
    return {
        row: spans for row, text in enumerate(state.shown.texts, start=1) if (spans := quoted_spans(text))
    }
