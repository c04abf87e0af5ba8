"""How long the workbench takes on 20,000 texts: each step is all the requests that the page makes for it.

python benchmarks/explore/workbench.py [--corpora tweets reviews] [--runs out/workbench]

The figures are CPU seconds on one thread, without the browser's drawing. `--runs` keeps the fitted runs.
"""

import json
import shutil
import time
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pandas as pd
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

from lightning_topics import explore, open_run
from lightning_topics.jobs.live import LiveRun
from lightning_topics.run.archive import save_run
from lightning_topics.workbench.server import Workbench

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TEXTS, ROUNDS, CODES = 20_000, 3, 40


def tweets(out):
    """The candidates' 18,107, and the rest to airlines."""
    airlines = pd.read_parquet(DATA / "reviews" / "airlines.parquet").assign(party="airline")
    table = pd.concat([pd.read_csv(DATA / "tweets-2016" / "tweets.csv"), airlines], ignore_index=True)
    explore(table[["text", "party"]][:TEXTS], group_column="party", num_topics=30, refits=0, out=out)


def reviews(out):
    """The 5,000 of clothes, each four times. They have 150,000 passages."""
    if not (once := out.with_name("clothes")).exists():
        columns = {"group_column": "department", "outcome_column": "rating"}
        explore(DATA / "reviews" / "clothes.parquet", **columns, refits=0, out=once)
    run = open_run(shutil.copytree(once, out)).run
    size = len(run.documents)
    times = TEXTS // size

    def repeated(part):
        if isinstance(part, pd.DataFrame):
            return pd.concat([part] * times, ignore_index=True)
        if sp.issparse(part):
            return sp.vstack([part] * times, "csr")
        return np.concatenate([part] * times) if isinstance(part, np.ndarray) else part

    rows, tags = (
        replace(own, **{name: repeated(part) for name, part in vars(own).items()})
        for own in (run.rows, run.tags)
    )
    tags.passages["document"] += np.repeat(size * np.arange(times), len(run.tags.passages))
    tones = replace(run.tones, passages=repeated(run.tones.passages), folds=repeated(run.tones.folds))
    save_run(replace(run, rows=rows, tags=tags, tones=tones), out / "run.zip")
    (out / "documents.csv").unlink()


class Analyst:
    def __init__(self, address):
        self.address, self.version, self.seconds = address, None, defaultdict(list)
        self.open = build_opener(ProxyHandler({})).open

    def ask(self, name, /, **given):
        answer = json.load(self.open(self.address + name, json.dumps(given).encode()))
        self.version = answer["status"]["version"]
        return answer

    def act(self, action, **given):
        self.ask("act", version=self.version, action=action, given=given)

    @contextmanager
    def timed(self, step):
        began = time.process_time()
        yield
        self.seconds[step].append(time.process_time() - began)

    @contextmanager
    def edit(self, step, topic):
        with self.timed(step):
            yield
            self.ask("topics")
            self.ask("passages", topic=topic)

    def shape(self, turn, topic, other, word):
        with self.edit("rename", topic):
            self.act("rename", topic=topic, name=f"Name {turn}")
        with self.timed("look at a split"):
            self.ask("look", topic=topic, into=2, around=[])
        with self.edit("split", topic):
            self.act("split", topic=topic, into=2, around=[])
        with self.timed("search"):
            found = self.ask("passages", topic=None, words=word)["passages"]
        with self.edit("add a topic", topic):
            self.act("add", name=f"Added {turn}", rows=[], keywords=word)
        with self.edit("move", topic):
            self.act("move", rows=[[one["row"], one["passage"]] for one in found[:5]], topic=topic)
        with self.edit("undo", topic):
            self.ask("undo", version=self.version)
        with self.edit("merge", topic):
            self.act("merge", topics=[topic, other])
        with self.edit("family", topic):
            self.act("group", name=f"Family {turn}", topics=[topic])
        with self.edit("hide", topic):
            self.act("hide", topic=topic)
        with self.timed("suggestions (in the background)"):
            self.ask("suggestions")
        with self.timed("the report (in the background)"):
            self.open(self.address + "report").read()

    def code(self, teach):
        self.act("use_topics")
        names = self.ask("categories")["categories"][:8]
        row = self.ask("queue", teach=teach, skip=[])["next"]["row"]
        for _ in range(CODES):
            with self.timed(f"save and next, {'teaching' if teach else 'sample'}"):
                self.act("code", row=row, marks=[[[names[row % len(names)]]]])
                row = self.ask("queue", teach=teach, skip=[])["next"]["row"]
                self.ask("categories")
        with self.timed("new shares (in the background)"):
            self.ask("retrain")


def measure(run):
    began = time.process_time()
    workbench = Workbench(LiveRun(run))
    Thread(target=workbench.serve, daemon=True).start()
    analyst = Analyst(workbench.address)
    topics = analyst.ask("topics")["topics"]
    analyst.seconds["open"].append(time.process_time() - began)
    with analyst.timed("suggestions (in the background)"):
        analyst.ask("suggestions")
    for turn in range(ROUNDS):  # the largest topics, which are the slowest to split
        first, second, small = topics[turn], topics[ROUNDS + turn], topics[-1 - turn]
        analyst.shape(turn, first["topic"], second["topic"], small["words"][1])
    for teach in True, False:
        analyst.code(teach)
    with analyst.timed("write the report"):
        analyst.ask("publish", version=analyst.version)
    workbench.stop()
    return pd.DataFrame({step: [np.median(own), max(own)] for step, own in analyst.seconds.items()}).T


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=["tweets", "reviews"], choices=["tweets", "reviews"])
    parser.add_argument("--runs", type=Path, default=Path("out/workbench"))
    given = parser.parse_args()
    for name in given.corpora:
        if not ((fitted := given.runs / name) / "run.zip").exists():
            {"tweets": tweets, "reviews": reviews}[name](fitted)
        with TemporaryDirectory() as scratch, threadpool_limits(1):
            table = measure(shutil.copytree(fitted, Path(scratch, "run")))
        print(table.set_axis(["median", "slowest"], axis=1).rename_axis(name).round(2).to_string())
