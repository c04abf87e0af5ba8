"""Tensors with holes, and entries that are held out."""

import numpy as np
import pytest
import tensorly
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from tensorly.decomposition import non_negative_parafac

import lightning_topics as lt
from lightning_topics.hierarchy.functional.levels import cp_to_dense
from lightning_topics.hierarchy.models.refusals import UnobservedSliceWarning


def planted(shape=(12, 14, 20), rank=3):
    torch.manual_seed(0)
    return cp_to_dense([torch.rand(size, rank, dtype=torch.float64) ** 2 for size in shape])


def error_on(cells, values, approximation):
    return float((values - approximation)[cells].norm() / values[cells].norm())


@pytest.fixture
def fit(make_trainer):
    def fit(data, kind=lt.NeuralNCPD, ranks=(3, 2), ckpt_path=None, **flags):
        torch.manual_seed(0)
        data = lt.TensorDataModule(data) if isinstance(data, torch.Tensor) else data
        make_trainer(**{"max_steps": 10} | flags).fit(model := kind(ranks), data, ckpt_path=ckpt_path)
        return model

    return fit


@pytest.mark.parametrize("draws", [(40, 40, 40), (40, 40, 1)], ids=["entries", "fibres"])
def test_every_level_fills_the_holes_as_well_as_tensorly(fit, draws):
    torch.manual_seed(0)
    values, holes = lt.SyntheticTensorDataModule().tensor.values, (torch.rand(draws) < 0.3).expand(40, 40, 40)
    model = fit(values.masked_fill(holes, torch.nan), ranks=(7, 4, 2), max_steps=200)
    for level, rank in enumerate(model.ranks):
        known, mask = (values * ~holes).numpy(), (~holes).double().numpy()
        peer = tensorly.cp_to_tensor(non_negative_parafac(known, rank, 40, init="svd", mask=mask))
        assert (
            error_on(holes, values, model.reconstruct(level))
            < error_on(holes, values, torch.tensor(peer)) + 0.01
        )


@pytest.mark.parametrize("kind", [lt.NeuralNCPD, lt.StandardNCPD, lt.StandardHNCPD, lt.HNTF])
def test_an_exact_tensor_is_completed_and_errors_count_only_what_was_observed(fit, make_trainer, kind):
    values = planted((6, 7, 5, 9))
    holes = torch.rand(values.shape) < 0.5
    model = fit(values.masked_fill(holes, torch.nan), kind)
    assert error_on(holes, values, model.reconstruct(0)) < 0.002
    assert model.relative_errors()[1] == pytest.approx(
        error_on(~holes, values, model.reconstruct(1)), abs=1e-5
    )
    (scores,) = make_trainer().test(model, lt.TensorDataModule(values.where(holes, torch.nan)), verbose=False)
    assert scores["test/error_1"] == pytest.approx(error_on(holes, values, model.reconstruct(1)), abs=1e-5)


@pytest.mark.parametrize("kind", [lt.StandardHNMF, lt.NeuralNMF])
def test_the_matrix_baselines_refuse_holes(fit, kind):
    with pytest.raises(lt.InputError, match="need a complete tensor"):
        fit(lt.TensorDataModule(planted(), val_fraction=0.1), kind)
    with pytest.raises(lt.InputError, match="need a complete tensor"):
        fit(planted(), kind, max_steps=1).project(planted().where(planted() < 1, torch.nan))


def test_spare_components_do_not_grow_huge_in_the_holes(fit):
    clean = planted((15, 12, 20), 4)
    values, holes = (
        (clean + 0.3 * clean.std() * torch.randn(clean.shape)).relu(),
        torch.rand(clean.shape) < 0.7,
    )
    model = fit(values.masked_fill(holes, torch.nan), ranks=[8])
    assert error_on(holes, clean, model.reconstruct(0)) < 0.35


