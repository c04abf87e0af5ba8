"""The text options, from a DataModule to a saved preprocessing and back."""

import json

import numpy as np
import pandas as pd
import pytest

from lightning_topics import BagOfWordsDataModule, TextDataModule
from lightning_topics.text.corpus.counts import as_texts
from lightning_topics.text.preprocessing import Preprocessing
from tests.corpora import WORDS, planted_texts

RNG = np.random.default_rng(0)
FILLER = [" ".join(RNG.choice(WORDS, 8)) for _ in range(200)]
PHRASES = ["top up", "New York", "state of the union", "top-up", "of the"]
TEXTS = [f"{text} {PHRASES[row % 5]} {FILLER[row - 1]}" for row, text in enumerate(FILLER)]


def phrases_of(data):
    return [word for word in data.vocabulary if " " in word]


def restored(data, tokenizer=None):
    return Preprocessing.from_dict(json.loads(json.dumps(data.schema().to_dict())), tokenizer)


def test_phrases_are_learned_saved_and_the_same_out_of_core(tmp_path):
    data = TextDataModule(TEXTS, phrases=True)
    assert phrases_of(data) == ["new york", "state of the union", "top up"]
    assert data.counts()[:, data.vocabulary.index("top up")].sum() == 80
    for counts in (
        restored(data).count(TEXTS),
        TextDataModule(TEXTS, phrases=True, cache_dir=tmp_path).counts(),
    ):
        assert not (counts != data.counts()).nnz
    assert phrases_of(TextDataModule(TEXTS)) == []
    assert phrases_of(TextDataModule(TEXTS, phrases=["of the"])) == ["of the"]
    assert len(phrases_of(TextDataModule(TEXTS, phrases=["of the", True]))) > 1


def test_a_word_with_a_life_of_its_own_is_counted_beside_its_phrase():
    texts = [
        f"{text} {['virtual card', 'card', '', ''][row % 4]} {FILLER[row - 1]}"
        for row, text in enumerate(FILLER)
    ]
    words = restored(TextDataModule(texts, phrases=True)).tokenizer
    assert words("Virtual card") == words("virtual-card") == ["virtual card", "card"]
    assert restored(TextDataModule(TEXTS, phrases=True)).tokenizer("New York") == ["new york"]


def test_phrases_come_from_the_training_split_alone():
    held_out = TextDataModule(FILLER, phrases=True).corpus.splits > 0
    texts = [text + " las vegas" * bool(held) for text, held in zip(FILLER, held_out, strict=True)]
    assert TextDataModule(texts, phrases=True).tokenizer.phrases == []
    assert TextDataModule(texts, phrases=True, val_fraction=0).tokenizer.phrases == ["las vegas"]


def test_repeated_texts_bags_of_words_and_kept_words_make_no_phrases():
    assert phrases_of(TextDataModule(FILLER + ["freeze rent now"] * 60, phrases=True)) == []
    assert phrases_of(TextDataModule(planted_texts(), phrases=True)) == []
    assert "york" in TextDataModule(TEXTS, phrases=True, keep_words=["york"]).vocabulary


def test_keep_words_override_every_filter():
    texts = [f"said {text}" for text in FILLER] + ["the rare bird"]
    keep = ["said", "the", "rare bird", "absent"]
    data = TextDataModule(texts, keep_words=keep, max_words=3, min_df=5, min_count=9, val_fraction=0)
    assert set(data.vocabulary) - set(WORDS) == set(keep[:3]) and len(data.vocabulary) == 6
    assert "keep_words match nothing in the training texts: 'absent'." in data.word_notes()[-1]


@pytest.mark.parametrize("content", ["apple\npear\n", "\ufeffApple\r\n\r\n# fruit\r\n pear ", "apple, pear"])
def test_stop_words_come_from_a_file(tmp_path, content):
    (path := tmp_path / "stop.txt").write_bytes(content.encode())
    for given in path, str(path), [str(path), "kiwi"]:
        data = TextDataModule(FILLER, stop_words=given)
        assert set(WORDS) - set(data.vocabulary) == {"apple", "pear"}
    assert data.word_notes()[-1] == "These stop_words match nothing in the texts: 'kiwi'."
    with pytest.raises(FileNotFoundError, match="for stop_words"):
        TextDataModule(FILLER, stop_words=["absent.txt"])


