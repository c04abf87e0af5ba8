"""What a researcher writes is what trains, and what is logged. Anything that cannot count is refused."""

import inspect
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from lightning.pytorch.loggers import CSVLogger

import lightning_topics as lt
from lightning_topics.functional.views import View
from lightning_topics.storage.arguments import revived
from lightning_topics.training import fit_quietly
from tests.corpora import PAPER, same_weights
from tests.stored import TABLE


@dataclass(frozen=True)
class Entropy(lt.LossTerm):
    weight: float = 5.0

    def __call__(self, step):
        return torch.special.entr(step.proportions.clamp_min(1e-9)).sum(1)


@dataclass(frozen=True)
class FirstWord(lt.ViewSampler):
    negative: float | None = 0.0

    def __call__(self, inputs):
        first = inputs.documents.offsets[:-1, None]
        views = [View(first, torch.full(first.shape, count or 0.0)) for count in (9.0, self.negative)]
        return views[0], None if self.negative is None else views[1]


CHANGES = {
    "num_topics": 3,
    "contrastive_weight": 30.0,
    "sampler": lt.ZeroSampler(1),
    "contrast": lt.PairContrast(0.3),
    "terms": [Entropy(0.5)],
    "initialiser": lt.RandomStart(),
    "encoder_input": lt.CountInput(),
    "hidden_size": 7,
    "dropout": 0.5,
    "alpha": 0.02,
    "damp_counts": False,
    "overlap_weight": 1.0,
    "topic_prior": 9.0,
    "decoder_batch_norm": True,
    "batch_norm_momentum": 0.9,
    "batch_norm_eps": 0.5,
    "label_weight": 0.1,
    "encode_labels": True,
    "interactions": True,
    "learning_rate": 0.1,
    "decoder_rate": 1.0,
    "adam_beta1": 0.2,
    "decay_learning_rate": False,
    "ranking": "weight",
    "shares": lt.EncoderShares(),
    "codebook": {"Fruit": ["apple"]},
    "seed": 1,
    "noise": 0.7,
    "mmd_weight": 30.0,
    "kernel_time": 0.1,
    "critic_steps": 1,
    "clip": 0.5,
}
# Scholar's arguments are ContrastiveNTM's too. BAT has tests of its own, with a teacher.
ARGUMENTS = [
    (lt.ContrastiveNTM if kind is lt.Scholar else kind, name)
    for kind in (lt.ContrastiveClusters, lt.ContrastiveNTM, lt.Scholar, lt.GaussianNTM, lt.WLDA, lt.BATM)
    for name in inspect.signature(kind).parameters
    if name not in ("kwargs", "distillation")
]


@cache
def data(labelled=False):
    columns = {"label_column": "theme", "topic_covariates": ["desk"]} if labelled else {}
    return lt.TextDataModule(TABLE, val_fraction=0, **columns)


def fitted(kind, labelled=False, callbacks=(), **arguments):
    model = kind(**{"num_topics": 4, "seed": 0} | arguments)
    fit_quietly(model, data(labelled), max_steps=6, accelerator="cpu", callbacks=list(callbacks))
    return model


def outcome(model):
    parts = *model.parameters(), model.word_scores(), model.transform(TABLE)
    return torch.cat([part.detach().flatten() for part in parts])


def differ(first, second):
    """By more than rounding, or than Adam's ε."""
    return first.shape != second.shape or bool((first - second).abs().max() > 1e-4)


@cache
def usual(kind):
    own = {"terms": [Entropy()]} if kind is lt.ContrastiveClusters else {}
    return own, outcome(fitted(kind, kind is lt.ContrastiveNTM, **own))


@pytest.mark.parametrize(("kind", "name"), list(dict.fromkeys(ARGUMENTS)))
def test_changing_any_argument_changes_the_fit(kind, name):
    own, before = usual(kind)
    assert differ(outcome(fitted(kind, kind is lt.ContrastiveNTM, **own | {name: CHANGES[name]})), before)


