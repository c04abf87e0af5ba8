"""Clauses, and the corpora that are cut into them."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics import Tokenizer
from lightning_topics.text.cutting import lists_subjects
from lightning_topics.text.options import TextOptions
from lightning_topics.text.passages.clauses import Clauses
from lightning_topics.text.passages.pieces import Pieces
from lightning_topics.text.prepared import Prepared
from tests.corpora import planted_texts


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (["en"], "Very clean, |quiet |and central - |but dear. |At 10:30 we paid 1,200; |fine :) "),
        (["en"], "Good health and safety rules, |and a brand-new band"),
        (["en"], "See: |https://a.io/b,c;d, |or http: //e.io &amp; <a style='f: g'>mailto:h</a>"),
        (["de", "en"], "Sauber |und ruhig, |aber teuer"),
        (["en", "pl"], "The room i got was czysty |ale drogi"),
        (["zh"], "房间很干净，|位置很好、|价格合理。|服务差"),
        ([], "ثمن جيد، |غرفة نظيفة"),
    ],
)
def test_where_clauses_end(languages, expected):
    pieces = Pieces.by_clause([expected.replace("|", "")], Clauses(languages, ["health and safety"]))
    assert "|".join(pieces.texts) == expected


@given(st.lists(st.sampled_from(["a", "and ", " ", ",", "1", "...", "\n", "-", "😀", "、"])).map("".join))
def test_the_clauses_are_the_text(text):
    pieces = Pieces.by_clause([text], Clauses(["en"])).texts
    assert "".join(pieces) == text
    assert len(pieces) == 1 or all("a" in piece for piece in pieces)


def test_an_encoder_reads_a_clause_without_its_joints():
    assert list(map(Clauses(["en"]).bare, ["- But too dear!\n", "andante, "])) == ["too dear", "andante"]


def test_only_texts_that_list_subjects_are_cut():
    clauses = np.array(planted_texts(1_000, length=3))

    def texts(order, size):
        return [", ".join(own) for own in clauses[order].reshape(-1, size)]

    mixed, alike = (
        np.random.default_rng(0).permutation(1_000),
        np.argsort(np.arange(1_000) % 4, kind="stable"),
    )
    for size in 2, 5:
        assert lists_subjects(texts(mixed, size), Tokenizer())
        assert not lists_subjects(texts(alike, size), Tokenizer())
    assert not lists_subjects(texts(mixed, 1), Tokenizer())
    assert not lists_subjects(texts(mixed, 100), Tokenizer())


@pytest.mark.parametrize("subjects", [3, 4, 8])
def test_many_stock_clauses_on_one_subject_stay_together(subjects):
    stock = [[f"aa{own}x{one} bb{own}x{one}" for one in range(10)] for own in range(subjects)]
    rng = np.random.default_rng(0)
    texts = [", ".join(rng.permutation(stock[row % subjects])[:5]) for row in range(300)]
    assert not lists_subjects(texts, Tokenizer())


def test_stock_clauses_stay_together_when_they_are_learned_as_phrases():
    cells = json.loads((Path(__file__).parents[3] / "examples/survey.ipynb").read_text("utf-8"))["cells"]
    exec("".join(cells[1]["source"]), example := {})
    texts = example["survey"]["answer"].drop_duplicates().tolist()[1:]
    schema = Prepared.from_texts(texts, TextOptions(phrases=True)).schema
    assert "cheaper plan exists" in schema.vocabulary
    assert not schema.by_clause


def test_two_sentences_on_two_subjects_are_not_cut_into_clauses():
    clauses = np.array(planted_texts(1_000, length=3))[np.random.default_rng(0).permutation(1_000)]
    texts = [" ".join(f"{one.capitalize()}." for one in own) for own in clauses.reshape(-1, 2)]
    schema = Prepared.from_texts(texts, TextOptions()).schema
    assert schema.switch_cost and not schema.by_clause
