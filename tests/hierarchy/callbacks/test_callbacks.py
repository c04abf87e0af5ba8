import json
import shlex
from pathlib import Path

import pytest
import torch
import wandb
import yaml
from lightning.pytorch import LightningModule
from lightning.pytorch.loggers import WandbLogger

import lightning_topics as lt
from lightning_topics.cli.main import main

ROOT = Path(__file__).parents[3]


def two_themes():
    """Four topics, each one group's one word. Two pairs also share a word, and a time."""
    values = torch.zeros(4, 2, 6)
    for topic in range(4):
        values[topic, topic // 2, [topic, 4 + topic // 2]] = 1 - topic / 20
    words = ["apple", "pear", "[red]oak\x1b[2J", "elm", "fruit", "tree"]
    return lt.TensorDataModule(values, ["who", "when", "word"], [["ann", "bob", "cy", "di"], None, words])


def test_the_tree_nests_topics_under_their_parents(make_trainer, capsys):
    make_trainer(max_steps=30, callbacks=[lt.HierarchyTree()]).fit(lt.NeuralNCPD((4, 2)), two_themes())
    printed = capsys.readouterr().out
    lines = [line for line in printed.splitlines() if "──" in line]
    assert [line.split("── ")[1][:3] for line in lines] == ["1.0", "0.0", "0.1", "1.1", "0.2", "0.3"]
    assert "fruit" in lines[0] and "apple" in lines[1] and "tree" in lines[3]
    assert "who: ann; when: 0" in printed
    assert "[red]oak" in printed and "\x1b[2J" not in printed


def test_the_tree_refuses_other_models(make_trainer):
    with pytest.raises(ValueError, match="HierarchyTree has no effect"):
        lt.HierarchyTree().setup(make_trainer(), LightningModule(), "fit")


def test_wandb_gets_the_errors_figures_and_topics(make_trainer, tmp_path, offline):
    model, logger = lt.NeuralNCPD((4, 2)), WandbLogger(save_dir=tmp_path, offline=True)
    make_trainer(max_steps=5, logger=logger).fit(model, two_themes())
    run = logger.experiment
    assert list(run.config["ranks"]) == [4, 2]
    assert run.summary["train/error_1"] == pytest.approx(model.relative_errors()[1])
    media = Path(run.dir, "media")
    run.finish()
    figures = {
        path.name.split("_", 2)[0]: json.loads(path.read_text()) for path in media.rglob("*.plotly.json")
    }
    assert len(list(media.rglob("*.plotly.json"))) == 3 and figures.keys() == {"factors", "parents"}
    assert figures["factors"]["layout"]["yaxis"]["ticktext"] == ["ann", "bob", "cy", "di"]
    (table,) = (json.loads(path.read_text()) for path in media.rglob("topics*.table.json"))
    assert [row[:2] for row in table["data"]][2:5] == [["0.2", "1.1"], ["0.3", "1.1"], ["1.0", ""]]


def test_the_sweeps_command_logs_its_metric(tmp_path, offline):
    sweep = yaml.safe_load((ROOT / "recipes/sweeps/neural_ncpd.yaml").read_text())
    fixed = [word.replace("recipes/", f"{ROOT}/recipes/") for word in sweep["command"] if "${" not in word]
    point = {name: choices["values"][0] for name, choices in sweep["parameters"].items()}
    main([*fixed, *(f"--{name}={value}" for name, value in point.items()), "--trainer.max_steps=2"])
    for name, value in point.items():
        assert wandb.run.config[name.removeprefix("model.")] == json.loads(str(value))
    errors = [wandb.run.summary[f"val/error_{level}"] for level in range(3)]
    assert wandb.run.summary[sweep["metric"]["name"]] == pytest.approx(sum(errors) / 3)
    wandb.finish()


def test_the_sweeps_metric_prefers_a_trained_model_and_enough_topics(make_trainer):
    metric = yaml.safe_load((ROOT / "recipes/sweeps/neural_ncpd.yaml").read_text())["metric"]
    data, scores = lt.SyntheticTensorDataModule(val_fraction=0.1), []
    for rank, steps in ((7, 30), (7, 1), (5, 30)):
        (trainer := make_trainer(max_steps=steps)).fit(lt.NeuralNCPD((rank, 4, 2), starts=1, seed=0), data)
        scores.append(float(trainer.callback_metrics[metric["name"]]))
    assert metric["goal"] == "minimize" and scores[0] < min(scores[1:]) - 0.01


@pytest.mark.parametrize(
    "recipe", sorted(ROOT.glob("recipes/**/ncpd_*.yaml")), ids=lambda path: str(path.relative_to(ROOT))
)
def test_each_recipe_runs_as_its_comment_says(recipe, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{who},2016-0{month}-01,jobs {who} month{month}"
        for who in ("tedcruz", "timkaine")
        for month in "234"
    ]
    Path("tweets.csv").write_text("\n".join(["author,date,text", *rows]))
    command = shlex.split(recipe.read_text().split("#   lightning-topics ")[1].splitlines()[0])
    main(
        [*(str(ROOT / word) if word.endswith(".yaml") else word for word in command), "--trainer.max_steps=2"]
    )
    assert "── 2.1" in capsys.readouterr().out
