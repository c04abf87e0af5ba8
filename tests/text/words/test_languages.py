import json
import pickle

import pytest

from lightning_topics.errors import InputError
from lightning_topics.text.options import TextOptions
from lightning_topics.text.words.tokenizer import Tokenizer
from tests.corpora import planted_texts

ENGLISH = [f"The {text} was not what we had hoped for" for text in planted_texts(90, length=4)]
GERMAN = [f"Ich bin mit der {thing} nicht zufrieden, sie ist zu teuer" for thing in ("Bahn", "Bank", "Post")]
SPANISH = [f"No me gusta el precio de la {thing} que me dieron" for thing in ("luz", "casa", "ropa")]


def fitted(texts, **options):
    return TextOptions(**options).learner.fitted_tokenizer(texts)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (ENGLISH + GERMAN[:2] + ["Rio de Janeiro", "Los Angeles", "Men die in war"] * 5, []),
        (GERMAN, ["de", "en"]),
        (ENGLISH + GERMAN * 2 + SPANISH, ["en", "de", "es"]),
        (["", "42"], []),
    ],
)
def test_the_languages_are_found(texts, expected):
    assert fitted(texts).found == expected


def test_a_text_loses_only_its_own_languages_function_words():
    tokenizer = fitted(ENGLISH + GERMAN + SPANISH)
    stored = Tokenizer(**json.loads(json.dumps(tokenizer.settings())))
    for same in tokenizer, stored, pickle.loads(pickle.dumps(tokenizer)):
        assert same("Men die in war, son") == ["men", "die", "war", "son"]
        assert same("Die Bahn war nicht da") == ["bahn"]
        assert same("Los precios son muy altos") == ["precios", "altos"]
    assert "nicht" in fitted(ENGLISH + GERMAN, language="en")(GERMAN[0])


def test_phrases_hold_no_function_word_but_a_link():
    texts = [f"Ya vimos la casa de papel con x{row} y el y{row}" for row in range(30)]
    phrases = fitted(ENGLISH[:5] + texts, phrases=True).phrases
    assert "casa de papel" in phrases
    assert not {"ya", "el", "con"} & {word for phrase in phrases for word in phrase.split()}


def test_turkish_has_two_letters_i():
    for tokenizer in Tokenizer("tr"), fitted(["bu ışık çok güzel"] * 3 + ENGLISH[:1]):
        assert tokenizer("IŞIK Işık ışık İZİN izin") == ["ışık"] * 3 + ["izin"] * 2
    assert Tokenizer("tr", stop_words=["IŞIK"])("ışık kapı") == ["kapı"]
    assert Tokenizer(["tr", "en"])("THE INVOICE IS WRONG") == ["invoice", "wrong"]
    assert Tokenizer("tr", rules=3)("KAPI") == ["kapi"]  # as stored models read it


def test_vietnamese_tone_marks_have_one_place():
    assert Tokenizer("vi")("hoà hòa khoẻ Thuý quý hoàn") == ["hòa", "hòa", "khỏe", "thúy", "quý", "hoàn"]
    assert Tokenizer("fr")("Chloé") == ["chloé"]


def test_korean_nouns_lose_their_particles():
    tokenizer = fitted(["집을 결과를 고양이가 고양이는 속도가 속도를", "학교에서 물은 물이"])
    for forms in (
        "학교 학교는 학교에서도",
        "집 집이 집으로 집에서는",
        "결과 결과가",
        "고양이 고양이도",
        "속도 속도는",
    ):
        assert set(tokenizer(forms)) == {forms.split()[0]}
    assert tokenizer("사과 휴가 그것은 app을 물도") == ["사과", "휴가", "app", "물"]


def test_lemmas_are_used_where_there_are_some():
    with pytest.raises(InputError, match="no lemmas for the language 'ko'"):
        Tokenizer("ko", lemmatize=True)
    assert Tokenizer(["ko", "en"], lemmatize=True)("mice 상자를") == ["mouse", "상자"]


def test_a_close_language_is_found_beside_a_commoner_one():
    portuguese = [f"Eu não gosto de {thing} que você tem para mim" for thing in ("pão", "chá", "mel")]
    spanish = [f"{text} y los niños están muy hartos, pero hay más" for text in SPANISH]
    assert fitted(spanish * 5 + portuguese).found == ["es", "pt", "en"]
