from unittest.mock import patch

import tensorly
import torch
from hypothesis import given
from hypothesis import strategies as st
from tensorly.tenalg import unfolding_dot_khatri_rao

from lightning_topics.hierarchy.functional import tensors
from lightning_topics.hierarchy.functional.tensors import KruskalTensor, frobenius_norm, lay_out

LIKE = torch.zeros((), dtype=torch.float64)
cases = given(
    shape=st.lists(st.integers(1, 6), min_size=2, max_size=5),
    sparse=st.booleans(),
    parts=st.integers(1, 3),
    block=st.sampled_from([2, 1000]),
)


def rand(*shape):
    return torch.rand(*shape, dtype=torch.float64)


def laid_out(shape, sparse, parts, block):
    torch.manual_seed(0)
    values = rand(*shape) * (rand(*shape) < 0.4)
    with patch.object(tensors, "_BLOCK_FIBRES", block):
        source = 3 * (values.to_sparse() if sparse else values)
        return values, [lay_out(source, 3.0, like=LIKE, part=part, parts=parts) for part in range(parts)]


def mttkrp(values, factors, mode):
    arrays = [factor[1].numpy() for factor in factors]
    return torch.tensor(unfolding_dot_khatri_rao(values.numpy(), (None, arrays), mode))


@cases
def test_a_sweep_gives_tensorlys_mttkrp_of_the_newest_factors(shape, sparse, parts, block):
    values, shares = laid_out(shape, sparse, parts, block)
    factors, seen = [rand(2, size, 3) for size in shape], []
    for results in zip(*(share.sweep(factors) for share in shares), strict=True):
        seen.append(mode := results[0][0])
        torch.testing.assert_close(sum(result[1] for _, result in results), mttkrp(values, factors, mode))
        factors[mode] = rand(2, shape[mode], 3)
    assert sorted(seen) == list(range(len(shape)))
    assert abs(sum(share.squared_norm for share in shares) - values.square().sum()) < 1e-9


@cases
def test_inner_product_and_its_gradient_equal_the_dense_ones(shape, sparse, parts, block):
    values, shares = laid_out(shape, sparse, parts, block)
    rows = [rand(2, 3, size).requires_grad_() for size in shape]
    mixing = [rand(2, 4, 3).requires_grad_() for _ in shape]
    modes = "ijklm"[: len(shape)]
    formula = f"{modes},{','.join('sr' + mode for mode in modes)}->s"
    expected = torch.einsum(formula, values, *map(torch.bmm, mixing, rows))
    found = sum(share.inner(rows, mixing) for share in shares)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(x.square().sum(), rows + mixing) for x in (found, expected))
    )


def test_a_kruskal_tensor_contracts_like_its_dense_form():
    own, factors = [rand(size, 4) for size in (3, 5, 6)], [rand(2, size, 2) for size in (3, 5, 6)]
    values = torch.tensor(tensorly.cp_to_tensor((None, [factor.numpy() for factor in own])))
    tensor = KruskalTensor(own)
    assert abs(tensor.squared_norm - values.square().sum()) < 1e-9
    for mode, result in tensor.sweep(factors):
        torch.testing.assert_close(result[1], mttkrp(values, factors, mode))
        factors[mode] = torch.rand_like(factors[mode])


def test_the_norm_survives_extreme_scales():
    for scale in (1e-200, 1e200):
        assert abs(frobenius_norm(torch.full((2, 2, 4), scale, dtype=torch.float64)) / scale - 4) < 1e-12
