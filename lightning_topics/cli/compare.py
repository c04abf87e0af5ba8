"""`lightning-topics compare`: models × corpora × seeds from one YAML, to a table and figures."""

import hashlib
import json
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightning.pytorch.loggers import WandbLogger

from lightning_topics.analysis.stats.seed_tests import SCORES, SETTING, Study, differences, summarise
from lightning_topics.cli.compare_control import untrained
from lightning_topics.cli.compare_plan import Plan, Run
from lightning_topics.errors import InputError
from lightning_topics.experiments.page import failed_runs, figures, markdown
from lightning_topics.experiments.run_scores import alignments, score_run
from lightning_topics.storage.files import written_whole
from lightning_topics.tables.spreadsheet import write_csv
from lightning_topics.training import fit_quietly

_NAMES = [*SETTING, "model", "seed"]


def compare_command(args: list[str]) -> None:
    flags = _parser().parse_args(args)
    changes = {key: value for key in ("seeds", "topics") if (value := getattr(flags, key))}
    limits = {key: value for key in ("max_epochs", "max_steps") if (value := getattr(flags, key))}
    plan = Plan(flags.recipe, changes, flags.only, limits, flags.data_root)
    (flags.out / "runs").mkdir(parents=True, exist_ok=True)  # fails before any training, if it must
    finished, failed = [], []
    for number, run in enumerate(plan.runs, start=1):
        names, folder = {name: getattr(run, name) for name in _NAMES}, flags.out / "runs" / run.key
        print(f"[{number}/{len(plan.runs)}] {_title(run)}: ", end="", flush=True)
        try:
            earlier = folder.is_dir()
            if not earlier:
                _train(plan, run, folder, flags.wandb)
            result = json.loads((folder / "result.json").read_text("utf-8"))
        except Exception as error:  # whatever one run does, the others go on
            failed.append(names | {"error": f"{type(error).__name__}: {error}"})
            print(f"failed. {failed[-1]['error']}")
        else:
            finished.append(names | result | {"folder": run.key, "topic_word": folder / "topic_word.npy"})
            print(f"NPMI {result['npmi']:.3f}" + " (finished earlier)" * earlier)
    out = flags.out / flags.recipe.stem
    print("\n" + _write(out, pd.DataFrame(finished), pd.DataFrame(failed), plan.study))
    print(f"Tables and figures: {out}")
    if failed:
        raise InputError(
            f"{len(failed)} of {len(plan.runs)} runs failed. The same command tries only those again."
        )


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "lightning-topics compare", description="Fit and score models on corpora over seeds."
    )
    parser.add_argument("recipe", type=Path, help="the YAML file that names them")
    parser.add_argument(
        "--out", type=Path, required=True, help="a folder; runs that it holds are not repeated"
    )
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="keep only these corpora or models"
    )
    parser.add_argument("--seeds", type=int, nargs="+", help="in place of the recipe's")
    parser.add_argument("--topics", type=int, nargs="+", help="in place of the recipe's")
    parser.add_argument("--max_epochs", type=int, help="for every run")
    parser.add_argument("--max_steps", type=int, help="for every run")
    parser.add_argument(
        "--data_root", type=Path, help="holds each corpus's data_dir, under the corpus's name"
    )
    parser.add_argument("--wandb", metavar="PROJECT", help="log each run to this Weights & Biases project")
    return parser


def _title(run: Run) -> str:
    return f"{run.corpus}, {run.topics} topics, {run.model}, seed {run.seed}"


def _train(plan: Plan, run: Run, folder: Path, project: str | None) -> None:
    """Fit and score one run. Its folder appears only when it is whole."""
    model, flags = plan.instantiate(run.config, run.seed)
    flags = flags if run.trained else untrained(flags)
    logger = (
        WandbLogger(_title(run), project=project, group=f"{run.corpus}, {run.model}") if project else None
    )
    exit_code = 1
    try:
        start = time.perf_counter()
        # Only the last weights are scored, so a run validates only if a callback or a logger may want it.
        watched = {"logger": logger} if logger else {} if "callbacks" in flags else {"limit_val_batches": 0}
        trainer = fit_quietly(model, run.data, **watched | flags)
        result: dict[str, Any] = {"seconds": time.perf_counter() - start}
        result |= score_run(model, run.data, plan.split, run.labels)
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
        run.data.trainer = None
        if logger:
            logger.experiment.finish(exit_code)


def _write(folder: Path, runs: pd.DataFrame, failures: pd.DataFrame, study: Study) -> str:
    pages = {"results.md": failed_runs(failures)}
    if len(runs):
        runs = runs.iloc[np.argsort(runs.groupby(SETTING, sort=False).ngroup().to_numpy(), kind="stable")]
        found = differences(runs, study)
        summary = summarise(runs, found, study)
        links = alignments(runs[runs["model"] != study.control], study.baseline)
        pages["results.md"] = markdown(summary, found, study) + pages["results.md"]
        pages["figures.html"] = figures(summary, links, study.baseline)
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
