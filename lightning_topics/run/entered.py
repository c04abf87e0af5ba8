"""The lines of `Codes.entered`: how new ones join them, and which of them stand for each row."""

import zlib
from collections import Counter
from collections.abc import Collection
from pathlib import PurePath

import pandas as pd

from lightning_topics.analysis.categories.codes import SEPARATOR
from lightning_topics.analysis.categories.spellings import (
    OTHER,
    between_semicolons,
    code_key,
    half_known,
    likely_slips,
    read_cells,
)
from lightning_topics.errors import InputError
from lightning_topics.run.parts import ENTERED, Codes
from lightning_topics.tables.columns import listing

WHOLE = -1  # the `start` and `end` of a code on a whole text
IN_PYTHON = "Python"

_PLACE = ["document", "start", "end"]


def as_lines(codes: pd.Series | pd.DataFrame, source: str | None) -> pd.DataFrame:
    """From codes by their rows' positions, or a table with some of the columns of `entered`.

    A line is `chosen` where its sheet says that it is no random one.
    """
    if isinstance(codes, pd.Series):
        codes = pd.DataFrame({"document": codes.index, "code": codes.to_numpy(object)})
    path = PurePath(source or "")
    # A folder's name often tells who the client is, so only its checksum is kept.
    folder = f"{zlib.crc32(bytes(path.parent)):x}" * path.is_absolute()
    usual = {"start": WHOLE, "end": WHOLE, "person": "", "settles": False, "after": 0, "chosen": False}
    lines = codes.assign(**{name: value for name, value in usual.items() if name not in codes})
    return lines.assign(coded_in=path.name, folder=folder)[[*ENTERED, "chosen"]].astype(ENTERED)


def with_lines(
    codes: Codes, new: pd.DataFrame, overwrite: bool, check: str | None
) -> tuple[pd.DataFrame, str]:
    """`codes.entered` with the lines of one sheet, and a sentence on what changed.

    A line replaces that of its own sheet or person for the same place, and a blank takes that back.
    """
    old = codes.entered
    name, folder = new[["coded_in", "folder"]].iloc[0]
    own = (old["coded_in"] == name) & (old["folder"].isin([folder, ""]) | overwrite | (name == IN_PYTHON))
    if not new["person"].any() and len(people := old["person"][own].unique()) == 1 and name != IN_PYTHON:
        new = new.assign(person=people[0])  # it was once given beside another person's sheet
    pairs = old.assign(own=own).reset_index().merge(new.reset_index(), on=_PLACE, suffixes=("", "_now"))
    blank, named = pairs["code_now"].isna(), (pairs["person"] != "") & (pairs["person_now"] != "")
    pairs["differs"] = _differ(pairs["code"], pairs["code_now"], codes)
    alike = (pairs["person"] == pairs["person_now"]) | (pairs["own"] & ~named & (name != IN_PYTHON))
    alike &= pairs["settles"] == pairs["settles_now"]
    taken_back = alike & pairs["own"] & blank
    if name == IN_PYTHON:  # a table has no name, so it is an earlier one only if it repeats most of that
        taken_back &= blank.groupby(pairs["folder"]).transform("mean") <= 1 / 2
        new = new.assign(folder=str(codes.revision))
    replaced = alike & ~blank
    if len(clashes := pairs[replaced & pairs["differs"] & ~pairs["own"] & ~named]) and not overwrite:
        raise _clash(clashes, name, check)
    if overwrite:  # the new code stands, and the other people's stay on record
        others = pairs[~alike & ~blank & pairs["differs"] & ~named]
        new = new.assign(settles=new["settles"] | new.index.isin(others["index_now"]))
        replaced |= pairs["settles"] & pairs.index.isin(others.index)

    # A line keeps its place, since the first person's code stands until the row is settled.
    order = pairs[replaced].groupby("index_now")["index"].min().reindex(new.index)
    after = new["document"].map(old.groupby("document")["after"].min()).fillna(len(codes.drawn))
    new = new.assign(after=after.astype(int)).set_axis(order.fillna(len(old))).dropna(subset="code")
    lines = pd.concat([old.drop(pairs["index"][replaced | taken_back].unique()), new[list(ENTERED)]])
    counts = {
        "changed": pairs["index_now"][replaced & pairs["differs"]].nunique(),
        "took back": taken_back.sum(),
    }
    said = f"Added {len(new) - pairs['index_now'][replaced].nunique():,} codes"
    said += "".join(f" and {done} {count:,}" for done, count in counts.items() if count)
    return lines.sort_index(kind="stable").reset_index(drop=True), said + "."


