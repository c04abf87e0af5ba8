"""Which rows of a new export a run already holds.

An equal text proves little, since many people answer "price". A row is held if its other cells identify it,
if it stands among the same neighbours as before, or if more texts recur than repeats alone would explain.
"""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from lightning_topics.tables.categories import label_key, tidy_cells

_LONG_WORDS, _LONG_CHARACTERS = 7, 40  # from which two people seldom write the same
_WINDOWS = (3, 8, 32)
_NEARLY_ALL = 0.95
_OF_THE_EXPORT = ("file", "sheet")  # columns that the readers add


def held_rows(old: pd.DataFrame, new: pd.DataFrame, fixed: list[str]) -> np.ndarray:
    """(new rows,) from two tables with the same columns, of which the first holds the texts.

    The `fixed` columns, such as the date, never change for a row. Another may, as a count of likes does.
    """
    cells = pd.concat([old.astype(object), new.astype(object)], ignore_index=True)
    codes = cells.iloc[:, 1:].apply(_cell_codes) if cells.shape[1] > 1 else cells.iloc[:, 1:]
    places, texts = pd.factorize(cells.iloc[:, 0].map(lambda text: " ".join(text.split())))
    long = np.array([len(text) >= _LONG_CHARACTERS or text.count(" ") >= _LONG_WORDS for text in texts])[
        places
    ]
    size = len(old)
    names = _identifying(cells, codes, places, long, size, fixed)
    context = _joint(*(codes[name].to_numpy() for name in names), np.zeros(len(cells), int))
    keys = _joint(places, context)
    before, after = keys[:size], keys[size:]
    copies = np.bincount(before, minlength=keys.max() + 1)
    if len(np.unique(context[:size])) >= _NEARLY_ALL * size and _same_texts(context, places, size):
        return _nth(after) < copies[after]
    in_order = _among_old_neighbours(before, after, copies)
    if in_order.any():
        copies -= np.minimum(np.bincount(after[in_order], minlength=len(copies)), copies)
    rest = np.flatnonzero(~in_order)
    held = in_order.copy()
    held[rest] = long[size:][rest] & (_nth(after[rest]) < copies[after[rest]])
    # A new text repeats an old one by chance about as often as an old one has a twin.
    twins = pd.Series(before[long[:size]]).duplicated(keep=False)
    expected = twins.mean() * long[size:][rest].sum() if len(twins) else 0
    if held[rest].sum() <= expected + 4 * np.sqrt(expected):
        return in_order
    if not in_order.any():
        # The export is in another order. Short answers came again as often as long ones of the same cells.
        again = pd.Series(np.isin(before, after[held]))[long[:size]]
        rates = again.groupby(context[:size][long[:size]]).mean().reindex(context[size:]).fillna(again.mean())
        held |= ~long[size:] & (_nth(after) < np.round(rates.to_numpy() * copies[after]))
    return held


def _identifying(
    cells: pd.DataFrame, codes: pd.DataFrame, texts: np.ndarray, long: np.ndarray, size: int, fixed: list[str]
) -> list[str]:
    """The columns in which a row that comes again must be as it was."""
    numbers = {name: _numbers(cells[name]) for name in codes}
    names = [name for name in codes if name in fixed or not _counts_rows(numbers[name], size)]
    ids = [name for name in names if codes[name][:size].is_unique]
    for name in list(ids):
        own = codes[name].to_numpy()
        if not _same_texts(own, texts, size):  # people who answer again
            names.remove(name)
        elif np.isin(own[size:], own[:size]).any():
            return [name, *fixed]
    same = _joint(texts, *(codes[name].to_numpy() for name in fixed))

    def changes(name: str) -> bool:
        both, again = _joint(same, codes[name].to_numpy()), long[size:] & np.isin(same[size:], same[:size])
        return not np.isin(both[size:][again], both[:size]).all()

    varying = [name for name in names if name not in fixed + ids]
    loose = [name for name in varying if name in _OF_THE_EXPORT or numbers[name] is not None]
    return [name for name in names if not (name in loose and changes(name))]


def _same_texts(labels: np.ndarray, texts: np.ndarray, size: int) -> bool:
    """Whether most of the new rows that have an old row's label also have its text."""
    pairs = _joint(labels, texts)
    return 3 * np.isin(pairs[size:], pairs[:size]).sum() >= 2 * np.isin(labels[size:], labels[:size]).sum()


def _among_old_neighbours(before: np.ndarray, after: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The new rows in a stretch that the old rows hold too, forwards or backwards, and not by chance."""
    found = np.zeros(len(after), bool)
    surprise = np.log(len(before) / np.maximum(copies[after], 1))
    scrambled = np.random.default_rng(0).integers(2**63, size=len(copies), dtype=np.uint64)
    for width in sorted({min(width, len(before), len(after)) for width in _WINDOWS}):
        factors = np.random.default_rng(1).integers(2**63, size=width, dtype=np.uint64)
        earlier, later = (sliding_window_view(scrambled[keys], width) for keys in (before, after))
        known = np.isin(later @ factors, [earlier @ factors, earlier @ factors[::-1]])
        telling = sliding_window_view(surprise, width).sum(1) > np.log(1_000 * len(before) * len(after))
        found |= np.convolve(known & telling, np.ones(width)) > 0
    return found


def _cell_codes(column: pd.Series) -> np.ndarray:
    """Equal for cells that are the same but for their type or case, as 3, 3.0 and "3" are."""
    cells = tidy_cells(column.map(lambda cell: str(list(cell)) if pd.api.types.is_list_like(cell) else cell))
    places, distinct = pd.factorize(cells.fillna(""))
    return pd.factorize(np.array([label_key(cell) for cell in distinct], object))[0][places]


def _numbers(column: pd.Series) -> np.ndarray | None:
    try:
        return column.replace("", None).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        return None


def _counts_rows(numbers: np.ndarray | None, size: int) -> bool:
    """Whether the new export numbers its rows afresh."""
    own = np.sort(numbers[size:]) if numbers is not None else np.array([np.nan])
    return bool(own[0] in (0, 1) and (np.diff(own) == 1).all())


def _joint(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    for other in others:
        first = pd.factorize(first.astype(np.int64) * (other.max() + 1) + other)[0]
    return first


def _nth(keys: np.ndarray) -> np.ndarray:
    """How many equal keys came before each."""
    return pd.Series(keys).groupby(keys).cumcount().to_numpy()
