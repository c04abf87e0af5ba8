import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.text.passages.by_length import (
    by_length,
    document_proportions,
    length_in_words,
    mostly_long,
)

PIECES = st.sampled_from(["word ", "end. ", "\n\n", "\r\n\r\n", " ", "é ", "政府", "。", "many words " * 20])


@given(st.lists(st.lists(PIECES, max_size=60).map("".join), min_size=1, max_size=4), st.integers(10, 30))
def test_no_character_is_lost_and_no_passage_is_long(texts, words):
    for text in texts:
        assert "".join(passages := by_length(text, words)) == text
        assert max(map(length_in_words, passages)) <= 3 * words + 2


def test_it_cuts_between_paragraphs_and_else_between_sentences():
    sentence = "one two three four five six seven eight. "
    paragraph = f"{sentence * 2}\n\n"
    assert by_length(paragraph * 3, 20) == [paragraph] * 3
    assert by_length(sentence * 6, 20) == [sentence * 2] * 3


@pytest.mark.parametrize(
    ("text", "split"), [("word " * 300, False), ("word " * 2000, True), ("政府" * 2000, True)], ids="abc"
)
def test_only_long_texts_are_split_unasked(text, split):
    assert mostly_long([text, text, "short", ""]) == split


def test_a_document_weighs_its_passages_by_their_words():
    proportions = np.array([[1, 0], [0, 1], [0.5, 0.5], [0.5, 0.5]])
    shares = document_proportions(np.array([0, 0, 0, 1]), np.array([30, 10, 0, 0]), proportions)
    np.testing.assert_allclose(shares, [[0.75, 0.25], [0.5, 0.5]])


def test_a_few_very_long_texts_among_short_ones_are_split():
    assert mostly_long(["a short tweet"] * 600 + ["word " * 5_000] * 3)
    assert not mostly_long(["a short tweet"] * 600 + ["word " * 1_200])


def test_only_the_first_rules_break_after_a_title_or_an_initial():
    text = "One two three four five six seven Mr. Jefferson and J. Adams spoke. " * 4
    assert set(by_length(text, 10)) == {text[: len(text) // 4]}
    assert by_length(text, 10, rules=1)[0].endswith("Mr. ")
