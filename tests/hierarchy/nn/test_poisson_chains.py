from functools import partial

import numpy as np
import pytest
import scipy.optimize
import tensorly
import torch
from scipy.special import kl_div

from lightning_topics.hierarchy.functional import counts as layout
from lightning_topics.hierarchy.functional.masked import laid_out
from lightning_topics.hierarchy.functional.observed import Observed
from lightning_topics.hierarchy.functional.tensors import lay_out
from lightning_topics.hierarchy.nn.poisson_chains import PoissonHierarchy

LIKE = torch.zeros((), dtype=torch.float64)
rand = partial(torch.rand, dtype=torch.float64)


def components(flat, spread, chain):
    """Each level's approximation of one mode's factor, from that mode's parameters."""
    target, loadings = flat / spread, np.diag(spread[:, 0])
    for level, parameter in enumerate(chain):
        basis = (parameter + 0.01) ** 2 * (1 if level else spread)
        target = np.stack([scipy.optimize.nnls(basis, column)[0] for column in target.T], 1)
        loadings = loadings @ basis
        yield loadings @ target * flat.sum(0) / (loadings @ target).sum(0)


@pytest.mark.parametrize("holes", ["none", "dense", "listed", "held out"])
def test_the_loss_equals_a_dense_transcription_and_its_gradient_finite_differences(holes, monkeypatch):
    monkeypatch.setattr(layout, "_BLOCK_ENTRIES", 50)
    torch.manual_seed(0)
    shape = 5, 70, 4
    values, seen = torch.poisson(0.2 * rand(shape)), rand(shape) > (0 if holes == "none" else 0.05)
    holed = values.where(seen, torch.nan)
    observed = Observed.of(holed if holes == "dense" else holed.to_sparse())
    if holes == "held out":
        observed = observed.split(0.2, 0)[0]
        seen &= Observed.of(torch.ones(shape)).split(0.2, 0)[0].values > 0
    counts = layout.Counts(observed, 1.0, laid_out(observed, 1.0, partial(lay_out, like=LIKE)), LIKE)
    hierarchy, flat = PoissonHierarchy(), [0.5 * rand(size, 4) for size in shape]
    spreads = [0.5 + rand(size) for size in shape]
    hierarchy.flat.assign(flat)
    hierarchy.spreads.assign(spreads)
    hierarchy.start_from(counts, [[rand(2, size, 3), rand(2, 3, 2)] for size in shape])

    rows, (links,) = hierarchy.rows.tensors, hierarchy.links.tensors
    fitted, expected = values[seen].numpy(), []
    for start in range(2):
        chains = [[rows[mode][start].T.detach(), links[2 * mode + start].detach()] for mode in range(3)]
        modes = [
            components(factor.numpy(), spread[:, None].numpy(), [part.numpy() for part in chain])
            for factor, spread, chain in zip(flat, spreads, chains, strict=True)
        ]
        rates = [tensorly.cp_to_tensor((None, level))[seen] for level in zip(*modes, strict=True)]
        expected.append(kl_div(fitted, np.array(rates)).sum() / kl_div(fitted, fitted.mean()).sum())
    np.testing.assert_allclose(hierarchy(counts, 0).detach(), expected, rtol=1e-9)
    hierarchy.stake.assign([LIKE + 1])
    parameters = list(hierarchy.parameters())
    assert torch.autograd.gradcheck(lambda *_: hierarchy(counts, 0.3), parameters, fast_mode=True)
