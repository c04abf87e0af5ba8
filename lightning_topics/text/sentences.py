"""Where a text's sentences end."""

from itertools import accumulate

from icu4py.breakers import SentenceBreaker


def sentence_ends(text: str) -> list[int]:
    """The position after each sentence and the space that follows it. The last is the text's length.

    A line break ends a sentence too. ICU knows the scripts without spaces, and abbreviations such as "Mr.".
    """
    # By the pieces' lengths, since ICU's own positions count an emoji twice.
    return list(accumulate(map(len, SentenceBreaker(text, "en@ss=standard")))) or [0]
