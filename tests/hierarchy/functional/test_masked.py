from functools import partial

import torch
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.hierarchy.functional.levels import cp_to_dense
from lightning_topics.hierarchy.functional.masked import MaskedTensor, energy, times_grams
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import lay_out

LAY_OUT = partial(lay_out, like=torch.zeros((), dtype=torch.float64))
cases = given(
    # 70 passes the period of the held-out pattern.
    shape=st.lists(st.integers(2, 5), min_size=2, max_size=3).flatmap(
        lambda rest: st.permutations([70, *rest])
    ),
    form=st.sampled_from(["dense", "fibres", "listed holes", "listed entries", "complete"]),
)


def rand(*shape):
    return torch.rand(*shape, dtype=torch.float64)


def holed(shape, form):
    """The observed entries, and their mask."""
    torch.manual_seed(0)
    values, draw = rand(*shape) * (rand(*shape) < 0.1), rand(*shape)
    seen = {"fibres": draw[:, :1] < 0.7, "listed entries": values > 0, "complete": draw < 1}.get(
        form, draw < 0.9
    )
    seen = seen.expand(shape)
    if form == "listed entries":
        return Observed.of(values.to_sparse(), absent_missing=True), seen
    values = values.where(seen, torch.nan)
    return Observed.of(values if form in ("dense", "fibres") else values.to_sparse()), seen


def mask_of(observed):
    repeats = [-(-size // period) for size, period in zip(observed.shape, observed.tile.shape, strict=True)]
    mask = observed.tile.repeat(repeats)[tuple(map(slice, observed.shape))].double()
    return mask if observed.listed is None else mask + observed.listed


@cases
def test_a_split_divides_the_observed_entries_in_two(shape, form):
    whole, seen = holed(shape, form)
    train, val = whole.split(0.2, seed=0)
    assert torch.equal(mask_of(train) + mask_of(val), seen.double())
    assert abs(mask_of(val).sum() / seen.sum() - 0.2) < 0.15
    for part in (whole, train, val):
        mask = mask_of(part)
        assert set(mask.unique().tolist()) <= {0, 1}
        assert torch.equal(part.values.to_dense(), whole.values.to_dense() * mask)
        empty = [mask.movedim(mode, 0).flatten(1).sum(1) == 0 for mode in range(len(shape))]
        assert part.unobserved() == [mode.nonzero().flatten().tolist() for mode in empty]


@cases
def test_row_grams_and_the_energy_equal_a_dense_transcription(shape, form):
    train = holed(shape, form)[0].split(0.2, seed=0)[0]
    tensor, mask = MaskedTensor(train, 1.0, LAY_OUT), mask_of(train)

    def dense_energy(factors):
        return (mask * cp_to_dense([factor[1] for factor in factors]).square()).sum()

    factors = [rand(2, size, 3).requires_grad_() for size in shape]
    found, expected = energy(tensor, factors)[1], dense_energy(factors)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, factors), torch.autograd.grad(expected, factors))
    for (mode, grams), (same, _) in zip(tensor.row_grams(factors), tensor.sweep(factors), strict=True):
        factors[mode] = rand(2, shape[mode], 3)
        assert mode == same
        torch.testing.assert_close(
            (times_grams(factors[mode], grams) * factors[mode])[1].sum(), dense_energy(factors)
        )
