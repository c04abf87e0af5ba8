"""SPSS and Stata files, whose numbers may have labels."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.notes import Note
from lightning_topics.tables.columns import listing
from lightning_topics.tables.lengths import in_chunks
from lightning_topics.tables.missing import MISSING_CODE
from lightning_topics.tables.opening import format_suffix, open_bytes, read_as
from lightning_topics.tables.options import FileOptions, Request

_NO_ANSWER = re.compile(
    r"refus|(n.t|not) (know|answer|asked|applicable|stated|available)|no (answer|response)|inapplicable"
    r"|missing|unknown|prefer not|^(dk|n/?a|iap)$",
    re.IGNORECASE,
)
# Stata counts these units from 1960, whatever follows in the format: %tdDD/NN/CCYY counts days.
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqhy])|d)")
_MONTHS = {"m": 1, "q": 3, "h": 6, "y": 12}
_SPSS_DATE = re.compile(r"(DATETIME|YMDHMS)|[AEJS]?DATE|MOYR|QYR|WKYR")


def read(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    """The library blanks what the file declares as missing: SPSS's user values, and Stata's .a to .z."""
    import pyreadstat

    stata = format_suffix(path) == ".dta"
    # By default the library takes the encoding that the file states, and cp1252 for Stata before version 14.
    stated = request.encoding != FileOptions.encoding
    encoding = codecs.lookup(request.encoding).name.replace("_", "-") if stated else None
    advice = "If it has accents, set `encoding`, for example to cp1252. Otherwise save it again."
    with read_as(path, "a Stata file" if stata else "an SPSS file", advice), open_bytes(path) as file:
        reader: Any = pyreadstat.read_dta if stata else pyreadstat.read_sav
        table, about = reader(io.BytesIO(file.read()), encoding=encoding)
    for name in table:
        if (dates := _as_dates(table[name], about.original_variable_types[name] or "")) is not None:
            table[name] = dates
            continue
        values = _as_stored(table[name], about.readstat_variable_types[name])
        if labels := about.variable_value_labels.get(name):
            values = _labelled(values, labels, request)
        table[name] = values
    return in_chunks(table)


def _as_dates(values: pd.Series, form: str) -> pd.Series | None:
    """The library converts only a few spellings of the formats. A period is given as its first day."""
    stata, spss = _STATA_DATE.match(form), _SPSS_DATE.match(form)
    if not (stata or spss) or pd.api.types.infer_dtype(values) not in ("integer", "floating"):
        return None
    counts = np.floor(values.dropna().to_numpy(float)).astype(np.int64)
    unit = stata and (stata[1] or "d")
    if spss:
        moments = (np.datetime64("1582-10-14", "s") + counts).astype(
            "datetime64[s]" if spss[1] else "datetime64[D]"
        )
    elif unit in _MONTHS:
        months = (counts - 1960 * (unit == "y")) * _MONTHS[unit]
        moments = (np.datetime64("1960-01") + months).astype("datetime64[D]")
    elif unit == "w":  # each year has 52, of which the first begins on 1 January
        moments = (np.datetime64("1960") + counts // 52).astype("datetime64[D]") + 7 * (counts % 52)
    else:
        moments = np.datetime64("1960-01-01", "D" if unit == "d" else "ms") + counts
    return pd.Series(moments.astype(object), values.dropna().index, object).reindex(values.index)


def _as_stored(values: pd.Series, kind: str) -> pd.Series:
    """The library gives doubles for whole numbers, and for Stata's short floats."""
    if pd.api.types.infer_dtype(values) not in ("integer", "floating"):
        return values
    known = values.dropna().astype(float)
    if ((known % 1 == 0) & (known.abs() < 2**63)).all():
        return values.astype("Int64")
    return values.astype("float32").astype(str).astype(float) if kind == "float" else values


def _labelled(values: pd.Series, labels: dict[Any, str], request: Request) -> pd.Series:
    """Labels where most values have one. Otherwise numbers, such as ages, in which 999 "Refused" is blank."""
    present = sorted(values.dropna().unique())
    bare = [value for value in present if value not in labels]

    def is_no_answer(value: Any) -> bool:
        apart = bare and not isinstance(value, str) and not bare[0] - 1 <= value <= bare[-1] + 1
        return bool(_NO_ANSWER.search(labels[value]) or (apart and MISSING_CODE.fullmatch(f"{value:.15g}")))

    blanks = [value for value in present if value in labels and is_no_answer(value)]
    if len(bare) < len(present) - len(blanks) - len(bare) or not bare:
        # A label that no row has keeps its place, for the rows of a later wave.
        codes = sorted({*present, *labels}, key=lambda value: (isinstance(value, str), value))
        shown = {value: labels.get(value, str(value)) for value in codes}
        levels = pd.CategoricalDtype(list(dict.fromkeys(shown.values())), ordered=True)
        return values.astype(object).map(shown).astype(levels)
    if blanks:
        said = listing(f"{value} ({labels[value]})" for value in blanks)
        request.notify(Note(f"In {values.name!r}, these labelled codes are read as blanks: {said}."))
    return values.mask(values.isin(blanks))
