"""The order of a column's labels: the one that it declares, that of a scale, or that of their numbers."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from lightning_topics.tables.categories import label_key, tidy_cells

# A scale of two poles, such as agreement, is graded by the words that go with them.
_POLES = (
    ("disagree", "agree"),
    ("(?:dis|un)satisfied", "satisfied"),
    ("unlikely|improbable", "likely|probable"),
    ("unhappy", "happy"),
    ("unimportant", "important"),
    ("unhelpful", "helpful"),
    ("useless", "useful"),
    ("uncomfortable", "comfortable"),
    ("unfavou?rable", "favou?rable"),
    ("difficult|hard", "easy"),
    ("negative", "positive"),
    ("worse", "better"),
    ("oppose|disapprove", "support|favou?r|approve"),
    ("detractors?", "promoters?"),
    ("unzufrieden", "zufrieden"),
    ("stimme nicht zu|lehne ab", "stimme zu"),
    ("insatisfaite?|pas d'accord", "satisfaite?|d'accord"),
    ("insatisfech[oa]|en desacuerdo", "satisfech[oa]|de acuerdo"),
    ("insatisfeit[oa]|discordo", "satisfeit[oa]|concordo"),
)
_DEGREES = {
    "slightly|a little|a bit|un peu|poco": 1,
    "somewhat|tend to|rather|partly|eher|plutôt|algo|parcialmente": 2,
    "fairly|moderately|assez": 3,
    "quite|mostly|ziemlich|bastante": 4,
    "very|much|sehr|très|muy|muito": 6,
    "strongly|highly": 7,
    "extremely|completely|totally|definitely|voll(?: und ganz)?|völlig|überhaupt|gar|tout à fait|du tout"
    "|totalmente": 8,
}
_UNGRADED = 5
_DEGREE = re.compile(rf"\b(?:{'|'.join(f'({words})' for words in _DEGREES)})\b")
_MIDDLE = re.compile(
    r"neither\b.*|neutr(?:al|e|o)|undecided|mixed|passives?|(?:about )?the same|ok(?:ay)?|teils.*|weder\b.*"
    r"|ni\b.*|nem\b.*|indiferente"
)
# Scales of one direction, lowest first. A bar parts the spellings of a step.
_LADDERS = (
    "never, almost never|very rarely, rarely|seldom, occasionally, sometimes, about half the time, often"
    "|frequently, very often|very frequently, usually|most of the time, almost always, always",
    "never, less often|rarely, yearly|annually, quarterly, monthly, fortnightly, weekly, daily",
    "terrible|awful, very poor|very bad, poor|bad, below average, fair, average|neutral|ok|okay|acceptable, "
    "above average, good, very good|great, excellent, outstanding",
    "none, lowest|very low|trivial, low|minor, medium|moderate|normal|middle, high|major, very high|highest, "
    "urgent|critical, blocker",
    "very small, small, medium, large, very large",
    "definitely not, probably not, might or might not|maybe|possibly, probably|probably yes, definitely"
    "|definitely yes",
    "mon|monday, tue|tuesday, wed|wednesday, thu|thursday, fri|friday, sat|saturday, sun|sunday",
    "jan|january, feb|february, mar|march, apr|april, may, jun|june, jul|july, aug|august, sep|september, "
    "oct|october, nov|november, dec|december",
)
# As in "Not at all useful" to "Extremely useful", whatever the last word is.
_AMOUNTS = (
    "not at all, not very|not so|not too|not, slightly|a little, somewhat, moderately|fairly, "
    "quite|mostly, , very|a lot, extremely|completely|a great deal"
)
_NO_ANSWER = re.compile(
    r"n/?a|other|unsure|not sure|no (?:opinion|answer)|not applicable|refused|unknown|prefer not.*"
    r"|(?:i )?do(?:n'?t| not) know.*|weiss nicht|keine angabe|ne sais pas|no s[eé]"
)
_NUMBER = r"(\d{1,3}(?:[,.' ]\d{3})+(?!\d)|\d+(?:[.,]\d+)?)(k\b)?"
_LEADING = re.compile(
    r"(?:(?P<below>under|below|less than|fewer than|younger than|up to|[<≤]=?)"
    rf"|(?P<above>over|above|more than|older than|[>≥]=?))? ?\(?(?P<minus>[-−])?\+?[$€£]? ?{_NUMBER}"
)


def declared_order(column: pd.Series) -> list[str]:
    """That of an ordered Categorical, as which value labels are read too; otherwise none."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return tidy_cells(column.dtype.categories.to_series()).dropna().tolist()
    return []


