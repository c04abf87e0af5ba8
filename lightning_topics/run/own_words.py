"""The passages without the mail that they quote, so that no writer is shown saying another's words."""

import pandas as pd

from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.text.noise.quotes import quoted_spans


def own_words(state: RunState, passages: pd.DataFrame) -> list[str]:
    """The texts of some `counted_passages`. Where the model read quoted mail as any other words, it stays."""
    wholes = state.shown.texts.iloc[passages["document"].unique()].to_dict()
    texts = []
    for document, start, end in passages[["document", "start", "end"]].to_numpy().tolist():
        text = wholes[document][start:end]
        for first, last in reversed(_quoted(state, document)):
            if last > start and first < start + len(text):
                text = f"{text[: max(first - start, 0)]}\n{text[last - start :]}".rstrip()
        texts.append(text)
    return texts


@derived
def _quoted(state: RunState, document: int) -> list[tuple[int, int]]:
    """A long document is searched once, though many topics ask for its passages."""
    stays = state.run.words.rules <= 3 or state.run.asked["keep_boilerplate"]
    return [] if stays else quoted_spans(state.shown.texts.iloc[document])
