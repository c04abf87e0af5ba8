import pickle
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics import Tokenizer
from lightning_topics.text.words.stop_words import foreign_language, stop_words_of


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


def test_the_first_rules_keep_their_stop_lists():
    assert Tokenizer(rules=1)("top up the U.S. bill") == ["bill"]
    assert Tokenizer("es", ["covid-19"], rules=1)("trabajo paro covid-19") == ["paro", "covid"]


TERMS = (
    "C++ C# ASP.NET .NET Node.js 5G 2FA 401k 9/11 U.S. R&D Wi-Fi COVID-19 IL-6 IL-10 SARS-CoV-2 LGBTQ+ top"
)


@pytest.mark.parametrize("frame", ["{}", "({}),", "the “{}”.", "{}'s", "#{}!", "{}--and"])
def test_terms_stay_whole(frame):
    assert Tokenizer()(" ".join(map(frame.format, TERMS.split()))) == TERMS.lower().split()


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        ("U.S or u.s., e.g. cats+dogs and/or mice", {}, "u.s. u.s. cats dogs mice"),
        ("It was good.The end won't come on 3/4/2016", {}, "good end come"),
        ("Wi\u2011Fi co\u00adoperate Acme™", {}, "wi-fi cooperate acme"),
        ("RT @user: vote https://t.co/abc pic.twitter.com/xyz jo.Doe@cs.Some.edu <br />", {}, "vote"),
        ("read https://www. example.org/news/ri ver-walk/ and vote", {}, "read vote"),
        ("#2024Euro 1,000 3.5 😂👍🏽", {}, "2024euro"),
        ("1,000 3.5 1008", {"numbers": True}, "1,000 3.5 1008"),
        ("fun😂😂 👍🏽 ❤️ 🇫🇷", {"emoji": True}, "fun 😂 😂 👍 ❤ 🇫🇷"),
        ("WHO R 911 @nasa 😂 @esa", {"keep_words": ["who", "R", "911", "@NASA", "😂"]}, "who r 911 nasa 😂"),
        ("COVID-19 covid in New York", {"stop_words": ["Covid-19", "new york"]}, "covid"),
        ("the Zug und die bus", {"language": ["en", "DE"]}, "zug bus"),
        ("l'état est-ce qu'il", {"language": "fr"}, "état"),
        ("اللُّغَة اللـــغة שָׁלוֹם", {}, "اللغة اللغة שלום"),
        ("हिन्दी भाषा İstanbul", {}, "हिन्दी भाषा istanbul"),
        ("我们的医院有疫苗,GPU和猫", {"language": "zh"}, "医院 疫苗 gpu 猫"),
        ("人工智能 的 机器学习 算法", {"language": "zh"}, "人工智能 机器学习 算法"),
        ("私はコーヒーを飲みました", {"language": "ja"}, "コーヒー 飲"),
        ("นักเรียนและครูทำอาหารที่โรงเรียน", {"language": "th"}, "นักเรียน ครู ทำ อาหาร โรงเรียน"),
        ("发展人工智能", {"keep_words": ["人工智能"]}, "发展 人工智能"),
    ],
)
def test_words(text, arguments, words):
    built = Tokenizer(**arguments)
    for same in (built, Tokenizer(**built.settings()), pickle.loads(pickle.dumps(built))):
        assert same(text) == words.split()


def test_a_phrase_is_one_word_in_any_spelling_but_not_across_punctuation():
    words = Tokenizer(phrases=["Top-up", "new york", "New York Times", "U.S. Army"], keep_words=["of the"])
    assert words("top up, TOP-UP; top. Up") == ["top up", "top up", "top"]
    assert words("New York Times of the new\nyork U.S Army") == [
        "new york times",
        "of the",
        "new york",
        "u.s. army",
    ]


def test_a_model_that_was_fitted_on_pairs_of_characters_keeps_them():
    assert Tokenizer(**Tokenizer(segmenter=False).settings())("主题模型") == ["主题", "题模", "模型"]


@pytest.mark.parametrize(
    ("language", "nouns"),
    [
        ("en", "top back name call amount front part move side"),
        ("es", "trabajo empleo estado poder tiempo lugar valor verdad"),
        ("de", "recht zeit jahr mensch"),
        ("fr", "état été personne droit"),
        ("pt", "trabalho estado tempo sistema"),
        ("it", "stato governo lavoro"),
        ("ru", "человек время жизнь"),
    ],
)
def test_stop_lists_hold_no_nouns(language, nouns):
    assert Tokenizer(language)(nouns) == nouns.split()


def test_every_language_of_the_first_rules_has_a_list():
    import stopwordsiso

    assert min(len(stop_words_of(code)) for code in stopwordsiso.langs()) > 20


def test_another_languages_function_words_are_noticed_but_not_a_chance_match():
    spanish = ["que", "la", "el", "de", "los", "trump", "para", "votar", "país", "familia"]
    assert (foreign_language(spanish, "en"), foreign_language(spanish, ["en", "es"])) == ("es", None)
    assert foreign_language(["cat", "dog", "fish", "bird"], "en") is None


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
    [
        ({"rules": 5}, "later release"),
        ({"rules": 1, "emoji": True}, "rules=2"),
        ({"language": "elvish"}, "de, el, en"),
        ({"stop_words": "english"}, "list of words"),
    ],
)
def test_bad_settings(arguments, message):
    with pytest.raises(ValueError, match=message):
        Tokenizer(**arguments)
