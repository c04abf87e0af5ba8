"""The sheet in which a person codes rows: `row`, `text` and `code`."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.spellings import OTHER, between_semicolons, code_key
from lightning_topics.errors import InputError
from lightning_topics.run.entered import IN_PYTHON, WHOLE
from lightning_topics.run.parts import Run
from lightning_topics.run.random_part import in_sample
from lightning_topics.storage.files import written_whole
from lightning_topics.tables.categories import as_categories, tidy_cells
from lightning_topics.tables.columns import find_column, listing, name_key, names_found
from lightning_topics.tables.missing import NO_CODE
from lightning_topics.tables.readers import is_path, read_table
from lightning_topics.tables.spreadsheet import write_csv

SETTLED = "settled_code"  # the column to fill in the list of rows on which people differ
SUGGESTION = "suggestion"  # only a sheet of rows that were chosen to teach has it

_RANDOM = "in_sample"
_CODE_COLUMN = re.compile(r"(?:second|third|2nd|3rd|extra|further)?codes?[-.#(]?\d*\)?")
_PERSON = ("codedby", "coder")
_NEVER_CODES = ("row", "text", SUGGESTION, "start", "end", "sheet")
_NONE_FITS = re.compile(r"(?i:n/?a\.?|n\.a\.?|[-–—./]+|none(?: fits?| of (?:these|them|the above))?\.?)")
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
        last = sheet.shape[1] - 1
        page.set_column(2, last, 32, book.add_format({"num_format": "@", "valign": "top"}))  # 1-2 is no date
        page.write_row(0, 0, sheet.columns, book.add_format({"bold": True}))
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, len(sheet), last)
        for line, (row, text, *others) in enumerate(sheet.itertuples(index=False), start=1):
            page.write_number(line, 0, row)
            page.write_string(line, 1, text[:_CELL_CHARACTERS] + _CUT * (len(text) > _CELL_CHARACTERS))
            for column, cell in enumerate(others, start=2):
                if isinstance(cell, str):
                    page.write_string(line, column, cell)
        if not categories:
            return
        source: Any = list(categories)
        if len(",".join(categories)) > _LISTED_CHARACTERS or re.search(r'[,"=]', "".join(categories)):
            listed, source = book.add_worksheet("Categories"), f"=Categories!$A$1:$A${len(categories)}"
            for line, name in enumerate(categories):
                listed.write_string(line, 0, name)
        page.data_validation(
            1, last, len(sheet), last, {"validate": "list", "source": source, "show_error": False}
        )


def as_sheet(run: Run) -> pd.DataFrame:
    """The codes that came in sheets, as one that `read_codes` takes. A settled row has only that code."""
    lines = run.codes.entered[run.codes.entered["coded_in"] != ""]
    lines = lines[lines["settles"] | ~lines["document"].isin(lines["document"][lines["settles"]])]
    texts = run.documents["text"].iloc[lines["document"]].to_numpy()
    sheet = pd.DataFrame({"row": lines["document"] + 1, "text": texts, "code": lines["code"]})
    sampled = in_sample(run.codes, coded := pd.Index(lines["document"].unique()), run.waves)
    sheet[_RANDOM] = lines["document"].isin(coded[sampled])
    if (lines["start"] != WHOLE).any():
        sheet = sheet.join(lines[["start", "end"]].astype(object).replace({WHOLE: None}))
    return sheet.assign(coded_by=lines["person"]) if lines["person"].any() else sheet


def each_sheet(codes: Any) -> list[Any]:
    return list(codes) if isinstance(codes, list | tuple) and codes else [codes]


def read_codes(
    codes: Any, texts: pd.Series, index: pd.Index, drawn: bool = False, **options: Any
) -> tuple[pd.DataFrame, str, list[str]]:
    """The lines of a sheet, of its file or of a Series, for `with_codes`; their source; and what was assumed.

    `texts` and `index` are the run's, in which rows may have been `drawn`. `options` are `FileOptions`.
    """
    name = str(codes) if is_path(codes) else "the codes"
    sheet = _as_table(codes, index, options)
    settles = bool(names_found(sheet.columns, [SETTLED]))
    columns = [find_column(sheet.columns, SETTLED)] if settles else _code_columns(sheet)
    cells, said = _cells(sheet[columns], is_column=len(sheet) == len(texts) and not drawn)
    if cells.isna().all():
        raise InputError(
            f"No row has a code in {name}. Fill in the column `{columns[0]}`, and save the file."
        )
    places = _numbers(sheet[find_column(sheet.columns, "row")])
    known = places.between(1, len(texts)) & (places % 1 == 0)
    if (wrong := ~known & cells.notna()).any():
        shown = tidy_cells(sheet[find_column(sheet.columns, "row")])[wrong].fillna("")
        raise InputError(
            f"In {name}, a coded line has the row {listing(shown[:1])}, but this run's rows are 1 to "
            f"{len(texts):,}. Is the sheet from another run?"
        )
    sheet, people = sheet[known], [one for one in sheet if name_key(one) in _PERSON]
    lines = pd.DataFrame(
        {"document": places[known].astype(int) - 1, "code": cells[known], "settles": settles}
    )
    lines["person"] = as_categories(sheet[people[0]])[0].fillna("") if people else ""
    taught = list(sheet.columns[:3]) == ["row", "text", SUGGESTION]
    lines["chosen"] = sheet[_RANDOM].astype(str).str.lower() == "false" if _RANDOM in sheet else taught
    lines = lines.join(_spans(sheet, lines, texts, name))
    if names_found(sheet.columns, ["text"]):
        filled = lines.dropna(subset="code")
        shown = sheet[find_column(sheet.columns, "text")][filled.index].astype(object).fillna("")
        _refuse_other_texts(list(map(str, shown)), texts, filled, name)
    source = str(Path(codes).expanduser().resolve()) if is_path(codes) else IN_PYTHON
    return _each_once(lines, name), source + f" ({options.get('sheet')})" * bool(options.get("sheet")), said


def _as_table(codes: Any, index: pd.Index, options: dict[str, Any]) -> pd.DataFrame:
    if isinstance(codes, pd.Series) and codes.index.name != "row":
        return pd.DataFrame({"row": _positions(codes, index) + 1, "code": codes.to_numpy(object)})
    if isinstance(codes, pd.Series):
        return codes.rename("code").reset_index()
    if is_path(codes) or hasattr(codes, "columns"):
        return read_table(codes, columns=["row"], notify=lambda note: None, **options)
    raise InputError("Give the codes as a filled sample, as its file, or as a Series with the rows' index.")


def _code_columns(sheet: pd.DataFrame) -> list[Any]:
    """`code`, `code 2` and so on. Codes that run on into a column without a heading are refused."""
    found = [name for name in sheet if _CODE_COLUMN.fullmatch(name_key(name))]
    found = found or [find_column(sheet.columns, "code")]
    used = set(map(code_key, tidy_cells(sheet[found[0]].map(str, na_action="ignore")).dropna()))
    for name in sheet.columns[sheet.columns.get_loc(found[0]) :].drop(found):
        cells = tidy_cells(sheet[name].map(str, na_action="ignore")).dropna()
        ours = name_key(name) in _PERSON or name in _NEVER_CODES or "known_words" in sheet
        if not ours and cells.map(code_key).isin(used).mean() > 1 / 2:
            raise InputError(
                f"The column {listing([name])} seems to hold codes too. Head it `code 2` to read them as "
                "further codes, or remove it. A second person's codes go in a sheet of her own."
            )
    return found


def _cells(table: pd.DataFrame, is_column: bool) -> tuple[pd.Series, list[str]]:
    """Each line's codes as "a; b", or None; and a sentence on the marks that were read as `other`.

    Programs write NA for a blank. So it is one below the last code, and in a column of the whole table.
    """
    parts = (
        table.astype(object)
        .map(lambda cell: "; ".join(map(str, cell)) if _is_list(cell) else cell)
        .map(lambda cell: cell.replace("\n", ";") if isinstance(cell, str) else cell)
    )
    parts = pd.concat([tidy_cells(column) for _, column in parts.items()]).dropna()
    gaps = parts.index.nunique() < len(table)
    parts = parts.map(between_semicolons).explode().dropna().astype(object)
    nothing, blank = parts.str.fullmatch(_NONE_FITS), parts.str.fullmatch(NO_CODE)
    real = parts[~nothing & ~blank]
    unfilled = is_column | (parts.isin(["NA", "None"]) & (parts.index > real.index.max()))
    marks = parts[nothing & ~(blank & unfilled & (not gaps)) & ~parts.index.isin(real.index)]
    cells = real.groupby(level=0).agg("; ".join).reindex(table.index).astype(object)
    cells[marks.index.unique()] = OTHER
    said = f"{listing(marks.unique())} counts as {OTHER!r}, in {marks.index.nunique():,} of the rows."
    return cells.where(cells.notna(), None), [said] * (len(marks) > 0)


def _spans(sheet: pd.DataFrame, lines: pd.DataFrame, texts: pd.Series, name: str) -> pd.DataFrame:
    """The `start` and `end` of marked passages, as passages.csv has them. Without them, a text is meant."""
    if names_found(sheet.columns, ["start", "end"]) < 2 or "set_aside" in sheet:  # documents.csv has no spans
        return pd.DataFrame({"start": WHOLE, "end": WHOLE}, lines.index)
    cells = {side: tidy_cells(sheet[find_column(sheet.columns, side)]) for side in ("start", "end")}
    spans = pd.DataFrame({side: _numbers(own) for side, own in cells.items()})
    lengths = texts.iloc[lines["document"]].map(len).to_numpy()
    fits = (spans["start"] >= 0) & (spans["start"] < spans["end"]) & (spans["end"] <= lengths)
    wrong = ~fits & lines["code"].notna() & (cells["start"].notna() | cells["end"].notna())
    if wrong.any():
        raise InputError(
            f"In {name}, `start` and `end` mark no passage of row {lines['document'][wrong].iloc[0] + 1}. "
            "They count its characters from 0, as in passages.csv. Leave both blank to code the whole text."
        )
    return spans.where(fits, WHOLE, axis=0).astype(int)


def _each_once(lines: pd.DataFrame, name: str) -> pd.DataFrame:
    keys = ["document", "start", "end", "person"]
    filled = lines.dropna(subset="code")
    for (place, *_), own in filled[filled.duplicated(keys, keep=False)].groupby(keys)["code"]:
        if own.map(lambda cell: frozenset(map(code_key, between_semicolons(cell)))).nunique() > 1:
            raise InputError(
                f"In {name}, row {place + 1} has different codes: {listing(own.unique())}. To give it both, "
                "write them in one cell with a semicolon between. If two people coded it, name them in a "
                "column `coded_by`."
            )
    return lines.sort_values("code", key=pd.isna, kind="stable").drop_duplicates(keys).sort_index()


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


def _numbers(cells: pd.Series) -> pd.Series:
    labels = tidy_cells(cells).fillna("").str.normalize("NFKC")
    return pd.to_numeric(labels.str.replace(_THOUSANDS, "", regex=True), errors="coerce")


def _refuse_other_texts(shown: list[str], texts: pd.Series, lines: pd.DataFrame, name: str) -> None:
    """A line for a passage may show that, or its whole text."""
    places, own = lines["document"].to_numpy(), texts.iloc[lines["document"]].tolist()
    wrong = [
        line
        for line, (start, end) in enumerate(zip(lines["start"], lines["end"], strict=True))
        if not _same_text(shown[line], own[line])
        and not (start != WHOLE and _same_text(shown[line], own[line][start:end]))
    ]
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
