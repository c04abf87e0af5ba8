"""Ctrl-C, a kill and a full disk cost no earlier result."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from lightning.pytorch.loggers import CSVLogger

from lightning_topics import ContrastiveClusters, TextDataModule, TopicModel, TopicModule
from lightning_topics.cli.main import main
from lightning_topics.storage.files import written_whole
from lightning_topics.training import fit_quietly
from tests.corpora import planted_texts

DATA = "--data TextDataModule --data.source posts.csv"
COMMANDS = {
    "fit": f"fit --model ContrastiveClusters --model.num_topics 4 {DATA} --trainer.max_epochs 2",
    "explore": "explore posts.csv --refits 0 --out run --overwrite",
    "compare": "compare study.yaml --out run",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    pd.DataFrame({"text": planted_texts(40)}).to_csv("posts.csv", index=False)
    Path("study.yaml").write_text(
        "{seeds: [0], split: val, trainer: {max_epochs: 2}, models: {ours: {}},"
        " corpora: {posts: {data: {class_path: TextDataModule, init_args: {source: posts.csv}}}}}"
    )
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    yield
    signal.signal(signal.SIGINT, earlier)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextmanager
def signalled(number, hook="on_before_backward"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TopicModule, hook, lambda *_: signal.raise_signal(number))
        yield


@contextmanager
def disk_with_room_for(size):
    resource = pytest.importorskip("resource")  # Windows has none
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_its_exit_status_and_the_command_runs_again(command, number):
    if number == signal.SIGTERM and sys.platform == "win32":
        pytest.skip("Lightning handles no SIGTERM on Windows")
    with signalled(number), pytest.raises(SystemExit) as stop:
        main(COMMANDS[command].split())
    assert stop.value.code == 128 + number
    assert not list(Path().rglob("*partial*"))
    main(COMMANDS[command].split())
    assert [TopicModel.load(path).top_words() for path in Path().rglob("*.ckpt")]


@pytest.mark.parametrize("hook", ["configure_model", "on_before_backward"])
def test_ctrl_c_in_python_is_a_keyboard_interrupt_and_still_works_afterwards(hook):
    with signalled(signal.SIGINT, hook), pytest.raises(KeyboardInterrupt):
        TopicModel(4).fit(planted_texts(40))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_full_disk_leaves_the_earlier_checkpoint_and_predictions(capsys):
    trainer = fit_quietly(ContrastiveClusters(4), TextDataModule("posts.csv"), max_epochs=1)
    trainer.save_checkpoint("model.ckpt")
    Path("shares.csv").write_text("earlier")
    before = files()
    with disk_with_room_for(4_000), pytest.raises(OSError, match=r"too large: 'model\.ckpt'"):
        trainer.save_checkpoint("model.ckpt")
    with disk_with_room_for(4_000), pytest.raises(SystemExit):
        main(f"predict --ckpt_path model.ckpt {DATA} --output shares.csv".split())
    assert "shares.csv: File too large" in capsys.readouterr().err
    assert {
        path: content for path, content in files().items() if "lightning_logs" not in path.parts
    } == before


def test_a_log_that_fills_the_disk_names_its_folder(monkeypatch, capsys):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(CSVLogger, "save", refuse)
    with pytest.raises(SystemExit):
        main([*COMMANDS["fit"].split(), "--trainer.default_root_dir=logs"])
    assert "error: logs: No space left on device." in capsys.readouterr().err


def test_a_checkpoint_that_cannot_be_written_is_no_success(monkeypatch):
    def refuse(*_):
        raise PermissionError

    trainer = fit_quietly(ContrastiveClusters(4), TextDataModule("posts.csv"), max_epochs=1)
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(PermissionError):
        trainer.save_checkpoint("model.ckpt")


def test_a_read_only_folder_is_named_as_the_user_named_it(monkeypatch):
    def refuse(path, *_):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    Path("out").mkdir()
    monkeypatch.setattr(os, "mkdir", refuse)  # permissions would not stop root
    with pytest.raises(PermissionError) as caught, written_whole("out/a.csv"):
        pass
    assert Path(caught.value.filename) == Path("out/a.csv")


def test_a_killed_writers_draft_is_cleared_but_not_a_living_ones():
    code = (
        "import time; from lightning_topics.storage.files import written_whole\n"
        "with written_whole('out/a') as draft: draft.write_text('half'); print(flush=True); time.sleep(60)"
    )

    def write(text):
        with written_whole("out/a") as draft:
            draft.write_text(text)

    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        write("first")
        assert len(list(Path("out").iterdir())) == 2
        writer.kill()
    assert Path("out/a").read_text() == "first"
    write("second")
    assert list(Path("out").iterdir()) == [Path("out/a")]
