"""Weights & Biases, through the real client offline."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
import wandb
import yaml
from wandb.proto.wandb_internal_pb2 import Record

from lightning_topics import ContrastiveNTM
from lightning_topics.cli.main import main
from tests.corpora import planted_texts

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


@pytest.mark.parametrize("name", ["contrastive_ntm", "neighbours"])
def test_each_point_of_a_sweep_is_recorded_in_its_own_folder(name, offline):
    sweep = yaml.safe_load((RECIPES / f"sweeps/{name}.yaml").read_text())
    fixed = [word.replace("recipes/", f"{RECIPES}/") for word in sweep["command"] if "${" not in word]
    Path("posts.txt").write_text("\n".join(planted_texts()))
    short = ["--data=TextDataModule", "--data.source=posts.txt", "--trainer.max_epochs=1"]
    losses = set()
    for place in (0, -1):
        point = {key: parameter["values"][place] for key, parameter in sweep["parameters"].items()}
        main([*fixed, *(f"--{key}={value}" for key, value in point.items()), *short])
        for key, value in point.items():
            argument, _, field = key.removeprefix("model.").partition(".")
            recorded = wandb.run.config[argument]
            assert (recorded["init_args"][field] if field else recorded) == value
        assert np.isfinite(wandb.run.summary[sweep["metric"]["name"]])
        losses.add(wandb.run.summary["train/loss"])
        wandb.finish()
    folders = {path.parent for path in Path().glob("lightning_logs/*/config.yaml")}
    assert len(folders) == len(losses) == 2
    assert folders == {path.parents[1] for path in Path().rglob("*.ckpt")}
