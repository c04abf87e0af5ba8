"""Who says what in a transcript, whose turns begin with a speaker's label."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import regex

_CLOCK = r"[\[(#]?(?P<clock>\d{1,3}(?::\d\d){1,2})(?:[.,-]\d{1,3})?(?: ?[AP]M)?[\])#]?"
_TIME = rf"{_CLOCK}(?: ?(?:-->|[-–]) ?[\d:.,]{{4,12}}[\])]?)?"
_SIGN = r"[\p{L}\p{M}\d_.'’#&/-]"
_NAME = rf"(?P<name>\p{{L}}{_SIGN}{{0,30}}(?:,? {_SIGN}{{1,30}}){{0,4}}?(?: \([^()\d]{{1,30}}\))?)"
_BOLD = r"(?:\*\*|__)?"
# "Ann: Hello", with a time before or after the name; a chat of Zoom's; and "Q. Where were you?"
_BEFORE_WORDS = regex.compile(
    rf"(?:>> ?|- )?{_BOLD}(?:{_TIME}\s+(?:- )?(?:From\s+(?=.{{1,120}}:))?)?{_BOLD}\[?{_NAME}\]?{_BOLD}"
    rf"(?:\s+(?:to Everyone|{_TIME}))?\s?(?::{_BOLD}(?:\s+|$)|：)|(?P<name>[QA])\.\s+"
)
# "Ann  0:09" and "00:00:09 Ann", on a line of their own.
_ALONE = regex.compile(
    rf"{_BOLD}(?:\[?{_NAME}\]?{_BOLD}\s+(?:[-–|•] )?{_TIME}|{_TIME}\s+(?:- )?{_NAME}){_BOLD}$"
)
_TIME_FIRST = regex.compile(rf"{_TIME}(?:\s+|$)")
_PARTICLES = "van von de del della der den di da do dos du la le el al bin bint ibn ben ter y of the"
# Labels that begin lines of records and of prose, and are no one's name.
_FIELDS = regex.compile(
    r"(?i)(?:title|abstract|subject|body|text|date|time|id|from|to|cc|sent|authors?|name|rating|score|review"
    r"|comments?|summary|description|keywords|tags|url|link|source|year|status|category|location|place|duration"
    r"|topic|agenda|attendees|participants|speakers|present|transcript|pros|cons|problem|solution|ingredients"
    r"|actions?|decisions?|results?|findings?|background|methods?|conclusions?|message|content|feedback"
    r"|organi[sz]ation|x-.*|reply-to|e-?mail|phone|fax|address|titel|titre|t[ií]tulo|autor|auteur|datum"
    r"|fecha|betreff|objet|asunto)"
)
_ASIDES = regex.compile(
    r"(?i)(?:notes?|update|edit|re|fwd?|rt|ps|p\.s\.|tip|example|error|warning|info|debug|breaking|video|watch"
    r"|photos?|first|second|third|also|(?:step|figure|fig\.|table|chapter|section|part|day|item) \w+)"
)
_ASKERS = "(?:interviewer|moderator)(?:in)?|facilitator|researcher|entrevistadora?|enquêteur|int|iv|i"
ASKER = regex.compile(rf"(?i)(?:{_ASKERS})(?:[ _]?\d)?(?: \(.*\))?")
# A label that each file gives to someone else.
ROLE = regex.compile(
    rf"(?i)(?:{_ASKERS}|(?:unknown |unidentified )?speaker|sprecher|respondent|interviewee|participant"
    r"|informant|befragter?|entrevistad[oa]|caller|customer|client|patient|agent|user|guest|host"
    r"|answer|question|[qarsb])(?:[ _#]*\d+| [a-z])?|[pm]"
)
# What the transcriber adds: [laughs], (inaudible 00:12:40), [00:12:40].
_NOT_SPOKEN = regex.compile(
    r"(?i)\s*(?:\[[^\[\]\n]{1,40}\](?!\()|[(#]\d\d?(?::\d\d){1,2}(?:[.,-]\d+)?[)#]|♪+"
    r"|(?m:^.{1,60} (?:started|stopped) transcription$|^Transcribed by \S+$)"
    r"|\((?:laugh|chuckl|sigh|cough|pause|long pause|silence|inaudible|unclear|unintelligible|crosstalk"
    r"|applause|music|lacht|rires?|risas?)[^()\n]{0,20}\))"
)
_FULL_NAME = regex.compile(r"\p{Lu}[\p{L}.'’-]*,?(?: [\p{L}.'’-]+){0,3} \p{Lu}[\p{L}'’-]+")
_FEWEST_TURNS = 4
_MOST_OPENING_LINES = 30


class Turn(NamedTuple):
    speaker: str
    start: str  # into the recording, as h:mm:ss; or ""
    text: str


class Transcript(NamedTuple):
    turns: list[Turn]
    opening: int = 0  # lines above the first turn, such as a title and a list of those present


def labelled(line: str) -> Turn | None:
    """The turn that a line begins, if it has what could be a speaker's label."""
    if not (found := _BEFORE_WORDS.match(line) or _ALONE.match(line)):
        return None
    name = found["name"]
    words = [word for word in name.partition(" (")[0].split() if word not in _PARTICLES.split()]
    if _ASIDES.fullmatch(name) or (len(words) > 1 and any(word[0].islower() for word in words)):
        return None
    return Turn(name, as_start(found["clock"] or ""), line[found.end() :])


