"""A codebook as people keep it: YAML, or a table of names and keywords."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.run.typed_yaml import read_yaml
from lightning_topics.tables.columns import listing, name_key
from lightning_topics.tables.files import cell_rows
from lightning_topics.tables.readers import read_table
from lightning_topics.text.codebook import Codebook, as_codebook, check_keywords
from lightning_topics.text.words.keywords import split_keywords

# The headings that are known, without case, spaces, numbers and a plural's s. The likeliest name is first.
_NAME_HEADINGS = (
    "name codename label codelabel category categorie topic subcategory subtopic subtheme theme entry "
    "subcode code kategorie thema nom catégorie thème nombre categoría categoria tema nome naam 名称 类别"
)
_NAMES = _NAME_HEADINGS.split()
_KEYWORDS = re.compile(
    r".*(?:keyword|searchterm|synonym).*|(?:seed|key)?(?:word|term|phrase)|kw"
    r"|stichw.+|schlüsselw.+|schlagw.+|mots?-?clé|palabras?clave|palavras?-?chave|trefwoord.*|关键[词字]"
)
_DESCRIPTIONS = re.compile(r"(?:code)?(?:description|definition)")
_EXCLUSIONS = re.compile(r"(?:exclu|negative|not).*(?:word|term)|exclude")
_COMMENT = re.compile(r"(?m)(?:^|[ \t])# .*")
_EXAMPLE = "lines such as `Health: [doctor, medicare]`"

Cells = list[list[str]]


def read_codebook(source: Any) -> Codebook:
    """Each entry's name → its keywords, in the order of the file, table or mapping."""
    if isinstance(source, pd.DataFrame):
        source = _table_entries(_cells(source), "the codebook")
    elif isinstance(source, str | Path):
        if not (path := Path(source).expanduser()).is_file():
            raise FileNotFoundError(f"There is no codebook {path}. Check the path and the working folder.")
        suffix = path.suffix.lower()
        typed = suffix in (".yaml", ".yml", ".json") or (suffix == ".txt" and not _has_tabbed_header(path))
        if not (source := _yaml_entries(path) if typed else _table_entries(_file_cells(path), str(path))):
            raise InputError(f"{path} holds no entries. Write {_EXAMPLE}.")
    check_keywords(codebook := as_codebook(source))
    return codebook


def _has_tabbed_header(path: Path) -> bool:
    first = path.read_bytes().partition(b"\n")[0]
    return b"\t" in first and b":" not in first


def _yaml_entries(path: Path) -> Mapping[str, Any]:
    content = read_yaml(path, keep_lines=True) or {}
    if isinstance(content, list) and all(isinstance(entry, dict) for entry in content):
        if all(len(entry) > 1 for entry in content):  # - name: Health, keywords: […]
            return _table_entries(_cells(pd.DataFrame(content)), str(path))
        _refuse_twice([name for entry in content for name in entry], str(path))
        content = {name: given for entry in content for name, given in entry.items()}
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold {_EXAMPLE}.")
    return {name: _yaml_items(given) for name, given in content.items()}


def _yaml_items(given: Any) -> Any:
    if isinstance(given, dict) and any(_KEYWORDS.fullmatch(_key(heading)) for heading in given):
        return next(iter(_table_entries(_cells(pd.DataFrame([given | {"name": "-"}])), "an entry").values()))
    if isinstance(given, str):
        return None if given in ("~", "null") else _COMMENT.sub("", given)
    return given


def _file_cells(path: Path) -> Cells:
    """With no regard to a header, and rows of any length."""
    if path.suffix.lower() in (".parquet", ".jsonl"):
        return _cells(read_table(path))
    try:
        return cell_rows(path, (*_NAMES, "keywords"))
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as a workbook.") from None


def _cells(table: pd.DataFrame) -> Cells:
    def text(cell: Any) -> str:
        if pd.api.types.is_list_like(cell):
            return "\n".join(map(str, cell))
        return "" if pd.isna(cell) else str(cell)

    return [list(map(str, table.columns)), *table.map(text).to_numpy().tolist()]


