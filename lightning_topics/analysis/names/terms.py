"""The words and phrases that could name a topic, as its own texts spell them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import regex

from lightning_topics.analysis.names.opinions import is_lopsided, takes_sides

Words = tuple[str, ...]

RARE = 0.1  # a term in a smaller part of a topic's texts says little about most of them

_LONGEST = 4
_LINK_LETTERS = 3  # in any language, the words that join a phrase are short: "of the", "and", "de la"
_FEWEST_TEXTS = 3
_PHRASE_BONUS = 2.0
_LINK_COST = 0.6
_FRAGMENT = 0.7  # a term is a piece of a longer one that holds this much of its use

# Things name a subject better than acts do. In English, these words tell that their neighbour is a verb.
_BEFORE_VERBS = regex.compile(
    "to|i|we|you|s?he|they|who|will|would|can|must|should|not|don't|be|been|was|is|are|am|\\w+['’](?:re|m)"
)
_AFTER_VERBS = regex.compile("you|me|us|him|them|it|that|the|an?|my|y?our|this")
_SCRAP_COST = 0.9
_ALL_OPINION = 3  # times the reach of any other term, past which a topic is about a word that judges

_ADDRESS = regex.compile(r"(?:https?://|www\.|pic\.twitter|@)\S*")
_WORD = r"(?:\p{L}\.){2,}|\w+(?:['’.&/-]\w+)*[+#]*"
_RUN = regex.compile(rf"(?:{_WORD})(?: (?:{_WORD}))*")


class Use(NamedTuple):
    spelling: str
    verb: bool  # whether it seems one here
    modifier: bool  # whether it stands before another word of the vocabulary, as "next" does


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
    sides = defaultdict[Words, Counter[int]](Counter)
    for text, side in texts.items():
        runs = _RUN.findall(_ADDRESS.sub(".", text))
        tokens.update(" ".join(runs).lower().split())
        for words, use in dict(_terms_in(runs, known, vocabulary)).items():
            uses[words].append(use)
            sides[words][side] += 1
    held = Counter({words: len(own) for words, own in uses.items()})

    total = tokens.total()
    scores = {tuple(entry.split()): score for entry, score in relevance.items()}
    within = Counter[Words]()  # the most texts in which a term is part of one longer term
    for words, count in held.items():
        if len(words) == 1 or count < _FEWEST_TEXTS:
            continue
        content, pieces = [word for word in words if word in relevance], regex.split("[ /-]", " ".join(words))
        by_chance = (
            max(
                (held[words[:-1]] or held[words[:1]]) * tokens[words[-1]],
                (held[words[1:]] or held[words[-1:]]) * tokens[words[0]],
            )
            / total
        )
        if len(set(pieces)) < len(pieces) or count < 1.5 * by_chance + 3 * by_chance**0.5:
            continue
        if words not in scores and not (words[0] in content and words[-1] in content):
            continue
        earned = scores.get(words, 0) + sum(relevance[word] * count / held[word,] for word in content)
        links = sum(word not in known for word in words)
        scores[words] = earned * _LINK_COST**links
        for part in () if links else (words[1:], words[:-1]):
            within[part] = max(within[part], count)

    terms = {}
    for words, score in scores.items():
        fragment = within[words] >= _FRAGMENT * held[words] > 0
        score *= (_PHRASE_BONUS if len(words) > 1 else 1) * (0.2 if fragment else 1)
        own = uses[words]
        score *= 1 - _SCRAP_COST * sum(use.verb or use.modifier for use in own) / max(len(own), 1)
        reach = len(own) / max(len(texts), 1)
        score *= min(reach / RARE, 1) ** 1.5 + 1e-6
        terms[" ".join(words)] = Term(
            _usual(Counter(use.spelling for use in own)) or " ".join(words), score, reach
        )
    overall = Counter(texts.values())
    neutral = {
        key
        for key, term in terms.items()
        if not (takes_sides(term.spelling) or is_lopsided(sides[tuple(key.split())], overall))
    }
    widest = max((terms[key].reach for key in neutral), default=0)
    return {key: term for key, term in terms.items() if key in neutral or term.reach > _ALL_OPINION * widest}


def _terms_in(runs: list[str], known: set[str], vocabulary: Collection[str]) -> Iterator[tuple[Words, Use]]:
    """Up to four words at a time, from `runs` of words that no punctuation parts."""
    for run in runs:
        spelled, words = run.split(" "), run.lower().split(" ")
        for start, first in enumerate(words):
            if first not in known:
                continue
            after = words[start + 1] if start + 1 < len(words) else ""
            verb = bool(
                (start and _BEFORE_VERBS.fullmatch(words[start - 1])) or _AFTER_VERBS.fullmatch(after)
            )
            for end, last in enumerate(words[start : start + _LONGEST], start + 1):
                if last in known:
                    modifier = end == start + 1 and after in vocabulary
                    yield tuple(words[start:end]), Use(" ".join(spelled[start:end]), verb, modifier)
                elif len(last) > _LINK_LETTERS or not last.isalpha():
                    break


def _usual(spellings: Counter[str]) -> str:
    """Lower case, unless that is rare: an ordinary word often begins a sentence or stands in a title."""
    for spelling, count in spellings.items():
        if spelling.islower() and count >= 0.15 * spellings.total():
            return spelling
    return max(spellings, key=spellings.__getitem__, default="")
