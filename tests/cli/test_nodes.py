"""The manual's command for several nodes, as two nodes on this machine."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from lightning_topics import ContrastiveClusters
from tests.corpora import planted_texts, recovers_themes
from tests.examples import commands, fences

ROOT = Path(__file__).parents[2]
RECIPE = """
model: {class_path: ContrastiveClusters, init_args: {num_topics: 4}}
data: {class_path: TextDataModule, init_args: {source: posts.csv, batch_size: 8}}
trainer: {max_epochs: 2, accelerator: cpu}
"""


def started(folder, arguments, rank, port):
    """Each node has a folder of its own, as machines that share no disk have. The recipe is a small one."""
    (folder / "recipes").mkdir(parents=True)
    (folder / arguments[arguments.index("--config") + 1]).write_text(RECIPE)
    pd.DataFrame({"text": planted_texts(160)}).to_csv(folder / "posts.csv", index=False)
    place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "NODE_RANK": str(rank)}
    env = os.environ | place | {"GLOO_SOCKET_IFNAME": "lo", "PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, "-m", "lightning_topics", *arguments], cwd=folder, env=env)


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_nodes_share_the_texts_and_the_first_saves_the_model(tmp_path):
    listed = commands("".join(code for _, code in fences(ROOT / "docs/scale.md", "text")))
    (arguments,) = (own for own in listed if "--trainer.num_nodes" in own)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    nodes = [started(tmp_path / str(rank), arguments, rank, port) for rank in range(2)]
    try:
        assert [node.wait(300) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.kill()
    (path,) = tmp_path.rglob("*.ckpt")
    assert path.is_relative_to(tmp_path / "0")
    assert path.name == "epoch=1-step=18.ckpt"  # 144 training texts, in batches of 8 on each of 2 nodes
    assert recovers_themes(ContrastiveClusters.load_from_checkpoint(path).top_words(10))
