"""Weights & Biases, through the real client offline."""

import json
import struct
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import wandb
import yaml
from wandb.proto.wandb_internal_pb2 import Record

from lightning_topics import ContrastiveNTM
from lightning_topics.cli.main import main
from tests.corpora import planted_texts, theme_vectors

RECIPES = Path(__file__).parents[2] / "recipes"


def records(path):
    """A .wandb file is a LevelDB log: 32 KiB blocks of fragments, each behind a 7-byte header."""
    data, place, pending = path.read_bytes(), 7, b""
    while place + 7 <= len(data):
        if (left := -place % 32_768) and left < 7:
            place += left
            continue
        _, size, kind = struct.unpack_from("<IHB", data, place)
        pending, place = pending + data[place + 7 : place + 7 + size], place + 7 + size
        if kind in (1, 4):  # whole, or the last fragment
            yield Record.FromString(pending)
            pending = b""


def test_a_run_holds_the_config_losses_scores_topics_and_checkpoint(offline, monkeypatch):
    monkeypatch.delenv("WANDB_MODE")  # the recipe itself must need no account
    Path("posts.txt").write_text("\n".join(planted_texts()))
    data = [
        "--data=TextDataModule",
        "--data.source=posts.txt",
        "--model.num_topics=4",
        "--trainer.max_epochs=2",
    ]
    main(["fit", f"--config={RECIPES}/wandb.yaml", "--model=ContrastiveNTM", *data])
    wandb.finish()

    (folder,) = Path("wandb").glob("offline-run-*")
    written = list(records(next(folder.glob("*.wandb"))))
    config = {item.key: item.value_json for record in written for item in record.config.update}
    assert config["num_topics"] == "4"
    logged = {item.key or item.nested_key[0] for record in written for item in record.history.item}
    assert {
        "train/reconstruction",
        "train/kl",
        "train/contrastive",
        "train/beta",
        "val/npmi",
        "topics",
    } <= logged

    (artifact,) = [record.artifact for record in written if record.artifact.type == "model"]
    model = ContrastiveNTM.load_from_checkpoint(artifact.manifest.contents[0].local_path)
    table = json.loads(next(folder.glob("files/media/table/topics*")).read_text())
    assert [row[table["columns"].index("words")].split() for row in table["data"]] == model.top_words(10)


def test_each_command_of_the_neighbours_sweep_runs(offline):
    sweep = yaml.safe_load((RECIPES / "sweeps/neighbours.yaml").read_text())
    fixed = [word.replace("recipes/", f"{RECIPES}/") for word in sweep["command"] if "${" not in word]
    Path("posts.txt").write_text("\n".join(planted_texts()))
    np.save("vectors.npy", theme_vectors(planted_texts()))
    short = [
        "--data=TextDataModule",
        "--data.source=posts.txt",
        "--data.embeddings=vectors.npy",
        "--trainer.max_epochs=1",
    ]
    for point in zip(*(parameter["values"] for parameter in sweep["parameters"].values()), strict=True):
        main(
            [
                *fixed,
                *(f"--{name}={value}" for name, value in zip(sweep["parameters"], point, strict=True)),
                *short,
            ]
        )
        assert (
            wandb.run.config["learning_rate"],
            wandb.run.config["sampler"]["init_args"]["neighbours"],
        ) == point
        assert wandb.run.summary["train/contrastive"] > 0
        wandb.finish()


def test_each_command_of_the_sweep_runs_in_one_folder(offline):
    sweep = yaml.safe_load((RECIPES / "sweeps/contrastive_ntm.yaml").read_text())
    fixed = [word.replace("recipes/", f"{RECIPES}/") for word in sweep["command"] if "${" not in word]
    Path("posts.txt").write_text("\n".join(planted_texts()))
    short = ["--data=TextDataModule", "--data.source=posts.txt", "--trainer.max_epochs=1"]
    grid = list(product(*(parameter["values"] for parameter in sweep["parameters"].values())))
    for point in grid:
        main(
            [
                *fixed,
                *(f"--{name}={value}" for name, value in zip(sweep["parameters"], point, strict=True)),
                *short,
            ]
        )
        assert (
            wandb.run.config["contrastive_weight"],
            wandb.run.config["sampler"]["init_args"]["k"],
        ) == point
        assert wandb.run.summary[sweep["metric"]["name"]] == pytest.approx(0, abs=1)
        wandb.finish()
    folders = {path.parent for path in Path().glob("lightning_logs/*/config.yaml")}
    assert len(folders) == len(grid)
    assert folders == {path.parents[1] for path in Path().rglob("*.ckpt")}