def speakers_among(labels: Iterable[Turn]) -> set[str]:
    """None unless most turns are by someone who speaks again, and few labels are a record's fields."""
    given = list(labels)
    worded = {turn.speaker for turn in given if not turn.text or regex.search(r"\p{L}", turn.text)}
    labels = [turn for turn in given if turn.speaker in worded and not _FIELDS.fullmatch(turn.speaker)]
    times = Counter(turn.speaker for turn in given)
    again = {turn.speaker for turn in labels if times[turn.speaker] > 1}
    talk, repeated = sum(map(times.__getitem__, again)), sum(count for count in times.values() if count > 1)
    if 2 * talk < len(labels) or talk < 0.8 * repeated:
        return set()
    forms = {(bool(turn.start), bool(turn.text)) for turn in labels if turn.speaker in again}
    alike = {turn.speaker for turn in labels if (bool(turn.start), bool(turn.text)) in forms}
    return again | {name for name in alike if not name[0].islower()}


def transcript(text: str) -> Transcript | None:
    """None for any other text."""
    lines = _with_colons([line.strip() for line in text.replace("\xa0", " ").splitlines()])
    filled = [place for place, line in enumerate(lines) if line]
    if not any(labelled(lines[place]) for place in filled[:_MOST_OPENING_LINES]):
        return None
    labels = {place: turn for place in filled if (turn := labelled(lines[place]))}
    speakers = speakers_among(labels.values())
    labels = {place: turn for place, turn in labels.items() if turn.speaker in speakers}
    if len(labels) < _FEWEST_TURNS or not _take_turns(labels, lines):
        return None
    turns, clock = [], ""
    for first, end in pairwise([*labels, len(lines)]):
        speaker, start, words = labels[first]
        if first and (above := _TIME_FIRST.fullmatch(lines[first - 1])):
            clock = as_start(above["clock"])
        parts = (_without_time(line) for line in [words, *lines[first + 1 : end]])
        turns.append(Turn(speaker, start or clock, spoken("\n".join(parts))))
    opening = filled.index(min(labels))
    return Transcript(turns, opening) if opening <= _MOST_OPENING_LINES else None


def _with_colons(lines: list[str]) -> list[str]:
    """Where nearly every other line is a bare name, as in a table of speakers and their words."""
    filled = [line for line in lines if line]
    repeated = (line for line, count in Counter(filled).items() if count > 1 and len(line) < 50)
    names = {line for line in repeated if _FULL_NAME.fullmatch(line) or ROLE.fullmatch(line)}
    named = [line in names for line in filled]
    if sum(named) < max(2 * _FEWEST_TURNS, len(filled) / 3) or any(map(all, pairwise(named))):
        return lines
    return [f"{line}:" if line in names else line for line in lines]


def _take_turns(labels: dict[int, Turn], lines: list[str]) -> bool:
    """A few labels among many lines may be chance, unless they have times or name parts in an interview."""
    names = [turn.speaker for turn in labels.values()]
    if 2 * sum(bool(turn.start) for turn in labels.values()) > len(names):
        return True
    paragraphs = sum(bool(line) and not above for above, line in pairwise(["", *lines]))
    longest = 10 if all(map(_FULL_NAME.fullmatch, names)) else 4  # lines, in the average turn
    dense = longest * len(names) >= sum(map(bool, lines)) or len(names) / 2 <= paragraphs <= 2 * len(names)
    changes = sum(one != other for one, other in pairwise(names))
    interview = 4 * sum(bool(ROLE.fullmatch(name)) for name in names) > len(names)
    return 3 * changes >= len(names) and (dense or interview)


def _without_time(line: str) -> str:
    """A bare "9:30" that begins a sentence is spoken."""
    found = _TIME_FIRST.match(line)
    return line[found.end() :] if found and (found[0] == line or found["clock"].count(":") == 2) else line


def spoken(text: str) -> str:
    return regex.sub(r"\n{3,}", "\n\n", _NOT_SPOKEN.sub("", text)).strip()


def as_start(clock: str) -> str:
    if not clock:
        return ""
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