def test_the_commonest_dropped_words_are_named_by_filter():
    texts = [
        f"said the {text}" + " says WHO of 2020 in R 😂 bus" * (row < 30) for row, text in enumerate(FILLER)
    ]
    data = TextDataModule([*texts, "rare", "rare"], stop_words=["bus"], min_df=3, val_fraction=0)
    assert data.dropped_words().to_numpy().tolist() == [
        ["stop list", "who", 30],
        ["stop_words", "bus", 30],
        ["numbers", "2020", 30],
        ["emoji", "😂", 30],
        ["one letter", "r", 30],
        ["max_df", "said", 200],
        ["min_df/max_words", "rare", 2],
    ]
    assert len(data.word_notes()) == 6
    filters = data.options.learner.word_filter(data.tokenizer).as_used(data.counts("train"), data.vocabulary)
    assert filters == {"min_df": 3, "max_df": 0.5, "max_words": 5_000}


def test_stop_words_apply_after_the_users_tokenizer_also_once_saved():
    data = TextDataModule(
        [f"{text} Kiwi" for text in FILLER[:50]] + FILLER, tokenizer=str.split, stop_words=["apple"]
    )
    assert set(data.vocabulary) ^ set(WORDS) == {"apple", "Kiwi"}
    assert restored(data, str.split).tokenizer("apple Kiwi") == ["Kiwi"]
    with pytest.raises(ValueError, match="Pass it again"):
        restored(data).count(["pear"])
    with pytest.raises(ValueError, match="returned a str"):
        TextDataModule(FILLER, tokenizer=str.lower).setup()


def test_lists_of_tokens_are_taken_as_given(tmp_path):
    tokens = [["New York", "the", "7"], [], ["the", "x", "Bus"]]
    for cache_dir in None, tmp_path:
        data = TextDataModule(tokens, stop_words=["bus"], max_df=1.0, cache_dir=cache_dir)
        assert data.vocabulary == ["7", "New York", "the", "x"]
    assert restored(data).count(tokens).toarray().tolist() == [[1, 1, 1, 0], [0] * 4, [0, 0, 1, 1]]


def test_a_cache_of_the_first_rules_is_not_taken_for_the_second(tmp_path):
    assert ["top" in TextDataModule(TEXTS, rules=n, cache_dir=tmp_path).vocabulary for n in (1, 2)] == [
        False,
        True,
    ]


def test_texts_come_in_any_container():
    texts = ["one", "two"]
    for documents in iter(texts), np.array(texts)[:, None], pd.DataFrame({"body": texts}), pd.Series(texts):
        assert as_texts(documents) == texts
    assert as_texts([[1, 2], [3, 4]]) is as_texts(np.ones((2, 1))) is None


def test_counts_are_matched_by_name():
    counts = pd.DataFrame([[1, 2, 3]], columns=["aa", "bb", "top up"])
    data = BagOfWordsDataModule(counts[["bb", "top up", "aa"]], counts.columns)
    for found in (
        data.counts(),
        restored(data).count(counts.iloc[:, ::-1]),
        restored(data).count("aa bb bb" + " top-up" * 3),
    ):
        assert found.toarray().tolist() == [[1, 2, 3]]
    with pytest.raises(ValueError, match="lack 'aa' and also have 'cc'"):
        restored(data).count(counts.rename(columns={"aa": "cc"}))


@pytest.mark.parametrize(("cells", "decimal"), [(["1.250", "750"], ","), (["1.250,0", "750,0"], None)])
def test_the_decimal_mark_is_remembered(cells, decimal):
    table = pd.DataFrame({"text": ["apple", "pear"], "pay": cells})
    data = TextDataModule(table, prior_covariates=["pay"], decimal=decimal)
    assert restored(data).code(pd.DataFrame({"pay": ["1.250"]}), 1).tolist() == [[1.0]]