@pytest.mark.parametrize("kind", [lt.ContrastiveNTM, lt.ContrastiveClusters])
def test_beta_and_the_negative_view_reach_the_weights(kind):
    def weights(beta, negative):
        parts = {"sampler": FirstWord(negative), "contrast": lt.PairContrast()}
        return outcome(fitted(kind, callbacks=[lt.ConstantBeta(beta)], **parts))

    first = weights(1.0, 0.0)
    assert differ(first, weights(0.01, 0.0))
    assert differ(first, weights(1.0, 30.0))


def test_a_sampler_needs_no_negative_view_for_the_batch_contrast():
    model = fitted(lt.ContrastiveClusters, sampler=FirstWord(None))
    assert differ(outcome(model), outcome(fitted(lt.ContrastiveClusters, contrastive_weight=0)))


@pytest.mark.parametrize(
    ("kind", "arguments", "message"),
    [
        (lt.ContrastiveClusters, {"callbacks": [lt.BetaWarmStart()]}, "BetaWarmStart has no effect"),
        (lt.ContrastiveClusters, {"contrastive_weight": 10}, "`contrastive_weight` has no effect"),
        (lt.ContrastiveClusters, {"contrastive_weight": 0, "learning_rate": 1}, "`learning_rate` has no"),
        (lt.ContrastiveClusters, {"initialiser": lt.AssociationStart()}, "AssociationStart has no effect"),
        (lt.ContrastiveClusters, {"sampler": FirstWord()}, "negative view of FirstWord has no effect"),
        (lt.ContrastiveClusters, {"terms": [lt.BAT()]}, "BAT teaches a decoder"),
        (lt.ContrastiveClusters, {"labelled": True}, "uses no labels"),
        (lt.ContrastiveNTM, {"sampler": FirstWord(None)}, "PairContrast needs one"),
        (lt.ContrastiveNTM, {"contrastive_weight": 0, "sampler": lt.WordSampler(2)}, "`sampler` has no"),
        (lt.ContrastiveNTM, {"contrastive_weight": 0, "callbacks": [lt.ConstantBeta()]}, "has no β"),
        (lt.ContrastiveNTM, {"contrast": lt.NegativeOnly(), "callbacks": [lt.ConstantBeta()]}, "has no β"),
        (lt.ContrastiveNTM, {"encode_labels": True}, "`encode_labels` has no effect"),
        (lt.WLDA, {"initialiser": lt.SingularStart()}, "SingularStart has no effect"),
        (lt.WLDA, {"mmd_weight": 0, "kernel_time": 2}, "`kernel_time` has no effect"),
    ],
)
def test_what_can_have_no_effect_is_refused(kind, arguments, message):
    with pytest.raises(lt.InputError, match=message):
        fitted(kind, **arguments)


@pytest.mark.parametrize("arguments", [{"split_seed": 1, "val_fraction": 0}, {"missing": [-99]}])
def test_an_idle_argument_of_the_data_is_refused(arguments):
    with pytest.raises(lt.InputError, match=f"`{next(iter(arguments))}` has no effect"):
        lt.TextDataModule(TABLE, **arguments)


def test_the_automatic_budget_overrides_no_max_epochs_but_its_own(make_trainer):
    with pytest.raises(lt.InputError, match="`max_epochs` has no effect"):
        make_trainer(max_epochs=3, callbacks=[lt.AutomaticBudget()]).fit(lt.WLDA(4), data())
    trainer = make_trainer(max_steps=1, callbacks=[lt.AutomaticBudget()])
    for _ in range(2):
        trainer.fit(lt.WLDA(4), data())
    assert trainer.max_epochs > 3


def test_a_model_that_had_terms_of_its_own_loads_without_them(tmp_path):
    model, path = lt.ContrastiveClusters(4, contrastive_weight=2, terms=[Entropy()]), tmp_path / "model.ckpt"
    fit_quietly(model, data(), max_steps=1).save_checkpoint(path)
    assert lt.ContrastiveClusters.load_from_checkpoint(path).transform(TABLE).equal(model.transform(TABLE))


