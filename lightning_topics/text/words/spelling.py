"""One spelling for a word of Turkish, Vietnamese or Korean. It is part of version 4 of the rules."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

from lightning_topics.text.noise.debris import digest

HANGUL = re.compile("[가-힣]")

# "oa", "oe" and "uy" at a syllable's end have their tone mark on either vowel, by two schools.
_LATE_TONE = re.compile(r"(?:o[àáảãạèéẻẽẹ]|(?<!q)u[ỳýỷỹỵ])\b")

# Some particles have one form after a consonant and another after a vowel.
_AFTER_CONSONANT, _AFTER_VOWEL = ("이", "은", "을", "과", "이나", "이랑"), ("가", "는", "를", "와", "랑")
_PARTICLE = re.compile(
    "들?(?:(?:에서|에게|한테|께서|으로|까지|부터|처럼|보다|마다|에|로|과|와)[는은도만의]?"
    "|만[은을이]|이나|이랑|[이가은는을를도만의랑])|들"
)
# These also end many nouns, such as 고양이 (cat), 결과 (result) and 속도 (speed), or a verb's forms.
_UNSURE = frozenset("이가은는과와도만의로랑들")
_NO_NOUN = ("에", "에서", "에게", "한테", "께서", "으", "으로", "까지", "부터", "처럼", "보다", "마다", "들")


def turkish_lower(text: str) -> str:
    """The capital I is that of the dotless ı. Python's `lower` does the rest."""
    return unicodedata.normalize("NFC", text).replace("I", "ı")


def vietnamese_tones(term: str) -> str:
    """With the tone mark on the first vowel, as in "hóa" and "thủy"."""

    def moved(pair: re.Match[str]) -> str:
        letters = unicodedata.normalize("NFD", pair[0])
        return unicodedata.normalize("NFC", letters[0] + letters[2] + letters[1])

    return _LATE_TONE.sub(moved, term)


def korean_stem(term: str, nouns: Collection[int]) -> str:
    """The term without its particle. `nouns` are those that `korean_nouns` has learned."""
    splits = [(term, ""), *reversed(_splits(term))]
    known = [stem for stem, _ in splits if digest(stem) in nouns]
    likely = [stem for stem, particle in splits if len(stem) > 1 or particle[:1] not in _UNSURE]
    return known[0] if known else likely[-1]


def korean_nouns(terms: Iterable[str]) -> list[int]:
    """The `digest` of each noun that could be misread: it is of one syllable, or ends like a particle.

    A noun is what stands before a sure particle, or before two different ones.
    """
    particles = defaultdict[str, set[str]](set)
    for term in set(filter(HANGUL.search, terms)):
        for stem, particle in _splits(term):
            # In 집에서는 and 집으로, only 집 is a noun.
            if not stem.endswith(_NO_NOUN):
                particles[stem].add(particle[0])
    nouns = (stem for stem, own in particles.items() if len(own) > 1 or not own <= _UNSURE)
    return sorted(digest(stem) for stem in nouns if len(stem) == 1 or _splits(stem))


def _splits(term: str) -> list[tuple[str, str]]:
    """The ways to read a term as a stem and a particle, the shortest stem first."""
    splits = []
    for cut in range(max(len(term) - 4, 1), len(term)):
        stem, particle = term[:cut], term[cut:]
        final = (ord(stem[-1]) - ord("가")) % 28 if HANGUL.match(stem[-1]) else None  # 0 is no consonant
        misfit = final is not None and particle in (_AFTER_VOWEL if final else _AFTER_CONSONANT)
        if _PARTICLE.fullmatch(particle) and not misfit:
            splits.append((stem, particle))
    return splits