def ordered(labels: Iterable[str], declared: Sequence[str] = ()) -> list[str]:
    """Labels that have no place in the order, such as "Don't know", come last."""
    keys = {label: _key(label) for label in labels}
    places = {_key(label): place for place, label in enumerate(declared)} or scale_places(keys.values())

    def position(label: str) -> tuple[bool, float, tuple[float, int], list[str | int], str]:
        key = keys[label]
        pieces = [int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d{1,18})", key))]
        return key not in places, places.get(key, 0), _leading_number(key), pieces, label

    return sorted(keys, key=position)


def as_ordered(labels: pd.Series, declared: Sequence[str] = ()) -> pd.Series:
    """An ordered Categorical, if the labels have an order other than the alphabet's."""
    distinct = labels.dropna().unique().tolist()
    numbered = 2 * sum(bool(re.search(r"\d", label)) for label in distinct) > len(distinct)
    if not (declared or numbered or scale_places(map(_key, distinct))):
        return labels
    return labels.astype(
        pd.CategoricalDtype(pd.Index(ordered(distinct, declared), dtype=object), ordered=True)
    )


def is_no_answer(key: str) -> bool:
    """Whether a `label_key` is one such as "don't know", which has no place on a scale."""
    return bool(_NO_ANSWER.fullmatch(key.replace("’", "'")))


def scale_places(keys: Iterable[str]) -> dict[str, float]:
    """Each `label_key`'s place on the scale that holds the answers among them, if one does."""
    answers = [key for key in keys if not is_no_answer(key)]
    candidates = [
        *({key: _on_poles(key, *poles) for key in answers} for poles in _POLES),
        *({key: _on_ladder(key, ladder) for key in answers} for ladder in _LADDERS),
        *(
            {key: _on_ladder(key.removesuffix(end).strip(), _AMOUNTS) for key in answers}
            for end in _ends(answers)
        ),
    ]
    placed = ({key: place for key, place in own.items() if place is not None} for own in candidates)
    places = max(placed, key=len)
    # One stray label, as a typing error is, does not undo a scale.
    return places if len(set(places.values())) > 1 and len(answers) - len(places) <= (len(places) > 3) else {}


def _key(label: str) -> str:
    return label_key(label).replace("’", "'")


def _ends(keys: Sequence[str]) -> list[str]:
    return ["", *sorted({key.rpartition(" ")[2] for key in keys[:3]})]


def _on_poles(key: str, low: str, high: str) -> float | None:
    if _MIDDLE.fullmatch(key):
        return 0
    graded = _DEGREE.search(key)
    degree = list(_DEGREES.values())[(graded.lastindex or 1) - 1] if graded else _UNGRADED
    pole = " ".join(_DEGREE.sub("", key).split())
    return -degree if re.fullmatch(low, pole) else degree if re.fullmatch(high, pole) else None


def _on_ladder(key: str, ladder: str) -> float | None:
    return next((place for place, step in enumerate(ladder.split(", ")) if key in step.split("|")), None)


def _leading_number(key: str) -> tuple[float, int]:
    """With its side, so that "under 18" comes before "18-24"."""
    if not (found := _LEADING.match(key)):
        return float("inf"), 0
    digits, thousands = found.groups()[-2:]
    if re.fullmatch(r"[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d{0,2}(?:\.\d{3})*\.000", digits):
        digits = re.sub(r"\D", "", digits)
    number = float(re.split(r"[' ]|(?<=\.\d{3})\.", digits.replace(",", "."))[0]) * (1000 if thousands else 1)
    return -number if found["minus"] else number, bool(found["above"]) - bool(found["below"])
