"""What the filters took from the texts, so that no frequent word vanishes unseen."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from lightning_topics.tables.columns import listing
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.sample import Sample
from lightning_topics.text.tokenizer import NUMBERS, PICTURES, SHORT, STOP_LIST, STOP_WORDS, Tokenizer

SAMPLE_CHARACTERS = 3_000_000
COMMON, RARE = "max_df", "min_df/max_words"

_SHOWN = 10
_SAID = 6
_CAPITALS = re.compile(r"(?<=[a-z,] )[A-Z]{2,5}\b(?! [A-Z]{2})|^[A-Z]{2,5}(?= [a-z])")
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
            listed only where it is in capitals, as WHO and US are. `documents` is scaled up from the sample.
    """

    def __init__(
        self, sample: Sample, tokenizer: Tokenizer, max_df: float | None, vocabulary: Sequence[str]
    ) -> None:
        terms, capitals = Counter[str](), Counter[str]()
        for text in sample.texts:
            given = tokens_in(text)
            found = tokenizer._terms(text) if given is None else [token.lower() for token in given]
            terms.update(set(tokenizer._book.merged(found)))
            capitals.update({word.lower() for word in _CAPITALS.findall(text)})
        self._documents = int(sample.filled.sum())
        self._complete = len(sample.texts) == self._documents
        self._tokenizer, self._known = tokenizer, {word.lower() for word in vocabulary}

        spread = Counter[tuple[str, str]]()
        for term, documents in terms.items():
            word, cause = tokenizer._judged(term)
            if word and word not in self._known:
                spread[cause or RARE, word] += (
                    capitals[word] * (word != "rt") if cause == STOP_LIST else documents
                )
        self._stopped = {word for cause, word in spread if cause == STOP_WORDS}
        # The sample's rate may fall a little short of the training documents'.
        common = 0.8 * (max_df or 0.5) * len(sample.texts)
        scale = self._documents / max(len(sample.texts), 1)
        rows = [
            (COMMON if cause == RARE and found > max(common, 2) else cause, word, round(found * scale))
            for (cause, word), found in spread.items()
            if found > 1 or (found and cause == STOP_WORDS)
        ]
        rows.sort(key=lambda row: (list(_CAUSES).index(row[0]), -row[2], row[1]))
        table = pd.DataFrame(rows, columns=["filter", "word", "documents"])
        self.table = table.groupby("filter").head(_SHOWN).reset_index(drop=True)

    def notes(self, stop_words: Sequence[str], keep_words: Sequence[str]) -> list[str]:
        """Dropped words that a hundredth of the documents hold, and entries that match nothing."""
        notes, about = [], "" if self._complete else "about "
        frequent = self.table[self.table["documents"] >= max(self._documents / 100, 3)]
        for cause, rows in frequent.groupby("filter", sort=False):
            first, *others = rows.head(_SAID).itertuples()
            counted = [f"{first.word} (in {about}{first.documents:,} texts)"]
            counted += [f"{row.word} ({row.documents:,})" for row in others]
            notes.append(f"Dropped {_CAUSES[cause]}: {', '.join(counted)}.")
        entry = self._tokenizer._entry
        matched = self._stopped | self._tokenizer._stop_list | self._known
        if idle := [word for word in stop_words if entry(word) not in matched]:
            where = "the texts" if self._complete else "a sample of the texts"
            notes.append(f"These stop_words match nothing in {where}: {listing(idle)}.")
        if idle := [word for word in keep_words if entry(word) not in self._known]:
            notes.append(f"These keep_words match nothing in the training texts: {listing(idle)}.")
        return notes
