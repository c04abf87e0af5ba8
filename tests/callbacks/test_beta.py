import pytest
import torch
from lightning.pytorch import Callback

from lightning_topics import BetaWarmStart, ContrastiveNTM
from tests.corpora import planted_data
from tests.dense import dense_terms


class Betas(Callback):
    def __init__(self):
        self.seen = []

    def on_before_optimizer_step(self, trainer, model, optimizer):
        self.seen.append(model.beta)


def warm_starts(trainer):
    return [callback for callback in trainer.callbacks if isinstance(callback, BetaWarmStart)]


@pytest.mark.parametrize("accumulate", [1, 2])
def test_it_is_on_by_default_and_draws_the_triangle(make_trainer, accumulate):
    betas = Betas()
    trainer = make_trainer(max_steps=8, accumulate_grad_batches=accumulate, callbacks=[betas])
    trainer.fit(ContrastiveNTM(4), planted_data())
    (callback,) = warm_starts(trainer)
    assert [beta - callback.beta0 for beta in betas.seen] == pytest.approx(
        [n / 8 for n in (0, 1, 2, 3, 4, 3, 2, 1)]
    )
    assert float(trainer.callback_metrics["train/beta"]) == pytest.approx(betas.seen[-1])


def test_the_estimate_is_the_mean_ratio_of_algorithm_1(make_trainer):
    data, start = planted_data(), ContrastiveNTM(4)
    start.prepare(data, seed=5)
    noise = start.encoder.draw_noise(160, torch.Generator().manual_seed(5))
    with torch.no_grad():
        z, positive, negative = dense_terms(start, torch.tensor(data.counts("train").toarray()), noise)[1]
    trainer = make_trainer(max_steps=1)
    trainer.fit(ContrastiveNTM(4, seed=5), data)
    expected = ((z * positive).sum(1) / (z * negative).sum(1)).mean()
    assert warm_starts(trainer)[0].beta0 == pytest.approx(float(expected), rel=1e-4)


def test_the_users_own_takes_its_place(make_trainer):
    class Constant(BetaWarmStart):
        def beta_at(self, step, total):
            return self.beta0

    for own, expected in ((BetaWarmStart(beta0=3.0), [3, 3.5]), (Constant(beta0=2.0), [2, 2])):
        betas = Betas()
        trainer = make_trainer(max_steps=2, callbacks=[own, betas])
        trainer.fit(ContrastiveNTM(4), planted_data())
        assert warm_starts(trainer) == [own]
        assert betas.seen == expected
