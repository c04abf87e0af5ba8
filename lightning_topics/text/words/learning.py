"""From the text options and some training texts to a tokenizer and a vocabulary."""

import os
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import scipy.sparse as sp

from lightning_topics.errors import InputError
from lightning_topics.tables.lengths import batched, bounded_text
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.noise.cleaning import evenly_sampled, learn_noise
from lightning_topics.text.noise.group_names import group_names
from lightning_topics.text.regexes import UNSPACED_RUN
from lightning_topics.text.reservoir import sample_texts
from lightning_topics.text.words.keywords import starred_forms
from lightning_topics.text.words.languages import languages_of
from lightning_topics.text.words.phrases import learn_phrases, links_of
from lightning_topics.text.words.spelling import korean_nouns
from lightning_topics.text.words.stop_words import is_automatic
from lightning_topics.text.words.streams import Stream
from lightning_topics.text.words.terms import BREAK, Terms
from lightning_topics.text.words.tokenizer import Tokenizer, as_tokenizer
from lightning_topics.text.words.vocabulary import WordFilter, counts_over, tally

_PHRASE_SAMPLE, _NOISE_SAMPLE, _NAME_SAMPLE = 15_000_000, 4_000_000, 2_000_000  # characters
_OPENING = 600  # characters, which show a text's language
_LIST_SUFFIXES = (".txt", ".csv", ".tsv")
_LONGEST_LISTED_PHRASE = 6


class WordLearner:
    """Checks the fields of `TextOptions`, and reads their lists of words from their files, at once."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        phrases = [options["phrases"]] if isinstance(options["phrases"], bool) else options["phrases"]
        self.options = options
        self._finds_languages = options["tokenizer"] is None and is_automatic(options["language"])
        self.learns_phrases = isinstance(phrases, Sequence) and any(entry is True for entry in phrases)
        settings: dict[str, Any] = {
            "stop_words": _entries(options["stop_words"], "stop_words"),
            "keep_words": _entries(options["keep_words"], "keep_words"),
            "phrases": _entries(phrases, "phrases"),
        }
        if options["tokenizer"] is not None:
            self._base = as_tokenizer(options["tokenizer"])._extended(**settings)
        else:
            names = ("language", "lemmatize", "numbers", "emoji", "rules")
            self._base = Tokenizer(**settings, **{name: options[name] for name in names})
        self.word_filter(self._base)

    @property
    def sample_characters(self) -> int:
        """How much of the training texts `fitted_tokenizer` wants, to learn phrases and noise."""
        return _PHRASE_SAMPLE if self.learns_phrases else _NOISE_SAMPLE if self._base.rules > 2 else 0

    def base_tokenizer(self, keywords: Sequence[str] = ()) -> Tokenizer:
        """The tokenizer before it has learned any phrase. It keeps a codebook's `keywords` too."""
        base, keywords = self._base, [keyword for keyword in keywords if "*" not in keyword]
        if not keywords:
            return base
        # A keyword stands for all the forms of its lemma, where `keep_words` keeps one form apart.
        lemmas = [base(word) if base.lemmatize and word.isalpha() else [] for word in keywords]
        return base._extended(
            keep_words=[found[0] if found else word for word, found in zip(keywords, lemmas, strict=True)]
        )

    def denoising_tokenizer(
        self, texts: Sequence[str], keywords: Sequence[str] = (), groups: Sequence[Hashable] | None = None
    ) -> Tokenizer:
        """With the noise and the languages of `texts`. Given as `tokenizer` to a later fit, it keeps those.

        With each text's group, the names that only tell a group are noise too.
        """
        base = self.base_tokenizer(keywords)
        if base.rules < 3 or base.noise is not None:
            return base
        noise = learn_noise(texts, base.rules, boilerplate=not self.options["keep_boilerplate"])
        base = base._with(base.settings() | {"noise": noise})
        if base.rules < 4:
            return base
        if base.languages:
            sample = evenly_sampled([text for text in texts if tokens_in(text) is None])
            documents = list(
                Terms(base.segmenter).stream(base.clean(text[:_OPENING]) for text in sample).documents()
            )
            found = languages_of(documents) if self._finds_languages else []
            learned = {"found": found if found[1:] else [], "nouns": korean_nouns(chain(*documents))}
            base = base._with(base.settings() | learned)
        # German gives every noun a capital, so its names cannot be told from its subjects.
        if groups is not None and "de" not in (base.found or base.languages)[:1]:
            rows = sample_texts(batched(texts), _NAME_SAMPLE).rows
            own = [base.clean(texts[row]) for row in rows]
            if names := group_names(own, [groups[row] for row in rows], base):
                base = base._with(base.settings() | {"noise": noise | {"names": names}})
        return base

    def fitted_tokenizer(self, texts: Iterable[str], keywords: Sequence[str] = ()) -> Tokenizer:
        """With all that it learns from `texts`, a sample of whole training texts that fits in memory."""
        texts = list(texts)
        base = self.denoising_tokenizer(texts, [*keywords, *starred_forms(keywords, texts, self._base)])
        if not self.learns_phrases:
            return base
        links = links_of([*base.languages, *base.found])
        linking = set(chain(*links))

        def is_content(term: str) -> bool:
            # A phrase would take a kept word's uses from it. Overlapping pairs cannot be joined.
            word, cause = base._judged(term)
            overlaps = not base.segmenter and UNSPACED_RUN.match(term)
            return not (
                cause or word in base._wanted or overlaps or term in linking or re.search("[- ]", term)
            )

        def unit(pair: tuple[str, str]) -> list[str]:
            """No phrase holds a word that a text of another language loses."""
            term, language = pair
            kept = language in base.languages or base._words[language][term] or term in linking
            return [term if kept else BREAK]

        def units(texts: list[str]) -> Stream:
            languages, terms = base._read_all(texts)
            return terms.paired(languages).replaced(unit) if base.found else terms

        documents = Stream.stacked([units(own) for own in batched(t for t in texts if tokens_in(t) is None)])
        found, free = learn_phrases(documents, is_content, links, particles="en" in base.languages)
        return base._extended(phrases=found, free_words=free)

    def word_filter(self, tokenizer: Tokenizer) -> WordFilter:
        limits = {name: self.options[name] for name in ("min_df", "max_df", "max_words", "min_count")}
        return WordFilter(**limits, keep=tuple(sorted(tokenizer._wanted)))

    def count(self, texts: Sequence[str]) -> tuple[Tokenizer, list[str], sp.csr_matrix]:
        """Fit to texts in memory: the tokenizer, the vocabulary, and the (texts, words) counts."""
        tokenizer = self.fitted_tokenizer(sample_texts(batched(texts), self.sample_characters).texts)
        tallies = [tally(batch, tokenizer) for batch in batched(texts)]
        words = self.word_filter(tokenizer).choose(tallies)
        return tokenizer, words, counts_over(words, tallies)


