"""The Trainer's flags, on a topic model in one process."""

import json

import pandas as pd
import pytest
import torch
from lightning.pytorch import Callback
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger

from lightning_topics import WLDA, AutomaticBudget, ContrastiveClusters, ContrastiveNTM
from tests.corpora import PAPER, planted_data, recovers_themes, same_weights
from tests.oracles import npmi_by_sets


class KilledError(Exception):
    pass


class KillAt(Callback):
    def __init__(self, step):
        self.step = step

    def on_train_batch_start(self, trainer, *_):
        if trainer.global_step == self.step:
            raise KilledError


class Watch(Callback):
    def __init__(self):
        self.rates, self.dtypes = [], set()

    def on_before_optimizer_step(self, trainer, model, optimizer):
        self.rates.append(optimizer.param_groups[0]["lr"])

    def on_train_batch_end(self, trainer, model, outputs, *_):
        self.dtypes |= {term.dtype for term in outputs["terms"].values() if torch.is_tensor(term)}


def test_without_val_nothing_is_validated(make_trainer):
    model, trainer = ContrastiveClusters(4), make_trainer(max_epochs=1)
    trainer.fit(model, planted_data(0))
    assert {name.split("/")[0] for name in trainer.callback_metrics} == {"train"}
    with pytest.raises(ValueError, match="no validation documents"):
        trainer.validate(model, planted_data(0))


@pytest.mark.parametrize(
    ("accelerator", "precision", "dtype"),
    [
        ("cpu", "32-true", torch.float32),
        ("cpu", "64-true", torch.float64),
        ("cpu", "bf16-mixed", torch.float32),
        pytest.param("gpu", "32-true", torch.float32, marks=pytest.mark.cuda),
        pytest.param("gpu", "16-mixed", torch.float32, marks=pytest.mark.cuda),
        pytest.param("gpu", "bf16-mixed", torch.float32, marks=pytest.mark.cuda),
    ],
)
@pytest.mark.parametrize("clip", [None, 1.0])
def test_each_precision_trains_with_full_precision_losses(
    make_trainer, tmp_path, accelerator, precision, dtype, clip
):
    model, watch, data = ContrastiveNTM(4, seed=0, decoder_batch_norm=bool(clip)), Watch(), planted_data(601)
    trainer = make_trainer(
        max_epochs=3,
        accelerator=accelerator,
        devices=1,
        precision=precision,
        gradient_clip_val=clip,
        callbacks=[watch],
    )
    trainer.fit(model, data)
    assert recovers_themes(model.top_words(10))
    assert watch.dtypes == {dtype}
    expected = npmi_by_sets(model.top_word_indices(10).tolist(), data.counts("val").toarray()).mean()
    assert float(trainer.callback_metrics["val/npmi"]) == pytest.approx(expected, abs=1e-6)
    trainer.save_checkpoint(tmp_path / "model.ckpt")
    assert same_weights(ContrastiveNTM.load_from_checkpoint(tmp_path / "model.ckpt"), model)


def test_half_precision_weights_are_refused_with_the_fix(make_trainer):
    with pytest.raises(ValueError, match="bf16-mixed"):
        make_trainer(max_epochs=1, precision="bf16-true").fit(ContrastiveClusters(4), planted_data())


@pytest.mark.parametrize(
    ("flags", "steps"),
    [
        ({"max_steps": 13}, 13),
        ({"max_epochs": 4, "accumulate_grad_batches": 2}, 12),
        ({"max_epochs": 4, "limit_train_batches": 3}, 12),
        ({"max_epochs": -1, "max_steps": 12, "accumulate_grad_batches": 3}, 12),
    ],
)
def test_schedules_count_optimiser_steps(make_trainer, flags, steps):
    watch = Watch()
    make_trainer(callbacks=[watch], **flags).fit(ContrastiveClusters(4), planted_data(0, batch_size=32))
    assert len(watch.rates) == steps
    assert watch.rates[-1] == pytest.approx(0.03 / steps / 0.95)


def test_a_run_with_no_length_is_refused(make_trainer):
    with pytest.raises(ValueError, match="max_epochs or max_steps"):
        make_trainer(max_epochs=-1).fit(ContrastiveClusters(4), planted_data())


def test_max_time_alone_stops_an_automatic_budget(make_trainer):
    trainer = make_trainer(max_time={"milliseconds": 50})
    trainer.fit(ContrastiveClusters(4), planted_data())
    assert trainer.max_epochs == 25
    assert trainer.should_stop


