"""Neural NCPD with the Poisson loss."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from scipy.special import kl_div

import lightning_topics as lt
from lightning_topics.hierarchy.functional.agreement import agreement
from lightning_topics.training import fit_quietly


def planted(events=1500):
    """Sparse counts of four topics, of which two are small, and their factors."""
    rng = np.random.default_rng(0)
    factors = [rng.dirichlet([0.3] * size, 4).T for size in (12, 10, 80)]
    rates = np.einsum("r,ir,jr,kr->ijk", events * np.array([0.55, 0.3, 0.08, 0.07]), *factors)
    return rng.poisson(rates).astype(float), [torch.from_numpy(factor) for factor in factors]


def fit(values, ranks=(4, 2), steps=10, loss="poisson", starts=2, val_fraction=0.0, **flags):
    model = lt.NeuralNCPD(ranks, starts, loss=loss, seed=0)
    fit_quietly(model, lt.TensorDataModule(values, val_fraction=val_fraction), max_steps=steps, **flags)
    return model


def relative_deviance(values, rates):
    """SciPy's, over the observed cells."""
    seen = ~np.isnan(values)
    values, rates = values[seen], np.asarray(rates, float)[seen]
    rates = np.where(values > 0, np.maximum(rates, 0.01 * values.mean()), rates)
    return kl_div(values, rates).sum() / kl_div(values, values.mean()).sum()


@pytest.fixture(scope="module")
def holed():
    values = planted()[0]
    values[np.random.default_rng(1).random(values.shape) < 0.2] = np.nan
    return values, fit(values, precision="64-true")


def test_small_topics_are_found_where_least_squares_loses_them():
    values, truth = planted()
    ours, control = (fit(values, [4], loss=loss, starts=8) for loss in ("poisson", "least_squares"))
    assert agreement(ours.factors(0), truth) > 0.9
    assert agreement(control.factors(0), truth) < 0.8
    with pytest.raises(ValueError, match="loss='poisson'"):
        control.relative_deviances()


def test_the_scores_are_those_of_the_reconstruction_and_are_logged(holed):
    values, model = holed
    for level in range(2):
        rates = model.reconstruct(level).numpy()
        assert rates[values > 0].min() > 0
        assert model.relative_deviances()[level] == pytest.approx(relative_deviance(values, rates), abs=1e-4)
        error = (np.nansum((values - rates) ** 2) / np.nansum(values**2)) ** 0.5
        assert model.relative_errors()[level] == pytest.approx(error)
    logged = model.trainer.callback_metrics
    assert float(logged["train/deviance"]) == pytest.approx(np.mean(model.relative_deviances()))


def test_holes_are_filled_and_not_taken_for_zeros(holed):
    values, model = holed
    holes = np.isnan(values)
    assert float(model.reconstruct(0)[holes].sum()) == pytest.approx(planted()[0][holes].sum(), rel=0.2)
    assert float(model.reconstruct(0)[~holes].sum()) == pytest.approx(np.nansum(values), rel=0.002)


def test_training_lowers_the_coarse_levels_deviance():
    start, trained = (fit(planted()[0], steps=steps, starts=1).relative_deviances() for steps in (1, 30))
    assert trained[0] == start[0] and trained[1] < start[1] - 0.002


def test_neither_scale_nor_sparsity_changes_the_result(holed):
    values, plain = holed
    model = fit(torch.tensor(values * 1e80).to_sparse(), precision="64-true")
    torch.testing.assert_close(model.reconstruct(1) / 1e80, plain.reconstruct(1), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(("mode", "level"), [(0, 0), (2, 1)])
def test_a_projection_is_the_row_of_least_deviance(holed, mode, level):
    values, model = holed
    busiest = np.nansum(np.moveaxis(values, mode, 0), (1, 2)).argmax()
    new = values.take([busiest] * 3, mode)
    np.moveaxis(new, mode, 0)[1:] = np.array([0, np.nan])[:, None, None]
    rows = model.project(new, mode, level).numpy()
    assert not rows[1].any() and np.isnan(rows[2]).all()

    others = [factor.numpy() for place, factor in enumerate(model.factors(level)) if place != mode]
    design = np.einsum("abc,jb,kc->jka", model.core(level).movedim(mode, 0).numpy(), *others)
    counts = new.take(0, mode)
    seen = ~np.isnan(counts)

    def deviance(row):
        return kl_div(counts[seen], design[seen] @ row).sum()

    best = minimize(deviance, np.full(rows.shape[1], 0.5), bounds=[(1e-12, None)] * rows.shape[1], tol=1e-13)
    assert deviance(rows[0]) < best.fun + 1e-6
    np.testing.assert_allclose(rows[0], best.x, atol=1e-3)


def test_a_held_out_count_of_a_word_that_the_fit_never_saw_has_a_finite_score(make_trainer):
    values = planted()[0]
    values[..., 0] = 0
    model = fit(values, steps=1)
    values[0, 0, 0] = 3
    (scores,) = make_trainer().test(model, lt.TensorDataModule(values), verbose=False)
    assert scores["test/deviance_0"] == pytest.approx(
        relative_deviance(values, model.reconstruct(0)), abs=1e-4
    )
    assert model.project(values[:1]).isfinite().all()


@pytest.mark.parametrize("case", ["one entry", "constant", "five modes", "unobserved slice"])
@pytest.mark.filterwarnings("ignore::lightning_topics.hierarchy.models.refusals.UnobservedSliceWarning")
def test_degenerate_tensors_of_rank_one_are_fitted(case):
    values = np.ones((3, 4, 5, 2, 1) if case == "five modes" else (3, 4, 5))
    if case == "one entry":
        values[:] = 0
    values[1] = np.nan if case == "unobserved slice" else values[1]
    values[0, 2, 3] = 1
    model = fit(values, (5, 3, 2), steps=3)
    assert max(model.relative_errors()) < 0.02
    assert model.tables().topics(0)["share"].sum() == pytest.approx(1)


def test_a_huge_sparse_tensor_is_fitted_from_its_non_zeros():
    block = torch.cartesian_prod(*[torch.arange(0, 1000, 250)] * 3).T
    indices = torch.cat([block, block + 1000], 1)
    values = torch.sparse_coo_tensor(indices, torch.ones(128), (2000,) * 3, check_invariants=True)
    assert max(fit(values, (3, 2), steps=2).relative_errors()) < 0.02


def test_a_checkpoint_reloads_and_resumes_exactly_but_not_under_the_other_loss(make_trainer, tmp_path):
    values = planted()[0]
    arguments, path = (
        {"ranks": (4, 3, 2), "starts": 2, "schedule": "constant", "seed": 0},
        tmp_path / "a.ckpt",
    )

    def run(steps, loss="poisson", **flags):
        model = lt.NeuralNCPD(**arguments, loss=loss)
        make_trainer(max_steps=steps).fit(model, lt.TensorDataModule(values, val_fraction=0.1), **flags)
        return model

    first = run(2)
    first.trainer.save_checkpoint(path)
    loaded = lt.NeuralNCPD.load_from_checkpoint(path)
    assert loaded.relative_deviances() == first.relative_deviances()
    assert torch.equal(loaded.project(values[:2], level=2), first.project(values[:2], level=2))
    torch.testing.assert_close(run(4, ckpt_path=path).state_dict(), run(4).state_dict(), rtol=0, atol=0)
    with pytest.raises(ValueError, match="loss=poisson"):
        run(4, "least_squares", ckpt_path=path)
