"""Stop words by language, and noticing those of another language."""

from collections.abc import Sequence

import stopwordsiso
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# The ISO list for English holds topical words ("computer", "world", "research"), so English starts from
# scikit-learn's shorter list, less its own few topical words.
_TOPICAL = frozenset(("bill", "cry", "detail", "fire", "interest", "mill", "system", "thick", "thin"))
_ADDED = frozenset(("did", "does", "doing", "having", "shall", "ought", "just", "theirs", "rt"))
_CONTRACTIONS = frozenset(("ll", "ve", "dont", "doesnt", "didnt", "isnt", "im", "ive", "thats"))
_TOO_MANY = 0.2


def stop_words_of(language: str) -> frozenset[str]:
    """The function words of a language, given by its ISO 639-1 code."""
    if language == "en":
        return (ENGLISH_STOP_WORDS - _TOPICAL) | _ADDED | _CONTRACTIONS
    if not stopwordsiso.has_lang(language):
        raise ValueError(
            f"There are no stop words for language={language!r}. "
            f"Use None, or one of {', '.join(sorted(stopwordsiso.langs()))}."
        )
    return frozenset(stopwordsiso.stopwords(language))


def function_word_advice(leading_words: Sequence[str], language: str | None) -> str | None:
    """A message if a fifth of the topics' leading words are stop words of one language."""
    found = {
        code: sum(map(stop_words_of(code).__contains__, leading_words))
        for code in sorted(stopwordsiso.langs())
    }
    likely = max(found, key=found.__getitem__)
    share = found[likely] / max(len(leading_words), 1)
    if share < _TOO_MANY or likely == language:
        return None
    return (
        f"{share:.0%} of the topics' leading words are function words (stop words) of the language "
        f"{likely!r}. If the texts are in that language, run again with `language` set to {likely}."
    )