def test_the_estimator_names_the_model_that_takes_an_argument():
    with pytest.raises(lt.InputError, match=r"no argument `dropout`.*model=ContrastiveNTM"):
        lt.TopicModel(4, model_args={"dropout": 0.1}).fit(TABLE["text"])
    labelled = lt.TopicModel(4, max_epochs=1, text_args={"label_column": "theme"}).fit(TABLE)
    assert type(labelled.model_) is lt.ContrastiveNTM


@pytest.mark.parametrize("kind", [lt.ContrastiveNTM, lt.ContrastiveClusters])
def test_the_logged_arguments_alone_repeat_the_fit(kind, tmp_path):
    model, logger = kind(1, codebook={"Fruit": ["apple"]}), CSVLogger(tmp_path, "", "")
    fit_quietly(model, data(), max_steps=3, logger=logger)
    logged = yaml.safe_load((tmp_path / "hparams.yaml").read_text())
    assert (logged["num_topics"], revived(logged["contrast"])) == (len(model.top_words()), model.contrast)
    assert ("train/beta" in pd.read_csv(tmp_path / "metrics.csv")) == (kind is lt.ContrastiveNTM)
    fit_quietly(again := kind(**revived(logged)), data(), max_steps=3)
    assert same_weights(again, model)


def test_a_resumed_run_records_the_learning_rate_that_it_goes_on_with(make_trainer, tmp_path):
    path = tmp_path / "model.ckpt"
    fit_quietly(lt.ContrastiveNTM(4, learning_rate=0.1), data(), max_steps=1).save_checkpoint(path)
    make_trainer(max_steps=2).fit(model := lt.ContrastiveNTM(4), data(), ckpt_path=path)
    assert model.hparams_initial["learning_rate"] == 0.1
    with pytest.raises(lt.InputError, match=r"`learning_rate` has no effect .* keeps the checkpoint.s 0\.1"):
        make_trainer(max_steps=2).fit(lt.ContrastiveNTM(4, learning_rate=0.5), data(), ckpt_path=path)
    with pytest.raises(lt.InputError, match="`seed` has no effect"):
        make_trainer(max_steps=2).fit(lt.ContrastiveNTM(4, seed=model.seed + 1), data(), ckpt_path=path)


def test_the_published_settings():
    changes = {"20ng": {}, "IMDb": {"learning_rate": 0.001}, "wikitext": {"alpha": 0.01}}
    for corpus, own in changes.items():
        assert (
            lt.ContrastiveNTM.published(corpus, 200).hparams == lt.ContrastiveNTM(200, **PAPER | own).hparams
        )
    assert lt.ContrastiveNTM.published("20ng", dropout=0.0).hparams["dropout"] == 0


class Shouting(lt.ContrastiveClusters):
    """Puts a text in topic 0 if it holds "!", which only its own input can tell it."""

    def document_inputs(self, data, device):
        return {"shouts": np.array(["!" in text for chunk in data.text_chunks() for text in chunk])}

    def proportions(self, documents):
        return torch.eye(self.num_topics).to(self.bag.idf)[1 - documents.inputs["shouts"].long()]


def test_a_models_own_inputs_reach_validation_prediction_and_transform(make_trainer, tmp_path):
    texts, expected, path = ["apple, pear!", "apple, pear"], [[1, 0], [0, 1]], tmp_path / "model.ckpt"
    model, trainer = (
        Shouting(2, shares=lt.EncoderShares()),
        make_trainer(max_steps=1, callbacks=[lt.TopicTable()]),
    )
    trainer.fit(model, lt.TextDataModule(TABLE))
    trainer.save_checkpoint(path)
    assert Shouting.load_from_checkpoint(path).transform(texts).tolist() == expected
    assert (
        make_trainer().predict(Shouting(2), lt.TextDataModule(texts), ckpt_path=path)[0].tolist() == expected
    )
    estimator = lt.TopicModel(2, model=Shouting, model_args={"shares": lt.EncoderShares()}, max_epochs=1)
    assert estimator.fit(TABLE["text"]).transform(texts).tolist() == expected
    with pytest.raises(lt.InputError, match="Give it texts"):
        model.transform(model.schema.count(texts))
