from functools import partial

import numpy as np
import pytest
import scipy.optimize
import tensorly
import torch

from lightning_topics.hierarchy.functional.masked import laid_out
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import lay_out
from lightning_topics.hierarchy.nn.factor_chains import FactorHierarchy
from lightning_topics.hierarchy.nn.matrix_chain import MatrixHierarchy

LIKE = torch.zeros((), dtype=torch.float64)


def rand(*shape):
    return torch.rand(*shape, dtype=torch.float64)


def solved(basis, targets):
    return np.stack([scipy.optimize.nnls(basis, target)[0] for target in targets.T], 1)


def approximations(matrix, chain):
    loadings = np.eye(len(matrix))
    for basis in chain:
        matrix, loadings = solved(basis, matrix), loadings @ basis
        yield loadings @ matrix


def assert_gradient_is_right(loss, module):
    parameters = list(module.parameters())
    assert torch.autograd.gradcheck(lambda *_: loss(), parameters, fast_mode=True)


@pytest.mark.parametrize("holes", [0, 0.1])
@pytest.mark.parametrize("sparse", [False, True])
def test_the_loss_and_its_gradient_equal_a_dense_transcription(sparse, holes):
    torch.manual_seed(0)
    values = rand(6, 9, 7) * (rand(6, 9, 7) < 0.1)
    seen = rand(6, 9, 7) >= holes
    holed, values, seen = values.where(seen, torch.nan), values * seen, seen.numpy()
    flat = [rand(size, 5) for size in values.shape]
    chains = [[rand(2, size, 4), rand(2, 4, 3), rand(2, 3, 2)] for size in values.shape]
    hierarchy = FactorHierarchy()
    hierarchy.flat.assign(flat)
    tensor = laid_out(Observed.of(holed.to_sparse() if sparse else holed), 1.0, partial(lay_out, like=LIKE))
    hierarchy.start_from(tensor, chains)

    expected, flat_fit = [], tensorly.cp_to_tensor((None, [factor.numpy() for factor in flat]))
    for start in range(2):
        bases = [[basis[start].numpy() for basis in chain] for chain in chains]
        levels = zip(
            *(approximations(x.numpy(), chain) for x, chain in zip(flat, bases, strict=True)), strict=True
        )
        error = sum(
            ((values.numpy() - seen * tensorly.cp_to_tensor((None, level))) ** 2).sum() for level in levels
        )
        units = [chain[0] / np.linalg.norm(chain[0], axis=0) for chain in bases]
        volume = sum(np.linalg.slogdet(unit.T @ unit + 0.1 * np.eye(4))[1] for unit in units)
        expected.append(error / float(values.square().sum()) + 0.3 * volume * (seen * flat_fit**2).sum())
    np.testing.assert_allclose(hierarchy(tensor, 0.3).detach(), expected, rtol=1e-9)
    assert float(hierarchy.best.tensors[0]) == pytest.approx(min(expected) - 3)
    assert_gradient_is_right(lambda: hierarchy(tensor, 0.3), hierarchy)


@pytest.mark.parametrize("shape", [(8, 15), (15, 8)])
def test_neural_nmfs_loss_and_gradient_equal_a_dense_transcription(shape):
    torch.manual_seed(0)
    values, hierarchy = rand(*shape), MatrixHierarchy()
    hierarchy.start_from([rand(shape[0], 4), rand(4, 2)])
    matrix = lay_out(values.to_sparse(), 1.0, like=LIKE)
    chain = [basis[0].detach().numpy() for basis in hierarchy.parameters()]
    error = sum(((values.numpy() - level) ** 2).sum() for level in approximations(values.numpy(), chain))
    assert hierarchy(matrix).item() == pytest.approx(error / float(values.square().sum()))
    assert_gradient_is_right(lambda: hierarchy(matrix), hierarchy)
