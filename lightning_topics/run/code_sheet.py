"""The sheet in which a person codes rows: `row`, `text` and `code`."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.storage.files import written_whole
from lightning_topics.tables.categories import as_codes, label_key, tidy_cells
from lightning_topics.tables.columns import find_column, listing, names_found
from lightning_topics.tables.readers import is_path, read_table
from lightning_topics.tables.spreadsheet import write_csv

_CELL_CHARACTERS = 16_000  # Excel's 32,767 are of UTF-16, in which an emoji takes two
_CUT = " […] The whole text is in documents.csv."
_LISTED_CHARACTERS = 255  # Excel's limit for a drop-down list that is spelt out
_FORMULAS_RESULT = re.compile(r"#[A-Z/0]+[!?]?|[-\d.,]*")
_THOUSANDS = r"[,. '’](?=\d{3}\b)"
_NOT_A_LETTER = re.compile(r"_x[0-9a-f]{4}_|[\W_]+")  # with a workbook's escapes for control characters


def write_sheet(sheet: pd.DataFrame, categories: Sequence[str], path: Path) -> None:
    """In a workbook, `categories` are a drop-down list. It also takes new ones, and several as "a; b"."""
    if path.suffix.lower() == ".csv":
        write_csv(sheet, path)
        return
    from xlsxwriter import Workbook

    with written_whole(path) as draft, Workbook(draft) as book:
        page = book.add_worksheet("To code")
        cells = book.add_format({"text_wrap": True, "valign": "top"})
        page.set_column(0, 0, 9, cells)
        page.set_column(1, 1, 100, cells)
        page.set_column(2, 2, 32, book.add_format({"num_format": "@", "valign": "top"}))  # 1-2 is no date
        page.write_row(0, 0, sheet.columns, book.add_format({"bold": True}))
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, len(sheet), 2)
        for line, (row, text) in enumerate(zip(sheet["row"], sheet["text"], strict=True), start=1):
            page.write_number(line, 0, row)
            page.write_string(line, 1, text[:_CELL_CHARACTERS] + _CUT * (len(text) > _CELL_CHARACTERS))
        if not categories:
            return
        source: Any = list(categories)
        if len(",".join(categories)) > _LISTED_CHARACTERS or re.search(r'[,"=]', "".join(categories)):
            listed, source = book.add_worksheet("Categories"), f"=Categories!$A$1:$A${len(categories)}"
            for line, name in enumerate(categories):
                listed.write_string(line, 0, name)
        page.data_validation(1, 2, len(sheet), 2, {"validate": "list", "source": source, "show_error": False})


def read_codes(codes: Any, texts: pd.Series, index: pd.Index, **options: Any) -> pd.Series:
    """The filled codes, by their rows' positions, from a sheet, its file, or a Series over `index`.

    `texts` are the run's, and `options` are `FileOptions`.
    """
    name = str(codes) if is_path(codes) else "the codes"
    if isinstance(codes, pd.Series) and codes.index.name != "row":
        sheet = pd.DataFrame({"row": _positions(codes, index) + 1, "code": codes.to_numpy(object)})
    elif isinstance(codes, pd.Series):
        sheet = codes.rename("code").reset_index()
    elif is_path(codes) or hasattr(codes, "columns"):
        sheet = read_table(codes, columns=["row", "code"], notify=lambda note: None, **options)
    else:
        raise InputError(
            "Give the codes as a filled sample, as its file, or as a Series with the rows' index."
        )
    cells = sheet[find_column(sheet.columns, "code")].astype(object).rename("code")
    filled = as_codes(cells.map(lambda cell: "; ".join(map(str, cell)) if _is_list(cell) else cell))[
        0
    ].dropna()
    if filled.empty:
        raise InputError(f"No row has a code in {name}. Fill in the column `code`, and save the file.")
    places = _rows(sheet[find_column(sheet.columns, "row")][filled.index], len(texts), name)
    if names_found(sheet.columns, ["text"]):
        shown = sheet[find_column(sheet.columns, "text")][filled.index].astype(object).fillna("")
        _refuse_other_texts(list(map(str, shown)), texts.iloc[places].tolist(), places, name)
    filled.index = pd.Index(places)
    repeated = filled[filled.index.duplicated(keep=False)]
    for place, own in repeated.groupby(level=0):
        if own.map(code_key).nunique() > 1:
            raise InputError(
                f"In {name}, row {place + 1} has different codes: {listing(own.unique())}. Keep one line for "
                "it. To give it both, write them in one cell with a semicolon between."
            )
    return filled[~filled.index.duplicated()]


def code_key(cell: str) -> frozenset[str]:
    """Equal for the same codes, whatever their order, case and spacing."""
    return frozenset(label_key(code) for code in cell.split(";") if code.strip())


def _is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | set | np.ndarray)


def _positions(codes: pd.Series, index: pd.Index) -> np.ndarray:
    if codes.index.equals(index):
        return np.arange(len(index))
    if not index.is_unique:
        raise InputError("The table's index repeats, so give a code or a blank for every row, or the sample.")
    if ((places := index.get_indexer(codes.index)) < 0).any():
        raise InputError(
            f"The codes' index has {listing(codes.index[places < 0][:3])}, which the table's lacks. It must "
            "be that of `documents`, or be named `row` and hold row numbers."
        )
    return places


def _rows(cells: pd.Series, count: int, name: str) -> np.ndarray:
    labels = tidy_cells(cells)
    numbers = pd.to_numeric(
        labels.str.normalize("NFKC").str.replace(_THOUSANDS, "", regex=True), errors="coerce"
    )
    if (wrong := ~numbers.between(1, count) | (numbers % 1 != 0)).any():
        raise InputError(
            f"In {name}, a coded line has the row {listing(labels[wrong].fillna('')[:1])}, but this run's "
            f"rows are 1 to {count:,}. Is the sheet from another run?"
        )
    return numbers.to_numpy(np.int64) - 1


def _refuse_other_texts(shown: list[str], own: list[str], places: np.ndarray, name: str) -> None:
    wrong = [line for line, pair in enumerate(zip(shown, own, strict=True)) if not _same_text(*pair)]
    if not wrong:
        return
    line, cause = wrong[0], "Restore the text, or clear the row's code."
    if 2 * len(wrong) > len(shown):
        cause = "The sheet seems to be from another run, or one of its columns was sorted alone."
    raise InputError(
        f"In {name}, the text of row {places[line] + 1} is {listing([shown[line]])}, but the run has "
        f"{listing([own[line]])}. {len(wrong):,} of the {len(shown):,} coded rows differ. {cause}"
    )


def _same_text(shown: str, own: str) -> bool:
    """But for what a spreadsheet does: spacing, quotes, a cut, a formula, or ? for a letter."""
    if shown == own or (own.lstrip().startswith(tuple("=+-@")) and _FORMULAS_RESULT.fullmatch(shown)):
        return True
    first, second = (_NOT_A_LETTER.sub("", unicodedata.normalize("NFC", one).lower()) for one in (shown, own))
    if "?" in shown and first != second:
        first, second = (one.encode("ascii", "ignore").decode() for one in (first, second))
    if len(own) > _CELL_CHARACTERS:
        return first[: _CELL_CHARACTERS // 4] == second[: _CELL_CHARACTERS // 4]
    return first == second