def spelt(codes: Codes) -> pd.DataFrame:
    """`entered`, with each `code` as a list of categories."""
    lines = codes.entered
    return lines.assign(code=lines["code"].map(read_cells(lines["code"], codes.categories)))


def opinions(codes: Codes) -> pd.DataFrame:
    """A line for each row and `person`, whose `code` joins those on the whole text and on its passages."""
    lines, keys = spelt(codes), ["document", "person", "settles"]
    several = lines[lines.duplicated(keys, keep=False)]
    found: dict[tuple[int, str, bool], list[str]] = {}
    for *key, names in several[[*keys, "code"]].itertuples(index=False):
        found.setdefault(tuple(key), []).extend(names)
    lines = lines.drop_duplicates(keys)
    cells = [
        _without_other(found[tuple(key)]) if tuple(key) in found else names
        for *key, names in lines[[*keys, "code"]].itertuples(index=False)
    ]
    return lines.assign(
        code=pd.Series([SEPARATOR.join(sorted(set(own))) for own in cells], lines.index, object)
    )


def standing(codes: Codes) -> pd.DataFrame:
    """By position, the one of each row's `opinions` that counts: the settled one, or else the first."""
    lines = opinions(codes).sort_values("settles", ascending=False, kind="stable")
    return lines.drop_duplicates("document").set_index("document").rename_axis(None).sort_index()


def refuse_slips(codes: Codes, earlier: Collection[str]) -> None:
    """Raise if a category that is not among the `earlier` ones seems to be a slip of the hand."""
    cells = read_cells(codes.entered["code"], codes.categories)
    times = Counter(name for cell in codes.entered["code"] for name in cells[cell])
    times.update(dict.fromkeys(codes.categories, 1))
    known = set(map(code_key, earlier))
    by_commas = any(len(names) > len(between_semicolons(cell)) for cell, names in cells.items())
    for code, part in half_known(times) if by_commas else ():
        if code_key(code) not in known:
            raise InputError(
                f"{listing([code])} may be one code or several, since {listing([part])} is a code too. Put a "
                "semicolon between two codes. If it is one, add --overwrite."
            )
    if slips := [pair for pair in likely_slips(times) if not known.issuperset(map(code_key, pair))]:
        pairs = "; ".join(f"{listing([rare])} and {listing([usual])}" for rare, usual in slips[:10])
        raise InputError(
            f"These codes differ by one letter: {pairs}. Correct the spelling or, if they are different "
            "categories, add --overwrite."
        )


def _without_other(names: list[str]) -> list[str]:
    """A passage that fits nothing does not make `other` a category of a text that has one."""
    return [name for name in names if code_key(name) != OTHER] or names


def _differ(before: pd.Series, now: pd.Series, codes: Codes) -> pd.Series:
    if (differ := before != now).any():
        cells = read_cells([*codes.entered["code"], *now.dropna()], codes.categories)
        differ[differ] = [
            set(cells[one]) != set(cells.get(other, ()))
            for one, other in zip(before[differ], now[differ], strict=True)
        ]
    return differ


def _clash(clashes: pd.DataFrame, name: str, check: str | None) -> InputError:
    first = clashes.iloc[0]
    where = f"another {name!r}" if first["coded_in"] == name else repr(first["coded_in"] or check)
    return InputError(
        f"Row {first['document'] + 1} has two different codes: {listing([first['code_now']])} now, and "
        f"{listing([first['code']])} from {where}. {len(clashes):,} of the rows clash like this. If two "
        "people coded them, give both sheets in one command, or name the person in a column `coded_by`. "
        "Otherwise correct them, or add --overwrite to take the new codes."
    )