@pytest.mark.parametrize("sparse", [False, True])
def test_a_slice_with_no_observed_entry_is_named_and_gets_no_factor(fit, make_trainer, sparse):
    values = planted() * (planted() > 0.6)
    values[2] = torch.nan
    data = lt.TensorDataModule(
        values.to_sparse() if sparse else values, list("xyz"), {"x": list("abcdefghijkl")}
    )
    assert (data.splits["train"].listed is not None) == sparse
    with pytest.warns(UnobservedSliceWarning, match="Mode 'x' has no observed entry to fit for 'c'"):
        model = fit(data)
    for level in range(2):
        assert not model.factors(level)[0][2].any() and model.relative_errors()[level] < 0.7
        assert torch.equal(model.reconstruct(level).isnan(), values.isnan())
    (scores,) = make_trainer().test(model, lt.TensorDataModule(data, val_fraction=0.1), verbose=False)
    assert scores["test/error_1"] == pytest.approx(model.relative_errors()[1], abs=1e-5)


def test_held_out_entries_are_scored_and_never_fitted(fit, make_trainer):
    values = planted()
    held = lt.TensorDataModule(values, val_fraction=0.1).splits["val"].tile
    assert held.sum() == values.numel() // 10
    saver = ModelCheckpoint(monitor="val/error")
    model = fit(lt.TensorDataModule(values, val_fraction=0.1), enable_checkpointing=True, callbacks=[saver])
    other = fit(lt.TensorDataModule(values + held, val_fraction=0.1))
    assert torch.equal(model.reconstruct(1), other.reconstruct(1))

    errors = [error_on(held, values, model.reconstruct(level)) for level in range(2)]
    assert float(model.trainer.callback_metrics["val/error_1"]) == pytest.approx(errors[1], abs=1e-5)
    assert float(saver.best_model_score) == pytest.approx(np.mean(errors), abs=1e-3)
    loaded = lt.NeuralNCPD.load_from_checkpoint(saver.best_model_path)
    (scores,) = make_trainer().validate(loaded, lt.TensorDataModule(values, val_fraction=0.1), verbose=False)
    assert scores["val/error"] == pytest.approx(float(saver.best_model_score))


def test_a_run_with_holes_resumes_exactly(fit, tmp_path):
    data = lt.TensorDataModule(planted().where(torch.rand(12, 14, 20) < 0.7, torch.nan), val_fraction=0.1)
    saver = ModelCheckpoint(tmp_path, "{step}", every_n_train_steps=20, save_top_k=-1)
    unbroken = fit(data, max_steps=40, min_steps=40, enable_checkpointing=True, callbacks=[saver])
    resumed = fit(data, max_steps=40, min_steps=40, ckpt_path=tmp_path / "step=20.ckpt")
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore:Mode .* has no observed entry")
@pytest.mark.parametrize("absent", ["zero", "missing"])
def test_a_huge_sparse_tensor_takes_holes_and_validation(fit, absent):
    torch.manual_seed(0)
    block = torch.cartesian_prod(*[torch.arange(0, 1000, 125)] * 3).T
    entries = torch.tensor([1.0, 2.0]).repeat_interleave(512).where(torch.rand(1024) < 0.8, torch.nan)
    values = torch.sparse_coo_tensor(
        torch.cat([block, block + 1000], 1), entries, (2000,) * 3, check_invariants=True
    )
    model = fit(
        lt.TensorDataModule(values, absent=absent, val_fraction=0.1),
        lambda ranks: lt.NeuralNCPD(ranks, 2),
        [2],
    )
    assert model.trainer.callback_metrics["val/error"] < 0.02


def test_holes_past_the_limit_of_working_memory_are_refused(fit):
    values = torch.sparse_coo_tensor([[0, 1]] * 3, [1.0, 2.0], (10, 10, 10**5), check_invariants=True)
    with pytest.raises(lt.InputError, match="With missing entries, rank 50"):
        fit(lt.TensorDataModule(values, absent="missing"), ranks=[50])
