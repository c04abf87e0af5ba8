"""Finding the sentences that recur across many otherwise different texts, and are not what they are about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import hypot, log
from statistics import fmean

from lightning_topics.text.noise.boilerplate import FEWEST_RUN_ON, Template, Word, sentences_of, words_of
from lightning_topics.text.words.terms import Memo

_FEWEST_TEXTS = 5
_LEAST_PART = 0.005  # of the different texts
_FEWEST_IN_THE_BODY = 10  # texts, for a sentence that is no line at the head or foot
_COMMON = 0.03  # a footer in fewer texts is one person's, and stays if it tells their subject
_MOST_QUOTING = 0.15  # of the different texts
_RARER = 3  # a text's own sentence is this many times rarer than its boilerplate
_SHORT = 5  # words
_MOST_NAMES = 6
_MOST_OTHERS = 3
_FEWEST_SUBJECTS = 8
_NEARLY_ALL = 0.85
_MOST_COMPARED = 100  # texts
_MOST_TEMPLATES = 1_000
_NUMBERED = re.compile(r"\d{3}|@|://")

Key = tuple[int, ...]  # a template's words


@dataclass(slots=True, eq=False)
class _Sentence:
    text: int
    place: int
    line: int
    words: list[Word]  # each once, the rarest first
    shouted: bool
    numbered: bool  # whether it holds a number, an address or a link
    repeats: int = 1  # the most texts that hold it or its like


def find_boilerplate(texts: Iterable[str], stop_list: Collection[str]) -> list[Template]:
    """The templates of the boilerplate in mended texts, the commonest first. The time is linear."""
    rows = Counter(texts)
    fewest = max(_FEWEST_TEXTS, _LEAST_PART * len(rows))
    if sum(len(sentences_of(text)) > 1 for text in rows) < fewest:
        return []
    return _Search(rows, fewest, stop_list).templates()


class _Search:
    """What varies in a sentence is rarer than what is fixed. So each sentence is filed under its words, and
    again without its rarest word, its two rarest, and so on. A file with many texts is a candidate.
    """

    def __init__(self, rows: Counter[str], fewest: float, stop_list: Collection[str]) -> None:
        words = Memo(words_of)
        self.rows, self.stop_list = list(rows.values()), stop_list
        self.texts = [list(_sentences(number, text, words)) for number, text in enumerate(rows)]
        self.fewest = fewest
        self.spread = Counter[int]()  # the texts that hold each word
        self.small = Counter[int]()  # and those that hold it in lower case
        self.ordinary = defaultdict[int, set[_Sentence]](set)  # a word's sentences that do not recur
        self.files = defaultdict[Key, list[_Sentence]](list)

    def templates(self) -> list[Template]:
        found, taken, cut = list[Template](), set[_Sentence](), set[_Sentence]()
        for key, uses in self._candidates():
            if len(set(uses) - taken) < min(self.fewest, len(uses) / 2):
                continue
            slots = [use.words[: -len(key)] for use in uses]
            plain = [word for word in chain.from_iterable(slots) if not self._is_name(word)]
            subjects = [word.digest for word in plain if len(self.ordinary[word.digest]) > 1]
            if len(subjects) > len(uses) / 3:  # "I am writing about my card", "… about my PIN"
                if len(set(subjects)) >= _FEWEST_SUBJECTS and self._tells_the_subject(key, uses):
                    taken.update(uses)  # so that no one form of it is judged alone
            elif self._is_boilerplate(key, uses):
                taken.update(uses)
                cut.update(uses)
                names = max(sum(word.capital for word in words) for words in slots)
                others = max(sum(not word.capital for word in words) for words in slots)
                found.append(Template(key, names + bool(names), others))  # a new name may be longer
        return (found + self._signatures(cut))[:_MOST_TEMPLATES]

    def _signatures(self, cut: set[_Sentence]) -> list[Template]:
        """The names that stand alone under a line of boilerplate, as under "Kind regards", once or more."""
        names = Counter[int]()
        for text in self.texts if cut else ():
            for before, one in pairwise(text[1:]):
                signed = before in cut and one not in cut and one.line > before.line and len(one.words) < 4
                if signed and not one.shouted and all(map(self._is_name, one.words)):
                    names.update(word.digest for word in one.words)
        return [Template([name], 2, 0) for name, times in names.most_common() if times > 1]

    def _candidates(self) -> list[tuple[Key, list[_Sentence]]]:
        for text in self.texts:
            words = set(chain.from_iterable(sentence.words for sentence in text))
            self.spread.update({word.digest for word in words})
            self.small.update(word.digest for word in words if not word.capital)
        by_rarity = {word: place for place, (word, _) in enumerate(reversed(self.spread.most_common()))}
        for sentence in chain.from_iterable(self.texts):
            sentence.words.sort(key=lambda word: by_rarity[word.digest])
            for key in self._keys(sentence):
                self.files[key].append(sentence)
        sizes = {key: len({use.text for use in uses}) for key, uses in self.files.items() if len(uses) > 1}
        candidates = []
        for key in sorted(sizes, key=lambda key: -sizes[key]):
            for use in (uses := self.files[key]):
                use.repeats = max(use.repeats, sizes[key])
            # Where nearly all have the same further word, that word is fixed, and has a file of its own.
            further = Counter(use.words[-len(key) - 1].digest for use in uses if len(use.words) > len(key))
            if sizes[key] >= self.fewest and max(further.values(), default=0) < _NEARLY_ALL * len(uses):
                candidates.append((key, uses))
        for sentence in chain.from_iterable(self.texts if candidates else ()):
            for word in sentence.words if sentence.repeats < self.fewest else ():
                self.ordinary[word.digest].add(sentence)
        return candidates

    def _keys(self, sentence: _Sentence) -> Iterator[Key]:
        digests, names, others = tuple(word.digest for word in sentence.words), 0, 0
        for place, word in enumerate(sentence.words):
            if names > _MOST_NAMES or others > min((len(digests) - place) / 3, _MOST_OTHERS):
                return
            if self.spread[word.digest] >= (self.fewest if place else 2):
                yield digests[place:]
            name = self._is_name(word) and not sentence.shouted
            names, others = names + name, others + (not name)

    def _is_name(self, word: Word) -> bool:
        return word.capital and 2 * self.small[word.digest] < self.spread[word.digest]

    def _is_boilerplate(self, key: Key, uses: list[_Sentence]) -> bool:
        first = {use.text: use for use in reversed(uses)}
        own = {text: self._own(text, len(first)) for text in first}
        among = [use for use in first.values() if own[use.text]]
        # A sentence that is often all that people say is their answer. The shorter, the likelier.
        alone = fmean([not own[text] for text in first], [self.rows[text] for text in first])
        if len(among) < self.fewest or alone > min(len(key) / 20, 0.5):
            return False

        def usually(holds: Callable[[_Sentence, list[_Sentence]], bool]) -> bool:
            return fmean(holds(use, own[use.text]) for use in among) >= _NEARLY_ALL

        apart = usually(lambda use, own: all(one.line != use.line for one in own))
        opens = usually(lambda use, own: use.place < own[0].place)
        closes = usually(lambda use, own: use.place > own[-1].place)
        in_block = usually(lambda use, _: self._has_fellow(use))
        filled_in = usually(lambda use, _: use.numbered or len(use.words) > len(key))
        short, placed = len(key) <= _SHORT, opens or closes
        # Where repeated texts were removed beforehand, one "Too expensive" stands for all.
        if len(key) < FEWEST_RUN_ON and not in_block and any(len(self.texts[text]) == 1 for text in first):
            return False
        # Or one retweet for all, beside the few that quote it after a comment.
        whole = any(
            min(one.repeats for one in self.texts[text]) >= _NEARLY_ALL * len(first) for text in first
        )
        if whole and not apart and len(among) < _MOST_QUOTING * len(self.texts):
            return False
        familiar = not in_block and self._is_familiar(key, uses[0], len(first))
        if familiar and (short or not placed):
            return False
        footer = closes and (apart or in_block or not (short or familiar or len(among) < _FEWEST_IN_THE_BODY))
        if footer and len(among) >= _COMMON * len(self.texts):
            return True  # even if each subject has its own
        if not (apart and placed) and len(among) < _FEWEST_IN_THE_BODY:
            return False
        if short and not (
            apart or in_block or (placed and filled_in) or (closes and len(key) >= FEWEST_RUN_ON)
        ):
            return False  # "Too expensive. I left."
        varies = usually(lambda use, _: len(use.words) > len(key))
        if varies and len(key) >= FEWEST_RUN_ON and not (placed or in_block):
            return False  # "A bill to suspend the duty on …"
        return not self._tells_the_subject(key, among)

    def _has_fellow(self, use: _Sentence) -> bool:
        """Whether a sentence beside it recurs just as often, as those of one footer do."""
        beside = (one for one in self.texts[use.text] if abs(one.place - use.place) == 1)
        return any(_NEARLY_ALL < one.repeats / use.repeats < 1 / _NEARLY_ALL for one in beside)

    def _is_familiar(self, key: Key, use: _Sentence, texts: int) -> bool:
        """Whether most of its words are common in what people wrote themselves."""
        fixed = use.words[-len(key) :]
        content = [word for word in fixed if word.text not in self.stop_list] or fixed
        # A footer that has run into a text's last sentence does not count.
        run_on = len(set.intersection(*map(self.ordinary.__getitem__, key))) * (len(key) >= FEWEST_RUN_ON)
        return fmean(len(self.ordinary[word.digest]) - run_on >= texts / 2 for word in content) > 0.5

    def _own(self, text: int, repeats: int) -> list[_Sentence]:
        """A text's sentences that are far rarer than one with `repeats`, and are not mostly names."""
        rare = (one for one in self.texts[text] if one.repeats * _RARER <= repeats)
        return [
            one for one in rare if one.shouted or sum(map(self._is_name, one.words)) < 0.6 * len(one.words)
        ]

    def _tells_the_subject(self, key: Key, uses: list[_Sentence]) -> bool:
        """Whether its texts, or those that fill it in the same way, are more alike than any others."""
        by_slot = defaultdict[int, list[int]](list)
        for use in uses[:_MOST_COMPARED]:
            for word in use.words[: -len(key)]:
                by_slot[word.digest].append(use.text)
        chance = self._likeness([range(len(self.texts))], len(uses))
        groupings = [[use.text for use in uses]], by_slot.values()
        return any(self._likeness(groups, len(uses)) > 1.5 * chance + 0.02 for groups in groupings)

    def _likeness(self, groups: Iterable[Sequence[int]], repeats: int) -> float:
        """The mean cosine of two texts of one group, by the words of their own sentences."""
        cosines, pairs = 0.0, 0
        for group in (group for group in groups if len(group) > 1):
            total, size = defaultdict[int, float](float), 0
            for text in group[:: -(-len(group) // _MOST_COMPARED)]:
                words = (
                    w for one in self._own(text, repeats) for w in one.words if w.text not in self.stop_list
                )
                weights = {w.digest: log((1 + len(self.texts)) / self.spread[w.digest]) for w in words}
                length, size = hypot(*weights.values()), size + bool(weights)
                for word, weight in weights.items():
                    total[word] += weight / length
            cosines, pairs = cosines + hypot(*total.values()) ** 2 - size, pairs + size * (size - 1)
        return cosines / max(pairs, 2 * _FEWEST_TEXTS)


def _sentences(number: int, text: str, words: Memo[tuple[Word, ...]]) -> Iterator[_Sentence]:
    line = 0
    for place, sentence in enumerate(sentences_of(text)):
        found = {word.digest: word for word in chain.from_iterable(map(words.__getitem__, sentence.split()))}
        if found:
            numbered = bool(_NUMBERED.search(sentence))
            yield _Sentence(number, place, line, list(found.values()), sentence.isupper(), numbered)
        line += "\n" in sentence[len(sentence.rstrip()) :] or sentence.endswith("\r")
