"""Classes of the user's own, in the working folder."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from lightning_topics import ContrastiveNTM, Scholar
from lightning_topics.cli.main import main
from tests.corpora import planted_texts

DATA = "--data TextDataModule --data.source posts.csv"
CODE = """
from dataclasses import dataclass
from lightning_topics import CountInput, EncoderShares, LossTerm, WordSampler
from my_maths import root

@dataclass(frozen=True)
class MySampler(WordSampler):
    pass

@dataclass(frozen=True)
class MyShares(EncoderShares):
    pass

@dataclass(frozen=True)
class MyTerm(LossTerm):
    def __call__(self, step):
        return None

@dataclass(frozen=True)
class MyInput(CountInput):
    def values(self, counts, idf):
        return root(counts)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    pd.DataFrame({"text": planted_texts(40), "kind": list("ab") * 20}).to_csv("posts.csv", index=False)
    Path("my_parts.py").write_text(CODE)
    Path("my_maths.py").write_text("def root(x): return x.sqrt()")
    yield
    for name in ("my_parts", "my_maths"):
        sys.modules.pop(name, None)


def run(command):
    main([*command.split(), "--trainer.accelerator=cpu"])


def test_compare_runs_again_after_the_code_or_the_labels_change(capsys):
    data = {"class_path": "TextDataModule", "init_args": {"source": "posts.csv"}}
    recipe = {
        "seeds": [0],
        "topics": [4],
        "split": "val",
        "trainer": {"max_steps": 1, "accelerator": "cpu"},
        "corpora": {"posts": {"data": data, "labels": "kind"}},
        "models": {"mine": {"model": {"encoder_input": "my_parts.MyInput"}}, "plain": {}},
    }
    Path("study.yaml").write_text(yaml.safe_dump(recipe))

    def reused():
        main(["compare", "study.yaml", "--out", "out"])
        lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("[")]
        return ["earlier" in line for line in lines if "untrained" not in line]

    assert reused() == [False, False]
    assert reused() == [True, True]
    Path("my_parts.py").write_text(CODE.replace("root(counts)", "root(counts * 2)"))
    assert reused() == [False, True]
    Path("my_maths.py").write_text("def root(x): return x**0.25")
    assert reused() == [False, True]
    pd.read_csv("posts.csv").assign(kind=list("aabb") * 10).to_csv("posts.csv", index=False)
    assert reused() == [False, False]


def test_commands_find_own_variants_and_ask_for_those_that_they_need(capsys):
    own = "--model.encoder_input my_parts.MyInput --model.sampler my_parts.MySampler"
    run(f"fit --model ContrastiveNTM --model.num_topics 4 {own} {DATA} --trainer.max_steps 1")
    (checkpoint,) = Path().rglob("*.ckpt")
    start = f"--ckpt_path {checkpoint} {DATA}"
    again = "--model ContrastiveNTM --model.encoder_input my_parts.MyInput"
    for command, message in [
        (f"predict {start}", "your own encoder_input, my_parts.MyInput"),
        (f"fit {start} {again} --trainer.max_steps 2", "your own sampler, my_parts.MySampler"),
    ]:
        with pytest.raises(SystemExit):
            run(command)
        assert message in capsys.readouterr().err

    run(f"predict {start} {again} --output shares.csv")
    model = ContrastiveNTM.load_from_checkpoint(checkpoint, encoder_input=sys.modules["my_parts"].MyInput())
    written = pd.read_csv("shares.csv")
    np.testing.assert_allclose(
        written.filter(regex=r"^topic_\d"), model.transform(written["text"]), atol=1e-5
    )
    with pytest.warns(UserWarning, match="The dirpath has changed"):  # a resumed run gets a new folder
        run(f"fit {start} --config lightning_logs/version_0/config.yaml --trainer.max_steps 2")


def test_own_shares_are_needed_to_infer_and_an_own_term_only_to_train_on(capsys):
    own = "--model Scholar --model.shares my_parts.MyShares"
    run(f"fit {own} --model.num_topics 4 --model.terms+ my_parts.MyTerm {DATA} --trainer.max_steps 1")
    (checkpoint,) = Path().rglob("*.ckpt")
    with pytest.raises(ValueError, match=r"your own shares, my_parts\.MyShares"):
        Scholar.load_from_checkpoint(checkpoint)
    model = Scholar.load_from_checkpoint(checkpoint, shares=sys.modules["my_parts"].MyShares())
    assert model.transform(["apple"]).shape == (1, 4)
    with pytest.raises(SystemExit):
        run(f"fit {own} --ckpt_path {checkpoint} {DATA} --trainer.max_steps 2")
    assert "your own terms, my_parts.MyTerm" in capsys.readouterr().err
