"""The passages without the mail that they quote, so that no writer is shown saying another's words."""

import pandas as pd

from lightning_topics.run.state import RunState
from lightning_topics.text.noise.quotes import quoted_spans


def own_words(state: RunState, passages: pd.DataFrame) -> list[str]:
    """The texts of some `counted_passages`. Where the model read quoted mail as any other words, it stays."""
    wholes = state.shown.texts.iloc[passages["document"].unique()].to_dict()
    stays = state.run.words.rules <= 3 or state.run.asked["keep_boilerplate"]
    quoted, texts = {own: [] if stays else quoted_spans(text) for own, text in wholes.items()}, []
    for document, start, end in passages[["document", "start", "end"]].to_numpy().tolist():
        text = wholes[document][start:end]
        for first, last in reversed(quoted[document]):
            if last > start and first < start + len(text):
                text = f"{text[: max(first - start, 0)]}\n{text[last - start :]}".rstrip()
        texts.append(text)
    return texts
