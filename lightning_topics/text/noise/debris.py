"""Undoing what exports do to a text: garbled encodings, escapes, markup, and words split at a line's end.

It is part of version 3 of the tokenizer's rules, on which stored models depend.
"""

import html
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from urllib.parse import unquote

_HEX = "[0-9A-Fa-f]"
_BLOCKS = "br|p|div|li|ul|ol|tr|td|th|table|h[1-6]|hr|blockquote|html|head|body"
_INLINE = "a|b|i|u|em|strong|span|font|img|meta|sub|sup|tbody|center|o:p"
_ATTRIBUTES = r"(?:\s+[\w:-]+=[^<>]{0,2000})?\s*/?>"
# A backslash that begins one of these, or stands in a Windows path, is no escape.
_LATEX = "nu|nabla|neq?|newcommand|rho|right[a-z]*|ref|rangle|rm|tau|theta|times|tilde|text[a-z]*|to"
_PATH = r"(?<!\S)(?=\S{0,80}(?:\\(?![nrt])\w|\\[\w-]+\.[a-z]{3}\b)|\W?[C-Z]:\\[a-z])\S+"
_BACKSLASH = r"(?:\\{1,2}r(?=\\{1,2}n))?\\{1,2}([nrt'\"/])"

_BROKEN = re.compile(r"[-\u2010\u00ad¬\ufffe](?<=[^\W\d_].)([^\S\n]*\n\s{0,8}| ?)(?=([^\W\d_]{1,30}))")
_HEAD = re.compile(r"(?:[^\W\d_]|-)*")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# "Pre- and post-war" is no split word.
_CONJUNCTIONS = frozenset(("and", "or", "to", "und", "oder", "bzw", "sowie", "en", "of", "och", "og", "ja"))


def mended(text: str) -> str:
    """The text as it was before it was escaped, marked up or decoded in the wrong way."""
    for cues, pattern, replacement in _REPAIRS if _may_need_repair(text) else ():
        for cue in cues:
            if cue in text:
                text = pattern.sub(replacement, text)
                break
    if text.isascii():
        return text
    # By the line, since one line of a mail can be garbled and the next whole.
    if _SUSPECT.search(text := unicodedata.normalize("NFC", text)):
        from ftfy import fix_encoding

        text = "\n".join(map(fix_encoding, text.split("\n")))
    return _LOST_LETTER.sub(_without_lost, text) if "\ufffd" in text else text


def rejoined(text: str, spaced: bool = False, compounds: Collection[int] = ()) -> str:
    """With the words whole that a hyphen split at a line's end.

    Args:
        spaced: a space may stand for the line break, as in "impor- tant". Only stored models have it.
        compounds: the `digest` of each word that keeps its hyphen, as "long-term" does.
    """

    def join(split: re.Match[str]) -> str:
        head, gap, tail = _halves(split)
        hard = split[0][0] in "-\u2010"
        if (hard and not gap) or (hard and gap == " " and not spaced) or not _may_join(head, tail):
            return split[0]
        compound = hard and ("-" in head or digest(f"{head}-{tail}".lower()) in compounds)
        return "" if not compound else "-" if "\n" in gap else split[0]  # before a space it may be a dash

    plain = text.isascii() and not ("-" in text and (spaced or "\n" in text))
    return text if plain else _BROKEN.sub(join, text)


def learn_compounds(texts: Sequence[str]) -> list[int]:
    """The `compounds` of `rejoined`: words that the texts write with a hyphen more often than without."""
    splits = (_halves(split) for text in texts for split in _BROKEN.finditer(text))
    if not any("\n" in gap and _may_join(head, tail) for head, gap, tail in splits):
        return []
    words = Counter(_WORD.findall(unicodedata.normalize("NFKC", " ".join(texts)).lower()))
    hyphenated = (word for word in words if word.count("-") == 1)
    return sorted(digest(word) for word in hyphenated if words[word] > words[word.replace("-", "")])


def digest(word: str) -> int:
    """Stands for a word in a checkpoint, which must not quote the texts."""
    return zlib.crc32(word.encode(errors="replace"))


def _may_need_repair(text: str) -> bool:
    """False only where the text has no cue of `_REPAIRS`. It is one pass in place of thirty."""
    signs = text.encode(errors="replace").translate(None, _IN_NO_CUE)
    if signs.translate(None, b":;"):
        return True
    return text.startswith(("b'", 'b"')) or bool(
        signs and ("cid:" in text or "quot;" in text or "nbsp;" in text)
    )


def _halves(split: re.Match[str]) -> tuple[str, str, str]:
    before = _HEAD.match(split.string[max(split.start() - 30, 0) : split.start()][::-1])
    return before[0][::-1] if before else "", split[1], split[2]