def _entries(given: Any, name: str) -> list[str]:
    """The words and phrases of a list whose entries may be files."""
    if isinstance(given, str | os.PathLike):
        if not (_names_file(given) or Path(given).is_file()):
            advice = f" For a language, set language={given!r}." * (name == "stop_words")
            raise InputError(f"{name} must be a list of words, or a file of them.{advice}")
        given = [Path(given)]
    entries: list[str] = []
    for entry in () if given is None else given:
        if _names_file(entry):
            entries += _file_entries(Path(entry).expanduser(), name)
        elif not isinstance(entry, bool):
            entries += re.split(r",(?!\d{3}\b)", str(entry))
    return list(dict.fromkeys(filter(None, map(str.strip, entries))))


def _names_file(entry: object) -> bool:
    if not isinstance(entry, str):
        return isinstance(entry, os.PathLike)
    in_folder = bool(re.search(r"[/\\]", entry)) and os.path.isfile(entry)  # noqa: PTH113 (never raises)
    return in_folder or entry.lower().endswith(_LIST_SUFFIXES)


def _file_entries(path: Path, name: str) -> list[str]:
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path} for {name}. Check the path and the working folder.")
    lines = bounded_text(path, "utf-8").splitlines()
    cells = [cell for line in lines if not line.startswith("# ") for cell in re.split(r"[,;\t]", line)]
    entries: list[str] = []
    for words in (cell.strip().strip('"').split() for cell in cells):
        entries += words if len(words) > _LONGEST_LISTED_PHRASE else [" ".join(words)]
    return entries
