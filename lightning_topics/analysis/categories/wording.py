"""The words of a text as a coder needs them: none is a stop word, and "not helpful" is not "helpful".

Stored runs depend on every step here, so a change needs a new `Codes.method`.
"""

import zlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

WIDTH = 2**18  # words are hashed, so that later texts need no vocabulary

# The list is model-written. In a language that it lacks, a negation still counts as a word.
NEGATIONS = pa.array(
    [
        "not",
        "no",
        "never",
        "neither",
        "nor",
        "cannot",
        "without",
        "hardly",
        "nothing",
        "dont",
        "didnt",
        "doesnt",
        "cant",
        "wont",
        "wasnt",
        "isnt",
        "nicht",
        "kein",
        "keine",
        "keinen",
        "nie",
        "pas",
        "jamais",
        "sans",
        "aucun",
        "nunca",
        "sin",
        "não",
        "sem",
        "non",
        "niet",
        "geen",
        "nooit",
        "inte",
        "ikke",
        "не",
        "нет",
        "ні",
        "tidak",
        "không",
        "لا",
        "لم",
        "不",
        "没",
        "沒",
        "안",
        "못",
    ]
)
_REACH = 3  # words after a negation, within its clause
_CHUNK = 20_000
_SPACING = [
    (r"n['’]t\b", " not"),
    (r"[\p{Han}\p{Hiragana}\p{Katakana}]", r" \0 "),
    (r"[.,;:!?\n。，；！？、]+|\bbut\b", " . "),
    (r"[^\pL\pM\pN.]+", " "),
]


def wording(texts: Sequence[str]) -> sp.csr_matrix:
    """(texts, WIDTH) counts. A word that follows a negation counts as itself, and as another word too."""
    chunks = [_counts(texts[start : start + _CHUNK]) for start in range(0, len(texts), _CHUNK)]
    return sp.vstack(chunks, "csr") if chunks else sp.csr_matrix((0, WIDTH), dtype=np.float32)


def _counts(texts: Sequence[str]) -> sp.csr_matrix:
    cells = pc.utf8_lower(pa.array([text + " ." for text in texts], pa.large_string()))
    for pattern, spaced in _SPACING:
        cells = pc.replace_substring_regex(cells, pattern, spaced)
    lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(cells))
    owners, words = pc.list_parent_indices(lists).to_numpy(), lists.flatten().dictionary_encode()
    places, distinct = words.indices.to_numpy(), words.dictionary
    columns = np.array([zlib.crc32(word.encode()) % WIDTH for word in distinct.to_pylist()])[places]
    ends, negates = (
        pc.is_in(distinct, marks).to_numpy(zero_copy_only=False)[places]
        for marks in (pa.array(["."]), NEGATIONS)
    )
    at = np.arange(len(places))
    negation, end = (np.maximum.accumulate(np.where(marks, at, -1)) for marks in (negates, ends))
    negated = (negation > end) & (at - negation <= _REACH) & ~negates
    rows = np.concatenate([owners[~ends], owners[negated]])
    columns = np.concatenate([columns[~ends], (columns[negated] + WIDTH // 2) % WIDTH])
    return sp.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), (len(texts), WIDTH))
