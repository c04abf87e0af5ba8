import gc
import os
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from lightning.fabric.utilities import registry
from lightning.pytorch import Trainer

pytest_plugins = ["tests.fitted_runs"]

SHARED = Path(__file__).parents[2] / "shared"
FIREFOX = os.environ.get("FIREFOX")

# The tests run in two processes, and their tensors are too small to gain from threads.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)
# Hosted Macs report an MPS that they cannot use, and tests/test_devices.py simulates one.
torch.backends.mps.is_available = lambda: False
# Each new Trainer would read the metadata of every installed package, in search of plugins.
registry.entry_points = cache(registry.entry_points)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def no_hub(tmp_path_factory):
    """No test downloads a model or finds one cached, so `explore` fits on words, also in other processes."""
    empty = str(tmp_path_factory.mktemp("hub"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ("HF_HUB_OFFLINE", True), ("HF_HUB_CACHE", empty):
            patch.setenv(name, str(value))
            patch.setattr(f"huggingface_hub.constants.{name}", value)
        yield


def pytest_collection_finish():
    # Otherwise every full collection of garbage walks all that torch and Lightning have imported.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the ../shared folder")
    return SHARED


@pytest.fixture(scope="session")
def browser():
    """Chromium, or the Firefox that the environment variable FIREFOX names.

    Chromium's headless shell comes first, since it opens a page in a third of the whole browser's time.
    A stock Firefox 157 needs Playwright 1.58: 1.66 sends it a command that it lacks.
    """
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not (chromium or FIREFOX):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            yield playwright.chromium.launch(
                executable_path=chromium, args=["--disable-background-networking"]
            )


@pytest.fixture
def make_trainer(tmp_path):
    def make(**flags):
        quiet = {
            "accelerator": "cpu",
            "default_root_dir": tmp_path,
            "logger": False,
            "enable_checkpointing": False,
            "enable_progress_bar": False,
            "enable_model_summary": False,
        }
        return Trainer(**quiet | flags)

    return make


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """The real W&B client, kept offline and inside the test's folder."""
    import wandb

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for name in ("WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    yield
    wandb.teardown()


@pytest.fixture(scope="session")
def tiny_teacher(tmp_path_factory):
    """A folder with an untrained one-layer DistilBERT over the planted corpus's words."""
    sys.path.append(str(Path(sys.prefix, "teacher")))  # where `make test` puts transformers
    if not os.environ.get("CI"):
        pytest.importorskip("transformers")
    from transformers import DistilBertConfig, DistilBertModel, DistilBertTokenizer

    from tests.corpora import WORDS

    folder, tokens = (
        tmp_path_factory.mktemp("teacher"),
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS],
    )
    DistilBertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = DistilBertConfig(vocab_size=len(tokens), dim=16, hidden_dim=16, n_layers=1, n_heads=1)
    DistilBertModel(config).save_pretrained(folder)
    return folder
