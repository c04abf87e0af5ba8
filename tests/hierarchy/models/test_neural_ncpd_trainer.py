"""Neural NCPD under the Trainer's flags."""

import json
import os
import subprocess
import sys
import warnings
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from lightning.pytorch.callbacks import EarlyStopping, LambdaCallback, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger
from lightning.pytorch.tuner import Tuner
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import lightning_topics as lt
from lightning_topics.hierarchy.callbacks.convergence import NoImprovementWarning


def values():
    return torch.rand(6, 7, 12, generator=torch.Generator().manual_seed(0), dtype=torch.float64) ** 6


def relative_error(values, approximation):
    return float((values - approximation).norm() / values.norm())


@pytest.fixture
def fit(make_trainer):
    def fit(kind=lt.NeuralNCPD, seed=0, ckpt_path=None, sparse=False, **flags):
        torch.manual_seed(seed)
        model = kind((5, 3, 2), starts=3)
        data = lt.TensorDataModule(values().to_sparse() if sparse else values())
        make_trainer(**{"max_steps": 10} | flags).fit(model, data, ckpt_path=ckpt_path)
        return model

    return fit


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("kind", [lt.NeuralNCPD, partial(lt.NeuralNCPD, loss="poisson"), lt.NeuralNMF])
def test_precisions(fit, kind, sparse):
    single, mixed, double = (
        fit(kind, sparse=sparse, precision=p) for p in ("32-true", "bf16-mixed", "64-true")
    )
    torch.testing.assert_close(mixed.factors(1), single.factors(1), rtol=0, atol=0)
    assert (single.core(1).dtype, double.core(1).dtype) == (torch.float32, torch.float64)
    assert double.relative_errors() == pytest.approx(single.relative_errors(), abs=2e-3)


@pytest.mark.parametrize("kind", [lt.NeuralNCPD, lt.NeuralNMF])
def test_a_fit_that_is_not_finite_stops_with_its_cause(fit, kind):
    with pytest.raises(FloatingPointError, match="Lower learning_rate"):
        fit(partial(kind, learning_rate=1e30))


def test_half_precision_is_refused(fit):
    with pytest.raises(ValueError, match="bf16-mixed"):
        fit(precision="bf16-true")


@pytest.mark.parametrize("kind", [lt.NeuralNCPD, lt.NeuralNMF])
@pytest.mark.parametrize("every", [20, 50])
def test_an_interrupted_run_resumes_exactly(fit, tmp_path, kind, every):
    def die(trainer, *_):
        if trainer.global_step == 53:
            raise RuntimeError("killed")

    saver = ModelCheckpoint(tmp_path, **({} if every == 50 else {"every_n_train_steps": every}))
    with pytest.raises(RuntimeError, match="killed"):
        fit(
            kind,
            max_steps=60,
            min_steps=60,
            enable_checkpointing=True,
            callbacks=[saver, LambdaCallback(on_train_batch_end=die)],
        )
    saved = kind.load_from_checkpoint(saver.best_model_path)
    assert saved.relative_errors()[2] == pytest.approx(
        relative_error(values(), saved.reconstruct(2)), abs=1e-6
    )
    resumed, unbroken = (
        fit(kind, seed=1, max_steps=60, min_steps=60, ckpt_path=saver.best_model_path),
        fit(kind, max_steps=60, min_steps=60),
    )
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_a_checkpoint_resumes_in_another_precision_but_not_with_other_ranks(fit, make_trainer, tmp_path):
    first = fit(precision="64-true", enable_checkpointing=True)
    (path,) = tmp_path.glob("checkpoints/*.ckpt")
    assert sum(fit(ckpt_path=path, max_steps=30).relative_errors()) < sum(first.relative_errors())
    with pytest.raises(ValueError, match=r"ranks=\[5, 3, 2\]"):
        make_trainer(max_steps=30).fit(lt.NeuralNCPD(), lt.TensorDataModule(values()), ckpt_path=path)


def test_the_schedule_counts_optimiser_steps_under_accumulation(fit):
    plain, accumulated = fit(), fit(accumulate_grad_batches=2)
    assert accumulated.trainer.optimizers[0].param_groups[0]["lr"] == 0
    torch.testing.assert_close(list(accumulated.parameters()), list(plain.parameters()))