def _may_join(head: str, tail: str) -> bool:
    same_case = tail[0].islower() or (head.isupper() and tail.isupper())
    return len(head) > 1 and same_case and tail not in _CONJUNCTIONS


def _from_bytes(run: re.Match[str]) -> str:
    data = bytes.fromhex("".join(re.findall(f"{_HEX}{{2}}", run[0])))
    with suppress(UnicodeError):
        return data.decode()
    return data.decode("cp1252", "replace")


def _from_code_points(run: re.Match[str]) -> str:
    """JSON writes an emoji as two halves."""
    points = (min(int(point, 16), 0x10FFFF) for point in re.findall(f"{_HEX}{{4,8}}", run[0]))
    return "".join(map(chr, points)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _from_backslash(escape: re.Match[str]) -> str:
    return {"n": "\n", "r": "\n", "t": " "}.get(escape[1], escape[1]) if escape[1] else escape[0]


def _from_url(piece: re.Match[str]) -> str:
    return unquote(piece[0])


def _from_entity(entity: re.Match[str]) -> str:
    return html.unescape("&" + entity[1])


def _without_lost(word: re.Match[str]) -> str:
    """A lost apostrophe or quotation mark is put back. A word with a lost letter is no word."""
    rest = re.sub(r"\ufffd+(?=(?:s|t|d|m|re|ve|ll)\b)", "'", word[0].strip("\ufffd"))
    return " " if "\ufffd" in rest else rest


# A letter that begins a character of UTF-8, as Windows or an old Mac shows it, and another beyond ASCII.
_SUSPECT = re.compile(r"[\xc2-\xf4‚√¬РСГвĂĹ\uf8ff][^\x00-\x7fа-я]|Ã |в[Ђ„]")
_LOST_LETTER = re.compile(r"(?<![\w\ufffd])\w{0,40}\ufffd[\w\ufffd]*")
_IN_NO_CUE = bytes(set(range(256)).difference(b"\\_<=%&#\x1b:;"))
# Each runs only on a text that holds one of its cues, since a search costs more than `in`.
_REPAIRS: list[tuple[list[str], re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (cues.split(), re.compile(pattern), replacement)
    for cues, pattern, replacement in (
        # Python's bytes, JSON and C
        ("b' b\"", r"(?s)\Ab(['\"])(.*)\1\s*\Z", r"\2"),
        (r"\x", rf"(?:\\{{1,2}}x{_HEX}{{2}})+", _from_bytes),
        (r"\u \U", rf"(?:\\{{1,2}}(?:u{_HEX}{{4}}|U{_HEX}{{8}}))+", _from_code_points),
        (r"\n \r \t \' \" \/", rf"{_PATH}|\\(?:{_LATEX})\b|{_BACKSLASH}", _from_backslash),
        # Excel, R, PDF and terminals
        ("_x0", rf"_x000[dD]_\n?|_x00[01]{_HEX}_", "\n"),
        ("_x", rf"_x{_HEX}{{4}}_", _from_code_points),
        ("<U+", rf"(?:<U\+{_HEX}{{4,8}}>)+", _from_code_points),
        ("><", rf"<[c-fC-F]{_HEX}>(?:<[89abAB]{_HEX}>)+", _from_bytes),
        ("cid:", r"\(cid:\d+\)|\[cid:[^\]\s]{1,80}\]", " "),
        ("\x1b", r"\x1b\[[\d;]*m", ""),
        # Quoted-printable mail, but not "n=20"; and web forms
        ("=", r"=(?<=\w=)\r?\n(?=[a-z=])|=(?<==[0-9A-F]{2}=)\r?\n", ""),
        (
            "=",
            rf"=(?:[C-F]{_HEX}(?:=[89AB]{_HEX})+|3D|0D|0A|A0|(?<=[a-z]=)(?:9[12]|[EF][0-9A-F])(?=[a-z]))",
            _from_bytes,
        ),
        (
            "%20 %0A %C %D %E %F",
            r"(?<!\S)(?=\S{0,200}%(?:20|0A|[C-F]\w%))(?!\S{0,200}(?:://|www\.))\S+",
            _from_url,
        ),
        # HTML, whose entities can be escaped twice or lose their ampersand
        ("&", r"&(?:amp;)*(#?\w{2,8};)", _from_entity),
        ("#39; #36; quot; nbsp;", r" ?(#3[69];|\b(?:quot|nbsp);)", _from_entity),
        ("<", r"(?is)<(?:(style|script)\b[^<>]{0,300}>[^<]*</\1|!--[^<]*?--|!doctype[^<>]{0,300})>", " "),
        ("<", rf"(?i)</?(?:{_BLOCKS}){_ATTRIBUTES}", "\n"),
        ("<", rf"(?i)</?(?:{_INLINE}){_ATTRIBUTES}", " "),
    )
]
