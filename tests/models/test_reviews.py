"""Texts that raise several subjects in one sentence."""

import numpy as np
import pytest

from lightning_topics import CentreShares, TopicModel
from tests.corpora import THEMES

RNG = np.random.default_rng(0)
RAISED = np.array([RNG.permutation(4)[:3] for _ in range(150)])
OPINIONS = ["great", "awful"]
REVIEWS = [
    "{} {tone}, {} {tone} and {} {tone}.".format(
        *(" ".join(RNG.choice(THEMES[theme], 3, replace=False)) for theme in own), tone=OPINIONS[row % 2]
    )
    for row, own in enumerate(RAISED)
]


def moody(texts):
    """An encoder to which the tone matters twice as much as the subject."""
    vectors = np.zeros((len(texts), 32))
    for row, text in enumerate(texts):
        words = set(text.split())
        vectors[row, :4] = [bool(words & set(theme)) for theme in THEMES]
        vectors[row, 4] = -2 if words & {"awful", "terrible", "poor", "horrible", "bad"} else 2
    return vectors


@pytest.fixture(scope="module", params=[None, moody], ids=["words", "embeddings"])
def model(request):
    return TopicModel(4, random_state=0, embeddings=request.param).fit(REVIEWS)


def test_each_review_mentions_its_subjects_whatever_its_tone(model):
    topics = model.main_topics([" ".join(theme[:3]) for theme in THEMES])
    assert model.model_.shares == CentreShares()
    assert (model.mentions(REVIEWS)[:, topics] == np.eye(4)[RAISED].any(1)).mean() > 0.99


def test_neighbours_on_one_subject_join_and_a_clause_about_nothing_has_none(model):
    tagged = model.tag([text := "Apple pear, and plum melon, but piano flute. We will be back"])
    passages = [(text[row.start : row.end], row.placed) for row in tagged.passages.itertuples()]
    assert passages == [
        ("Apple pear, and plum melon, ", True),
        ("but piano flute. ", True),
        ("We will be back", False),
    ]
    assert tagged.mentions.sum() == 2
    np.testing.assert_allclose(np.sort(tagged.shares[0])[-2:], [1 / 3, 2 / 3], atol=0.01)


def test_a_stored_model_cuts_and_tags_as_before(model, tmp_path):
    model.save(tmp_path / "model.ckpt")
    loaded = TopicModel.load(tmp_path / "model.ckpt", embeddings=model.embeddings)
    np.testing.assert_allclose(loaded.transform(REVIEWS), model.transform(REVIEWS), atol=1e-6)


def test_a_codebook_takes_the_clauses_of_its_entries():
    model = TopicModel(5, random_state=0, codebook={"Music": THEMES[1][:4], "Sport": ["goal"]})
    assert (model.fit(REVIEWS).mentions(REVIEWS)[:, 0] == (RAISED == 1).any(1)).mean() > 0.97
    assert model.model_.absent_entries() == [1]
