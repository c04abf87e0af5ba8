"""From a text to its words, in any script."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, Self

import pandas as pd
import regex

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.memo import Memo
from lightning_topics.text.noise.cleaning import Cleaner
from lightning_topics.text.regexes import UNSPACED_RUN
from lightning_topics.text.rules import RULES
from lightning_topics.text.segmenter import is_japanese_ending
from lightning_topics.text.words.first_rules import FirstRules
from lightning_topics.text.words.languages import Voter
from lightning_topics.text.words.lemmas import lemma, with_lemmas
from lightning_topics.text.words.phrases import PhraseBook, phrase_name
from lightning_topics.text.words.spelling import HANGUL, korean_stem, turkish_lower, vietnamese_tones
from lightning_topics.text.words.stop_words import as_languages
from lightning_topics.text.words.streams import Stream
from lightning_topics.text.words.terms import BREAK, EMOJI, Terms

Tokenize = Callable[[str], list[str]]

# The filters that drop a word, by the names that notices give them.
STOP_LIST, STOP_WORDS, NUMBERS, PICTURES, SHORT = "stop list", "stop_words", "numbers", "emoji", "one letter"

_SETTINGS = (
    *("language", "stop_words", "min_length", "lemmatize", "keep_words", "phrases", "free_words"),
    *("numbers", "emoji", "segmenter", "rules"),
)
_INITIALS = regex.compile(r"(?:\p{L}\.)+\p{L}")
_PLAIN = regex.compile(r"\p{L}\w*")
_NUMBER = regex.compile(r"[^\p{L}/]+")


class Tokenizer:
    """Splits a text into lower-case words.

    Terms such as C++, U.S. and COVID-19 stay whole. Links, mail addresses, @handles, HTML tags, numbers,
    emoji and stop words are dropped.

    Args:
        language: an ISO 639-1 code, or several, for the stop words and lemmas; None for no stop words.
        stop_words: more words or phrases to drop.
        min_length: shorter words are dropped.
        lemmatize: replace each word by its lemma. Needs the `lemmas` extra.
        keep_words: words or phrases that are never dropped.
        phrases: each of these is one word, also where it is written with hyphens.
        free_words: inside one of `phrases`, these are counted on their own as well.
        numbers: keep numbers.
        emoji: keep emoji.
        segmenter: split Chinese, Japanese and Thai into words, and not into overlapping pairs of characters.
        found: the languages that a fit has found, the commonest first. Each text is given one of them, whose
            stop words it loses besides those of `language`. So "war" is dropped only from German texts.
        nouns: the Korean nouns that a fit has learned, as checksums.
        noise: the boilerplate and the split words that a fit has learned. None before any fit.
        rules: the version of the rules. A stored model keeps the one that it was fitted with.
    """

    def __init__(
        self,
        language: str | Sequence[str] | None = "en",
        stop_words: Sequence[str] = (),
        min_length: int = 2,
        lemmatize: bool = False,
        *,
        keep_words: Sequence[str] = (),
        phrases: Sequence[str] = (),
        free_words: Sequence[str] = (),
        numbers: bool = False,
        emoji: bool = False,
        segmenter: bool = True,
        found: Sequence[str] = (),
        nouns: Sequence[int] = (),
        noise: Mapping[str, Any] | None = None,
        rules: int = RULES,
    ) -> None:
        for name, words in ("stop_words", stop_words), ("keep_words", keep_words), ("phrases", phrases):
            if isinstance(words, str | bool):
                advice = f" For a language, set language={words!r}." * (name == "stop_words")
                raise InputError(f"{name} must be a list of words.{advice}")
        self.languages = as_languages(language)
        if lemmatize and not self.languages:
            raise InputError("lemmatize=True needs a language, such as language='en'.")
        if lemmatize and not with_lemmas(self.languages):
            raise InputError(
                f"There are no lemmas for the language {listing(self.languages)}. Leave `lemmatize` out."
            )
        if rules not in range(1, RULES + 1):
            raise InputError(
                f"rules={rules!r} must be from 1 to {RULES}. A later version needs a later release."
            )
        if rules == 1 and (numbers or emoji):
            raise InputError("numbers and emoji need rules=2 or later.")
        self.language = self.languages[0] if len(self.languages) == 1 else self.languages or None
        self.stop_words, self.keep_words = list(map(str, stop_words)), list(map(str, keep_words))
        self.phrases, self.free_words = list(map(str, phrases)), list(map(str, free_words))
        self.min_length, self.lemmatize, self.rules = int(min_length), bool(lemmatize), int(rules)
        self.numbers, self.emoji = bool(numbers), bool(emoji)
        self.segmenter = rules > 1 and bool(segmenter)
        self.noise = None if noise is None else dict(noise)
        self.found, self.nouns = as_languages(found), list(nouns)
        spared = [word.lower() for word in self.keep_words]
        digits = self.numbers or type(self) is not Tokenizer
        self.cleaner = Cleaner(rules, spared, digits, **noise or {})
        self._spoken = self.found or self.languages if rules > 3 else []
        self._voter = Voter(self._spoken)
        self._splitter = FirstRules() if rules == 1 else Terms(self.segmenter, self.keep_words)
        self._stop_list = frozenset[str]().union(*map(self._splitter.stop_list, self.languages))
        self._nouns, self._stems = frozenset(self.nouns), Memo(self._stem)
        self._words = {code: Memo(partial(self._word, language=code)) for code in self._spoken or [""]}
        self._index_entries()

    def __call__(self, text: str) -> list[str]:
        if (tokens := tokens_in(text)) is not None:
            return self._as_given(tokens)
        language, terms = self._read(text)
        words = filter(None, map(self._words[language].__getitem__, self._book.merged(terms)))
        return self._with_free_words(list(words))

    def stream(self, texts: Sequence[str]) -> Stream:
        """The words of many texts, to count them. It is several times as quick as one by one."""
        if not self._splits_all(texts):
            return Stream.of(map(self, texts))
        languages, terms = self._read_all(texts)

        def words(pair: tuple[str, str]) -> list[str]:
            term, language = pair
            return self._with_free_words([word]) if (word := self._words[language][term]) else []

        return terms.paired(languages).replaced(words)

    def clean(self, text: str) -> str:
        """The text as the model sees it: with its debris mended, and without its noise."""
        return self.cleaner(text)

    def boilerplate_in(self, texts: Iterable[str]) -> pd.DataFrame:
        """Each `sentence` that `clean` cuts from the texts, with … where it varies, and its `documents`."""
        return self.cleaner.boilerplate_in(texts)

    def __eq__(self, other: object) -> bool:
        if type(self) is Tokenizer and type(other) is Tokenizer:
            return self.settings() == other.settings()
        return self is other

    def __hash__(self) -> int:
        return hash(self._stop_list | self._unwanted)

    def settings(self) -> dict[str, Any]:
        """The arguments that rebuild this tokenizer, as builtins."""
        settings = {name: copy(getattr(self, name)) for name in _SETTINGS}
        # What no fit has learned is left out, so that the keys of prepared corpora stay as they are.
        learned = {name: list(own) for name, own in (("found", self.found), ("nouns", self.nouns)) if own}
        return settings | learned | ({} if self.noise is None else {"noise": self.noise})

    def _extended(self, **lists: Iterable[str]) -> Self:
        """A copy with more `stop_words`, `keep_words`, `phrases` or `free_words`."""
        settings = self.settings()
        more = {name: list(dict.fromkeys([*settings[name], *words])) for name, words in lists.items()}
        return self._with(settings | more)

    def without_phrases(self) -> Self:
        return self._with(self.settings() | {"phrases": [], "free_words": []})

    def _with(self, settings: dict[str, Any]) -> Self:
        return type(self)(**settings)

    def _read(self, text: str) -> tuple[str, list[str]]:
        """The text's language, or "" if none is chosen; and its terms, before any is joined or dropped."""
        if (tokens := tokens_in(text)) is not None:
            return "", [token.lower() for token in tokens]
        return self._spelled(self.cleaner(text), self._splitter)

    def _read_all(self, texts: Sequence[str]) -> tuple[list[str], Stream]:
        """As `_read` for each text, with the phrases joined."""
        # Turkish, Vietnamese and Korean are spelled anew, text by text.
        alike = self._splits_all(texts) and {"tr", "vi"}.isdisjoint(self._spoken)
        cleaned = list(map(self.cleaner, texts)) if alike else []
        if alike and not any(HANGUL.search(text) for text in cleaned if not text.isascii()):
            terms, spoken = self._splitter.stream(cleaned), self._spoken or [""]
            languages = list(map(self._voter, terms.documents())) if spoken[1:] else spoken * len(texts)
        else:
            read = list(map(self._read, texts))
            languages, terms = [language for language, _ in read], Stream.of(own for _, own in read)
        return languages, self._book.merged_in(terms)

    def _splits_all(self, texts: Sequence[str]) -> bool:
        """Whether the built-in rules split each of the texts, and no function or list of the user's."""
        return type(self) is Tokenizer and all(tokens_in(text) is None for text in texts)

    def _spelled(self, text: str, split: Tokenize) -> tuple[str, list[str]]:
        terms = split(text)
        if not self._spoken:
            return "", terms
        language = self._voter(terms) if self._spoken[1:] else self._spoken[0]
        if language == "tr" and "I" in text:
            terms = split(turkish_lower(text))
        if language == "vi":
            terms = list(map(vietnamese_tones, terms))
        if not text.isascii() and HANGUL.search(text):
            terms = list(map(self._stems.__getitem__, terms))
        return language, terms

    def _stem(self, term: str) -> str:
        return term if term in Terms.stop_list("ko") else korean_stem(term, self._nouns)

    def _entry_terms(self, entry: str) -> list[str]:
        terms = self._spelled(entry, lambda text: self._splitter.split(self._splitter.normalise(text)))[1]
        places = [place for place, term in enumerate(terms) if term != BREAK]
        return terms[places[0] : places[-1] + 1] if places else []

    def _entry(self, entry: str) -> str:
        """The word that one of the listed words or phrases stands for."""
        terms = self._entry_terms(entry)
        return self._book.name(terms) or _spelling(phrase_name(terms))

    def _index_entries(self) -> None:
        spaced = [re.sub(r"(?<=\w)-(?=\w)", " ", phrase) for phrase in self.phrases]
        self._book = PhraseBook()
        # Under the first rules, an entry of several words matched nothing.
        for entry in (*spaced, *self.keep_words, *(self.stop_words if self.rules > 1 else ())):
            terms = self._entry_terms(entry)
            self._book.add(terms, phrase_name(list(map(_spelling, terms))))
        self._wanted = frozenset(filter(None, map(self._entry, self.keep_words)))
        self._unwanted = frozenset(
            self._entry(word) if self.rules > 1 else FirstRules.normalise(word).strip()
            for word in self.stop_words
        )
        free, self._inside = set(self.free_words), dict[str, list[str]]()
        for phrase in spaced if free else ():
            inside = [self._word(term) for term in self._entry_terms(phrase) if term in free]
            if any(inside) and self._entry(phrase) not in self._wanted:
                self._inside[self._entry(phrase)] = list(filter(None, inside))

    def _with_free_words(self, words: list[str]) -> list[str]:
        if self._inside:
            words += [
                word for phrase in filter(self._inside.__contains__, words) for word in self._inside[phrase]
            ]
        return words

    def _word(self, term: str, language: str = "") -> str:
        word, cause = self._judged(term, language)
        return "" if cause else word

    def _judged(self, term: str, language: str = "") -> tuple[str, str | None]:
        """The word for a term or a joined phrase, and the filter that drops it, if any does."""
        word = self._book.unhyphenated(term) or _spelling(term)
        if word in self._wanted or word == BREAK:
            return word, None
        cause = self._cause(word, language)
        plain = word.isalnum() or self.rules == 1
        if cause or not (self.lemmatize and plain) or " " in word or UNSPACED_RUN.match(word):
            return word, cause
        word = lemma(word, [language, *self.languages] if self.found and language else self.languages)
        return word, None if word in self._wanted else self._cause(word, language, is_lemma=True)

    def _cause(self, word: str, language: str, is_lemma: bool = False) -> str | None:
        if word in self._unwanted:
            return STOP_WORDS
        # Korean is known by its script. Many of its nouns have one syllable, which is one character.
        korean = bool(self._spoken and HANGUL.match(word))
        own = Terms.stop_list("ko" if korean else language) if korean or language else frozenset()
        if word in self._stop_list or word in own:
            return STOP_LIST
        if korean:
            return None
        if not word.isascii() and UNSPACED_RUN.match(word) and not is_lemma:
            ending = self.segmenter and "ja" in (*self.languages, language) and is_japanese_ending(word)
            return STOP_LIST if ending else None
        if self.rules > 1 and not word.isalpha() and " " not in word:
            if EMOJI.match(word):
                return None if self.emoji else PICTURES
            if _NUMBER.fullmatch(word):
                return None if self.numbers else NUMBERS
            if all(part in self._stop_list or part in own for part in word.split("-")):  # peut-être, est-ce
                return STOP_LIST
        return SHORT if len(word) < self.min_length else None

    def _as_given(self, tokens: list[str]) -> list[str]:
        """Tokens that the user made: only the user's own lists apply to them, in any case of letters."""
        if self._book:
            tokens = self._book.merged(tokens, [token.lower() for token in tokens])
            tokens = [self._book.unhyphenated(token.lower()) or token for token in tokens]
        if dropped := self._unwanted - self._wanted:
            tokens = [token for token in tokens if _spelling(token.lower()) not in dropped]
        return self._with_free_words(tokens)


