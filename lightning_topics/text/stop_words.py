"""Stop words by language."""

import stopwordsiso
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# The ISO list for English holds topical words ("computer", "world", "research"), so English starts from
# scikit-learn's shorter list, less its own few topical words.
_TOPICAL = frozenset(("bill", "cry", "detail", "fire", "interest", "mill", "system", "thick", "thin"))
_ADDED = frozenset(("did", "does", "doing", "having", "shall", "ought", "just", "theirs", "rt"))
_CONTRACTIONS = frozenset(("ll", "ve", "dont", "doesnt", "didnt", "isnt", "im", "ive", "thats"))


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
