"""The words and phrases that could name a topic, as its own texts spell them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import regex

from lightning_topics.analysis.names.opinions import is_lopsided, takes_sides

Words = tuple[str, ...]
# A term in one text: its spelling, whether it seems a scrap of a sentence there, and the text's side.
Use = tuple[str, bool, int]

RARE = 0.1  # a term in a smaller part of a topic's texts says little about most of them

_LONGEST = 4
_LINK_LETTERS = 3  # in any language, the words that join a phrase are short: "of the", "and", "de la"
_FEWEST_TEXTS = 3
_PHRASE_BONUS = 2.0
_FRAGMENT = 0.7  # a term is a piece of a longer one that holds this much of its use

# Things name a subject better than acts do. In English, these words tell that their neighbour is a verb.
_BEFORE_VERBS = frozenset(
    "to i we you he she they who will would can must should not don't be been was is are am".split()  # noqa: SIM905
)
_CONTRACTIONS = "'re", "’re", "'m", "’m"
_AFTER_VERBS = frozenset("you me us him them it that the a an my our your this".split())  # noqa: SIM905
_SCRAP_COST = 0.9
# A word that judges may name a topic if its texts hold it so many times as often as any neutral term.
_ALL_OPINION = 3

_ADDRESS = regex.compile(r"(?:https?://|www\.|pic\.twitter|@)\S*")
_WORD = r"(?:\p{L}\.){2,}|\w+(?:['’.&/-]\w+)*[+#]*"
_RUN = regex.compile(rf"(?:{_WORD})(?: (?:{_WORD}))*")


class Term(NamedTuple):
    spelling: str
    score: float
    reach: float  # the part of the texts that hold it


def scored_terms(
    texts: Mapping[str, int], relevance: Mapping[str, float], vocabulary: Collection[str]
) -> dict[str, Term]:
    """By lower-case term. `relevance` has a topic's words and phrases, and `texts` some of its texts' sides.

    A phrase earns the relevance of each of its words in the proportion that it accounts for that word's use,
    so "health care" passes "health", and "cut taxes" does not pass "taxes". Only a phrase that begins and
    ends with words of the topic is counted, so that what the model left out stays out of the name; and only
    one whose words meet more often than chance would have it. A term that judges is left out, unless the
    texts share little else.
    """
    relevance = {entry.lower(): score for entry, score in relevance.items()}
    known = {word for entry in relevance for word in entry.split()}
    uses = defaultdict[Words, list[Use]](list)  # one for each text that holds a term
    tokens = Counter[str]()
    for text, side in texts.items():
        runs = _RUN.findall(_ADDRESS.sub(".", text))
        tokens.update(" ".join(runs).lower().split())
        for words, use in _terms_in(runs, side, known, vocabulary).items():
            uses[words].append(use)
    held = Counter({words: len(own) for words, own in uses.items()})

    terms, neutral, overall = {}, set(), Counter(texts.values())
    for words, score in _with_phrases(relevance, known, held, tokens).items():
        key, reach = " ".join(words), held[words] / max(len(texts), 1)
        spellings, scraps, sides = zip(*uses[words], strict=True) if held[words] else ((key,), (False,), ())
        score *= 1 - _SCRAP_COST * sum(scraps) / len(scraps)
        terms[key] = Term(_usual(spellings), score * (min(reach / RARE, 1) ** 1.5 + 1e-6), reach)
        if not (takes_sides(terms[key].spelling) or is_lopsided(sides, overall)):
            neutral.add(key)
    widest = max((terms[key].reach for key in neutral), default=0)
    return {key: term for key, term in terms.items() if key in neutral or term.reach > _ALL_OPINION * widest}


def _with_phrases(
    relevance: Mapping[str, float], known: set[str], held: Counter[Words], tokens: Counter[str]
) -> dict[Words, float]:
    """The scores of a topic's words and of the phrases that they make. `held` counts texts."""
    scores, total = {tuple(entry.split()): score for entry, score in relevance.items()}, tokens.total()
    within = Counter[Words]()  # the most texts in which a term is part of one longer term
    for words, count in held.items():
        if len(words) == 1 or count < _FEWEST_TEXTS:
            continue
        content, pieces = [word for word in words if word in relevance], re.split("[ /-]", " ".join(words))
        before, after = held[words[:-1]] or held[words[:1]], held[words[1:]] or held[words[-1:]]
        by_chance = max(before * tokens[words[-1]], after * tokens[words[0]]) / total
        if len(set(pieces)) < len(pieces) or count < 1.5 * by_chance + 3 * by_chance**0.5:
            continue
        if words not in scores and not (words[0] in content and words[-1] in content):
            continue
        scores[words] = scores.get(words, 0) + sum(relevance[word] * count / held[word,] for word in content)
        for part in (words[1:], words[:-1]) if known.issuperset(words) else ():
            within[part] = max(within[part], count)
    for words in scores:
        fragment = within[words] >= _FRAGMENT * held[words] > 0
        scores[words] *= (_PHRASE_BONUS if len(words) > 1 else 1) * (0.2 if fragment else 1)
    return scores


def _terms_in(runs: list[str], side: int, known: set[str], vocabulary: Collection[str]) -> dict[Words, Use]:
    """Up to four words at a time, from `runs` of words that no punctuation parts.

    A scrap is a verb, or a word that stands before another of the vocabulary, as "next" does.
    """
    found: dict[Words, Use] = {}
    for run in runs:
        spelled, words = run.split(" "), (*run.lower().split(" "), "")
        for start in [place for place, word in enumerate(words) if word in known]:
            before, after = words[start - 1], words[start + 1]
            verb = before in _BEFORE_VERBS or after in _AFTER_VERBS or before.endswith(_CONTRACTIONS)
            found[words[start],] = spelled[start], verb or after in vocabulary, side
            for end, last in enumerate(words[start + 1 : start + _LONGEST], start + 2):
                if last in known:
                    found[words[start:end]] = " ".join(spelled[start:end]), verb, side
                elif len(last) > _LINK_LETTERS or not last.isalpha():
                    break
    return found


def _usual(spellings: Sequence[str]) -> str:
    """Lower case, unless that is rare: an ordinary word often begins a sentence or stands in a title."""
    counts = {spelling: spellings.count(spelling) for spelling in dict.fromkeys(spellings)}
    lower = [one for one, count in counts.items() if one.islower() and count >= 0.15 * len(spellings)]
    return lower[0] if lower else max(counts, key=counts.__getitem__)
