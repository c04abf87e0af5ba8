"""What `apply` and `update` do alike with rows that a run has not seen."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.run.parts import Run
from lightning_topics.run.settings import Settings
from lightning_topics.tables.columns import listing
from lightning_topics.tables.options import FILE_OPTIONS
from lightning_topics.tables.readers import is_path
from lightning_topics.text.noise.non_answers import non_answers
from lightning_topics.text.repeats import duplicate_keys, placeholders
from lightning_topics.text.words.languages import languages_of
from lightning_topics.text.words.stop_words import stop_words_of

_SAMPLED_TEXTS = 500
_SAMPLED_CHARACTERS = 2_000
_FEWEST_WORDS = 50


def file_form(run: Run, source: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The `FileOptions` for a new file: those given, or else the run's. A table in memory inherits none."""
    if unknown := options.keys() - set(FILE_OPTIONS):
        raise TypeError(f"Unknown arguments: {listing(sorted(unknown))}.")
    inherited = run.asked if is_path(source) else Settings().as_dict()
    return {name: inherited[name] if options.get(name) is None else options[name] for name in FILE_OPTIONS}


class Repeats:
    """Sets texts aside by the run's rules, chunk after chunk. A duplicate may be of an `earlier` text."""

    def __init__(self, run: Run, earlier: Sequence[str] = ()) -> None:
        documents, self.dropping = run.documents, run.asked["drop_duplicates"]
        self.looks = "no_answer" in documents and not run.asked["keep_placeholders"]
        self.rules = run.words.rules
        stored = documents["placeholder"] & ~documents.get("no_answer", np.False_)
        self.placeholders = set(duplicate_keys(documents["text"][stored].unique()))
        # Hashes, so that the texts of a large file are not all kept.
        self.seen = set(map(hash, duplicate_keys(earlier))) if self.dropping else set()

    def among(self, texts: Sequence[str]) -> pd.DataFrame:
        """`duplicate`, `placeholder` and `no_answer`, as a run's `documents` have them."""
        keys = duplicate_keys(texts) if self.dropping or self.placeholders else [""] * len(texts)
        stand_ins = np.array([key != "" and key in self.placeholders for key in keys], bool)
        duplicate, silent = np.zeros((2, len(texts)), bool)
        if self.looks:
            stand_ins |= placeholders(texts)
            silent = non_answers(texts, self.rules) & ~stand_ins
        for row in np.flatnonzero(~stand_ins & ~silent) if self.dropping else ():
            duplicate[row] = keys[row] != "" and hash(keys[row]) in self.seen
            self.seen.add(hash(keys[row]))
        return pd.DataFrame({"duplicate": duplicate, "placeholder": stand_ins | silent, "no_answer": silent})


def other_language(run: Run, texts: Sequence[str]) -> str:
    """A sentence if the texts are plainly not in the run's language, and otherwise "".

    A new subject brings unknown words too, but it keeps the function words.
    """
    old, new = _words(run.documents["text"]), _words(pd.Series(texts))
    if new.total() < _FEWEST_WORDS:
        return ""
    stop = {word for code in run.languages for word in stop_words_of(code)}
    known = {word for key in duplicate_keys(run.words.vocabulary) for word in key.split()} - stop

    def part(words: Counter[str], among: set[str]) -> float:
        return sum(count for word, count in words.items() if word in among) / max(words.total(), 1)

    if part(new, known) > part(old, known) / 2:
        return ""
    found = languages_of([[word for word, _ in new.most_common(15)]], fewest=1)
    code = None if found[0] in ("en", *run.languages) else found[0]
    if code and part(new, set(stop_words_of(code))) < 2 * part(old, set(stop_words_of(code))):
        code = None  # the run has it too
    lacks_function_words = part(old, stop) > 0.1 and part(new, stop) < part(old, stop) / 5
    if not (code or (lacks_function_words and part(new, known) < part(old, known) / 5)):
        return ""
    return (
        f"The new rows seem to be in another language{f' ({code})' * bool(code)} than the run: it knows "
        f"{part(new, known | stop):.0%} of their words, against {part(old, known | stop):.0%} of its own."
    )


def _words(texts: pd.Series) -> Counter[str]:
    sample = [text[:_SAMPLED_CHARACTERS] for text in texts.iloc[:: max(len(texts) // _SAMPLED_TEXTS, 1)]]
    return Counter(word for key in duplicate_keys(sample) for word in key.split())
