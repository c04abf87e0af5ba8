"""The versions of run.zip, and the migration from each to the next.

Since format 3, a value's name is that of its part of the run, a slash, and that of its field.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.errors import InputError
from lightning_topics.storage.old_notes import parted

FORMAT_VERSION = 4

Values = dict[str, Any]

_PARTS_OF_2 = {
    "origin": "asked source versions notes guarded",
    "rows": "documents covariates",
    "tags": "shares passages passage_shares passage_words",
    "words": "vocabulary filters dropped",
    "topics": "word_scores npmi topic_word families measured none_rule",
    "refits": "stability comparison held_out",
    "themes": "weights error",
    "codebook": "names keywords absent",
}
_RENAMED_AFTER_2 = {
    "proportions": "passage_shares",
    "themes": "weights",
    "theme_error": "error",
    "entries": "names",
}


def migrated(values: Values, name: object) -> Values:
    """The values of an archive of any format, as today's format has them."""
    if (version := values.pop("format_version")) > FORMAT_VERSION:
        raise InputError(
            f"{name} has format {version}, and this version reads up to {FORMAT_VERSION}. "
            "Upgrade lightning-topics."
        )
    for step in _STEPS[version - 1 :]:
        values = step(values)
    return values


def _from_1(values: Values) -> Values:
    """Format 1 wrote derived values over the settings, had no phrases, and placed any text with a word."""
    settings = values.pop("settings")
    columns = {role: settings[f"{role}_column"] for role in ("group", "time", "cluster")}
    references = dict(pair.split("=", 1) for pair in settings["reference"])
    texts, languages = [settings["text_column"]], (settings["language"] or "").replace(",", " ").split()
    documents, passages = values["documents"], values["passages"]
    for table in values["stability"], values["comparison"]:
        table["words"] = table["words"].map(str.split)
    return values | {
        "asked": settings
        | {"text_column": texts, "language": [code for code in languages if code != "none"]}
        | {"phrases": False, "keep_placeholders": True},
        "columns": columns | {"text": texts, "references": references},
        "measured": False,
        "passage_words": settings["passage_words"],
        "documents": documents.assign(placeholder=False, placed=documents["known_words"] > 0),
        "passages": passages.assign(placed=passages["known_words"] > 0),
    }


def _from_2(values: Values) -> Values:
    """Format 2 had no parts. It held the passages' texts and shares, from which the documents' followed."""
    values = {_RENAMED_AFTER_2.get(name, name): value for name, value in values.items()}
    passages = values["passages"]
    owners, known = passages["document"].to_numpy(), passages["known_words"].to_numpy()
    texts = passages.pop("text")
    lengths = texts.map(len)
    ends = lengths.groupby(owners).cumsum()
    whole = texts.groupby(owners).agg("".join) if values["passage_words"] else texts
    weights = known + (np.bincount(owners, known)[owners] == 0)
    weights = weights / np.bincount(owners, weights)[owners]
    naming_authors = f"In {values['columns']['cluster']!r}, spellings"
    values |= {
        "guarded": False,
        "notes": [note for note in values["notes"] if not note.startswith(naming_authors)],
        "documents": values["documents"].assign(text=whole.to_numpy()),
        "passages": passages.assign(start=ends - lengths, end=ends),
        "shares": sp.csr_matrix((weights, (owners, np.arange(len(owners))))) @ values["passage_shares"],
    }
    return {f"columns/{role}": column for role, column in values["columns"].items()} | {
        f"{part}/{name}": values[name]
        for part, names in _PARTS_OF_2.items()
        for name in names.split()
        if name in values
    }


def _from_3(values: Values) -> Values:
    """Format 3 had notes as strings and codes among the documents, and let older runs lack some fields."""
    documents, notes = values["rows/documents"], map(parted, values["origin/notes"])
    given = documents.reindex(columns=["code", "coded_in"]).dropna(subset="code").astype(object)
    if values.get("rows/table") is None:
        roles = {
            "text": values["columns/text"][0],
            "group": values["columns/group"],
            "date": values["columns/time"],
        }
        kept = {role: name for role, name in roles.items() if name}
        values["rows/table"] = documents[list(kept)].rename(columns=kept)
    if values.get("tags/mentions") is None:  # a text raises the main topics of its passages
        passages, shares = values["tags/passages"], values["tags/passage_shares"]
        placed = passages["placed"].to_numpy()
        values["tags/mentions"] = np.zeros(values["tags/shares"].shape, bool)
        values["tags/mentions"][passages["document"][placed], shares.argmax(1)[placed]] = True
    if not values.get("topics/labels"):
        leading = np.argsort(-values["topics/word_scores"], kind="stable")[:, :3]
        values["topics/labels"] = list(map(", ".join, np.array(values["words/vocabulary"])[leading].tolist()))
    return values | {
        "origin/notes": [[note.fact, note.advice, note.kind] for note in notes],
        "origin/first_format": 3,
        "origin/intervals": "" if values.get("origin/guarded", True) else "t",
        "origin/plain_changes": True,
        "rows/documents": documents.drop(columns=given.columns, errors="ignore"),
        **_coder_from_3(values.get("codes/coder")),
        **_codes_from_3(given, values.get("codes/drawn", []), documents),
    }


def _coder_from_3(coder: Values | None) -> Values:
    """It read the run's vocabulary, and its intervals were wider."""
    return {"codes/coder": coder | {"alone": np.zeros(0, bool)}, "codes/method": 3} if coder else {}


def _codes_from_3(given: pd.DataFrame, drawn: list[int], documents: pd.DataFrame) -> Values:
    """Format 3 took every code for the sample. Beside drawn rows, a sheet's others were picked by hand."""
    waves = documents.reindex(columns=["wave"], fill_value=0)["wave"][given.index]
    is_drawn = given.index.isin(drawn)
    first = given["coded_in"].isna() | ~waves.isin(waves[is_drawn])
    whole = {"start": -1, "end": -1, "person": "", "settles": False, "folder": "", "after": 0}
    entered = given.assign(coded_in=given["coded_in"].fillna(""), **whole).reset_index(names="document")
    return {
        "codes/entered": entered.astype(dict.fromkeys(["code", "person", "coded_in", "folder"], object)),
        "codes/first": given.index[first & ~is_drawn].tolist(),
        "codes/given": given.assign(after=0, sampled=first | is_drawn),
    }


_STEPS: tuple[Callable[[Values], Values], ...] = (_from_1, _from_2, _from_3)
