"""Which rows of a new export a run already holds.

An id decides where there is one. Without it, a file may repeat the run's latest rows, all of them, and the
rest are new. Where a file is neither, only the user can tell, so it is refused.

Both sides are tables with a `text`, and with a `date`, `group`, `cluster` and `wave` where the run has them.
Each function gives, for each new row, the position of the old one that it is, or NEW.
"""

import re
import unicodedata

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError

NEW = -1

_NO_TEXT = hash("")
_MOST = 0.8
_FEWEST_TELLING = 10  # texts that the run holds once, in a stretch that chance cannot explain
_DAY = 86_400  # seconds. A time zone, or a spreadsheet that cuts a time short, moves it by less
_QUOTES = re.compile(r"""['"`´‘’‚‛“”„‟«»‹›′″\u200b-\u200d\ufeff]+""")
_ALL_NEW = "If the file holds no earlier row, add --all_new."


def by_id(old: pd.DataFrame, new: pd.DataFrame, name: str, named: bool) -> np.ndarray | None:
    """Both also have an `id`, from the column `name`. None if it plainly does not name the rows.

    A person's id comes again with a new answer, and row numbers start afresh in each export. So rows with one
    id must mostly be alike. Less is asked of a column that the user has just `named`.
    """
    before, after = _comparable(old, new)
    before["id"], after["id"] = _as_saved(before["id"], after["id"])
    partners = np.full(len(new), NEW)
    for columns in ["id", "text", "time"], ["id", "text"], ["id"]:
        _pair(partners, before[before["id"].notna()], after[after["id"].notna()], columns)
    was, now = before.iloc[partners[partners != NEW]], after[partners != NEW]
    same_text, apart = was["text"].to_numpy() == now["text"], np.abs(was["time"].to_numpy() - now["time"])
    stamped = (apart == 0) & ~before["time"].duplicated(keep=False).to_numpy()[was.index]
    alike, later = (same_text | stamped).mean(), (apart >= _DAY).mean()
    if not len(now) or (alike >= 1 / 2 if named else alike >= _MOST and later <= 1 / 2):
        # A copy of a held row is held too, and a row without an id goes by its text.
        firsts = before.dropna(subset="id").reset_index().drop_duplicates(["id", "text", "time"])
        copies = after.merge(firsts, "left", ["id", "text", "time"])["index"].fillna(NEW).to_numpy(int)
        partners = np.where(partners == NEW, copies, partners)
        _pair_texts(partners, before[before["id"].isna()], after[after["id"].isna()])
        left = before[~before.index.isin(partners)].drop_duplicates("time", keep=False)
        twins = len(after[partners == NEW].merge(left[left["time"] % _DAY > 0], on=["text", "time"]))
        if named or twins < _FEWEST_TELLING:
            return partners
        raise InputError(
            f"{twins:,} rows of this file have the text and time of one in the run, but another {name!r}. "
            f"{_ALL_NEW} If each export makes its own ids, add --id_column none."
        )
    if not named and (alike < 1 - _MOST or (later >= _MOST and alike < _MOST)):
        return None
    found = f"{len(now):,} rows of this file have a value of {name!r} that the run holds, and "
    found += f"{same_text.sum():,} of them its text" + f", but {later:.0%} have another time" * bool(later)
    forced = f"add --id_column {name!r}" if alike >= 1 / 2 else "give --id_column another column, or none"
    raise InputError(f"{found}. {_ALL_NEW} If it does, {forced}.")