def _table_entries(cells: Cells, where: str) -> Codebook:
    """A name's keywords stand in its row, or one a row in rows that repeat the name or leave it blank."""
    table = pd.DataFrame([dict(enumerate(row)) for row in cells]).fillna("")
    table = table.map(lambda cell: re.sub(r"(?:[^\S\n]|\0|^```\w*$)+", " ", cell).strip())
    table = table.loc[(table != "").any(axis=1), (table != "").any()]
    if table.empty:
        return {}
    table, names, keywords, descriptions = _columns(table, where)
    entries, last, listed, named = Codebook(), "", set[str](), list[str]()
    themes = {""}
    for _, row in table.iterrows():
        found = [keyword for cell in row[keywords] for keyword in split_keywords(cell)]
        found = found or [part for cell in row[descriptions] for part in split_keywords(cell)]
        name = row[names[0]]
        # A theme's own row only heads its codes, unless it has keywords.
        if not name and found and (theme := next(filter(None, row[names]), "")) not in themes:
            name = theme
        themes.update(row[names] if name else ())
        if not (name or found):
            continue
        if not (last := name or last):
            raise InputError(f"In {where}, the keywords {listing(found)} have no name.")
        entries.setdefault(last, []).extend(found)
        named += [name] * bool(name)
        listed.update([name] * (len(found) > 1))
    _refuse_twice([name for name in named if name in listed], where)
    return entries


def _columns(table: pd.DataFrame, where: str) -> tuple[pd.DataFrame, list[int], list[int], list[int]]:
    """The rows of entries, and the columns of names (the finest first), keywords and descriptions."""
    keys = table.map(_key)
    known = keys.map(lambda key: key in _NAMES or bool(_KEYWORDS.fullmatch(key))).sum(axis=1).head(10)
    # Titles may stand above the header, with one cell each.
    wide = ((table != "").sum(axis=1) > 1) | (table.shape[1] == 1)
    start = known.idxmax() if known.max() > 1 or not wide.any() else wide.idxmax()
    heads, body = keys.loc[start], table.loc[start:].iloc[1:]
    if excluding := [table[at][start] for at in table if _EXCLUSIONS.fullmatch(heads[at])]:
        raise InputError(f"A codebook cannot exclude words. Remove the column {excluding[0]!r} from {where}.")
    names = [at for at in table if heads[at] in _NAMES]
    keywords = [at for at in table if _KEYWORDS.fullmatch(heads[at])]
    descriptions = [at for at in table if _DESCRIPTIONS.fullmatch(heads[at])]
    for before, at in pairwise(table):
        if re.fullmatch(r"\d*|Unnamed: \d+", table[at][start]):  # keywords run on under no heading
            if keywords and at > keywords[0] and before not in keywords:
                raise InputError(f"A row of {where} is longer than its header. Put its keywords in quotes.")
            keywords += [at] * (before in keywords)
    others = [at for at in table if at not in (*names, *keywords, *descriptions) and (body[at] != "").any()]
    if len(others) == 1 and bool(names) != bool(keywords or descriptions):
        (keywords if names else names).append(others.pop())
    if names and (keywords or descriptions or not others):

        def fineness(at: int) -> tuple[bool, int, int]:
            worded = body[at].str.contains(r"[^\W\d]").any()
            return worded, len(set(body[at]) - {""}), -_NAMES.index(heads[at]) if heads[at] in _NAMES else 0

        return body, sorted(names, key=fineness, reverse=True), sorted(keywords), descriptions
    first, *rest = table.columns
    if rest and len(split_keywords(table[rest[0]][start])) > 1:  # no heading holds a list: this is an entry
        return table.loc[start:], [first], rest, []
    raise InputError(
        f"{where} needs two columns headed `name` and `keywords`, but its first row is "
        f"{listing(table.loc[start])}. Give each entry a row: its name, and then its keywords."
    )


def _key(heading: str) -> str:
    return re.sub(r"\(.*|[\d.:#]", "", name_key(heading)).removesuffix("s")


def _refuse_twice(names: list[str], where: str) -> None:
    if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError(f"In {where}, {twice[0]!r} is given twice. Keep one, with all of its keywords.")
