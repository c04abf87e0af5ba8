import numpy as np
import pytest
import tensorly
import torch
from tensorly.decomposition import non_negative_parafac_hals

from lightning_topics.hierarchy.functional.hals import hals, random_factors
from lightning_topics.hierarchy.functional.levels import cp_to_dense
from lightning_topics.hierarchy.functional.ncpd import ncpd
from lightning_topics.hierarchy.functional.tensors import lay_out

LIKE = torch.zeros((), dtype=torch.float64)


def planted(shape, rank):
    torch.manual_seed(0)
    values = cp_to_dense([torch.rand(size, rank, dtype=torch.float64) ** 4 for size in shape])
    return values / values.norm()


@pytest.mark.parametrize("shape", [(9, 14, 8), (6, 5, 7, 8)])
def test_an_exact_tensor_is_recovered(shape):
    values = planted(shape, 4)
    factors = ncpd(lay_out(values, 1.0, like=LIKE), 4, 8, torch.Generator().manual_seed(0), LIKE)
    assert (cp_to_dense(factors) - values).norm() < 2e-3
    assert all(factor.min() >= 0 for factor in factors)


def test_the_fit_is_as_good_as_tensorlys():
    values = planted((12, 10, 15), 9)
    peers = [
        non_negative_parafac_hals(values.numpy(), 4, init="random", random_state=seed) for seed in range(3)
    ]
    best = min(np.linalg.norm(values.numpy() - tensorly.cp_to_tensor(peer)) for peer in peers)
    factors = ncpd(lay_out(values, 1.0, like=LIKE), 4, 8, torch.Generator().manual_seed(0), LIKE)
    assert (cp_to_dense(factors) - values).norm() < best + 1e-4


def test_each_sweep_lowers_the_loss_that_it_reports():
    values = planted((6, 7, 8), 5)
    tensor = lay_out(values, 1.0, like=LIKE)
    factors, before = random_factors(tensor, 3, 4, torch.Generator().manual_seed(0), LIKE), torch.inf
    for _ in range(6):
        factors, losses = hals(tensor, factors, 1, 0.0)
        true = [(cp_to_dense(start) - values).square().sum() for start in zip(*factors, strict=True)]
        torch.testing.assert_close(losses, torch.stack(true))
        assert (losses < before).all()
        before = losses