def by_text(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Every text that comes again at about the same time, as often as the run holds it."""
    partners = np.full(len(new), NEW)
    _pair_texts(partners, *_comparable(old, new))
    return partners


def by_latest_rows(old: pd.DataFrame, new: pd.DataFrame, text_column: str) -> np.ndarray:
    """The run's latest rows, as far back as the file has every one of them.

    Many people answer "price", so only a text that the run holds once tells that its row came again.
    """
    before, after = _comparable(old, new)
    copies = before.groupby("text")["text"].transform("size").to_numpy()
    present = _present(before, after)
    telling = present & (copies == 1) & (before["text"] != _NO_TEXT).to_numpy()
    stretch = max((_stretch(order, before, after, present, telling) for order in _orders(before)), key=len)
    inside = telling[stretch].sum()
    if inside < min(_FEWEST_TELLING, telling.sum() - inside + 1):
        stretch = stretch[:0]
    partners = np.full(len(new), NEW)
    _pair_texts(partners, before.iloc[np.sort(stretch)], after)

    # By Good and Turing's rule, other people repeat about two single texts for each that the run holds twice.
    again, ratio = telling.sum() - telling[stretch].sum(), (partners == NEW).sum() / len(old)
    expected = (copies == 2).sum() * ratio
    too_many = again > expected + 4 * np.sqrt(expected * (1 + 2 * ratio) + 1)
    doubtful = too_many or _answered_again(partners, before)
    if len(stretch) and not doubtful:
        return partners
    _pair_texts(alike := np.full(len(new), NEW), before, after)
    if (equal := (alike != NEW).sum()) >= _MOST * len(old) or doubtful:
        raise InputError(
            f"{equal:,} of this file's {len(new):,} texts are in the run, but they are not simply its latest "
            f"rows, and no id tells whether the same people wrote them. {_ALL_NEW} Otherwise name a column "
            f"of ids in --id_column; --id_column {text_column!r} counts every equal text as the same row."
        )
    return partners


def _comparable(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`text` becomes a hash that ignores case, spacing and quotes, and is _NO_TEXT for an empty one.

    `time` is in seconds. A numbered period counts as a day, and a blank is 0.
    """

    def plain(text: str) -> int:
        return hash(_QUOTES.sub("", "".join(unicodedata.normalize("NFC", text).split())).casefold())

    def comparable(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.reset_index(drop=True)
        dates = rows.get("date", pd.Series(0.0, rows.index))
        seconds = (
            (dates - pd.Timestamp(0).as_unit("s")).dt.total_seconds()
            if dates.dtype.kind == "M"
            else dates * _DAY
        )
        return rows.assign(
            text=np.fromiter(map(plain, rows["text"]), np.int64), time=seconds.fillna(0).astype(float)
        )

    return comparable(old), comparable(new)


def _as_saved(*ids: pd.Series) -> list[pd.Series]:
    """A spreadsheet drops a number's leading zeros, and turns its digits past the 15th into zeros."""
    texts = [own.astype("string").str.replace(r"^0+(?=\d+$)", "", regex=True) for own in ids]
    long = [own[own.str.fullmatch(r"\d{16,}", na=False)] for own in texts]
    if any(len(own) > 1 and own.str.fullmatch(r"\d{15}0+").all() for own in long):
        texts = [own.str.replace(r"^(\d{15})\d+$", r"\1", regex=True) for own in texts]
    return [own.astype(object).where(own.notna(), None) for own in texts]


def _pair(partners: np.ndarray, old: pd.DataFrame, new: pd.DataFrame, columns: list[str]) -> None:
    """Among the rows that have no partner yet, the nth new one with some cells gets the nth old one."""
    old, new = old[~old.index.isin(partners)], new[partners[new.index] == NEW]
    cells = pd.concat([old[columns].astype(object), new[columns].astype(object)])
    keys = cells.groupby(columns, dropna=False, sort=False).ngroup().to_numpy()
    was, now = (
        pd.MultiIndex.from_arrays([own, pd.Series(own).groupby(own).cumcount()])
        for own in (keys[: len(old)], keys[len(old) :])
    )
    partners[new.index] = np.append(old.index, NEW)[was.get_indexer(now)]


def _pair_texts(partners: np.ndarray, old: pd.DataFrame, new: pd.DataFrame) -> None:
    """Rows that agree in more come first, since equal answers differ in who gave them."""
    old, who = old[old["text"].isin(new["text"])], new.columns.intersection(["group", "cluster"]).tolist()
    _pair(partners, old, new, ["text", "time", *who])
    _pair(partners, old, new, ["text", "time"])
    waiting: dict[int, list[tuple[float, int]]] = {}
    for row in old[~old.index.isin(partners)].sort_values("time", ascending=False).itertuples():
        waiting.setdefault(row.text, []).append((row.time, row.Index))
    for row in new[partners[new.index] == NEW].sort_values("time").itertuples():
        own = waiting.get(row.text, [])
        while own and own[-1][0] <= row.time - _DAY:
            own.pop()
        if own and own[-1][0] < row.time + _DAY:
            partners[row.Index] = own.pop()[1]


def _present(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """(old rows,) whether the file has its text at about its time. An export may leave out the empty ones."""
    was, now = (one[["text", "time"]].sort_values("time") for one in (old, new))
    near = pd.merge_asof(was, now.assign(then=now["time"]), on="time", by="text", direction="nearest")
    found = ((near["then"] - near["time"]).abs() < _DAY) | (near["text"] == _NO_TEXT)
    return found.set_axis(was.index).sort_index().to_numpy()


def _orders(old: pd.DataFrame) -> list[np.ndarray]:
    """The rows from the latest back: by their updates or their dates, in files that run either way."""
    rows, waves = old.index.to_numpy(), np.broadcast_to(old.get("wave", 0), len(old))
    return [np.lexsort((way * rows, -when)) for when in (waves, old["time"].to_numpy()) for way in (-1, 1)]


def _stretch(
    order: np.ndarray, old: pd.DataFrame, new: pd.DataFrame, present: np.ndarray, telling: np.ndarray
) -> np.ndarray:
    """The first rows in `order`, while they are `present`.

    Common answers are present by chance, so those past the last telling text must also be its neighbours in
    the file.
    """
    rows = order[: np.logical_and.accumulate(present[order]).sum()]
    if not telling[rows].any():
        return rows[:0]
    if len(rows) == len(order):
        return rows
    last, texts = np.flatnonzero(telling[rows])[-1], new["text"].to_numpy()
    beyond = old["text"].to_numpy()[rows[last:]]
    place = (texts == beyond[0]).argmax()
    lengths = (
        np.logical_and.accumulate(side[: len(beyond)] == beyond[: len(side)]).sum()
        for side in (texts[place:], texts[place::-1])
    )
    return rows[: last + max(lengths)]


def _answered_again(partners: np.ndarray, old: pd.DataFrame) -> bool:
    """Whether the file has the run's rows in their places, with other texts in some: a panel, or edits."""
    held = np.flatnonzero(partners != NEW)
    if len(held) < 2 or len(held) in (len(old), len(partners)):
        return False
    waves = np.broadcast_to(old.get("wave", 0), len(old))
    wave = np.flatnonzero(waves == waves[partners[held[0]]])
    return bool(len(held) < len(wave) and (wave[0] + held == partners[held]).mean() >= _MOST)
