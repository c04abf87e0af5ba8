"""The sparse step against the dense equations."""

import copy
from contextlib import nullcontext

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics import BagOfWordsDataModule, ContrastiveNTM, PairContrast, RandomStart, WordSampler
from lightning_topics.functional import losses
from lightning_topics.functional.documents import Documents
from tests.corpora import PAPER
from tests.dense import dense_overlap, dense_terms

SETTINGS = {
    "default": {},
    "paper": PAPER,
    "cosine": {"contrast": PairContrast(0.3, cosine=True), "contrastive_weight": 5.0, "alpha": 0.1},
}


def random_counts(seed, documents=12, words=45):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(0.4, 3, (documents, 1)) * rng.gamma(1, 1, words))
    counts[np.arange(documents), rng.integers(words, size=documents)] += 1
    return sp.csr_matrix(counts.astype(np.float32))


def ready_model(counts, **arguments):
    """A float64 model with starting weights, outside a Trainer."""
    model = ContrastiveNTM(5, **arguments).double()
    data = BagOfWordsDataModule(counts, range(counts.shape[1]))
    model.prepare(data, seed=0)
    model.beta = 1.7
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.1 * torch.randn(weight.shape, generator=torch.Generator().manual_seed(1))
    return model


def generator():
    return torch.Generator().manual_seed(3)


@pytest.mark.parametrize("name", SETTINGS)
@given(seed=st.integers(0, 10_000), k=st.sampled_from([1, 3, 15]), share=st.sampled_from([0.0, 0.4, 1.0]))
def test_loss_and_gradients_agree_with_the_dense_equations(name, seed, k, share):
    counts = random_counts(seed)
    model = ready_model(counts, sampler=WordSampler(k), **SETTINGS[name])
    sparse = model.loss_terms(Documents.from_csr(counts), generator(), share)
    noise = model.encoder.draw_noise(counts.shape[0], generator())
    dense, _ = dense_terms(model, torch.tensor(counts.toarray()).double(), noise, share)
    if weight := model.hparams["overlap_weight"]:
        dense["overlap"] = dense_overlap(*model.topic_parameters())
        dense["loss"] = dense["loss"] + weight * model.decoder.mean_length * dense["overlap"]

    torch.testing.assert_close(sparse, dense, rtol=1e-8, atol=1e-8)
    for term in ("loss", "contrastive"):  # the second alone too, since the rest would drown a fault in it
        gradients = [
            torch.autograd.grad(
                terms[term], list(model.parameters()), retain_graph=True, materialize_grads=True
            )
            for terms in (sparse, dense)
        ]
        torch.testing.assert_close(*gradients, rtol=1e-6, atol=1e-8)


def test_view_proportions_agree_with_the_dense_equations_and_move_nothing():
    counts = random_counts(0)
    model = ready_model(counts)
    before = copy.deepcopy(model.state_dict())
    found = model.view_proportions(Documents.from_csr(counts), generator())
    noise = model.encoder.draw_noise(counts.shape[0], generator())
    torch.testing.assert_close(found, dense_terms(model, torch.tensor(counts.toarray()).double(), noise)[1])
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


def test_the_views_do_not_move_the_running_statistics():
    counts = random_counts(0)
    models = [ready_model(counts, contrastive_weight=weight) for weight in (0, 1)]
    for model in models:
        model.loss_terms(Documents.from_csr(counts), generator())
    assert models[0].encoder.running_mean.abs().sum() > 0
    torch.testing.assert_close(models[0].state_dict(), models[1].state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_step_leaves_its_batch_alone(name):
    counts = random_counts(1)
    batch = Documents.from_csr(counts)
    ready_model(counts, **SETTINGS[name]).float().loss_terms(batch, generator(), 0.5)["loss"].backward()
    torch.testing.assert_close(batch[:4], Documents.from_csr(counts)[:4], rtol=0, atol=0)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_step_reads_no_value_on_the_host(name, monkeypatch):
    # Meta tensors have no values, so any operation that would make the host wait for a GPU raises.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # it knows no meta device
    counts = random_counts(1)
    model = ready_model(counts, **SETTINGS[name] | {"initialiser": RandomStart()}).to("meta")
    loss = model.loss_terms(Documents.from_csr(counts).to(torch.device("meta")), None, 0.5)["loss"]
    loss.backward()
    assert all(weight.grad.is_meta for weight in model.parameters())


@pytest.mark.cuda
@pytest.mark.parametrize("name", SETTINGS)
def test_a_gpu_step_equals_the_cpu_step_and_does_not_synchronise(name):
    counts = random_counts(2)
    on_cpu = ready_model(counts, **SETTINGS[name])
    on_gpu = copy.deepcopy(on_cpu).cuda()
    noise = on_cpu.encoder.draw_noise(counts.shape[0], generator())
    moved = noise._make(part.cuda() for part in noise)
    on_cpu.encoder.draw_noise, on_gpu.encoder.draw_noise = (lambda *_: noise), (lambda *_: moved)
    batch = Documents.from_csr(counts).to(on_gpu.device)
    torch.cuda.set_sync_debug_mode("error")
    try:
        found = on_gpu.loss_terms(batch, None, 0.5)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    expected = on_cpu.loss_terms(Documents.from_csr(counts), None, 0.5)
    torch.testing.assert_close(found, expected, check_device=False)
    gradients = [
        torch.autograd.grad(terms["loss"], list(model.parameters()))
        for terms, model in ((found, on_gpu), (expected, on_cpu))
    ]
    torch.testing.assert_close(*gradients, check_device=False)


def test_a_huge_vocabularys_chunked_likelihood_equals_the_dense_one(monkeypatch):
    counts = random_counts(0)
    monkeypatch.setattr(losses, "_MOST_LOGITS", 2 * counts.shape[1])
    shapes = (counts.shape[0], 3), (3, counts.shape[1]), (counts.shape[1],)
    z, weights, bias = parts = [
        torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes
    ]
    found = losses.word_log_probs(z, weights, bias, Documents.from_csr(counts))
    expected = (z @ weights + bias).log_softmax(1)[counts.nonzero()]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(one.square().sum(), parts) for one in (found, expected)))
