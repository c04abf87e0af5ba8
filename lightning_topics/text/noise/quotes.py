"""Finding the earlier mail that a reply quotes. It is part of version 4 of the tokenizer's rules.

A mail program's quote is known by its heading, or by standing last. Other lines with a ">" stay: in a forum,
a writer picks them out as her subject, and topics agree less with people's categories without them. Only the
line that says who wrote them goes.
"""

import re
from collections.abc import Iterator

import regex

Span = tuple[int, int]

_ORIGINAL = (
    "original message|forwarded message|ursprüngliche nachricht|original-nachricht|weitergeleitete nachricht"
    "|message d['’]origine|message transféré|mensaje original|mensaje reenviado|mensagem original"
    "|mensagem encaminhada|messaggio originale|messaggio inoltrato|oorspronkelijk bericht"
    "|doorgestuurd bericht|исходное сообщение|пересылаемое сообщение|原始邮件|元のメッセージ|원본 메시지"
)
_FROM = "from|von|de|da|van|fra|från|od|от|kimden|发件人|差出人|보낸 ?사람"
_SENT = "sent|gesendet|envoyé|enviad[oa](?: el| em)?|inviato|verzonden|sendt|skickat|发送时间|送信日時"
_TO = "to|an|à|para|a|aan|til|till|do|komu|кому|kime|收件人|宛先|받는 ?사람"
_SUBJECT = (
    "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|emne|ämne|temat|předmět|тема|konu|主题|件名|제목"
)
_WROTE = (
    "wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|napsal|yazdı|написал"
    "|пишет|写道|작성"
)
_LONGEST_HEADING = 200  # characters
_COLON = r"\**[^\S\n]?[:：]"

_WRITTEN_OUT = re.compile(r"(?i)\\r\\n|\\n(?!(?-i:[a-z]))|_x000d_|</?(?:br|p|div)\b[^<>]{0,200}>|&[gl]t;")
_RULE = re.compile(rf"--(?<!---)-*+ ?(?i:{_ORIGINAL}) ?--")
_FORWARDED = re.compile(r"\n(?i:begin forwarded message:)")
_HEADER = re.compile(
    rf"(?is)\s(?:(?<=\n)[ \t*]*+(?:{_FROM})|(?-i:From)){_COLON}(?=.{{1,400}}?\b(?:{_SENT}){_COLON}"
    rf"|(?=.{{1,400}}?\b(?:{_TO}){_COLON}).{{1,400}}?\b(?:{_SUBJECT}){_COLON})"
)
# These are far quicker to search for than a header or a heading, since they begin at a colon.
_FROM_CUE = regex.compile(rf"[:：](?<=\b(?i:{_FROM}){_COLON})")
_HEADING_CUE = regex.compile(rf"[:：](?<=(?:{_WROTE})[^\n:：]{{0,100}}.)")
_OWN_HEADER = re.compile(r"\s*(?:[\w-]+:.*+\n)++")
# The end and the start of "On 3 May 2025 at 9:30, Ann <ann@example.org> wrote:", which may be wrapped.
_HEADING_END = re.compile(rf"(?:{_WROTE})[^\n:：]{{0,100}}(?:\n[^\n:]{{1,60}}>)?[:：]|>:")
_HEADING_START = re.compile(r"(?s).*(?=\b(?:On|Am|Le|El|Em|Il|Op|Den) .{0,25}\d)")
_TIME, _YEAR = re.compile(r"\d:\d\d"), re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d")
_MARKED = re.compile(r"(?m)^[ \t]*+>.*+(?:\s*+(?<=[\n \t])>.*+)*+")
# "> 5 years" is no quote. Marks inside a line show that line breaks were lost, and the quote's end too.
_UNCLEAR = re.compile(r"\A\s*> ?\d+ ?\w*\s*\Z|[^>\s] +>")
_WHO_WROTE = re.compile(r"(?:writes|wrote|says):(?=\s*?\n[ \t]*>)")
_SPACE = re.compile(r"\s*")
_LETTER = re.compile(r"[^\W\d_]")


def quoted_spans(text: str) -> list[Span]:
    """Where a text quotes earlier mail, in order. A text with no words of its own is left whole."""
    if not (":" in text or "：" in text or ">" in text or "--" in text or "&gt;" in text):
        return []
    if "\\" in text or "<" in text or "&" in text or "_x" in text:
        text = _WRITTEN_OUT.sub(_as_meant, text)
    body = own.end() - 1 if (own := _OWN_HEADER.match(text)) else 0
    openers = [_RULE, _FORWARDED] if "--" in text or "message:" in text else []
    openers += [_HEADER] if _FROM_CUE.search(text) else []
    starts = [found.start() for one in openers if (found := one.search(text, body))]
    if not (starts or ">" in text or _HEADING_CUE.search(text)):
        return []
    history = min(starts, default=len(text))
    spans = list[Span]()
    for start, end, opens_history in _headings(text):
        if start >= history:
            break
        if text.startswith(">", _after_space(text, end)):
            spans.append((start, end))
        elif opens_history:
            history = start
    # Once a program has quoted, all marked lines are its quote, between which the writer answers.
    first = spans[0][0] if spans else len(text)
    if ">" in text:
        marked = list(_MARKED.finditer(text))
        spans += [found.span() for found in marked if found.start() >= first]
        if len(marked) == 1 and _after_space(text, marked[0].end()) >= history:
            spans += [] if _UNCLEAR.search(marked[0][0]) else [marked[0].span()]
        for who in _WHO_WROTE.finditer(text):
            if who.start() - (line := text.rfind("\n", 0, who.start()) + 1) <= _LONGEST_HEADING:
                spans.append((line, who.end()))
    spans = _joined([*spans, (history, len(text))])
    own_parts = zip([0, *(end for _, end in spans)], [*(start for start, _ in spans), len(text)], strict=True)
    return spans if any(_LETTER.search(text, start, end) for start, end in own_parts) else []


def _headings(text: str) -> Iterator[tuple[int, int, bool]]:
    """Each dated line that says who wrote, and whether it is sure to be a program's without marks below."""
    for end in _HEADING_END.finditer(text):
        before = text[max(end.start() - _LONGEST_HEADING, 0) : end.start()]
        lines = "\n".join(before.split("\n")[-2:])
        opening = _HEADING_START.match(lines)
        heading = (lines[opening.end() :] if opening else lines.rpartition("\n")[2]) + end[0]
        if _YEAR.search(heading) and (opening or _TIME.search(heading)):
            ends_line = text.startswith(("\n", "\r"), end.end())
            sure = bool((_TIME.search(heading) and ends_line) or (opening and "@" in heading))
            yield end.end() - len(heading), end.end(), sure


def _as_meant(written: re.Match[str]) -> str:
    """A line break or an angle bracket that an export wrote out, at the same length."""
    sign = {"&gt;": ">", "&lt;": "<"}.get(written[0].lower(), "\n")
    return sign.ljust(len(written[0])) if sign == "\n" else sign.rjust(len(written[0]))


def _after_space(text: str, place: int) -> int:
    return found.end() if (found := _SPACE.match(text, place)) else place


def _joined(spans: list[Span]) -> list[Span]:
    joined = list[Span]()
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined
