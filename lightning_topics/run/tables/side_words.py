"""What people say when they praise a topic, and when they complain of it."""

from collections import Counter

import numpy as np
import pandas as pd

from lightning_topics.analysis.tone.phrases import parting_phrases, phrases_in
from lightning_topics.analysis.tone.sides import SIDES, passage_sides
from lightning_topics.run.memo import derived
from lightning_topics.run.parts import passage_texts
from lightning_topics.run.sides import subjects
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.topics import quotes_among

_STRONGEST = 15  # passages, or a tenth of them, among which the most typical are quoted


@derived
def side_quotes(state: RunState, sign: int) -> pd.DataFrame:
    """As `quotes`, from each topic's strongest passages on one side."""
    strengths = sign * state.run.tones.passages[state.counted]
    sides = zip(state.mentions.columns, _on_side(state, sign).T, strict=True)
    chosen = {
        topic: own & (strengths >= np.sort(strengths[own])[-max(_STRONGEST, own.sum() // 10) :][0])
        for topic, own in sides
        if own.any()
    }
    return quotes_among(state, chosen)


@derived
def _on_side(state: RunState, sign: int) -> np.ndarray:
    """(`counted_passages`, topics) those that put their text on this side of each."""
    found, counted = subjects(state, "topic"), state.counted
    texts = (np.cumsum(state.plan.used) - 1)[state.counted_passages["row"].to_numpy() - 1]
    own = passage_sides(state.run.tones.passages[counted]) == sign
    return found.raised[counted] & own[:, None] & (found.sides == sign)[texts]


@derived
def tone_phrases(state: RunState) -> pd.DataFrame:
    """The phrases that part a topic's praise from its complaints, and the `documents` that use each so."""
    return state.named(_phrases(state)) if state.run.has_tone else pd.DataFrame()


@derived
def _phrases(state: RunState) -> pd.DataFrame:
    rows, topics, held = state.counted_passages["row"].to_numpy(), state.mentions.columns, _held(state)

    def tally(chosen: np.ndarray) -> Counter[str]:
        texts: dict[int, set[str]] = {}
        for place in np.flatnonzero(chosen):
            texts.setdefault(rows[place], {""}).update(held[place])
        return Counter(phrase for own in texts.values() for phrase in own)

    counts = {sign: list(map(tally, _on_side(state, sign).T)) for sign in SIDES.values()}
    lines = []
    for tone, sign in SIDES.items():
        everywhere = Counter[str]()
        for own in counts[sign]:
            everywhere.update(own)
        for topic, own, other in zip(topics, counts[sign], counts[-sign], strict=True):
            elsewhere = Counter({phrase: everywhere[phrase] - count for phrase, count in own.items()})
            lines += [(topic, tone, *found) for found in parting_phrases(own, other, elsewhere)]
    table = pd.DataFrame(lines, columns=["topic", "tone", "phrase", "documents"])
    return table.sort_values("topic", kind="stable", ignore_index=True)


@derived
def _held(state: RunState) -> list[set[str]]:
    """The phrases in each of `counted_passages` that takes a side."""
    vocabulary = set(state.run.words.vocabulary)
    sides = passage_sides(state.run.tones.passages[state.counted])
    pairs = zip(passage_texts(state.counted_passages, state.shown.texts), sides, strict=True)
    return [phrases_in(text, vocabulary) if side else set() for text, side in pairs]
