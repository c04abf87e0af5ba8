"""`ranks`."""

from pathlib import Path

from lightning_topics.cli.terminal import print_table
from lightning_topics.errors import InputError
from lightning_topics.storage.files import written_whole


def ranks_command(args: list[str]) -> None:
    from lightning_topics.experiments.recipes import RecipeParser
    from lightning_topics.hierarchy.data.tensor import TensorDataModule, WholeTensorDataModule
    from lightning_topics.hierarchy.rank_advice import advise_ranks

    parser = RecipeParser(
        prog="lightning-topics ranks",
        description="Advise on the ranks for a tensor, from held-out error and agreement between starts.",
    )
    parser.add_argument(
        "source", nargs="?", metavar="FILE", help="a .npy file or a long table; for anything else, use --data"
    )
    parser.add_argument("--absent", choices=["zero", "missing"], help="the cells that FILE does not list")
    parser.add_argument("--data", type=WholeTensorDataModule, help="a DataModule of a tensor, as for `fit`")
    parser.add_function_arguments(advise_ranks, skip={"source", "progress"})
    parser.add_argument("--out", type=Path, default=Path("ranks.html"), help="the plot")
    given = vars(parser.instantiate_classes(parser.parse_args(args)))
    source, data, out = given.pop("source"), given.pop("data", None), given.pop("out").expanduser()
    absent = given.pop("absent")
    if (source is None) == (data is None) or (data and absent):
        raise InputError("Give either a FILE, with --absent if needed, or a DataModule with --data.")
    if out.suffix.lower() != ".html":
        raise InputError(f"--out {out} must end in .html.")

    advice = advise_ranks(data or TensorDataModule(source, absent=absent or "zero"), **given, progress=True)
    rows = [[str(rank), *(f"{score:.4f}" for score in scores)] for rank, *scores in advice.table.itertuples()]
    score, flag = ("deviance", " --model.loss poisson") if given["loss"] == "poisson" else ("error", "")
    print_table(["Rank", f"Fitted {score}", f"Held-out {score}", "Agreement"], rows)
    print(f"Suggested: --model.ranks [{','.join(map(str, advice.ranks))}]{flag}")
    if advice.ranks[0] == given["max_rank"]:
        print(f"The held-out {score} was still falling. Raise --max_rank to look further.")
    with written_whole(out) as draft:
        advice.figure().write_html(draft)
    print(f"Plot: {out}")
