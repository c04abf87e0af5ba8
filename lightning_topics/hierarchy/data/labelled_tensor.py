"""A tensor, checked, with the names and labels of its modes."""

import math
from collections import Counter
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch import Tensor

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.functional.observed import Observed

Absent = Literal["zero", "missing"]

MAX_MODE_SIZE = 10_000_000
MAX_DENSE_CELLS = 1_000_000_000


class LabelledTensor:
    """A nonnegative tensor of three or more modes.

    Attributes:
        values: a dense or a coalesced sparse COO tensor, on the CPU. NaN marks a missing entry.
        names: one for each mode.
        labels: for each mode, one for each index, or None where the indices speak for themselves.
        absent: what a cell that a sparse tensor does not store is.
        text_coding: for a tensor of texts, how they were counted.
    """

    def __init__(
        self,
        array: Any,
        names: Sequence[str] | None = None,
        labels: Sequence[Any] | None = None,
        absent: Absent = "zero",
    ) -> None:
        if absent not in get_args(Absent):
            raise InputError(f"absent={absent!r} must be 'zero' or 'missing'.")
        values = _as_torch(array)
        _check_shape(values.shape)
        self.names = _checked_names(names, values.ndim)
        self.labels = _checked_labels(labels, values.shape, self.names)
        _check_entries(values, self.labels)
        self.values = values.coalesce() if values.is_sparse else values
        self.absent = absent
        self.text_coding: Any = None

    def observed(self) -> Observed:
        observed = Observed.of(self.values, self.absent == "missing")
        if not math.isfinite(observed.norm):
            raise InputError("The tensor's norm is too large for float64. Divide it by its largest entry.")
        return observed


def sparse_tensor(indices: Any, values: Any, shape: Sequence[int]) -> Tensor:
    """A COO tensor from (modes, entries) indices that lie within `shape`."""
    _check_shape(shape)
    places = torch.as_tensor(np.asarray(indices, dtype=np.int64))
    return torch.sparse_coo_tensor(places, _as_torch(values), tuple(shape), check_invariants=True)


def mode_place(mode: str | int, names: Sequence[str]) -> int:
    """The position, from 0, of a mode that is given by its name or its position."""
    if isinstance(mode, Integral) and -len(names) <= int(mode) < len(names):
        return int(mode) % len(names)
    if mode not in names:
        raise InputError(f"There is no mode {mode!r}: the modes are {list(names)}.")
    return names.index(mode)


def _as_torch(array: Any) -> Tensor:
    if sp.issparse(array):
        entries = array.tocoo()
        return sparse_tensor(entries.coords, entries.data, entries.shape)
    dense = getattr(array, "layout", torch.strided) == torch.strided
    if dense and math.prod(shape := tuple(getattr(array, "shape", ()))) > MAX_DENSE_CELLS:
        raise InputError(
            f"A dense tensor of shape {shape} is past the limit of {MAX_DENSE_CELLS:,} cells. "
            "Give a sparse tensor or a long table, or merge some indices."
        )
    if isinstance(array, Tensor):
        if array.is_complex():
            raise InputError("The tensor holds complex numbers. Give real, nonnegative ones.")
        array = array.detach().cpu()
        if array.layout != torch.strided:
            array = array.to_sparse_coo()
            if array.dense_dim():
                array = _fully_sparse(array.coalesce())
        return array if array.dtype in (torch.float32, torch.float64) else array.double()
    if np.ma.is_masked(array):
        array = np.where(array.mask, np.nan, array.data)
    array = np.asarray(array)
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"The tensor holds {array.dtype} values. Give an array of real, nonnegative numbers."
        )
    dtype = np.float32 if array.dtype == np.float32 else np.float64
    return torch.from_numpy(np.require(array, dtype, ["C", "W"]))


def _fully_sparse(hybrid: Tensor) -> Tensor:
    blocks = hybrid.values().to_sparse()
    indices = torch.cat([hybrid.indices()[:, blocks.indices()[0]], blocks.indices()[1:]])
    return sparse_tensor(indices, blocks.values(), hybrid.shape)


def _check_shape(shape: Sequence[int]) -> None:
    shape = tuple(shape)
    if len(shape) < 3:
        raise InputError(
            f"A tensor needs three or more modes, and shape {shape} has {len(shape)}. "
            "For a matrix, use NMF or a topic model. To project one slice, keep its mode, as in x[:1]."
        )
    if min(shape) == 0:
        raise InputError(f"The tensor of shape {shape} is empty. Every mode needs at least one index.")
    if max(shape) > MAX_MODE_SIZE or math.prod(shape) >= 2**63:
        raise InputError(
            f"Shape {shape} is past the limits of {MAX_MODE_SIZE:,} indices a mode and 2⁶³ cells. "
            "Drop unused indices, or merge some."
        )


def _check_entries(values: Tensor, labels: Sequence[list[str] | None]) -> None:
    # Before repeated indices are summed, which could hide a negative entry.
    entries = values._values() if values.is_sparse else values
    if (bad := (entries < 0).logical_or_(entries == math.inf)).any():
        first = int(bad.reshape(-1).byte().argmax())
        place = values._indices()[:, first] if values.is_sparse else np.unravel_index(first, values.shape)
        position = tuple(map(int, place))
        value = float(entries.reshape(-1)[first])
        fault = "infinite" if math.isinf(value) else "negative"
        named = tuple(mode[index] if mode else index for mode, index in zip(labels, position, strict=True))
        where = f"{position}, that is {named}," if any(labels) else f"{position}"
        raise InputError(
            f"The entry at {where} is {fault} ({value:g}). An entry must be finite and nonnegative, "
            "or NaN if it is missing."
        )


def _checked_names(names: Sequence[str] | None, modes: int) -> list[str]:
    if names is None:
        return [f"mode_{mode}" for mode in range(modes)]
    if isinstance(names, str) or len(names) != modes or len({str(name) for name in names}) != modes:
        raise InputError(f"names={names!r} must list {modes} different names, one for each mode.")
    return [str(name) for name in names]


def _checked_labels(
    labels: Sequence[Any] | None, shape: Sequence[int], names: Sequence[str]
) -> list[list[str] | None]:
    if labels is None:
        return [None] * len(shape)
    if isinstance(labels, dict):
        if unknown := [name for name in labels if name not in names]:
            raise InputError(f"labels names the mode {unknown[0]!r}, and the modes are {list(names)}.")
        labels = [labels.get(name) for name in names]
    if len(labels) != len(shape):
        raise InputError(f"labels must hold {len(shape)} lists, one for each mode, and has {len(labels)}.")
    for name, size, mode in zip(names, shape, labels, strict=True):
        if mode is not None and (not pd.api.types.is_list_like(mode) or len(mode) != size):
            raise InputError(
                f"Mode {name!r} has {size} indices, so it needs a list of {size} labels, or None."
            )
    result = [None if mode is None else [str(label) for label in _plain(mode)] for mode in labels]
    for name, mode in zip(names, result, strict=True):
        if mode and len(set(mode)) < len(mode):
            repeated = Counter(mode).most_common(1)[0][0]
            raise InputError(f"Mode {name!r} has the label {repeated[:60]!r} twice. Make its labels differ.")
    return result


def _plain(labels: Any) -> Any:
    return labels.tolist() if isinstance(labels, Tensor) else labels
