"""What the filters took from the texts, so that no frequent word vanishes unseen."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lightning_topics.notes import Note
from lightning_topics.tables.columns import listing
from lightning_topics.text.reservoir import sample_texts
from lightning_topics.text.words.streams import Stream
from lightning_topics.text.words.tokenizer import NUMBERS, PICTURES, SHORT, STOP_LIST, STOP_WORDS, Tokenizer

COMMON, RARE = "max_df", "min_df/max_words"

_SAMPLE_CHARACTERS = 3_000_000
_SHOWN = 10
_SAID = 6
_CAPITALS = re.compile(r"[A-Z](?:(?<=[a-z,] .)[A-Z]{1,4}\b(?! [A-Z]{2})|(?<=^.)[A-Z]{1,4}(?= [a-z]))")
# What each filter's notice says of it.
_CAUSES = {
    STOP_LIST: "as stop words, though written in capitals (keep_words keeps them)",
    STOP_WORDS: "by stop_words",
    NUMBERS: "as numbers (`numbers` keeps them)",
    PICTURES: "as emoji (`emoji` keeps them)",
    SHORT: "as too short (keep_words keeps them)",
    COMMON: "as too common (keep_words keeps them)",
    RARE: "as too rare for min_df or max_words",
}


class DroppedWords:
    """The words of a sample that are not in the vocabulary.

    Attributes:
        table: `filter`, `word` and `documents`, for the ten commonest of each filter. A function word is
            listed only where it is in capitals, as WHO and US are. `documents` is scaled up from the sample,
            except for the rare words: those were picked for their luck in it, so they are counted again.
    """

    def __init__(
        self,
        chunks: Callable[[], Iterable[list[str]]],
        tokenizer: Tokenizer,
        max_df: float | None,
        vocabulary: Sequence[str],
    ) -> None:
        sample = sample_texts(chunks(), _SAMPLE_CHARACTERS)
        self._texts, self._tokenizer = sample.texts, tokenizer
        self._known = {word.lower() for word in vocabulary}
        self._documents = int(sample.filled.sum())
        self._complete = len(sample.texts) == self._documents

        terms = self._terms(sample.texts)
        spread = _spread(terms.replaced(lambda pair: [tokenizer._judged(*pair)]), sample.texts)
        self._stopped = {word for word, cause in spread if cause == STOP_WORDS}
        # The sample's rate may fall a little short of the training documents'.
        common = 0.8 * (max_df or 0.5) * len(sample.texts)
        scale = self._documents / max(len(sample.texts), 1)
        rows = [
            (cause or (COMMON if found > max(common, 2) else RARE), word, round(found * scale))
            for (word, cause), found in spread.items()
            if word and word not in self._known and (found > 1 or cause == STOP_WORDS)
        ]
        self.table = _commonest(rows, _SHOWN if self._complete else 2 * _SHOWN)
        if not self._complete:
            rare = self.table["word"][self.table["filter"] == RARE]
            exact = self._recounted(set(rare), terms.names, chunks)
            self.table.loc[rare.index, "documents"] = [exact[word] for word in rare]
            self.table = _commonest(self.table.itertuples(index=False), _SHOWN)

    def _terms(self, texts: list[str]) -> Stream:
        """Each as `(term, language)`."""
        languages, terms = self._tokenizer._read_all(texts)
        return terms.paired(languages)

    def _recounted(
        self, words: set[str], seen: list[tuple[str, str]], chunks: Callable[[], Iterable[list[str]]]
    ) -> Counter[str]:
        """The documents of each word. Only texts that hold one of the forms that were `seen` are read."""
        word_of = cache(lambda pair: self._tokenizer._judged(*pair)[0])
        forms = {pair[0].partition(" ")[0] for pair in seen if word_of(pair) in words}
        cues = "|".join(re.escape(form.encode(errors="replace").decode()) for form in forms)
        exact = Counter[str]()
        for texts in chunks() if cues else ():
            lowered = pa.array([text.lower().encode(errors="replace") for text in texts], pa.string())
            cued = list(compress(texts, pc.match_substring_regex(lowered, cues).to_numpy(False)))
            exact.update(self._terms(cued).replaced(lambda pair: [word_of(pair)]).spread())
        return exact

    def notes(self, stop_words: Sequence[str], keep_words: Sequence[str]) -> list[Note]:
        """Dropped words that 1% of the documents hold, boilerplate, and entries that match nothing."""
        notes, about = [], "" if self._complete else "about "
        frequent = self.table[self.table["documents"] >= max(self._documents / 100, 3)]
        for cause, rows in frequent.groupby("filter", sort=False):
            first, *others = rows.head(_SAID).itertuples()
            counted = [f"{first.word} (in {about}{first.documents:,} texts)"]
            counted += [f"{row.word} ({row.documents:,})" for row in others]
            notes.append(f"Dropped {_CAUSES[cause]}: {', '.join(counted)}.")
        if len(cut := self._tokenizer.boilerplate_in(self._texts)):
            most = round(cut["documents"][0] * self._documents / len(self._texts))
            more = f" and {len(cut) - 1:,} more" * (len(cut) > 1)
            notes.append(
                f"Dropped as boilerplate (keep_boilerplate keeps it): {listing(cut['sentence'][:1])} "
                f"(in {about}{most:,} texts){more}."
            )
        entry = self._tokenizer._entry
        matched = self._stopped | self._tokenizer._stop_list | self._known
        if idle := [word for word in stop_words if entry(word) not in matched]:
            where = "the texts" if self._complete else "a sample of the texts"
            notes.append(f"These stop_words match nothing in {where}: {listing(idle)}.")
        if idle := [word for word in keep_words if entry(word) not in self._known]:
            notes.append(f"These keep_words match nothing in the training texts: {listing(idle)}.")
        return [Note(note, kind="detail") for note in notes]


def left_out(tokenizer: Tokenizer, texts: Sequence[str]) -> list[Note]:
    """What a fitted tokenizer chose to leave out of these texts, besides boilerplate and single words."""
    notes = []
    if tokenizer.found:
        fact = f"Stop words are dropped in the languages that were found: {', '.join(tokenizer.found)}."
        notes.append(Note(fact, "--language names the languages instead.", "detail"))
    if quoting := tokenizer.cleaner.quoting(texts):
        fact = f"Quoted mail is left out of {quoting:,} of the {len(texts):,} texts, since others wrote it."
        notes.append(Note(fact, "keep_boilerplate keeps it."))
    if names := tokenizer.cleaner.names:
        fact = "The topics leave out names, as of staff or places, that only tell a text's group."
        notes.append(Note(fact, f"They are {listing(names)}. keep_words keeps them."))
    return notes


def _spread(judged: Stream, texts: list[str]) -> Counter[tuple[str, str | None]]:
    """The documents of each word and cause. A function word counts only where it is in capitals."""
    spread = Counter({pair: found for pair, found in judged.spread().items() if pair[1] != STOP_LIST})
    capitals = {row: found for row, text in enumerate(texts) if (found := _CAPITALS.findall(text))}
    for found, held in zip(capitals.values(), judged.rows(list(capitals)).documents(), strict=True):
        spread.update({(word.lower(), STOP_LIST) for word in found if word != "RT"}.intersection(held))
    return spread


def _commonest(rows: Iterable[tuple[str, str, int]], size: int) -> pd.DataFrame:
    ordered = sorted(rows, key=lambda row: (list(_CAUSES).index(row[0]), -row[2], row[1]))
    table = pd.DataFrame(ordered, columns=["filter", "word", "documents"])
    return table.groupby("filter").head(size).reset_index(drop=True)
