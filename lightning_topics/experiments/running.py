"""Fitting a study's trials, and writing its tables and figures."""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import WandbLogger

from lightning_topics.errors import InputError
from lightning_topics.experiments.differences import SCORES, SETTING, References, differences, summarise
from lightning_topics.experiments.page import failed_runs, figures, markdown
from lightning_topics.experiments.scores import alignments, score_run
from lightning_topics.experiments.study import Study, Trial
from lightning_topics.storage.files import written_whole
from lightning_topics.tables.spreadsheet import write_csv
from lightning_topics.training import fit_quietly

_NAMES = [*SETTING, "model", "seed"]


def run_study(study: Study, store: Path, out: Path, project: str | None = None) -> None:
    """Fit each trial that the folder `store` lacks, and write the results to `out`. `project` is W&B's."""
    store.mkdir(parents=True, exist_ok=True)  # fails before any training, if it must
    finished, failed = [], []
    for number, trial in enumerate(study.trials, start=1):
        names, folder = {name: getattr(trial, name) for name in _NAMES}, store / trial.key
        print(f"[{number}/{len(study.trials)}] {_title(trial)}: ", end="", flush=True)
        try:
            earlier = folder.is_dir()
            if not earlier:
                _train(study, trial, folder, project)
            result = json.loads((folder / "result.json").read_text("utf-8"))
        except Exception as error:  # whatever one trial does, the others go on
            failed.append(names | {"error": f"{type(error).__name__}: {error}"})
            print(f"failed. {failed[-1]['error']}")
        else:
            finished.append(names | result | {"folder": trial.key, "topic_word": folder / "topic_word.npy"})
            print(f"NPMI {result['npmi']:.3f}" + " (finished earlier)" * earlier)
    print("\n" + _write(out, pd.DataFrame(finished), pd.DataFrame(failed), study.references))
    print(f"Tables and figures: {out}")
    if failed:
        raise InputError(
            f"{len(failed)} of {len(study.trials)} runs failed. The same command tries only those again."
        )


def _title(trial: Trial) -> str:
    return f"{trial.corpus}, {trial.topics} topics, {trial.model}, seed {trial.seed}"


def _train(study: Study, trial: Trial, folder: Path, project: str | None) -> None:
    """Fit and score one run. Its folder appears only when it is whole."""
    model, flags = study.instantiate(trial.config, trial.seed)
    flags = flags if trial.trained else _untrained(flags)
    logger = (
        WandbLogger(_title(trial), project=project, group=f"{trial.corpus}, {trial.model}")
        if project
        else None
    )
    exit_code = 1
    try:
        start = time.perf_counter()
        # Only the last weights are scored, so a run validates only if a callback or a logger may want it.
        watched = {"logger": logger} if logger else {} if "callbacks" in flags else {"limit_val_batches": 0}
        trainer = fit_quietly(model, trial.data, **watched | flags)
        result: dict[str, Any] = {"seconds": time.perf_counter() - start}
        result |= score_run(model, trial.data, study.split, trial.labels)
        result["vocabulary"] = hashlib.sha256(json.dumps(model.vocabulary).encode()).hexdigest()
        if logger:
            logger.log_metrics({f"result/{name}": result[name] for name in SCORES if name in result})
        with written_whole(folder) as draft:
            draft.mkdir()
            trainer.save_checkpoint(draft / "model.ckpt", weights_only=True)
            np.save(draft / "topic_word.npy", model.topic_word().cpu().numpy())
            (draft / "result.json").write_text(json.dumps(result), "utf-8")
        exit_code = 0
    finally:
        trial.data.trainer = None
        if logger:
            logger.experiment.finish(exit_code)


class _NoLearning(Callback):
    def on_train_batch_start(self, trainer: Trainer, pl_module: LightningModule, *_: Any) -> None:
        for optimiser in trainer.optimizers:
            for group in optimiser.param_groups:
                group["lr"] = 0.0


def _untrained(flags: dict[str, Any]) -> dict[str, Any]:
    """Trainer flags for one step that moves no weight. A fit of no steps would not fit the model's shares."""
    brief = {"max_epochs": None, "max_steps": 1, "min_epochs": None, "min_steps": None}
    return flags | brief | {"callbacks": [*flags.get("callbacks", ()), _NoLearning()]}


def _write(folder: Path, runs: pd.DataFrame, failures: pd.DataFrame, references: References) -> str:
    pages = {"results.md": failed_runs(failures)}
    if len(runs):
        runs = runs.iloc[np.argsort(runs.groupby(SETTING, sort=False).ngroup().to_numpy(), kind="stable")]
        found = differences(runs, references)
        summary = summarise(runs, found, references)
        links = alignments(runs[runs["model"] != references.control], references.baseline)
        pages["results.md"] = markdown(summary, found, references) + pages["results.md"]
        pages["figures.html"] = figures(summary, links, references.baseline)
        tables = {
            "results": summary,
            "differences": found,
            "runs": runs[[*_NAMES, *(name for name in SCORES if name in runs), "folder"]],
            "topics": runs[[*_NAMES, "topic_npmi", "words"]].explode(["topic_npmi", "words"]),
            "alignment": links,
        }
        for name, table in tables.items():
            write_csv(table, folder / f"{name}.csv")
    for name, content in pages.items():
        with written_whole(folder / name) as draft:
            draft.write_text(content, "utf-8")
    return pages["results.md"]
