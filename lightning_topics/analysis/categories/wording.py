"""The words of a text as a coder needs them: none is a stop word, and "not helpful" is not "helpful".

Stored runs depend on every step here, so a change needs a new `Codes.method`.
"""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from lightning_topics.tables.bulk import as_strings, in_threads, side_by_side

WIDTH = 2**18  # words are hashed, so that later texts need no vocabulary

# The list is model-written. In a language that it lacks, a negation still counts as a word.
_NEGATIONS = (
    "not no never neither nor cannot without hardly nothing dont didnt doesnt cant wont wasnt isnt nicht "
    "kein keine keinen nie pas jamais sans aucun nunca sin não sem non niet geen nooit inte ikke не нет ні "
    "tidak không لا لم 不 没 沒 안 못"
)
NEGATIONS = pa.array(_NEGATIONS.split())
_REACH = 3  # words after a negation, within its clause
_CHUNK = 20_000
_SPACING = [
    (r"n['’]t\b", " not"),
    (r"[\p{Han}\p{Hiragana}\p{Katakana}]", r" \0 "),
    (r"[.,;:!?\n。，；！？、]+|\bbut\b", " . "),
    (r"[^\pL\pM\pN.]+", " "),
]


def wording(texts: Sequence[str] | pd.Series) -> sp.csr_matrix:
    """(texts, WIDTH) counts. A word that follows a negation counts as itself, and as another word too."""
    chunks = list(in_threads(_counts, (texts[at : at + _CHUNK] for at in range(0, len(texts), _CHUNK))))
    return sp.vstack(chunks, "csr") if chunks else sp.csr_matrix((0, WIDTH), dtype=np.float32)


def _counts(texts: Sequence[str] | pd.Series) -> sp.csr_matrix:
    owners, places, distinct = _words(as_strings(texts))
    columns = np.array([zlib.crc32(word.encode()) % WIDTH for word in distinct.to_pylist()], np.int32)[places]
    ends, negates = (
        pc.is_in(distinct, marks).to_numpy(zero_copy_only=False)[places]
        for marks in (pa.array(["."]), NEGATIONS)
    )
    negated, reached = [], np.flatnonzero(negates)
    for _ in range(_REACH):  # a text's last word is a full stop
        reached = reached[~(ends[reached + 1] | negates[reached + 1])] + 1
        negated.append(reached)
    rows = np.concatenate([owners[~ends], owners[after := np.concatenate(negated)]])
    columns = np.concatenate([columns[~ends], (columns[after] + WIDTH // 2) % WIDTH])
    return sp.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), (len(texts), WIDTH))


def _words(texts: pa.Array) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Each word's text, and its place among the distinct words; and those.

    No pattern reaches across a space, so what stands between two is spaced once, however often it comes.
    """
    lists = pc.split_pattern(side_by_side(texts, " ."), " ")
    stretches = lists.flatten().dictionary_encode()
    cells = pc.utf8_lower(stretches.dictionary)
    for pattern, spaced in _SPACING:
        cells = pc.replace_substring_regex(cells, pattern, spaced)
    parts = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(cells))
    words = parts.flatten().dictionary_encode()
    found = pa.ListArray.from_arrays(parts.offsets, words.indices).take(stretches.indices)
    places, owners = (
        found.flatten().to_numpy(),
        pc.list_parent_indices(lists).take(pc.list_parent_indices(found)),
    )
    filled = places != words.dictionary.index("").as_py()
    return owners.to_numpy()[filled], places[filled], words.dictionary
