import io
import sys
from dataclasses import dataclass

import numpy as np
import pytest
import torch

from lightning_topics import (
    ContrastiveNTM,
    CountInput,
    NeuralNCPD,
    PairContrast,
    TextDataModule,
    WordSampler,
)
from lightning_topics.models.checkpoint import stored_class
from lightning_topics.training import fit_quietly
from tests.corpora import PAPER, planted_texts, same_weights

TEXTS = ["Apple and PEAR", "violin", ""]


@dataclass(frozen=True)
class OwnSampler(WordSampler):
    pass


@dataclass(frozen=True)
class RootInput(CountInput):
    def values(self, counts, idf):
        return counts.sqrt()


def saved(path, data=None, **arguments):
    model = ContrastiveNTM(np.int64(4), **arguments)
    fit_quietly(
        model, data or TextDataModule(planted_texts()), max_epochs=1, accelerator="cpu"
    ).save_checkpoint(path)
    return model


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.ckpt"
    saved(path)
    return path


def edited(checkpoint, path, change):
    content = torch.load(checkpoint, weights_only=True)
    change(content)
    torch.save(content, path)
    return path


@pytest.mark.parametrize(
    "arguments", [PAPER, {"sampler": WordSampler(3), "contrast": PairContrast(np.float64(0.5))}]
)
def test_a_checkpoint_alone_gives_the_same_model(tmp_path, arguments):
    model = saved(tmp_path / "model.ckpt", TextDataModule(planted_texts(), stop_words=["plum"]), **arguments)
    content = torch.load(tmp_path / "model.ckpt", weights_only=True)
    assert content["fitted"]["schema"]["vocabulary"] == model.vocabulary
    loaded = ContrastiveNTM.load_from_checkpoint(tmp_path / "model.ckpt")
    assert loaded.transform(TEXTS).equal(model.transform(TEXTS))
    assert loaded.top_words() == model.top_words()
    assert (loaded.hparams, loaded.sampler, loaded.tokenizer) == (
        model.hparams,
        model.sampler,
        model.tokenizer,
    )


def test_a_state_dict_alone_fills_a_new_model(checkpoint):
    model, copy = ContrastiveNTM.load_from_checkpoint(checkpoint), ContrastiveNTM(4)
    copy.load_state_dict(model.state_dict())
    assert same_weights(copy, model)
    assert copy.transform(TEXTS).equal(model.transform(TEXTS))


def test_an_own_tokenizer_is_passed_again_and_an_own_sampler_is_not_needed(tmp_path):
    path = tmp_path / "model.ckpt"
    model = saved(
        path, TextDataModule(planted_texts(), tokenizer=lambda text: text.split()), sampler=OwnSampler()
    )
    with pytest.raises(ValueError, match="your own tokenizer"):
        ContrastiveNTM.load_from_checkpoint(path).transform(TEXTS)
    assert (
        ContrastiveNTM.load_from_checkpoint(path, tokenizer=str.split)
        .transform(TEXTS)
        .equal(model.transform(TEXTS))
    )


def test_a_checkpoint_stores_public_names(checkpoint):
    content = torch.load(checkpoint, weights_only=True)
    assert content["lightning_topics"] == {"format_version": 4}
    assert content["hyper_parameters"]["_class_path"] == "lightning_topics.ContrastiveNTM"
    assert content["hyper_parameters"]["sampler"]["class_path"] == "lightning_topics.WordSampler"
    assert stored_class(checkpoint) is ContrastiveNTM


def test_an_own_encoder_input_is_asked_for_again(tmp_path):
    path = tmp_path / "model.ckpt"
    model = saved(path, encoder_input=RootInput())
    with pytest.raises(ValueError, match=r"your own encoder_input, .*RootInput.*Pass it again"):
        ContrastiveNTM.load_from_checkpoint(path)
    loaded = ContrastiveNTM.load_from_checkpoint(path, encoder_input=RootInput())
    assert loaded.transform(TEXTS).equal(model.transform(TEXTS))


