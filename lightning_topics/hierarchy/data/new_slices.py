"""New data, lined up with a fitted tensor in every mode but the one that is projected."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import Absent, LabelledTensor, mode_place, sparse_tensor
from lightning_topics.hierarchy.data.tensor import TensorDataModule
from lightning_topics.hierarchy.data.text_coding import Cells, TextCoding
from lightning_topics.hierarchy.data.text_tensor import MODES, NO_GROUP, TextTensorDataModule
from lightning_topics.hierarchy.data.twitter_tensor import in_campaign, tidy_tweets
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.tables.categories import level_codes
from lightning_topics.tables.columns import listing
from lightning_topics.tables.readers import is_path


class Fitted(NamedTuple):
    """What a model remembers of its tensor. `text` is None unless that was built from texts."""

    shape: list[int]
    names: list[str]
    labels: list[list[str] | None]
    text: TextCoding | None
    absent: Absent


class Slices(NamedTuple):
    """`observed` has the fitted size in every mode but `mode`, whose indices `index` names."""

    observed: Observed
    mode: int
    index: pd.Index


def new_slices(source: Any, fitted: Fitted, mode: int | str | None) -> Slices:
    """From anything that `project` takes. With no `mode`, it is the one in which the data is new, or 0."""
    place = None if mode is None else mode_place(mode, fitted.names)
    new = _read(source, fitted, place)
    order = _mode_order(new, fitted)
    values, labels = new.values.permute(order), [new.labels[own] for own in order]
    codes = [
        level_codes(pd.Series(own, dtype=object), known) if own and known else None
        for own, known in zip(labels, fitted.labels, strict=True)
    ]
    differences = {
        own: difference
        for own, size in enumerate(values.shape)
        if (difference := _difference(fitted, own, size, labels[own], codes[own]))
    }
    place = min(differences, default=0) if place is None else place
    if others := [difference for own, difference in differences.items() if own != place]:
        raise InputError(
            f"To place new indices of mode {fitted.names[place]!r}, the other modes must be as they were "
            f"fitted. But {', and '.join(others)}. Leave those out, or project that mode instead."
        )
    codes[place] = None
    index = pd.Index(labels[place] or range(values.shape[place]), name=fitted.names[place])
    missing = "missing" in (fitted.absent, new.absent)
    return Slices(Observed.of(_relabelled(values, codes, fitted.shape, missing), missing), place, index)


def _read(source: Any, fitted: Fitted, place: int | None) -> LabelledTensor:
    is_table = isinstance(source, pd.DataFrame) or (is_path(source) and Path(source).suffix.lower() != ".npy")
    if is_table and (coding := fitted.text):
        columns = coding.preprocessing.text_column, coding.group_column, coding.time_column
        source = TextTensorDataModule(source, *columns, date_format=coding.date_format)
    if isinstance(source, TextTensorDataModule):
        return _of_texts(source, fitted.text, place)
    return TensorDataModule(source, fitted.names if is_table else None).tensor


def _of_texts(data: TextTensorDataModule, coding: TextCoding | None, place: int | None) -> LabelledTensor:
    if coding is None:
        raise InputError(
            "This model holds no vocabulary and idf, so it cannot read texts: it was fitted to a plain "
            "tensor, or its checkpoint lacks them. Give it a tensor, or fit it again to texts."
        )
    if place == MODES.index("word"):
        raise InputError("Texts are read with the fitted words. Project their mode 'group' or 'time'.")
    rows = data.read()
    rows = data.without(rows, rows["date"].isna(), "no date")
    if coding.campaign:
        rows = tidy_tweets(rows)
        if place != MODES.index("time") and in_campaign(rows).any():
            rows = data.without(rows, ~in_campaign(rows), "a date outside the fitted bins")
    groups, times = pd.Categorical(rows["group"].replace("", NO_GROUP)), coding.bins(rows["date"])
    words = coding.preprocessing.with_tokenizer(data.options.tokenizer)
    values = Cells(words.count(list(rows["text"])), groups, times).tensor(coding.idf)
    labels = groups.categories, times.categories, words.vocabulary
    return LabelledTensor(values, MODES, labels)


def _mode_order(new: LabelledTensor, fitted: Fitted) -> list[int]:
    """Where each fitted mode is in the new tensor: found by name, if it has the same names."""
    if len(new.names) != len(fitted.names):
        raise InputError(
            f"The model was fitted to {len(fitted.names)} modes, {fitted.names}, and this tensor has "
            f"{len(new.names)}."
        )
    if set(new.names) == set(fitted.names):
        return [new.names.index(name) for name in fitted.names]
    return list(range(len(new.names)))


def _difference(fitted: Fitted, mode: int, size: int, labels: Any, codes: np.ndarray | None) -> str:
    """How a mode of the new data departs from the fitted one, in words; empty if it does not."""
    name = fitted.names[mode]
    if codes is None:
        known = fitted.shape[mode]
        return "" if size == known else f"mode {name!r} has {size:,} indices where the fit had {known:,}"
    unknown = [label for label, code in zip(labels, codes, strict=True) if code < 0]
    more = f" and {len(unknown) - 3:,} more" * (len(unknown) > 3)
    return f"mode {name!r} has labels unknown to the model: {listing(unknown[:3])}{more}" if unknown else ""


def _relabelled(
    values: Tensor, codes: Sequence[np.ndarray | None], shape: Sequence[int], missing: bool
) -> Tensor:
    """Each labelled index at its fitted place. Fitted labels that the data lacks are zero or `missing`."""
    if not values.is_sparse:
        for mode, places in enumerate(codes):
            if places is not None:
                grown = values.new_zeros(*values.shape[:mode], shape[mode], *values.shape[mode + 1 :])
                if missing:
                    grown.fill_(torch.nan).index_fill_(mode, torch.from_numpy(places), 0)
                values = grown.index_add_(mode, torch.from_numpy(places), values)
        return values
    values = values.coalesce()
    indices = [
        own if places is None else places[own]
        for own, places in zip(values.indices().numpy(), codes, strict=True)
    ]
    sizes = [values.shape[mode] if places is None else shape[mode] for mode, places in enumerate(codes)]
    return sparse_tensor(indices, values.values(), sizes).coalesce()
