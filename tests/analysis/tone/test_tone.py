from collections import Counter

import numpy as np
import pytest

from lightning_topics.analysis.tone.learned import LearnedTone, folds_of, terms
from lightning_topics.analysis.tone.phrases import parting_phrases, phrases_in
from lightning_topics.analysis.tone.sides import plain_tones, text_sides
from tests.analysis.reviews import reviews

TABLE = reviews(150)
PASSAGES = TABLE.text.str.split(r"(?<=\.) ", regex=True).explode()
OWNERS, TEXTS = PASSAGES.index.to_numpy(), PASSAGES.tolist()
TRUTH = np.where(PASSAGES.str.contains("awful|not|bad"), -1, 1)
FOLDS = folds_of(TABLE.text)


def learned(ratings, texts=TEXTS, vectors=None):
    tone = LearnedTone.fit(texts, vectors, OWNERS, np.asarray(ratings, float), FOLDS, plain_tones(texts))
    return tone(texts, vectors, FOLDS[OWNERS])


@pytest.mark.parametrize("script", ["latin", "han"])
def test_passages_get_their_own_tone_from_whole_ratings(script):
    signs = {word: chr(0x4E00 + place) for place, word in enumerate(sorted(set(" ".join(TEXTS).split())))}
    texts = TEXTS if script == "latin" else ["".join(map(signs.get, text.split())) for text in TEXTS]
    assert np.mean(np.sign(learned(TABLE.score, texts)) == TRUTH) > 0.9


def test_vectors_tell_the_tone_of_words_that_were_never_seen():
    vectors = np.random.default_rng(0).normal(size=(len(TEXTS), 4)) + np.outer(TRUTH, [3, 0, 0, 0])
    unique = [f"w{place}" for place in range(len(TEXTS))]
    assert np.mean(np.sign(learned(TABLE.score, unique, vectors)) == TRUTH) > 0.95
    assert not learned(TABLE.score, unique).any()


def test_a_rows_own_rating_never_reaches_its_tone():
    vectors, own = np.random.default_rng(0).normal(size=(len(TEXTS), 4)), FOLDS[0] == FOLDS
    before, after = (
        learned(ratings, vectors=vectors) for ratings in (TABLE.score, TABLE.score.mask(own, 1000))
    )
    np.testing.assert_array_equal(before[own[OWNERS]], after[own[OWNERS]])
    assert (before != after)[~own[OWNERS]].all()


def test_terms_keep_what_topics_drop():
    assert {"not", "not clean", "👎", "!"} <= terms("Wasn’t clean! 👎")


def test_a_text_takes_the_side_of_its_stronger_passages():
    tones, owners = np.array([0.9, -0.6, -0.4, -0.4, 0.6]), np.array([0, 0, 1, 1, 1])
    raised = np.array([[1, 0], [1, 1], [1, 1], [1, 1], [1, 0]], bool)
    assert text_sides(tones, raised, owners, 3).tolist() == [[1, -1], [1, 0], [0, 0]]


def test_phrases_part_the_sides():
    def tally(*texts):
        known = {"worth", "money", "runs", "small", "love"}
        return Counter(phrase for text in texts * 10 for phrase in {"", *phrases_in(text, known)})

    bad, good = tally("Not worth it, for the money", "Runs small."), tally("Worth the money", "Love it")
    assert dict(parting_phrases(bad, good, Counter())) == {"not worth": 10, "runs small": 10}
    assert parting_phrases(good, good, Counter()) == []
