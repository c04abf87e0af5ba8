"""A text as the model sees it: its debris mended, and its boilerplate cut."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import pandas as pd

from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.noise.boilerplate import Boilerplate, Template
from lightning_topics.text.noise.boilerplate_search import find_boilerplate
from lightning_topics.text.noise.debris import learn_hyphens, mended, rejoined

_MOST_CHARACTERS = 1_000_000
_MOST_TEXTS = 5_000
_ENDS = 2_000  # characters that are searched at each end of a long text


class Cleaner:
    """The arguments are those that `learn_noise` gives. None of them quotes a text."""

    def __init__(
        self, boilerplate: Sequence[Sequence[Any]] = (), spaced: bool = False, compounds: Sequence[int] = ()
    ) -> None:
        self._boilerplate = Boilerplate([Template(*template) for template in boilerplate])
        self._spaced, self._compounds = spaced, frozenset(compounds)

    def __call__(self, text: str) -> str:
        return self._boilerplate.without(self.mended(text))

    def mended(self, text: str) -> str:
        return rejoined(mended(text), self._spaced, self._compounds)

    def boilerplate_in(self, texts: Iterable[str]) -> pd.DataFrame:
        documents, examples = Counter[int](), dict[int, str]()
        for text in texts if self._boilerplate else ():
            found = dict(self._boilerplate.found(self.mended(text)))
            documents.update(found.keys())
            examples = examples if found.keys() <= examples.keys() else found | examples
        rows = [(examples[number], count) for number, count in documents.most_common()]
        return pd.DataFrame(rows, columns=["sentence", "documents"]).astype({"documents": int})


def learn_noise(texts: Sequence[str], stop_list: Collection[str], boilerplate: bool) -> dict[str, Any]:
    """The arguments of a `Cleaner` for these texts, as builtins. Those that change nothing are left out."""
    texts = [text for text in texts if tokens_in(text) is None]
    texts = [text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}" for text in texts]
    # Not every n-th text, since a table's order can have a period.
    kept = min(_MOST_CHARACTERS / (sum(map(len, texts)) + 1), _MOST_TEXTS / (len(texts) + 1))
    texts = [mended(text) for row, text in enumerate(texts) if row * 0.6180339887 % 1 < kept]
    spaced, compounds = learn_hyphens(texts)
    hyphenated = frozenset(compounds)
    whole = [rejoined(text, spaced, hyphenated) for text in texts] if boilerplate else []
    templates = [[list(words), *further] for words, *further in find_boilerplate(whole, stop_list)]
    learned = {"boilerplate": templates, "spaced": spaced, "compounds": compounds}
    return {name: value for name, value in learned.items() if value}
