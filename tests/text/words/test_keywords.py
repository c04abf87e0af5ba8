from types import SimpleNamespace

import pytest

from lightning_topics.text.codebook import (
    as_codebook,
    is_keyword,
    keyword_documents,
    keyword_matrix,
    keywords_of,
)
from lightning_topics.text.options import TextOptions
from lightning_topics.text.words.keywords import split_keywords
from lightning_topics.text.words.vocabulary import count_words

TEXTS = [
    "Medicare and medical care",
    "there is therapy for arthritis",
    "climate changes, climatic change",
    "climate. Change of medicines",
    *["filler about climate and change"] * 6,
]


def fitted(codebook, texts=TEXTS, **options):
    keywords = [keyword for items in codebook.values() for keyword in keywords_of(items)]
    learner = TextOptions(**options).learner
    tokenizer = learner.fitted_tokenizer(texts, keywords)
    spread = [word for text in texts for word in set(tokenizer(text))]
    keep = learner.word_filter(tokenizer).keep
    words = sorted({word for word in spread if spread.count(word) > 2 or word in keep})
    return SimpleNamespace(vocabulary=words, tokenizer=tokenizer)


def matched(codebook, **options):
    schema = fitted(codebook, **options)
    return [
        [schema.vocabulary[at] for at in entry.nonzero()[0]] for entry in keyword_matrix(codebook, schema).T
    ]


@pytest.mark.parametrize(
    ("keyword", "words"),
    [
        ("Medic*", ["medical", "medicare", "medicines"]),
        ("ther*", ["therapy"]),
        ("*itis", ["arthritis"]),
        ("climat* chang*", ["climate changes", "climatic change"]),
        ("football*", []),
    ],
)
def test_a_star_matches_word_endings_and_its_rare_words_are_kept(keyword, words):
    assert matched({"A": [keyword]}) == [words]
    assert all(is_keyword(word, [keyword]) for word in words)
    assert not is_keyword("paramedic", [keyword])


def test_a_star_respects_stop_words_and_lemmas():
    assert matched({"A": ["medic*"]}, stop_words=["medicare"], lemmatize=True) == [["medical", "medicine"]]


def test_a_word_goes_to_the_entry_that_spells_it_most_fully():
    codebook = {"A": ["medicare"], "B": ["medica*"], "C": ["med*"]}
    assert matched(codebook) == [["medicare"], ["medical"], ["medicines"]]


def test_a_text_with_two_forms_of_a_keyword_counts_once():
    schema = fitted(codebook := {"A": ["medic*", "goal"]})
    counts = count_words(TEXTS, schema.tokenizer, schema.vocabulary)
    assert keyword_documents(codebook, schema, counts)["documents"].tolist() == [2, 0]


def test_keywords_with_only_spaces_between_them_are_refused():
    with pytest.raises(ValueError, match="put commas"):
        matched({"A": ["filler change climate"]})


@pytest.mark.parametrize(
    ("cell", "keywords"),
    [
        ("医院，医生、药；护士", "医院|医生|药|护士"),
        ("صحة، طبيب", "صحة|طبيب"),
        ("$1,000,9/11, I/O, HIV/AIDS, U.S., tax*/levy.", "$1,000|9/11|I/O|HIV|AIDS|U.S.|tax*|levy"),
        ("['tax', 'top up']", "tax|top up"),
        ("1. tax\n2. levy", "tax|levy"),
        ("tax, levy, all that concerns the purse", "tax|levy|all that concerns the purse"),
    ],
)
def test_a_cell_is_split_as_it_was_meant(cell, keywords):
    assert split_keywords(cell) == keywords.split("|") == as_codebook({"A": [cell]})["A"]


@pytest.mark.parametrize(
    "sentence",
    [
        "What people say, in anger, about all their bills.",
        "关于医院和医生的所有意见以及投诉，包括药品的价格问题",
    ],
)
def test_a_sentence_is_no_keyword(sentence):
    assert split_keywords(sentence) == [sentence]
    assert keywords_of([sentence]) == []
