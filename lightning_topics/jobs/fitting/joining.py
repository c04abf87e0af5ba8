"""The parts of a run, with new rows after the old. The old ones stay exactly as they were."""

from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from pandas.api.types import infer_dtype

from lightning_topics.run.parts import Codes, InputRows, Tags


def joined_rows(old: InputRows, new: InputRows) -> InputRows:
    earlier = old.documents if "wave" in old.documents else old.documents.assign(wave=0)
    later = new.documents.assign(wave=earlier["wave"].max() + 1)
    table = _stacked_tables(old.table.rename(columns=str), new.table)
    documents, covariates = (
        pd.concat([was, _with_strings_of(was, now)], ignore_index=True)
        for was, now in ((earlier, later), (old.covariates, new.covariates))
    )
    if documents["text"].dtype != object:  # Arrow would join two chunks anew for each look at a few texts
        documents["text"] = documents["text"].array.take(np.arange(len(documents)))
    return InputRows(documents, covariates, table if table.index.is_unique else table.reset_index(drop=True))


def joined_tags(old: Tags, new: Tags) -> Tags:
    """An old row has no share of a new topic, and no count of a new word."""
    later = new.passages.assign(document=new.passages["document"] + len(old.shares))
    arrays: dict[str, Any] = {
        part.name: _stacked(getattr(old, part.name), getattr(new, part.name))
        for part in fields(Tags)
        if part.name not in ("passages", "passage_words")
    }
    return replace(old, passages=pd.concat([old.passages, later], ignore_index=True), **arrays)


def joined_codes(old: Codes, new: Codes) -> Codes:
    names = ("probabilities", "tags", "answers")
    return replace(
        old, **{name: pd.concat([vars(old)[name], vars(new)[name]], ignore_index=True) for name in names}
    )


def _stacked(old: Any, new: Any) -> Any:
    if old is None or new is None:
        return None
    if sp.issparse(old):
        widened = sp.csr_matrix((old.data, old.indices, old.indptr), (old.shape[0], new.shape[1]))
        return sp.vstack([widened, new], "csr")
    both = np.zeros((len(old) + len(new), new.shape[1]), np.result_type(old, new))
    both[: len(old), : old.shape[1]], both[len(old) :] = old, new
    return both


def _stacked_tables(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A column that one lacks, or has in another type, holds objects: as floats, long ids would change."""
    new = _with_strings_of(old, new)
    alike = [name for name in old if name in new and old[name].dtype == new[name].dtype]
    return pd.concat([one.astype(dict.fromkeys(one.columns.drop(alike), object)) for one in (old, new)])


def _with_strings_of(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """So that a stored run's strings stay in Arrow. As objects they would take twice the room."""
    for name, kind in old.dtypes.items():
        if isinstance(kind, pd.StringDtype) and name in new and infer_dtype(new[name]) in ("string", "empty"):
            with suppress(UnicodeError):  # JSON can hold half of a surrogate pair
                new = new.astype({name: kind})
    return new
