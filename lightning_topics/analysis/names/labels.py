"""The names that topics and families have until somebody names them. They are made once, and stored."""

from collections.abc import Iterable, Sequence

import numpy as np

from lightning_topics.analysis.family_names import repeats
from lightning_topics.analysis.names.terms import RARE, scored_terms

_CANDIDATE_WORDS = 300
_READ_TEXTS = 1_000
_READ_CHARACTERS = 100_000  # of one topic
_TEXT_CHARACTERS = 1_000
_TERMS = 3
_RARE_NEEDS = 0.5  # of the first term's score, for a later term that few texts hold
_NAME_WORDS = 6
_NAME_CHARACTERS = 48


def label_run(
    texts: Sequence[str],
    shares: np.ndarray,
    word_scores: np.ndarray,
    vocabulary: Sequence[str],
    kept: Sequence[str] = (),
    sides: np.ndarray | None = None,
) -> list[str]:
    """Names such as "Health care, prescription drugs". None repeats a word, and no two share a term.

    Args:
        texts: the passages that count and fit a topic.
        shares: (texts, topics).
        word_scores: (topics, words) relevance.
        vocabulary: one word or phrase a column.
        kept: the names of the first topics, which an update leaves as they are.
        sides: (texts,) 1 for praise, −1 for a complaint and otherwise 0, where the run has tone.
    """
    scores, main, terms = word_scores.clip(0), shares.argmax(1), []
    sides = np.zeros(len(texts), int) if sides is None else sides
    content = {entry.lower() for entry in vocabulary}
    for topic, own in enumerate(scores):
        best = [word for word in np.argsort(-own, kind="stable")[:_CANDIDATE_WORDS] if own[word] > 0]
        relevance = {vocabulary[word]: own[word] / own.max() for word in best}
        terms.append(scored_terms(_some(texts, sides, np.flatnonzero(main == topic)), relevance, content))
    keys = sorted({key for own in terms for key in own})
    columns, table = {key: column for column, key in enumerate(keys)}, np.zeros((len(terms), len(keys)))
    for row, found in zip(table, terms, strict=True):
        row[[columns[key] for key in found]] = [term.score for term in found.values()]
    # A term that a neighbour could claim as well says less about this topic.
    table *= np.sqrt(table / np.maximum(table.sum(0), 1e-300))

    taken = {term for name in kept for term in name.lower().split(", ")}
    chosen: list[list[str]] = [[] for _ in terms]
    for place in np.argsort(-table, axis=None, kind="stable")[: np.count_nonzero(table)]:
        topic, key = place // len(keys), keys[place % len(keys)]
        own, term = chosen[topic], terms[topic][key]
        if topic < len(kept) or key in taken or not _fits(key, own):
            continue
        if not own or term.reach >= RARE or table.flat[place] >= _RARE_NEEDS * table[topic, columns[own[0]]]:
            own.append(key)
            taken.add(key)
    names = [
        _name(terms[topic][key].spelling for key in own) or f"Topic {topic}"
        for topic, own in enumerate(chosen)
    ]
    return [*kept, *names[len(kept) :]]


def joint_name(names: Sequence[str]) -> str:
    """For several topics, from their short names, the largest first: "Taxes / Wall Street / Wages"."""
    kept: list[str] = []
    for name in names:  # "Room / Rooms" would say one thing twice
        if " " in name or not any(repeats(name.lower(), other.lower()) for other in kept):
            kept.append(name)
    return " / ".join(kept[:_TERMS]) + " and more" * (len(kept) > _TERMS)


def first_term(label: str) -> str:
    """An automatic name cut short."""
    return _name(label.split(", ")[:1])


def plain_name(words: Iterable[str]) -> str:
    """The first three of some leading words that repeat nothing."""
    chosen: list[str] = []
    for word in words:
        if _fits(word, chosen):
            chosen.append(word)
    return ", ".join(chosen)


def _fits(term: str, chosen: list[str]) -> bool:
    if len(chosen) == _TERMS:
        return False
    name = ", ".join([*chosen, term])
    short = len(name.split()) <= _NAME_WORDS and len(name) <= _NAME_CHARACTERS
    return not chosen or (short and not any(repeats(term, other) for other in chosen))


def _name(spellings: Iterable[str]) -> str:
    """With a capital, unless the first word has its own, as iPhone does."""
    name = ", ".join(spellings)
    return name[0].title() + name[1:] if name and name.split()[0].islower() else name


def _some(texts: Sequence[str], sides: np.ndarray, places: np.ndarray) -> dict[str, int]:
    """A random few with their sides, each once: copies of a text must not make a phrase of its every pair."""
    drawn = np.random.default_rng(0).permutation(places)[:_READ_TEXTS]
    distinct = {texts[place][:_TEXT_CHARACTERS]: int(sides[place]) for place in drawn}
    enough = np.searchsorted(np.cumsum([len(text) for text in distinct]), _READ_CHARACTERS) + 1
    return dict(list(distinct.items())[:enough])
