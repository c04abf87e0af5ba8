"""Transcripts as a table, with a row for each turn."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from lightning_topics.notes import Note
from lightning_topics.tables.formats import subtitles, turns
from lightning_topics.tables.formats.turns import ASKER, ROLE, Transcript
from lightning_topics.tables.lengths import row_chunks
from lightning_topics.tables.options import Request


def transcript_in(text: str) -> Transcript | None:
    return subtitles.transcript(text) if subtitles.has_cues(text) else turns.transcript(text)


def turn_chunks(
    files: Iterable[tuple[list[str], Transcript]],
    about: list[str],
    sample: Sequence[Transcript],
    request: Request,
) -> Iterator[pd.DataFrame]:
    """Each of `files` has its cells of the columns `about`. `sample` shows which other columns are needed.

    An interviewer's words are not the subject of the people who answer, so they go to `question`.
    """
    labels = {turn.speaker for one in sample for turn in one.turns}
    answering = [label for label in labels if not ASKER.fullmatch(label)]
    asked = len(labels) > len(answering) > 0
    # "Respondent" is someone else in each file, and intervals need to know who is who.
    shared = len(sample) > 1 and any(map(ROLE.fullmatch, answering))
    names = [*about, *["speaker_id"] * shared, "speaker", "start", *["question"] * asked]
    text_name = request.text_beside(*names)

    def rows() -> Iterator[list[str]]:
        questions = opening = 0
        for cells, one in files:
            opening += one.opening
            for speaker, start, text in one.turns:
                person = f"{speaker} in {cells[0]}" if ROLE.fullmatch(speaker) else speaker
                asks = asked and bool(ASKER.fullmatch(speaker))
                questions += asks
                yield [*cells, *[person] * shared, speaker, start, *[text * asks] * asked, text * (not asks)]
        above = f" Lines above the first turn are left out: {opening:,}." * bool(opening)
        request.notify(Note(f"Each turn of a transcript is a row, with its speaker.{above}"))
        if questions:
            fact = f"An interviewer's turns count as having no text: {questions:,}."
            request.notify(Note(fact, "Their words are in the column `question`."))

    return row_chunks(rows(), [*names, text_name])
