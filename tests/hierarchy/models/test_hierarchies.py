"""What holds for Neural NCPD and for each of its baselines."""

from functools import partial

import numpy as np
import pytest
import torch
from tensorly.tenalg import multi_mode_dot

import lightning_topics as lt
from lightning_topics.hierarchy.functional.agreement import topic_cosines
from lightning_topics.hierarchy.functional.levels import cp_to_dense

MODELS = {
    "NeuralNCPD": lt.NeuralNCPD,
    "StandardNCPD": lt.StandardNCPD,
    "StandardHNCPD": lt.StandardHNCPD,
    "HNTF": partial(lt.HNTF, mode=1),
    "StandardHNMF": partial(lt.StandardHNMF, mode=1),
    "NeuralNMF": partial(lt.NeuralNMF, mode=1),
}
every_model = pytest.mark.parametrize("name", MODELS)


def counts(shape=(6, 7, 12)):
    torch.manual_seed(0)
    return torch.poisson(20 * cp_to_dense([torch.rand(size, 5, dtype=torch.float64) ** 3 for size in shape]))


def relative_error(values, approximation):
    return float((values - approximation).norm() / values.norm())


@pytest.fixture
def fit(make_trainer):
    def fit(name, values, ranks=(4, 3, 2), steps=5, starts=2, model=None, **flags):
        torch.manual_seed(0)
        model = MODELS[name](ranks, starts=starts, **model or {})
        data = lt.TensorDataModule(values) if isinstance(values, torch.Tensor) else values
        make_trainer(max_steps=steps, **flags).fit(model, data)
        return model

    return fit


@every_model
@pytest.mark.parametrize("shape", [(6, 7, 12), (5, 9, 4, 6)])
def test_the_results_agree_with_each_other(fit, name, shape):
    values = counts(shape)
    model = fit(name, values.to_sparse())
    for level, rank in enumerate(model.ranks):
        factors, core, dense = model.factors(level), model.core(level), model.reconstruct(level)
        assert [factor.shape for factor in factors] == [(size, rank) for size in shape]
        assert min(factor.min() for factor in factors) >= 0 and core.min() >= 0
        modes = [1] if "NMF" in name else range(len(shape))
        product = multi_mode_dot(core.numpy(), [factors[mode].numpy() for mode in modes], list(modes))
        np.testing.assert_allclose(dense, product, rtol=1e-4, atol=1e-4)
        assert model.relative_errors()[level] == pytest.approx(relative_error(values, dense), abs=1e-6)

        tables = model.tables()
        overall = tables.profile(level, 0) @ tables.topics(level)["share"]
        np.testing.assert_allclose(overall, dense.flatten(1).sum(1) / dense.sum(), atol=1e-5)
    assert model.parent_weights(0, 2)[1].shape == (4, 2)
    np.testing.assert_allclose(model.parent_weights(0)[-1].sum(1), 1, rtol=1e-5)


@every_model
def test_neither_scale_nor_sparsity_changes_the_result(fit, name):
    values = counts()
    plain = fit(name, values, precision="64-true")
    for scale, other in ((1e-150, values), (1e150, values.to_sparse())):
        model = fit(name, other * scale, precision="64-true")
        torch.testing.assert_close(model.reconstruct(2) / scale, plain.reconstruct(2), rtol=1e-4, atol=1e-4)
        torch.testing.assert_close(model.factors(0), plain.factors(0), rtol=1e-4, atol=1e-4)


def test_a_scale_beyond_float32_gives_finite_results(fit):
    values = counts() * 1e60
    model = fit("NeuralNCPD", values)
    assert relative_error(values, model.reconstruct(1)) == pytest.approx(model.relative_errors()[1])


