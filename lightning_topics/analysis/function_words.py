"""Noticing topics that are made of some language's function words."""

from collections.abc import Sequence

import stopwordsiso

from lightning_topics.text.stop_words import stop_words_of

_TOO_MANY = 0.2


def function_word_warnings(top_words: Sequence[Sequence[str]], language: str | None) -> list[str]:
    """One warning if a fifth of the topics' leading words are stop words of one language; otherwise none."""
    words = [word for topic in top_words for word in topic]
    shares = {
        code: sum(map(stop_words_of(code).__contains__, words)) / len(words)
        for code in sorted(stopwordsiso.langs())
    }
    likely = max(shares, key=shares.__getitem__)
    if shares[likely] < _TOO_MANY or likely == language:
        return []
    return [
        f"Warning: {shares[likely]:.0%} of the topics' leading words are function words (stop words) of the "
        f"language {likely!r}. If the texts are in that language, run again with --language {likely}."
    ]
