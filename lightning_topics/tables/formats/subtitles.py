"""WebVTT and SubRip, in which meetings and videos are transcribed."""

import html
import re

from lightning_topics.tables.formats.turns import Transcript, Turn, as_start, labelled, speakers_among, spoken

SUFFIXES = (".vtt", ".srt")

_TIMING = re.compile(r"^\s*\d[\d:]+[.,]\d+\s*-->\s*\d[\d:]+[.,]\d+", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s+([^<>]+)>")
_MARKUP = re.compile(r"</?[a-z\d][^<>]*>|\{\\[^{}]*\}", re.IGNORECASE)
_OTHER_VOICE = re.compile(r"(?:>>+|[-–] )\s*")
_SENTENCE_END = re.compile(r"""[.!?。！？؟।]["'”’»)]*$""")
_LONGEST_JOINED = 300  # characters, which ends a row of captions that have no punctuation


def has_cues(text: str) -> bool:
    return bool(_TIMING.search(text[:2_000]))


def transcript(text: str) -> Transcript | None:
    """A row a cue, but the cues over which one sentence runs are joined. None if some cannot be read."""
    if not (cues := _cues(text)):
        return None
    lines = [line for _, own in cues for line in own]
    speakers = speakers_among(filter(None, (labelled(_plain(line)) for line in lines)))
    # Teams once wrote the speaker alone on each cue's first line.
    heads = [own[0] for _, own in cues if len(own) > 1 and labelled(f"{own[0]}:") and own[0][-1] != "."]
    headed = len(heads) == len(cues) >= 2 * len(set(heads))
    turns: list[Turn] = []
    for start, own in cues:
        for place, line in enumerate([f"<v {own[0]}>{own[1]}", *own[2:]] if headed else own):
            voice, words = _VOICE.search(line), _plain(line)
            name = html.unescape(voice[1]).strip() if voice else ""
            if not name and (label := labelled(words)) and label.speaker in speakers:
                name, words = label.speaker, label.text
            if other := _OTHER_VOICE.match(words):
                words = words[other.end() :]
            last = turns[-1] if turns else Turn("", "", "")
            same = bool(turns) and not other and name in ("", last.speaker)
            unfinished = not _SENTENCE_END.search(last.text) and len(last.text) < _LONGEST_JOINED
            if same and (place or (unfinished and (not name or words[:1].islower()))):
                turns[-1] = last._replace(text=f"{last.text} {words}")
            else:
                turns.append(Turn(name or last.speaker * (not other), start, words))
    return Transcript([turn._replace(text=words) for turn in turns if (words := spoken(turn.text))])


def _cues(text: str) -> list[tuple[str, list[str]]]:
    """Each one's start and lines."""
    import webvtt

    if not text.lstrip().startswith("WEBVTT"):  # SubRip differs only in its header and its decimal commas
        lines = (line.replace(",", ".") if _TIMING.match(line) else line for line in text.splitlines())
        text = "\n".join(["WEBVTT", "", *map(str.strip, lines)])
    try:
        captions = webvtt.from_string(text.lstrip()).captions
    except webvtt.errors.MalformedCaptionError:
        return []
    cues, shown = [], ""
    for caption in captions:
        own = [line.strip() for line in caption.lines if line.strip()]
        # Automatic captions roll, so that each begins with the line that the one before it ended with.
        if own and len(caption.lines) > 1 and _plain(own[0]) == shown:
            del own[0]
        if own:
            cues.append((as_start(caption.start.partition(".")[0]), own))
            shown = _plain(own[-1])
    return cues if len(captions) >= len(_TIMING.findall(text)) else []


def _plain(line: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", line)).split())
