"""Passages that follow the subject, and the topics that a text raises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics import TopicModel
from lightning_topics.text.passages.pieces import Pieces
from tests.corpora import THEMES, planted_texts, theme_vectors

SENTENCES = [text.capitalize() + "." for text in planted_texts(400, length=6)]
PARTS = st.sampled_from(["Apple pear. ", "piano", "\n", "\n\n", " ", "Mr. ", "😀", "政府。", "lake " * 250])


@pytest.fixture(scope="module", params=[None, theme_vectors], ids=["words", "embeddings"])
def model(request):
    order = np.random.default_rng(0).permutation(400)
    texts = [" ".join(SENTENCES[row] for row in pair) for pair in order.reshape(-1, 2)]
    return TopicModel(4, random_state=0, embeddings=request.param).fit(texts)


def test_topics_learned_from_pairs_are_single_subjects(model):
    assert {frozenset(words) for words in model.top_words(10)} == set(map(frozenset, THEMES))


def test_a_text_raises_each_of_its_subjects_and_its_shares_follow_its_passages(model):
    fruit, music = model.main_topics(["apple pear", "piano cello"])
    texts = ["Apple pear plum. Melon lemon mango.\n- piano flute", "Apple pear. Plum cherry.", "", "Unheard."]
    tagged = model.tag(texts)
    assert [set(np.flatnonzero(row)) for row in model.mentions(texts)] == [
        {fruit, music},
        {fruit},
        set(),
        set(),
    ]
    assert [texts[0][row.start : row.end] for row in tagged.passages[:2].itertuples()] == [
        texts[0][:36],
        "- piano flute",
    ]
    np.testing.assert_allclose(tagged.shares[0, [fruit, music]], [0.75, 0.25], atol=0.03)


@given(st.lists(st.lists(PARTS, max_size=12).map("".join), min_size=1, max_size=4))
def test_passages_cover_their_text_whatever_its_company(model, texts):
    tagged = model.tag(texts)
    for row, passages in tagged.passages.groupby("document"):
        assert [0, *passages["end"]] == [*passages["start"], len(texts[row])]
        np.testing.assert_allclose(model.transform([texts[row]])[0], tagged.shares[row], atol=1e-9)


def test_passage_words_keeps_its_meaning():
    texts = [" ".join(SENTENCES[row::40]) for row in range(40)]  # sixty words on one subject
    for words, passages in (0, 1), (12, 5):
        assert len(TopicModel(4, passage_words=words).fit(texts).tag(texts[:1]).passages) == passages


@pytest.mark.parametrize(
    "text", ["word " * 20_000, "word\n" * 20_000, "字" * 20_000], ids=["run-on", "lines", "unspaced"]
)
def test_a_text_without_sentences_gets_pieces_of_a_bounded_size(text):
    pieces = Pieces.by_sentence([text])
    assert "".join(pieces.texts) == text
    assert 50 <= pieces.sizes().min() <= pieces.sizes().max() <= 1_000


def test_lists_of_tokens_are_cut_between_tokens():
    tokens = [text.split() for text in planted_texts(40)]
    model, long = TopicModel(4, random_state=0).fit(tokens), tokens[0] * 20 + tokens[1] * 20
    tagged = model.tag([long])
    assert (tagged.known_words[0], tagged.mentions.sum(), tagged.passages["end"].max()) == (
        480,
        2,
        len(" ".join(long)),
    )


def test_a_few_long_texts_are_cut_finely_enough_to_show_their_subjects():
    order = np.random.default_rng(0).permutation(100)[:, None] + [0, 100, 200, 300]  # four on one subject
    texts = [" ".join(SENTENCES[row] for row in own) for own in order.reshape(10, -1)]
    words = TopicModel(4, random_state=0).fit(texts).top_words(10)
    assert set(map(frozenset, words)) == set(map(frozenset, THEMES))
