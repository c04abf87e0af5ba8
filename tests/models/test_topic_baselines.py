"""GaussianNTM, Scholar, WLDA and BATM keep ContrastiveNTM's promises."""

import numpy as np
import pytest
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

from lightning_topics import (
    BATM,
    WLDA,
    ContrastiveNTM,
    GaussianNTM,
    RandomStart,
    Scholar,
    TextDataModule,
)
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.losses import diffusion_mmd, mixture_log_probs
from lightning_topics.training import fit_quietly
from tests.corpora import planted_counts, planted_data, planted_texts, recovers_themes, same_weights

every_baseline = pytest.mark.parametrize("kind", [GaussianNTM, Scholar, WLDA, BATM])


@every_baseline
def test_defaults_recover_planted_topics_and_load_from_a_checkpoint(kind, tmp_path):
    model, data = kind(4, seed=0), TextDataModule(planted_texts())
    trainer = fit_quietly(model, data, max_epochs=20, accelerator="cpu", check_val_every_n_epoch=20)
    assert recovers_themes(model.top_words(10))
    assert trainer.callback_metrics["val/diversity"] == 1
    assert trainer.callback_metrics["val/loss"].isfinite()

    texts = [*planted_texts(8, seed=3), ""]
    shares = model.transform(texts)
    assert sorted(shares[:4].argmax(1).tolist()) == [0, 1, 2, 3]
    assert shares[:4].argmax(1).equal(shares[4:8].argmax(1))
    torch.testing.assert_close(shares[8], torch.full((4,), 0.25), atol=0.01, rtol=0)  # the planted sizes
    trainer.save_checkpoint(tmp_path / "model.ckpt")
    loaded = kind.load_from_checkpoint(tmp_path / "model.ckpt")
    torch.testing.assert_close(torch.cat([loaded.transform(text) for text in texts]), shares)
    assert loaded.training
    assert same_weights(loaded, model)


@every_baseline
def test_training_itself_finds_the_themes_from_random_weights(kind):
    model = kind(8, initialiser=RandomStart(), learning_rate=0.01, seed=0)
    fit_quietly(model, planted_data(0), max_epochs=100 if kind is BATM else 40, accelerator="cpu")
    themes = model.top_word_indices(5) // 10
    assert len(themes[(themes == themes[:, :1]).all(1), 0].unique()) == 4


@every_baseline
def test_resuming_is_exact(kind, make_trainer, tmp_path):
    unbroken, resumed = kind(4, seed=0), kind(4)
    every = ModelCheckpoint(tmp_path, "{step}", every_n_train_steps=7, save_top_k=-1)
    make_trainer(max_epochs=3, callbacks=[every], enable_checkpointing=True).fit(unbroken, planted_data(0))
    make_trainer(max_epochs=3).fit(resumed, planted_data(0), ckpt_path=tmp_path / "step=7.ckpt")
    assert same_weights(resumed, unbroken)


def test_scholar_is_the_contrastive_model_without_its_term():
    models = Scholar(4, seed=0), ContrastiveNTM(4, contrastive_weight=0, seed=0)
    for model in models:
        fit_quietly(model, planted_data(0), max_epochs=2, accelerator="cpu")
    assert same_weights(*models)


def test_batms_critic_takes_five_steps_for_each_of_the_generators():
    model = BATM(4)
    (optimizer,) = fit_quietly(model, planted_data(0), max_steps=11, accelerator="cpu").optimizers
    steps = [
        optimizer.state[part.first.weight]["step"] for part in (model.critic, model.generator, model.encoder)
    ]
    assert steps == [11, 2, 2]


def test_the_mixture_and_the_mmd_follow_their_equations():
    rng, counts = np.random.default_rng(0), planted_counts(6)
    (z, other), weights = rng.dirichlet([0.5] * 3, (2, 6)), rng.normal(size=(3, 40))
    topics = np.exp(weights) / np.exp(weights).sum(1, keepdims=True)
    found = mixture_log_probs(
        torch.tensor(z), torch.tensor(weights), torch.zeros(40), Documents.from_csr(counts)
    )
    np.testing.assert_allclose(found, np.log(z @ topics)[counts.nonzero()])

    def mean_kernel(left, right):
        pairs = [
            (a, b) for i, a in enumerate(left) for j, b in enumerate(right) if left is not right or i != j
        ]
        return np.mean([np.exp(-(np.arccos(np.sqrt(a * b).sum()) ** 2) / 0.3) for a, b in pairs])

    expected = mean_kernel(z, z) + mean_kernel(other, other) - 2 * mean_kernel(z, other)
    assert float(diffusion_mmd(torch.tensor(z), torch.tensor(other), 0.3)) == pytest.approx(expected)