@every_model
@pytest.mark.parametrize("case", ["empty slices", "short modes", "one entry"])
def test_degenerate_tensors_give_finite_factors(fit, name, case):
    values = counts((2, 1, 5) if case == "short modes" else (6, 7, 12))
    if case == "empty slices":
        values[2] = values[:, 0] = values[..., 5] = 0
    if case == "one entry":
        values.zero_()[1, 2, 3] = 5
    model = fit(name, values.to_sparse(), ranks=(9, 7, 2), starts=4)
    for level in range(3):
        assert all(tensor.isfinite().all() for tensor in (*model.factors(level), model.core(level)))
        # These two nest each mode apart, and repeated components leave their coarser levels inexact.
        exact = case == "one entry" and (level == 0 or name not in ("NeuralNCPD", "StandardHNCPD"))
        assert model.relative_errors()[level] < (0.001 if exact else 0.9)
        assert model.tables().topics(level)["share"].sum() == pytest.approx(1)
    if case == "empty slices":
        assert model.reconstruct(0)[2].max() == 0


@pytest.mark.parametrize("one_entry", [True, False])
def test_a_whole_run_fits_a_tensor_of_rank_one_at_every_level(fit, one_entry):
    torch.manual_seed(1)
    values = cp_to_dense([torch.rand(size, 1, dtype=torch.float64) for size in (6, 7, 12)])
    if one_entry:
        values.zero_()[1, 2, 3] = 5
    model = fit("NeuralNCPD", values, ranks=(8, 4, 2), steps=200, starts=8)
    assert max(relative_error(values, model.reconstruct(level)) for level in range(3)) < 0.05


@every_model
def test_a_checkpoint_stands_alone(fit, name, tmp_path):
    data = lt.TensorDataModule(counts(), ["who", "when", "what"], {"who": np.array(list("abcdef"))})
    model = fit(name, data, ranks=np.array([4, 2]), enable_checkpointing=True)
    (path,) = tmp_path.glob("checkpoints/*.ckpt")
    loaded = type(model).load_from_checkpoint(path)
    assert (loaded.mode_names, loaded.mode_labels) == (data.tensor.names, data.tensor.labels)
    assert loaded.relative_errors() == model.relative_errors()
    assert torch.equal(loaded.reconstruct(1), model.reconstruct(1))
    assert loaded.tables().topics(0).equals(model.tables().topics(0))


@every_model
def test_validate_and_test_measure_any_tensor_of_the_same_shape(fit, make_trainer, name):
    values = counts()
    values[0, :, 0] = 0
    model, other = fit(name, values.to_sparse()), values + 1
    (scores,) = make_trainer().validate(model, lt.TensorDataModule(other), verbose=False)
    assert scores["val/error_1"] == pytest.approx(relative_error(other, model.reconstruct(1)), abs=1e-5)
    (scores,) = make_trainer().test(model, lt.TensorDataModule(values), verbose=False)
    assert list(scores.values())[:3] == pytest.approx(model.relative_errors(), abs=1e-5)
    with pytest.raises(ValueError, match="same shape"):
        make_trainer().validate(model, lt.TensorDataModule(other[1:]))


@every_model
def test_one_rank_is_a_flat_fit(fit, name):
    model = fit(name, counts(), ranks=[3], model={"mode": 0} if name == "HNTF" else {})
    assert len(model.relative_errors()) == 1 and model.relative_errors()[0] < 0.6
    assert model.tables().topics(0)["parent"].isna().all()


@pytest.mark.parametrize(
    ("trained", "greedy"), [("NeuralNCPD", "StandardHNCPD"), ("NeuralNMF", "StandardHNMF")]
)
def test_training_beats_the_greedy_chain(fit, trained, greedy):
    errors = [np.square(fit(name, counts(), steps=40).relative_errors()).sum() for name in (trained, greedy)]
    assert errors[0] < errors[1] - 1e-4


def test_the_defaults_recover_the_synthetic_hierarchy(make_trainer):
    torch.manual_seed(0)
    model, data, trainer = lt.NeuralNCPD((7, 4, 2)), lt.SyntheticTensorDataModule(0.1), make_trainer()
    with pytest.warns(match="max_epochs"):
        trainer.fit(model, data)
    assert trainer.global_step < trainer.max_steps == 200
    assert (np.array(model.relative_errors()) <= (0.097, 0.219, 0.532)).all()
    found = [topic_cosines(model.factors(level), data.true_factors(level)).argmax(1) for level in range(3)]
    for level, ancestor in ((0, 1), (0, 2), (1, 2)):
        parents = found[ancestor][data.true_parents(level, ancestor)]
        assert torch.stack(model.parent_weights(level, ancestor))[:, found[level], parents].mean() > 0.98
    core = model.core(1)
    assert torch.einsum("iii->", core) > 0.9 * core.sum()


