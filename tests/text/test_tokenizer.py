import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics import Tokenizer


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The Nation's taxes won't fall in the 21st century", "nation taxes fall century"),
        ("Café naïve ÜBER İstanbul", "café naïve über istanbul"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("اللُّغَة العربية", "اللُّغَة العربية"),
        ("主题模型很好,GPU和猫", "主题 题模 模型 型很 很好 gpu 和猫"),
        ("コーヒー。猫", "コー ーヒ ヒー 猫"),
        ("covid19 new_york #MAGA 2016", "covid19 new_york maga"),
        ("good<br /><br />film &amp; <a href='x'>cast</a> <unk>", "good film cast"),
        ("price <cost and profit> loss", "price cost profit loss"),
        ("RT @user: vote.https://t.co/abc today pic.twitter.com/xyz", "vote today"),
        ("read https://www. example.org/news/ri ver-walk/ today", "read today"),
        ("write jo.doe@mail.example.edu or example.com/jobs", "write"),
        ("computer system research world", "computer system research world"),
    ],
)
def test_the_first_rules(text, words):
    assert Tokenizer(rules=1)(text) == unicodedata.normalize("NFKC", words).split()


@given(st.text())
def test_normal_forms_agree_and_words_hold_no_space(text):
    words = Tokenizer()(unicodedata.normalize("NFC", text))
    assert words == Tokenizer()(unicodedata.normalize("NFD", text))
    assert all(word.split() == [word] for word in words)


def test_settings():
    assert Tokenizer("FR", stop_words=["ÉTAT"])("L'état et le peuple") == ["peuple"]
    assert Tokenizer(None)("the cat") == ["the", "cat"]
    assert Tokenizer(lemmatize=True)("Mice were running") == ["mouse", "run"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"language": "elvish"}, "de, el, en"), ({"stop_words": "english"}, "list of words")],
)
def test_bad_settings(arguments, message):
    with pytest.raises(ValueError, match=message):
        Tokenizer(**arguments)
