"""A text as the model sees it: its debris mended, and without what is not its writer's subject."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from typing import Any

import pandas as pd

from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.noise.backslashes import are_escaped, mended_but_for_paths
from lightning_topics.text.noise.boilerplate import Boilerplate, Template, sentences_of
from lightning_topics.text.noise.boilerplate_search import find_boilerplate
from lightning_topics.text.noise.debris import learn_compounds, mended, rejoined
from lightning_topics.text.noise.personal import personal_details, replaced
from lightning_topics.text.noise.quotes import quoted_spans

_MOST_CHARACTERS = 1_000_000
_MOST_TEXTS = 5_000
_ENDS = 2_000  # characters that are searched at each end of a long text
_WIKI_HEADING = re.compile(r"h[1-6]\. ")
_WIKI_MARKUP = re.compile(  # of Jira
    r"(?m)^h[1-6]\. |\{(?:color|code|noformat|quote|panel)(?::[^{}\n]{0,80})?\}|\[~[^\]\s]{1,80}\]"
    r"|![^!|\s][^!|\n]{0,80}\.(?:png|jpe?g|gif)(?:\|[^!\n]{0,80})?!"
)


class Cleaner:
    """Mends debris and cuts boilerplate, from version 3 of the rules on.

    Version 4 also leaves out quoted mail, personal details and names that only tell a group, and it spares
    Windows paths. From `boilerplate` on, the arguments are what a fit has learned, which quotes no text.

    Args:
        spared: words that the user keeps, in lower case.
        numbers: whether numbers count as words. Only then is the slow search for phone numbers needed.
        boilerplate: the fields of each `Template`.
        spaced, compounds: see `rejoined`.
        escaped: see `mended_but_for_paths`.
        quotes: whether quoted mail stays.
        names: see `group_names`.
    """

    def __init__(
        self,
        rules: int,
        spared: Collection[str] = (),
        numbers: bool = False,
        boilerplate: Sequence[Sequence[Any]] = (),
        spaced: bool = False,
        compounds: Sequence[int] = (),
        escaped: bool = False,
        quotes: bool = False,
        names: Sequence[str] = (),
    ) -> None:
        self._rules, self._spared, self._numbers = rules, frozenset(spared), numbers
        self._boilerplate = Boilerplate([Template(*template) for template in boilerplate])
        self._spaced, self._compounds = spaced, frozenset(compounds)
        self._escaped, self._quotes = escaped, quotes or rules < 4
        kept = {word for entry in spared for word in entry.split()}
        self.names = [name for name in names if kept.isdisjoint(name.split())]
        longest = map(re.escape, sorted(self.names, key=len, reverse=True))
        self._names = re.compile(rf"\b(?:{'|'.join(longest)})\b", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        if self._rules < 3 or tokens_in(text) is not None:
            return text
        text = self._boilerplate.without(self._mended(text))
        if self._rules > 3 and (details := personal_details(text, phones=self._numbers)):
            unwanted = [one for one in details if text[one.start : one.end].lower() not in self._spared]
            text = replaced(text, unwanted, repeat(" "))
        return self._names.sub("", text) if self.names else text

    def unescaped(self, text: str) -> str:
        """The first step, which needs neither the compounds nor the boilerplate."""
        if self._rules < 4:
            return mended(text)
        text = mended_but_for_paths(self._without_quotes(text), self._escaped)
        marked = "{" in text or "~" in text or "|" in text or "g!" in text or "f!" in text
        return _WIKI_MARKUP.sub(" ", text) if marked or _WIKI_HEADING.search(text) else text

    def blanked(self, text: str) -> str:
        """The text at its own length, with spaces for its quoted mail and boilerplate.

        Only a whole text shows these, so it passes through here before it is cut into pieces.
        """
        if self._rules < 4 or tokens_in(text) is not None:
            return text
        text, known = self._without_quotes(text), self._boilerplate
        if not (known and known.possible(text)):
            return text
        return "".join(
            " " * len(one) if known.possible(one) and not known.without(one) else one
            for one in sentences_of(text)
        )

    def quoting(self, texts: Iterable[str]) -> int:
        """How many of the texts have quoted mail that is left out."""
        return 0 if self._quotes else sum(bool(quoted_spans(text)) for text in texts)

    def boilerplate_in(self, texts: Iterable[str]) -> pd.DataFrame:
        documents, examples = Counter[int](), dict[int, str]()
        for text in texts if self._boilerplate else ():
            found = dict(self._boilerplate.found(self._mended(text)))
            documents.update(found.keys())
            for number, sentence in found.items():
                examples.setdefault(number, sentence)
        rows = [(examples[number], count) for number, count in documents.most_common()]
        return pd.DataFrame(rows, columns=["sentence", "documents"]).astype({"documents": int})

    def _mended(self, text: str) -> str:
        return rejoined(self.unescaped(text), self._spaced, self._compounds)

    def _without_quotes(self, text: str) -> str:
        if self._quotes or not (spans := quoted_spans(text)):
            return text
        return replaced(text, spans, (" " * (end - start) for start, end in spans))


def learn_noise(texts: Sequence[str], rules: int, boilerplate: bool) -> dict[str, Any]:
    """The arguments of a cleaner for these texts, as builtins. Those that change nothing are left out."""
    texts = evenly_sampled([text for text in texts if tokens_in(text) is None])
    learned: dict[str, Any] = {"escaped": are_escaped(texts), "quotes": not boilerplate} if rules > 3 else {}
    texts = list(map(Cleaner(rules, **learned).unescaped, texts))
    compounds = learn_compounds(texts)
    hyphenated = frozenset(compounds)
    whole = [rejoined(text, compounds=hyphenated) for text in texts] if boilerplate else []
    templates = [[list(words), *further] for words, *further in find_boilerplate(whole)]
    learned |= {"boilerplate": templates, "compounds": compounds}
    return {name: value for name, value in learned.items() if value}


def evenly_sampled(texts: Sequence[str]) -> list[str]:
    """Enough of the texts to learn from, with only the two ends of a long one."""
    texts = [text if len(text) <= 2 * _ENDS else f"{text[:_ENDS]}\n{text[-_ENDS:]}" for text in texts]
    # Not every n-th text, since a table's order can have a period.
    kept = min(_MOST_CHARACTERS / (sum(map(len, texts)) + 1), _MOST_TEXTS / (len(texts) + 1))
    return [text for row, text in enumerate(texts) if row * 0.6180339887 % 1 < kept]
