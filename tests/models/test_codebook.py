"""A user's own categories as the first topics."""

import numpy as np
import pytest

from lightning_topics import EncoderShares, Scholar, TextDataModule, TopicModel
from lightning_topics.text.codebook import as_codebook
from lightning_topics.training import fit_quietly
from tests.corpora import THEMES, planted_texts, theme_vectors

TEXTS = planted_texts(200)
CODEBOOK = {"Animals": ["wolf", "Tiger"], "Football": ["goal", "penalty kick"], "Fruit": "apple, pear"}


@pytest.mark.parametrize("encoder", [None, theme_vectors])
def test_entries_are_the_first_topics_and_an_absent_one_stays_empty(encoder):
    model = TopicModel(5, random_state=0, codebook=CODEBOOK, embeddings=encoder)
    topics = model.fit_transform(TEXTS).argmax(1).reshape(-1, 4)
    assert np.mean(topics[:, [3, 0]] == [0, 2]) > 0.97
    assert {frozenset(words) for words in model.top_words(10)[3:]} == set(map(frozenset, THEMES[1:3]))
    assert set(model.top_words(10)[0]) == set(THEMES[3])
    assert model.sizes_[1] < 0.001
    assert model.model_.absent_entries() == [1]


def test_keywords_survive_the_filters_and_a_small_subject_gets_its_topic(tmp_path):
    texts = [*TEXTS, "please top up my apple", "top-up the piano", "lake fraud"]
    model = Scholar(6, seed=0, codebook={"Money": ["top up", "fraud", "theft"]})
    fit_quietly(model, TextDataModule(texts, min_df=5, val_fraction=0)).save_checkpoint(
        tmp_path / "model.ckpt"
    )
    loaded = Scholar.load_from_checkpoint(tmp_path / "model.ckpt")
    table = loaded.codebook_table(texts)
    assert table[["keyword", "documents"]].to_numpy().tolist() == [["top up", 2], ["fraud", 1], ["theft", 0]]
    assert np.flatnonzero(loaded.transform(texts).argmax(1) == 0).tolist() == [200, 201, 202]


def test_with_an_encoder_a_description_is_enough():
    codebook = {"Music": "texts on the onaip and the murd and the prah"}
    shares = TopicModel(
        4, random_state=0, codebook=codebook, embeddings=lambda texts: theme_vectors(texts)[:, :4]
    ).fit_transform(TEXTS)
    assert np.mean((shares.argmax(1) == 0) == (np.arange(200) % 4 == 1)) > 0.97


@pytest.mark.parametrize(
    ("codebook", "message"),
    [
        ({"Empty": []}, "'Empty' has no keyword"),
        ({"Fruit": ["apple"], " fruit": ["pear"]}, "names 'fruit' twice"),
        ({"A": ["Top-up"], "B": ["top up"]}, "'top up' is in two entries"),
        ({name: [name] for name in "vwxyz"}, "5 entries, but there are only 4 topics"),
        ({"": ["apple"]}, "has no name"),
        ({"A": {"B": ["apple"]}}, "plain list"),
        (["apple"], "must map each name"),
    ],
)
def test_a_bad_codebook_is_refused_with_its_cause(codebook, message):
    with pytest.raises(ValueError, match=message):
        TopicModel(4, codebook=codebook).fit(TEXTS)


def test_entries_as_people_write_them():
    written = {
        2020: "tax; budget , tax",
        "Long": "what people say, in anger, about all their monthly bills",
        "N": [911],
    }
    assert as_codebook(written) == {"2020": ["tax", "budget"], "Long": [written["Long"]], "N": ["911"]}
    with pytest.raises(ValueError, match="EncoderShares cannot"):
        Scholar(4, codebook=CODEBOOK, shares=EncoderShares())


def test_a_codebook_of_nearly_all_the_topics_reaches_texts_without_its_keywords():
    texts, codebook = planted_texts(400, length=3), {theme[0]: theme[:1] for theme in THEMES}
    topics = TopicModel(5, random_state=0, codebook=codebook).fit_transform(texts).argmax(1)
    assert np.mean(topics == np.arange(400) % 4) > 0.55  # twice as many as hold a keyword
