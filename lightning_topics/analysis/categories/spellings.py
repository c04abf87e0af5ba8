"""Codes as people type them: which spellings are one code, and which cells hold several."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import combinations

from lightning_topics.tables.categories import label_key

OTHER = "other"

_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])|(?<=\d)[\s_-]+(?=[^\W\d_])")
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(?=\d)")
_MAY_PART = re.compile(r"[,，、/|+]")
_MOST_PARTS = 30
_SHORTEST_TYPO = 4  # letters in a word; "Type A" and "Type B" are two codes


@cache
def code_key(code: str) -> str:
    """Equal for `Log in`, `log-in` and `Login`, and for `01` and `1`."""
    return _LEADING_ZEROS.sub("", _BETWEEN_LETTERS.sub("", label_key(code)))


def between_semicolons(cell: str) -> list[str]:
    return [part for piece in re.split("[;；]", cell) if (part := piece.strip())]


def read_cells(cells: Iterable[str], known: Collection[str] = ()) -> dict[str, list[str]]:
    """Each cell's codes, spelt as in `known`, or else in the commonest way.

    A semicolon always parts two codes. A comma or a slash does so where each part is a code elsewhere.
    """
    times = Counter(cells)
    spellings: Counter[str] = Counter()
    for cell, count in times.items():
        spellings.update(dict.fromkeys(between_semicolons(cell), count))
    usual = {code_key(code): code for code, _ in reversed(spellings.most_common())}
    usual |= (whole := {code_key(code): code for code in known})

    @cache
    def parted(code: str) -> tuple[str, ...]:
        marks = list(_MAY_PART.finditer(code))
        for mark in marks if len(marks) < _MOST_PARTS and code_key(code) not in whole else ():
            first, rest = code[: mark.start()].strip(), code[mark.end() :].strip()
            if code_key(first) not in usual or (not rest and mark[0] == "+"):  # as in A+
                continue
            others = parted(rest) if rest else ()
            if all(code_key(one) in usual for one in others):
                return *parted(first), *others
        return (code,)

    return {
        cell: list(
            dict.fromkeys(usual[code_key(one)] for code in between_semicolons(cell) for one in parted(code))
        )
        for cell in times
    }


def likely_slips(times: Mapping[str, int]) -> list[tuple[str, str]]:
    """Pairs of a rare code and of one that it differs from by a letter, from how often each is used."""
    alike = defaultdict(set)
    for code in times:
        alike[code_key(code)].add(code)
        for word in re.finditer(rf"[^\W\d_]{{{_SHORTEST_TYPO},}}", code):
            for place in range(*word.span()) if ord(word[0][0]) < 0x2E80 else ():  # past it, signs are words
                alike[code_key(code[:place] + code[place + 1 :])].add(code)
    pairs = {
        pair
        for codes in alike.values()
        for pair in combinations(sorted(codes, key=lambda code: (times[code], code)), 2)
    }
    return sorted((rare, usual) for rare, usual in pairs if times[rare] <= max(2, times[usual] / 3))


def half_known(times: Mapping[str, int]) -> list[tuple[str, str]]:
    """Pairs of a rare code with a comma, and of a part of it that is a code too."""
    keys = {code_key(code): code for code in times}
    return [
        (code, keys[key])
        for code, count in times.items()
        if count <= 2 and "," in code
        for part in code.split(",")
        if (key := code_key(part.strip())) in keys
    ]
