"""The manual's examples run, in order, on a small table."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from lightning_topics import ContrastiveNTM, TextDataModule
from lightning_topics.cli.main import main
from lightning_topics.training import fit_quietly
from tests.corpora import planted_texts

ROOT = Path(__file__).parents[1]
TASKS = (
    "explore",
    "training",
    "hierarchies",
    "experiments",
    "extending",
    "report",
    "migrating",
    "codebook",
    "texts",
    "measuring",
    "model",
)


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{task}.md" for task in TASKS)])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    shutil.copytree(ROOT / "recipes", "recipes")
    columns = {"party": ["left", "right"] * 16, "year": range(1990, 2022), "author": list("abcd") * 8}
    pd.DataFrame({"text": planted_texts(32), **columns}).to_csv("posts.csv", index=False)
    pd.read_csv("posts.csv").rename(columns={"year": "date"}).to_csv("tweets.csv", index=False)
    pd.DataFrame({"text": planted_texts(32)[:8]}).to_csv("new-posts.csv", index=False)
    fit_quietly(ContrastiveNTM(4), TextDataModule("posts.csv"), max_epochs=5).save_checkpoint("model.ckpt")

    blocks, names = re.findall(r"```(python|sh|yaml)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL), {}
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        elif language == "yaml":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                arguments = shlex.split(line)[1:]
                main(arguments + ["--trainer.max_steps=2"] * (arguments[0] == "fit"))


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
