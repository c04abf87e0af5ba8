"""Every argument of a hierarchy's model changes its fit, or is refused."""

import inspect
from functools import partial

import pytest
import torch

import lightning_topics as lt
from lightning_topics.errors import InputError
from lightning_topics.training import fit_quietly

VALUES = torch.poisson(torch.full((5, 6, 7), 2.0), torch.Generator().manual_seed(0))
KINDS = [lt.NeuralNCPD, lt.StandardNCPD, lt.StandardHNCPD, lt.HNTF, lt.StandardHNMF, lt.NeuralNMF]
OTHER = {
    "starts": 2,
    "seed": 1,
    "mode": 1,
    "learning_rate": 0.01,
    "schedule": "constant",
    "volume_penalty": 0.1,
    "loss": "poisson",
}
IDLE = {
    ("NeuralNCPD", (3,)): {"learning_rate", "schedule", "volume_penalty"},
    ("NeuralNCPD", (3, 1)): {"volume_penalty"},
    ("HNTF", (3,)): {"mode"},
}


def weights(kind, ranks, **arguments):
    model = kind(ranks, **{"starts": 1} | arguments)
    fit_quietly(model, lt.TensorDataModule(VALUES), max_steps=3)
    return [tensor.tolist() for name, tensor in model.state_dict().items() if name != "_extra_state"]


@pytest.mark.parametrize(
    ("kind", "ranks"),
    [*((kind, ranks) for kind in KINDS for ranks in ((3,), (3, 2))), (lt.NeuralNCPD, (3, 1))],
)
def test_changing_any_argument_changes_the_fit_or_is_refused(kind, ranks):
    fit = partial(weights, kind, ranks, seed=0)
    usual = fit()
    for name in inspect.signature(kind).parameters.keys() - {"ranks"}:
        if name in IDLE.get((kind.__name__, ranks), ()):
            with pytest.raises(InputError, match=f"`{name}` has no effect"):
                fit(**{name: OTHER[name]})
        else:
            assert fit(**{name: OTHER[name]}) != usual, name


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_stands_for_torchs_and_leaves_that_alone(kind):
    torch.manual_seed(7)
    unseeded, state = weights(kind, (3, 2)), torch.get_rng_state()
    assert weights(kind, (3, 2), seed=7) == unseeded
    assert torch.equal(torch.get_rng_state(), state)


def test_a_resumed_run_records_the_step_size_that_it_uses_and_refuses_another(make_trainer, tmp_path):
    data, first, path = lt.TensorDataModule(VALUES), make_trainer(max_steps=1), tmp_path / "a.ckpt"
    first.fit(lt.NeuralNCPD((3, 2), 1, learning_rate=0.05), data)
    first.save_checkpoint(path)
    make_trainer(max_steps=2).fit(resumed := lt.NeuralNCPD((3, 2), 1), data, ckpt_path=path)
    assert (
        resumed.hparams["learning_rate"]
        == resumed.trainer.optimizers[0].param_groups[0]["initial_lr"]
        == 0.05
    )
    with pytest.raises(InputError, match="`learning_rate` has no effect in a resumed run"):
        make_trainer(max_steps=2).fit(lt.NeuralNCPD((3, 2), 1, learning_rate=0.1), data, ckpt_path=path)


def test_a_stored_model_loads_with_arguments_that_a_new_fit_would_refuse(make_trainer, tmp_path):
    trainer = make_trainer(max_steps=1)
    trainer.fit(model := lt.NeuralNCPD([3], 1), lt.TensorDataModule(VALUES))
    model.hparams["learning_rate"] = 0.05
    trainer.save_checkpoint(tmp_path / "a.ckpt")
    assert (
        lt.NeuralNCPD.load_from_checkpoint(tmp_path / "a.ckpt").relative_errors() == model.relative_errors()
    )


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        (VALUES, {"seed": 1}),
        (VALUES, {"value_column": "n"}),
        (VALUES, {"separator": ";"}),
        (lt.SyntheticTensorDataModule(), {"names": list("abc")}),
        (lt.SyntheticTensorDataModule(), {"absent": "missing"}),
    ],
)
def test_an_idle_argument_of_the_data_is_refused(source, arguments):
    with pytest.raises(InputError, match=f"`{next(iter(arguments))}` has no effect"):
        lt.TensorDataModule(source, **arguments)


@pytest.mark.parametrize("callback", [lt.BetaWarmStart, lt.AutomaticBudget, lt.TopicTable])
def test_a_topic_models_callback_is_refused(callback, make_trainer):
    with pytest.raises(InputError):
        make_trainer(max_steps=1, callbacks=[callback()]).fit(lt.NeuralNCPD(), lt.TensorDataModule(VALUES))
