"""Only the writer's own words make her topic."""

from dataclasses import replace

import pandas as pd
import pytest

from lightning_topics import explore
from lightning_topics.jobs.reading.new_rows import Repeats
from tests.corpora import planted_texts

BODIES = planted_texts(120, length=9)
STAFF = ["Ann Ito", "Bo Kerr", "Dev Lund"]
QUOTE = "\n\n-----Original Message-----\nFrom: Desk\nSent: 3 May 2025\n\nYour warranty expired."
TEXTS = [f"We told {STAFF[row % 3]} of the {body}.{QUOTE * (row < 40)}" for row, body in enumerate(BODIES)]
GERMAN = [f"Ich bin mit der {thing} nicht zufrieden" for thing in ("Bahn", "Bank", "Post", "Stadt")]


@pytest.fixture(scope="module")
def found():
    table = pd.DataFrame({"text": TEXTS + GERMAN, "branch": [f"b{row % 3}" for row in range(124)]})
    return explore(table, group_column="branch", num_topics=4, refits=0, progress=False)


def test_quotes_names_and_function_words_are_left_out_and_told(found):
    vocabulary, said = set(found.run.words.vocabulary), " ".join(found.run.origin.notes)
    assert "zufrieden" in vocabulary
    assert not vocabulary & {"warranty", "desk", "ann", "kerr", "nicht"}
    assert "left out of 40 of the 124 texts" in said and "'kerr'" in said
    assert not any("kerr" in note.fact for note in found.run.origin.notes)
    assert found.run.languages == ["en", "de"]
    assert found.run.documents["text"].tolist() == TEXTS + GERMAN


def test_a_run_of_the_earlier_rules_keeps_its_non_answers(found):
    earlier = replace(found.run, words=replace(found.run.words, filters={}))
    silent = [
        Repeats(run).among(["I got no answer", "idk"])["no_answer"].tolist() for run in (found.run, earlier)
    ]
    assert silent == [[False, True], [True, True]]
