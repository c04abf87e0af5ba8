import numpy as np
import pytest
import scipy.optimize
import torch
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.hierarchy.functional.nnls import _lawson_hanson, _pivot, nnls, nnls_gram

KINDS = [
    "full",
    "signed",
    "wide",
    "repeated",
    "nearly repeated",
    "low rank",
    "zero column",
    "uneven",
    "exact",
]


def problem(kind, unknowns, seed):
    random = np.random.default_rng(seed)
    rows = max(unknowns // 2, 1) if kind == "wide" else 2 * unknowns + 3
    basis = random.normal(size=(rows, unknowns)) if kind == "signed" else random.random((rows, unknowns))
    if kind == "repeated":
        basis[:, -1] = 3 * basis[:, 0]
    if kind == "nearly repeated":
        basis[:, -1] = basis[:, 0] + 10.0 ** -random.integers(4, 12) * random.random(rows)
    if kind == "low rank":
        basis = basis[:, : (unknowns + 1) // 2] @ random.random(((unknowns + 1) // 2, unknowns))
    if kind == "zero column":
        basis[:, 0] = 0
    if kind == "uneven":
        basis *= 10.0 ** random.integers(-6, 7, unknowns)
    targets = random.random((rows, 6)) - random.random(6) / 2
    if kind == "exact":
        targets = basis @ (random.random((unknowns, 6)) * (random.random((unknowns, 6)) < 0.5))
    return basis, targets


def assert_as_good_as_scipy(basis, targets, solution):
    best = [scipy.optimize.nnls(basis, target, maxiter=10_000)[1] ** 2 for target in targets.T]
    assert solution.min() >= 0
    np.testing.assert_allclose(((basis @ solution - targets) ** 2).sum(0), best, rtol=0, atol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
@given(unknowns=st.integers(1, 14), seed=st.integers(0, 10_000))
def test_objective_equals_scipys(kind, unknowns, seed):
    basis, targets = problem(kind, unknowns, seed)
    assert_as_good_as_scipy(basis, targets, nnls(torch.tensor(basis), torch.tensor(targets)).numpy())


@pytest.mark.parametrize("kind", ["full", "signed", "wide", "nearly repeated", "low rank"])
def test_lawson_hanson_alone_is_optimal(kind):
    basis, targets = problem(kind, 10, 0)
    basis /= np.linalg.norm(basis, axis=0)
    gram, right = torch.tensor(basis.T @ basis).expand(6, -1, -1), torch.tensor(targets.T @ basis)
    for start in (torch.zeros_like(right), torch.eye(6, 10).to(right)):
        assert_as_good_as_scipy(basis, targets, _lawson_hanson(gram, right, start, 1e-13).T.numpy())


@pytest.mark.parametrize("kind", ["full", "signed", "wide", "low rank", "exact"])
def test_the_tableaux_alone_are_optimal(kind):
    basis, targets = problem(kind, 20, 0)
    basis /= np.linalg.norm(basis, axis=0)
    gram, right = torch.tensor(basis.T @ basis).expand(6, -1, -1), torch.tensor(targets.T @ basis)
    assert_as_good_as_scipy(basis, targets, _pivot(gram, right, 1e-11).T.numpy())


@pytest.mark.parametrize("kind", KINDS)
def test_a_gram_matrix_rounded_to_float32_gives_nearly_the_best_fit(kind):
    basis, targets = problem(kind, 20, 0)
    targets /= np.linalg.norm(targets, axis=0)
    found = nnls_gram(*(torch.tensor(basis.T @ part).float() for part in (basis, targets))).numpy()
    best = [scipy.optimize.nnls(basis, target, maxiter=10_000)[1] ** 2 for target in targets.T]
    np.testing.assert_allclose(((basis @ found - targets) ** 2).sum(0), best, atol=1e-5)


@pytest.mark.parametrize("unknowns", [3, 9])
def test_a_batch_equals_its_members_and_one_basis_serves_many(unknowns):
    torch.manual_seed(0)
    bases, targets = torch.rand(2, 3, 20, unknowns), torch.randn(2, 3, 20, 4)
    torch.testing.assert_close(nnls(bases, targets)[1, 2], nnls(bases[1, 2], targets[1, 2]))
    torch.testing.assert_close(nnls(bases[0, 0], targets)[1, 2], nnls(bases[0, 0], targets[1, 2]))


@pytest.mark.parametrize("unknowns", [4, 8])
def test_gradcheck_at_full_rank(unknowns):
    torch.manual_seed(0)
    basis = torch.rand(2, 12, unknowns, dtype=torch.float64, requires_grad=True)
    targets = torch.rand(2, 12, 3, dtype=torch.float64, requires_grad=True)
    assert 0 < (nnls(basis, targets) > 0).double().mean() < 1
    assert torch.autograd.gradcheck(nnls, (basis, targets))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("unknowns", [4, 9])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_gradients_stay_finite(kind, unknowns, dtype):
    inputs = [torch.tensor(array, dtype=dtype, requires_grad=True) for array in problem(kind, unknowns, 1)]
    nnls(*inputs).square().sum().backward()
    assert all(tensor.grad.isfinite().all() for tensor in inputs)


def test_a_tie_goes_to_the_nearest_columns():
    angles = torch.tensor([0.0, 0.5, 1.0, 1.5], dtype=torch.float64)
    basis = torch.stack([angles.cos(), angles.sin()])
    assert (nnls(basis, basis[:, 1:3].sum(1, keepdim=True)) > 0).flatten().tolist() == [
        False,
        True,
        True,
        False,
    ]


@pytest.mark.cuda
@pytest.mark.parametrize("unknowns", [4, 9])
def test_cuda_equals_cpu(unknowns):
    basis, targets = map(torch.tensor, problem("full", unknowns, 0))
    torch.testing.assert_close(nnls(basis.cuda(), targets.cuda()).cpu(), nnls(basis, targets))
