"""Which languages the texts are in, where the user names none."""

from collections import Counter
from collections.abc import Sequence

from lightning_topics.text.noise.repeats import duplicate_keys
from lightning_topics.text.words.stop_words import foreign_language, stop_words_of

_SAMPLED_TEXTS = 400
_SAMPLED_CHARACTERS = 600
_COMMONEST = 12
# A list drops its words from every text, and "war" is German, so a few stray texts must not bring one in.
_LEAST_PART = 0.05


def languages_of(texts: Sequence[str]) -> list[str]:
    """English, and then each language whose function words mark a good part of the texts."""
    sample = [text[:_SAMPLED_CHARACTERS] for text in texts[:: max(len(texts) // _SAMPLED_TEXTS, 1)]]
    rest = [set(key.split()) for key in duplicate_keys(sample) if key]
    found, least = ["en"], max(_LEAST_PART * len(rest), 3)
    while True:
        known = frozenset[str]().union(*map(stop_words_of, found))
        rest = [words - known for words in rest if len(words & known) < len(words) / 5]
        spread = Counter(word for words in rest for word in words)
        if not (code := foreign_language([word for word, _ in spread.most_common(_COMMONEST)], found)):
            return found
        if sum(len(words & stop_words_of(code)) >= 2 for words in rest) < least:
            return found
        found.append(code)