def test_heavy_noise_does_not_get_a_component_of_its_own(make_trainer):
    for seed in range(3):
        torch.manual_seed(seed)
        model, data = lt.NeuralNCPD([7]), lt.SyntheticTensorDataModule(0.4, seed)
        make_trainer(max_steps=1).fit(model, data)
        # A constant unit column sums to √40, and the largest block's to √20.
        assert torch.stack(model.factors(0)).sum(1).mean(0).max() < 5.6


def test_the_penalty_does_not_swamp_a_faint_fit(fit):
    torch.manual_seed(0)
    topic = torch.randint(4, (20_000,))
    indices = topic * 100 + torch.randint(200, (3, 20_000))
    values = torch.sparse_coo_tensor(indices, torch.ones(20_000), (500,) * 3, check_invariants=True)
    ours, free = (
        fit("NeuralNCPD", values, (4, 3), 40, model=penalty).relative_errors()[1]
        for penalty in ({}, {"volume_penalty": 0})
    )
    assert 1 - ours > 0.97 * (1 - free)


def test_a_huge_sparse_tensor_fits_but_is_not_reconstructed(fit):
    torch.manual_seed(0)
    # Two blocks of 4 × 4 × 4 equal entries, which rank 2 fits exactly.
    block = torch.cartesian_prod(*[torch.arange(0, 1000, 250)] * 3).T
    indices = torch.cat([block, block + 1000], 1)
    values = torch.sparse_coo_tensor(indices, torch.ones(128), (2000,) * 3, check_invariants=True)
    model = fit("NeuralNCPD", values, ranks=(3, 2), steps=2)
    assert model.relative_errors()[1] < 0.02
    with pytest.raises(ValueError, match="limit of 100,000,000"):
        model.reconstruct(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ranks": (4, 4)}, "must fall"),
        ({"ranks": (2, 4)}, "must fall"),
        ({"ranks": ()}, "positive whole numbers"),
        ({"ranks": (4, 0)}, "positive whole numbers"),
        ({"ranks": (4.5, 2)}, "positive whole numbers"),
        ({"ranks": 4}, "positive whole numbers"),
        ({"ranks": (10**6, 2)}, "limit of 200"),
        ({"starts": 0}, "starts=0"),
        ({"learning_rate": 0}, "learning_rate=0"),
        ({"schedule": "linear"}, "schedule='linear'"),
        ({"volume_penalty": -1}, "volume_penalty=-1"),
        ({"loss": "gaussian"}, "loss='gaussian'"),
        ({"seed": 0.5}, "seed=0.5"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        lt.NeuralNCPD(**arguments)


def test_misuse_gets_a_message(fit, make_trainer):
    model, data = fit("NeuralNCPD", counts()), lt.TensorDataModule(counts())
    for call, message in (
        (lambda: lt.NeuralNCPD().factors(0), "not fitted"),
        (lambda: make_trainer().validate(lt.NeuralNCPD(), data), "not fitted"),
        (lambda: model.factors(3), "no level 3"),
        (lambda: model.parent_weights(2), "no parents"),
        (lambda: model.tables().profile(0, "word"), "no mode 'word'"),
        (lambda: lt.NeuralNCPD().project(counts()), "not fitted"),
        (lambda: make_trainer(max_steps=1).fit(model, lt.TensorDataModule(counts() + 1)), "another tensor"),
        (lambda: make_trainer(max_steps=1).fit(lt.NeuralNCPD(), [counts()], [counts()]), "TensorDataModule"),
        (lambda: make_trainer(max_steps=1).fit(lt.HNTF(mode=3), data), "mode=3"),
        (lambda: make_trainer(max_steps=1).fit(lt.NeuralNCPD(starts=10**7), data), "limit of 250,000,000"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
