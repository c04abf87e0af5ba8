"""`lightning-topics compare`: models × corpora × seeds from one YAML, to a table and figures."""

from argparse import ArgumentParser
from pathlib import Path

from lightning_topics.experiments.running import run_study
from lightning_topics.experiments.study import Study


def compare_command(args: list[str]) -> None:
    flags = _parser().parse_args(args)
    changes = {key: value for key in ("seeds", "topics") if (value := getattr(flags, key))}
    limits = {key: value for key in ("max_epochs", "max_steps") if (value := getattr(flags, key))}
    study = Study(flags.recipe, changes, flags.only, limits, flags.data_root)
    run_study(study, flags.out / "runs", flags.out / flags.recipe.stem, flags.wandb)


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
