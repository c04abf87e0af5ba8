"""Version 1 of the tokenizer's rules. Stored models and the papers' corpora use it, so it is fixed."""

import html
import unicodedata
from collections.abc import Iterable

import regex

from lightning_topics.text.regexes import ADDRESS, DOMAIN_ENDINGS, TAG, UNSPACED_RUN
from lightning_topics.text.segmenter import character_pairs
from lightning_topics.text.words.streams import Stream

_WORD = regex.compile(r"(?<![\p{L}\p{M}\p{N}])\p{L}[\p{L}\p{M}\p{N}_\u200c\u200d]*(?<![_\u200c\u200d])")
_NOISE = (
    TAG,
    (
        ("://", "www."),
        regex.compile(
            r"(?:https?://(?:www\.)?|\bwww\.)\ [\w-]{1,63}\.[!-~]+(?:\ (?=[!-~]{0,80}[/\d])[!-~]+)*"
            r"|(?:https?://|ftp://|\bwww\.)[!-~]*"
        ),
    ),
    ADDRESS,
    (DOMAIN_ENDINGS, regex.compile(r"\b(?:[a-z0-9-]{1,30}\.){1,4}(?:com|org|net|edu|gov|ly)\b(?:/[!-~]*)?")),
    (("n't", "n’t"), regex.compile(r"\b[a-z]{1,7}n['’]t\b")),
)
# Changes to scikit-learn's English list.
_TOPICAL = frozenset(("bill", "cry", "detail", "fire", "interest", "mill", "system", "thick", "thin"))
_ADDED = frozenset(("did", "does", "doing", "having", "shall", "ought", "just", "theirs", "rt"))
_CONTRACTIONS = frozenset(("ll", "ve", "dont", "doesnt", "didnt", "isnt", "im", "ive", "thats"))


class FirstRules:
    """A word is a letter with the letters and digits after it. Unspaced scripts give character pairs."""

    def __call__(self, text: str) -> list[str]:
        text = self.normalise(html.unescape(text))
        for cues, pattern in _NOISE:
            if any(cue in text for cue in cues):
                text = pattern.sub(" ", text)
        return self.split(text)

    def stream(self, texts: Iterable[str]) -> Stream:
        return Stream.of(map(self, texts))

    def split(self, text: str) -> list[str]:
        if text.isascii():
            return _WORD.findall(text)
        words: list[str] = []
        for place, part in enumerate(UNSPACED_RUN.split(text)):
            words += character_pairs(part) if place % 2 else _WORD.findall(part)
        return words

    @staticmethod
    def normalise(text: str) -> str:
        # Python lowers the Turkish İ to i and a combining dot, which no other spelling of the word has.
        return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()

    @classmethod
    def stop_list(cls, language: str) -> frozenset[str]:
        if language == "en":
            from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

            return (ENGLISH_STOP_WORDS - _TOPICAL) | _ADDED | _CONTRACTIONS
        import stopwordsiso

        return frozenset(cls.normalise(word).strip() for word in stopwordsiso.stopwords(language))
