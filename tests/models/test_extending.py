"""New subjects become new topics, and the old ones keep their meaning."""

import numpy as np
import pytest

from lightning_topics import ContrastiveClusters, InputError, TextDataModule, TopicModel
from lightning_topics.training import fit_quietly
from tests.corpora import planted_texts

OLD, LATER = planted_texts(400, length=6), planted_texts(160, length=6, seed=1)
SPACE = ["comet", "orbit", "planet", "rocket", "lunar", "galaxy", "meteor", "solar"]
BREAD = ["flour", "yeast", "dough", "oven", "crust", "loaf", "knead", "rye"]


def about(words):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(words, 5)) for _ in range(30)]


@pytest.fixture(scope="module")
def model():
    return TopicModel(4, random_state=0).fit(OLD)


@pytest.fixture(scope="module")
def grown(model):
    return model.extended(OLD, LATER + about(SPACE))


def test_a_new_subject_gets_the_next_number_and_its_own_words(model, grown):
    assert grown.vocabulary_ == model.vocabulary_ + sorted(SPACE)
    assert grown.top_words(8)[:4] == model.top_words(8)
    assert [set(words) for words in grown.top_words(8)[4:]] == [set(SPACE)]
    assert set(grown.main_topics(about(SPACE))) == {4}
    assert len(model.components_) == 4


def test_other_texts_keep_their_shares(model, grown):
    np.testing.assert_array_equal(grown.transform(LATER), np.pad(model.transform(LATER), ((0, 0), (0, 1))))


@pytest.mark.parametrize(
    "new",
    [
        LATER,
        LATER + planted_texts(320, length=6, seed=2)[::4],
        LATER + about(SPACE)[:1] * 30,
        ["the", ""],
        [],
    ],
    ids=["the same", "one subject trebles", "copies of one text", "no word", "no text"],
)
def test_nothing_is_added_without_a_new_subject(model, new):
    assert len(model.extended(OLD, new).components_) == 4


def test_it_is_stored_and_extended_again(grown, tmp_path):
    grown.save(tmp_path / "model.ckpt")
    texts = LATER + about(SPACE) + about(BREAD)
    np.testing.assert_array_equal(
        TopicModel.load(tmp_path / "model.ckpt").transform(texts), grown.transform(texts)
    )
    again = TopicModel.load(tmp_path / "model.ckpt").extended(OLD + about(SPACE), texts)
    assert again.main_topics(["comet orbit", "dough yeast"]).tolist() == [4, 5]
    with pytest.raises(InputError, match="added topics"):
        fit_quietly(ContrastiveClusters.load_from_checkpoint(tmp_path / "model.ckpt"), TextDataModule(OLD))