class OwnTokenizer(Tokenizer):
    """A user's function from a text to its words, followed by the user's lists. None is a missing one."""

    def __init__(self, function: Tokenize | None, **settings: Any) -> None:
        self.function = function
        settings.update(language=None, found=(), segmenter=False, rules=max(settings.get("rules", RULES), 2))
        super().__init__(**settings)

    def __call__(self, text: str) -> list[str]:
        return self._as_given(self._split(text))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, OwnTokenizer)
            and self.function == other.function
            and self.settings() == other.settings()
        )

    __hash__ = Tokenizer.__hash__

    def without_phrases(self) -> Self:
        return self._with(self.settings() | {"phrases": [], "free_words": []})

    def _with(self, settings: dict[str, Any]) -> Self:
        return type(self)(self.function, **settings)

    def _split(self, text: str) -> list[str]:
        if (tokens := tokens_in(text)) is not None:
            return tokens
        if self.function is None:
            raise InputError(
                "The model was fitted with your own tokenizer. Pass it again as `tokenizer` when loading."
            )
        words = self.function(self.clean(text))
        if isinstance(words, str | bytes) or not isinstance(words, Iterable):
            raise InputError(
                f"tokenizer must return a list of words, but it returned a {type(words).__name__}. "
                "Split the text, as `lambda text: text.lower().split()` does."
            )
        return list(map(str, words))

    def _read(self, text: str) -> tuple[str, list[str]]:
        return "", [word.lower() for word in self._split(text)]

    def _entry_terms(self, entry: str) -> list[str]:
        return entry.lower().split()

    def _cause(self, word: str, language: str, is_lemma: bool = False) -> str | None:
        return STOP_WORDS if word in self._unwanted else None


def as_tokenizer(function: Tokenize) -> Tokenizer:
    """A subclass of `Tokenizer` counts as the user's own, since its settings do not rebuild it."""
    if isinstance(function, Tokenizer) and type(function) in (Tokenizer, OwnTokenizer):
        return function
    if not callable(function):
        raise InputError(f"tokenizer must be a function from a text to its words, not {function!r}.")
    return OwnTokenizer(function)


def tokenizer_for(vocabulary: Sequence[str]) -> Tokenizer:
    """Finds the words of a vocabulary that was made elsewhere, and filters nothing."""
    # A vocabulary without a term such as "covid-19" was made by splitting at every hyphen and dot.
    if all(_PLAIN.fullmatch(word) and not UNSPACED_RUN.match(word) for word in vocabulary):
        return Tokenizer(None, min_length=1, rules=1)
    phrases = [word for word in vocabulary if " " in word]
    return Tokenizer(None, min_length=1, phrases=phrases, numbers=True, emoji=True)


def _spelling(term: str) -> str:
    """Initials get their last dot, whether or not the text has it."""
    return f"{term}." if "." in term and _INITIALS.fullmatch(term) else term