@pytest.mark.parametrize(("kind", "epochs"), [(ContrastiveClusters, 3), (ContrastiveNTM, 4), (WLDA, 13)])
def test_the_automatic_budget_counts_optimiser_steps(make_trainer, kind, epochs):
    trainer = make_trainer(max_epochs=-1, accumulate_grad_batches=2, callbacks=[AutomaticBudget(), KillAt(0)])
    with pytest.raises(KilledError):
        trainer.fit(kind(4), planted_data(batch_size=2))
    assert trainer.max_epochs == epochs  # 40 steps an epoch


def test_fast_dev_run(make_trainer):
    trainer = make_trainer(fast_dev_run=True)
    trainer.fit(ContrastiveClusters(4), planted_data())
    assert trainer.global_step == 1
    assert "val/npmi" in trainer.callback_metrics


def test_early_stopping_and_checkpoints_monitor_npmi(make_trainer, tmp_path):
    best = ModelCheckpoint(tmp_path, monitor="val/npmi", mode="max")
    stop = EarlyStopping("val/npmi", mode="max", patience=1, min_delta=0.5)
    trainer = make_trainer(max_epochs=20, callbacks=[best, stop], enable_checkpointing=True)
    trainer.fit(ContrastiveClusters(4), planted_data())
    assert trainer.current_epoch == 2
    (scores,) = make_trainer().validate(
        ContrastiveClusters(4), planted_data(), best.best_model_path, verbose=False
    )
    assert scores["val/npmi"] == pytest.approx(float(best.best_model_score))


def test_loader_workers_change_nothing(make_trainer):
    models = [ContrastiveNTM(4, seed=0) for _ in range(2)]
    for workers, model in enumerate(models):
        make_trainer(max_epochs=2).fit(model, planted_data(num_workers=2 * workers))
    assert same_weights(*models)


def test_the_csv_and_tensorboard_loggers_get_every_value(make_trainer, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    table, board = CSVLogger(tmp_path, "csv"), TensorBoardLogger(tmp_path, "board")
    make_trainer(max_epochs=2, logger=[table, board], log_every_n_steps=2).fit(
        ContrastiveNTM(4), planted_data()
    )
    names = {f"train/{name}" for name in ("loss", "reconstruction", "kl", "contrastive", "overlap", "beta")}
    names |= {f"val/{name}" for name in ("npmi", "npmi_strict", "diversity", "loss")}
    logged = pd.read_csv(f"{table.log_dir}/metrics.csv")
    assert names <= set(logged)
    assert logged.dropna(subset="train/loss")["step"].tolist() == [1, 3, 4, 5, 7, 9]
    assert names <= set(EventAccumulator(board.log_dir).Reload().Tags()["scalars"])


@pytest.mark.parametrize(
    ("flags", "saving", "killed_at", "settings"),
    [
        ({"max_epochs": 4}, {}, 12, {}),
        ({"max_epochs": 4}, {}, 12, PAPER),
        ({"max_epochs": 4, "limit_val_batches": 0}, {}, 12, {}),
        ({"max_epochs": 4}, {"every_n_train_steps": 1}, 7, {}),
        ({"max_epochs": 4}, {"every_n_train_steps": 5}, 12, {}),
        ({"max_epochs": 4, "val_check_interval": 2}, {}, 8, {}),
        ({"max_steps": 18}, {}, 12, {}),
        ({"max_steps": 18, "limit_val_batches": 0}, {}, 12, {}),
        ({"max_steps": 18}, {"every_n_train_steps": 4}, 9, {}),
        ({"max_epochs": 4, "accumulate_grad_batches": 2}, {"every_n_train_steps": 2}, 5, {}),
    ],
    ids=lambda value: json.dumps(value) if value is not PAPER else "paper",
)
def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(
    make_trainer, tmp_path, flags, saving, killed_at, settings
):
    unbroken = ContrastiveNTM(4, seed=7, **settings)
    make_trainer(**flags).fit(unbroken, planted_data(batch_size=32))
    checkpoint = ModelCheckpoint(tmp_path, **saving)
    trainer = make_trainer(callbacks=[checkpoint, KillAt(killed_at)], enable_checkpointing=True, **flags)
    with pytest.raises(KilledError):
        trainer.fit(ContrastiveNTM(4, seed=7, **settings), planted_data(batch_size=32))
    resumed = ContrastiveNTM(4, **settings)  # the seed comes from the checkpoint
    make_trainer(**flags).fit(resumed, planted_data(batch_size=32), ckpt_path=checkpoint.best_model_path)
    assert same_weights(resumed, unbroken)
