"""The pretrained encoder that `explore` uses where the user names none."""

from collections.abc import Sequence

import numpy as np
import regex

from lightning_topics.errors import InputError
from lightning_topics.jobs.progress import Say
from lightning_topics.notes import Note
from lightning_topics.tables.token_lists import tokens_in
from lightning_topics.text.embeddings.model_files import cached, downloaded, may_download
from lightning_topics.text.passages.by_length import length_in_words
from lightning_topics.text.words.languages import Voter, languages_of
from lightning_topics.text.words.terms import Terms

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MEGABYTES = {ENGLISH: 90, MULTILINGUAL: 480}

_SAMPLED, _OPENING = 1_000, 600  # texts, and characters of each
# A core embeds about 4,000 words a second. Long texts gain little, since their own words tell their subjects.
_LONG_TEXT, _MOST_WORDS, _MOST_WORDS_IF_LONG = 100, 2_000_000, 300_000
_FOREIGN_PART = 0.1
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]{3}")


def default_encoder(
    texts: Sequence[str], languages: Sequence[str], say: Say
) -> tuple[str | None, list[Note]]:
    """Its name once it is on this machine, or None; and a note where one would have helped.

    `languages` are those that the user gave.
    """
    sample = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:_SAMPLED]]
    if any(tokens_in(text) is not None for text in sample):  # the user has chosen the words
        return None, []
    name = MULTILINGUAL if set(languages) - {"auto", "en"} or _foreign(sample) else ENGLISH
    lengths = list(map(length_in_words, sample))
    words, long = len(texts) * np.mean(lengths), np.median(lengths) > _LONG_TEXT
    if words > (_MOST_WORDS_IF_LONG if long else _MOST_WORDS):
        fact = "The topics come from the words alone, since an encoder would take long over so many texts."
        return None, [] if long else [Note(fact, f"--embeddings {name} uses one all the same.", "detail")]
    if not cached(name):
        if may_download():
            say(
                f"Downloading the sentence encoder {name} from huggingface.co, once ({_MEGABYTES[name]} MB). "
                "No text leaves this machine. --embeddings none does without it."
            )
        try:
            downloaded(name, None)
        except InputError:
            fact = f"The topics come from the words alone, since the encoder {name} could not be downloaded."
            advice = (
                "It groups short texts better, so run again with a connection, or give --embeddings FOLDER."
            )
            return None, [Note(fact, advice, "detail")]
    return name, []


def _foreign(texts: list[str]) -> bool:
    """Whether a good part of the texts is not in English."""
    terms = Terms(True)
    documents = [terms(text[:_OPENING]) for text in texts]
    voter = Voter(languages_of(documents))
    foreign = [
        voter(own) != "en" or bool(_OTHER_SCRIPT.search(text, 0, _OPENING))
        for own, text in zip(documents, texts, strict=True)
    ]
    return bool(np.mean(foreign) >= _FOREIGN_PART)