def test_a_trainer_refuses_to_train_on_or_infer_with_another_variant(tmp_path, make_trainer):
    path, data = tmp_path / "model.ckpt", TextDataModule(planted_texts(40))
    saved(path, data, sampler=OwnSampler(), encoder_input=CountInput())
    with pytest.raises(ValueError, match=r"your own sampler.*To train on"):
        make_trainer(max_steps=1).fit(ContrastiveNTM.load_from_checkpoint(path), data)
    make_trainer(max_steps=1).fit(ContrastiveNTM.load_from_checkpoint(path, sampler=OwnSampler()), data)
    with pytest.raises(ValueError, match=r"fitted with encoder_input=CountInput\(\)"):
        make_trainer().predict(ContrastiveNTM(4), data, ckpt_path=path)
    make_trainer().predict(ContrastiveNTM(4, encoder_input=CountInput()), data, ckpt_path=path)


def test_a_changed_byte_anywhere_is_refused_or_changes_nothing(checkpoint):
    whole, model = checkpoint.read_bytes(), ContrastiveNTM.load_from_checkpoint(checkpoint)
    assert same_weights(ContrastiveNTM.load_from_checkpoint(io.BytesIO(whole)), model)
    refused = 0
    for place in np.random.default_rng(0).integers(len(whole), size=60):
        damaged = bytearray(whole)
        damaged[place] ^= 0x55
        try:  # a zip's padding has no checksum, and no effect
            assert same_weights(ContrastiveNTM.load_from_checkpoint(io.BytesIO(damaged)), model)
        except ValueError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused > 45


def test_loading_imports_no_outside_class(checkpoint, tmp_path, monkeypatch):
    (tmp_path / "outside_module.py").write_text("class Sampler: pass")
    monkeypatch.syspath_prepend(tmp_path)
    outside = {
        "sampler": {"class_path": "outside_module.Sampler", "init_args": {}},
        "_class_path": "outside_module.Model",
    }
    path = edited(
        checkpoint, tmp_path / "edited.ckpt", lambda content: content["hyper_parameters"].update(outside)
    )
    assert ContrastiveNTM.load_from_checkpoint(path).sampler == WordSampler()
    with pytest.raises(ValueError, match=r"your own model, outside_module\.Model"):
        stored_class(path)
    assert "outside_module" not in sys.modules


def test_files_that_cannot_be_loaded_are_explained(checkpoint, tmp_path):
    path = tmp_path / "bad.ckpt"

    def refused(message, kind=ContrastiveNTM, error=ValueError):
        with pytest.raises(error, match=message):
            kind.load_from_checkpoint(path)

    refused("no checkpoint", error=FileNotFoundError)
    for content in (checkpoint.read_bytes()[:-100], b"", b"text,label\n"):
        path.write_bytes(content)
        refused("cut short")
    torch.save({"state_dict": {}}, path)
    refused("not a lightning-topics checkpoint")
    edited(checkpoint, path, lambda content: content.update(pickled=OwnSampler()))
    refused("not a lightning-topics checkpoint")
    edited(checkpoint, path, lambda content: content["lightning_topics"].update(format_version=99))
    refused("format 99.*Upgrade")
    edited(checkpoint, path, lambda content: content["lightning_topics"].clear())
    refused("not a lightning-topics checkpoint")
    edited(checkpoint, path, lambda content: content["hyper_parameters"].update(later=1))
    refused("argument later.*Upgrade")
    later = {"class_path": "lightning_topics.LaterSampler", "init_args": {}}
    edited(checkpoint, path, lambda content: content["hyper_parameters"].update(sampler=later))
    refused("LaterSampler.*Upgrade")
    path.write_bytes(checkpoint.read_bytes())
    refused("holds a ContrastiveNTM", NeuralNCPD)


def test_the_trainer_explains_them_too(checkpoint, tmp_path, make_trainer):
    (tmp_path / "short.ckpt").write_bytes(checkpoint.read_bytes()[:-100])
    edited(checkpoint, tmp_path / "pickled.ckpt", lambda content: content.update(pickled=OwnSampler()))
    whole = checkpoint.read_bytes()
    middle = len(whole) // 2
    (tmp_path / "zeroed.ckpt").write_bytes(whole[:middle] + bytes(4096) + whole[middle + 4096 :])
    for name in ("short.ckpt", "pickled.ckpt", "zeroed.ckpt"):
        with pytest.raises(ValueError, match="cut short, damaged"):
            make_trainer().validate(ContrastiveNTM(4), TextDataModule(TEXTS), ckpt_path=tmp_path / name)