def test_clipping_works_under_mixed_precision(fit):
    clipped = fit(gradient_clip_val=1e-4, precision="bf16-mixed")
    assert torch.stack([p.grad.norm() for p in clipped.hierarchy.parameters()]).norm() < 1.01e-4
    assert all(parameter.min() >= 0 for parameter in clipped.parameters())


@pytest.mark.parametrize(
    ("flags", "steps"),
    [
        ({"fast_dev_run": True}, 1),
        ({"overfit_batches": 1}, 10),
        ({"max_steps": -1, "max_epochs": 1, "min_steps": 50}, 50),
        ({"max_steps": -1, "max_time": {"seconds": 0}}, 0),
        (
            {
                "max_steps": 500,
                "min_steps": 100,
                "callbacks": [EarlyStopping("train/error_1", min_delta=1, patience=1)],
            },
            100,
        ),
    ],
)
def test_any_way_of_stopping_leaves_a_usable_model(fit, flags, steps):
    model = fit(**flags)
    assert model.trainer.global_step == steps
    error = relative_error(values(), model.reconstruct(1))
    assert model.relative_errors()[1] == pytest.approx(error, abs=1e-5)


@pytest.mark.parametrize("kind", [lt.NeuralNCPD, lt.NeuralNMF])
def test_a_converged_fit_stops_unless_min_steps_holds_it(fit, kind):
    stopped, whole = fit(kind, max_steps=120), fit(kind, max_steps=120, min_steps=120)
    assert stopped.trainer.global_step < whole.trainer.global_step == 120
    assert sum(stopped.relative_errors()) < sum(whole.relative_errors()) + 0.002


def test_a_run_that_never_improves_says_so_and_the_papers_recipe_does_not(make_trainer):
    recipe = yaml.safe_load((Path(__file__).parents[3] / "recipes/paper/ncpd_synthetic.yaml").read_text())
    errors = []
    for change, expected in (
        ({"learning_rate": 50}, pytest.warns(NoImprovementWarning)),
        ({}, nullcontext()),
    ):
        torch.manual_seed(0)
        model = lt.NeuralNCPD(**recipe["model"]["init_args"] | change)
        with warnings.catch_warnings(action="error", category=NoImprovementWarning), expected:
            make_trainer(max_steps=60).fit(model, lt.SyntheticTensorDataModule())
        errors.append(sum(model.relative_errors()))
    assert errors[1] < errors[0] - 0.002


def test_a_start_that_is_already_the_best_fit_draws_no_warning(make_trainer):
    values = torch.eye(4).diag_embed() * torch.tensor([4, 3, 2, 1])
    model = lt.NeuralNCPD((4, 2))
    with warnings.catch_warnings(action="error", category=NoImprovementWarning):
        make_trainer(max_steps=60, min_steps=60).fit(model, lt.TensorDataModule(values))
    assert model.relative_errors() == pytest.approx([0, (5 / 30) ** 0.5], abs=1e-3)


def test_lr_find_is_refused_and_the_trainer_still_fits(make_trainer):
    trainer, model, data = make_trainer(max_steps=3), lt.NeuralNCPD((3, 2)), lt.TensorDataModule(values())
    with pytest.raises(ValueError, match="does not apply to NeuralNCPD"):
        Tuner(trainer).lr_find(model, datamodule=data)
    trainer.fit(model, data)
    assert trainer.global_step == 3


def test_loggers_and_a_monitor_see_each_levels_error(fit, tmp_path):
    loggers, saver = (
        [CSVLogger(tmp_path / "a"), TensorBoardLogger(tmp_path / "b")],
        ModelCheckpoint(monitor="train/error_2"),
    )
    model = fit(logger=loggers, log_every_n_steps=5, enable_checkpointing=True, callbacks=[saver])
    errors, table = model.relative_errors(), pd.read_csv(f"{loggers[0].log_dir}/metrics.csv")
    assert table.filter(like="error_").iloc[-1].tolist() == pytest.approx(errors)
    assert table["step"][table["train/loss"].notna()].tolist() == [4, 9]
    assert EventAccumulator(loggers[1].log_dir).Reload().Scalars("train/error_1")[-1].value == pytest.approx(
        errors[1]
    )
    assert float(saver.best_model_score) == pytest.approx(errors[2])


