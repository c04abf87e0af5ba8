"""Memory and time at scale, through the command as a user runs it.

imdb       raw reviews to topics with the IMDb recipe
documents  a CSV file of 100,000 and of 1,000,000 texts, prepared and trained for one epoch
processes  documents a second in one process and in two, of one thread each
quality    overlap and NPMI in one process and in two, on two coded corpora
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from lightning.pytorch import Callback
from reference import CODED, DATA, coded

HERE = Path(__file__).resolve().parent


class TrainingClock(Callback):
    """Writes the seconds between the first step and the last."""

    def __init__(self, path: str) -> None:
        self.path = path

    def on_train_start(self, trainer, pl_module) -> None:
        self.start = time.perf_counter()

    def on_train_end(self, trainer, pl_module) -> None:
        if trainer.is_global_zero:
            Path(self.path).write_text(str(time.perf_counter() - self.start))


def fit(folder: Path, *flags: str) -> dict[str, float]:
    """Seconds in all and in training, and the peak gigabytes of the command and its children together."""
    command = [sys.executable, "-m", "lightning_topics", "fit", *flags, "--trainer.accelerator=cpu"]
    command += ["--trainer.callbacks+=scale.TrainingClock", f"--trainer.callbacks.path={folder / 'clock'}"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(HERE)}
    start, resident, private = time.perf_counter(), 0, 0
    with (folder / "log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                members = [member.memory_info() for member in (process, *process.children(recursive=True))]
                resident = max(resident, sum(member.rss for member in members))
                # Resident memory less mapped files. Pages that a fork shares count in both processes.
                private = max(private, sum(member.rss - member.shared for member in members))
            time.sleep(0.2)
    if process.returncode:
        raise SystemExit((folder / "log").read_text())
    training = float((folder / "clock").read_text())
    return {
        "seconds": time.perf_counter() - start,
        "training": training,
        "resident": resident / 1e9,
        "private": private / 1e9,
    }


def write_texts(path: Path, documents: int) -> None:
    """Passages of 100 words, each from a random place in the IMDb reviews."""
    reviews = pd.concat(pd.read_parquet(DATA / f"imdb/{split}.parquet") for split in ("train", "test"))
    words = " ".join(reviews["text"]).replace("<br />", " ").split()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        for number, start in enumerate(np.random.default_rng(0).integers(len(words) - 100, size=documents)):
            writer.writerow([number, " ".join(words[start : start + 100])])


def text_flags(folder: Path, documents: int) -> list[str]:
    write_texts(folder / "texts.csv", documents)
    data = [
        "--model=ContrastiveClusters",
        "--data=TextDataModule",
        "--data.source=texts.csv",
        "--data.cache_dir=cache",
        "--data.val_fraction=0",
    ]
    return [*data, "--trainer.max_epochs=1"]


def imdb(folder: Path) -> None:
    run = fit(folder, f"--config={HERE.parents[1]}/recipes/imdb.yaml", f"--data.data_dir={DATA}/imdb")
    print((folder / "log").read_text())
    print(f"{run['seconds']:.0f} s, {run['resident']:.2f} GB resident at the peak")


def documents(folder: Path) -> None:
    print("| documents | file, MB | non-zeros | seconds | of them training | private memory, GB |")
    print("|---|---|---|---|---|---|")
    for size in (100_000, 1_000_000):
        (place := folder / str(size)).mkdir()
        run = fit(place, *text_flags(place, size))
        entries = next(place.glob("cache/*/counts.bin")).stat().st_size // 4
        megabytes = (place / "texts.csv").stat().st_size / 1e6
        print(
            f"| {size:,} | {megabytes:.0f} | {entries:,} | {run['seconds']:.0f} | {run['training']:.1f} "
            f"| {run['private']:.2f} |",
            flush=True,
        )


def processes(folder: Path) -> None:
    size = 200_000
    flags = text_flags(folder, size)
    rates = [
        size / fit(folder, *flags, *devices)["training"]
        for devices in (["--trainer.devices=1"], ["--trainer.devices=2", "--trainer.strategy=ddp"])
    ]
    print(f"documents a second: {rates[0]:,.0f} and {rates[1]:,.0f}; ratio {rates[1] / rates[0]:.2f}")


def quality(folder: Path) -> None:
    from lightning_topics import TopicModel
    from lightning_topics.analysis.evaluation import share_scores

    rows = []
    for name, devices, seed in product(("bills", "posts"), (1, 2), range(3)):
        (place := folder / f"{name}-{devices}-{seed}").mkdir()
        flags = ["--model=ContrastiveClusters", f"--model.num_topics={CODED[name]}", f"--model.seed={seed}"]
        flags += [
            "--data=TextDataModule",
            f"--data.source={DATA}/coded/{name}.parquet",
            "--data.val_fraction=0",
        ]
        fit(place, *flags, f"--trainer.devices={devices}", *["--trainer.strategy=ddp"] * (devices > 1))
        model, (texts, truth) = TopicModel.load(next(place.rglob("*.ckpt"))), coded(name)
        overlap = share_scores(model.transform(texts), truth)["overlap"]
        rows.append({"corpus": name, "processes": devices, "overlap": overlap, "npmi": model.score(texts)})
    print(pd.DataFrame(rows).groupby(["corpus", "processes"]).agg(["mean", "std"]).round(3))


if __name__ == "__main__":
    benchmarks = {run.__name__: run for run in (imdb, documents, processes, quality)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmark", choices=benchmarks)
    with TemporaryDirectory() as scratch:
        benchmarks[parser.parse_args().benchmark](Path(scratch))