# One script, since a new process costs more than all its fits. Forked workers hand their result back.
TWO_PROCESSES = """
import functools, gc, json, pathlib, torch, lightning_topics as lt
import torch._dynamo  # which each worker's optimiser would import again
from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import LambdaCallback

values = torch.rand(6, 7, 12, generator=torch.Generator().manual_seed(0), dtype=torch.float64) ** 6
values[values < 0.01] = 0

def fit(name, kind, form, val_fraction, strategy="auto", devices=1):
    def seed(trainer, *_, **__):
        torch.manual_seed(trainer.global_rank)

    def record(trainer, model):
        tensor = model.placed(data.splits["train"])
        tensor = getattr(tensor, "_values", tensor)
        result = {"errors": model.relative_errors(), "words": model.factors(1)[2].tolist()}
        result["held"] = getattr(tensor, "_part", tensor).squared_norm
        pathlib.Path(f"{name}-{devices}-{trainer.global_rank}.json").write_text(json.dumps(result))

    model, data = kind((5, 3, 2), starts=2), lt.TensorDataModule(form, val_fraction=val_fraction)
    Trainer(
        max_steps=10, precision="64-true", accelerator="cpu", strategy=strategy, devices=devices,
        logger=False, enable_progress_bar=False,
        callbacks=[LambdaCallback(setup=seed, on_train_end=record)],
    ).fit(model, data)
    return model

cases = {
    "dense": (lt.NeuralNCPD, values, 0),
    "sparse": (lt.NeuralNCPD, (values * (values > 0.4)).where(values < 0.9, torch.nan).to_sparse(), 0.1),
    "poisson": (functools.partial(lt.NeuralNCPD, loss="poisson"), values.to_sparse(), 0.1),
    "matrix": (lt.NeuralNMF, values.to_sparse(), 0),
}
gc.freeze()  # or a worker's first collection copies all that it shares
forked = {name: fit(name, *case, "ddp_fork", 2) for name, case in cases.items()}
for name, case in cases.items():
    alone = fit(name, *case)
    torch.testing.assert_close(forked[name].reconstruct(2), alone.reconstruct(2), atol=1e-5, rtol=0)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_two_processes_share_the_entries_and_give_one_processs_result(tmp_path):
    (tmp_path / "run.py").write_text(TWO_PROCESSES)
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else None
    done = subprocess.run(
        [sys.executable, "run.py"], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr[-3000:]
    for name in ("dense", "sparse", "poisson", "matrix"):
        alone, first, second = (
            json.loads((tmp_path / f"{name}-{run}.json").read_text()) for run in ("1-0", "2-0", "2-1")
        )
        assert (first["errors"], first["words"]) == (second["errors"], second["words"])
        assert first["errors"] == pytest.approx(alone["errors"], abs=1e-7)
        assert 0.3 < first["held"] < 0.7 and first["held"] + second["held"] == pytest.approx(1)


@pytest.mark.cuda
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("precision", ["64-true", "32-true", "16-mixed"])
def test_cuda_agrees_with_cpu(fit, sparse, precision):
    on_gpu = fit(sparse=sparse, precision=precision, accelerator="cuda", devices=1, max_steps=100)
    assert on_gpu.relative_errors() == pytest.approx(fit(max_steps=100).relative_errors(), abs=5e-3)


@pytest.mark.cuda
@pytest.mark.parametrize("sparse", [False, True])
def test_a_step_does_not_wait_for_the_gpu(fit, sparse):
    def watch(trainer, *_):
        torch.cuda.set_sync_debug_mode("error" if 2 <= trainer.global_step < 8 else "default")

    try:
        model = fit(
            sparse=sparse,
            accelerator="cuda",
            devices=1,
            callbacks=[LambdaCallback(on_train_batch_start=watch)],
        )
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert model.trainer.global_step == 10
