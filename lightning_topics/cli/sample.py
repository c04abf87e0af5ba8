"""`sample`."""

from argparse import ArgumentParser


def sample_command(args: list[str]) -> None:
    parser = ArgumentParser(
        "lightning-topics sample",
        description="Draw random rows of a run, for a person to code. A second draw gives other rows.",
        allow_abbrev=False,
    )
    parser.add_argument("run", metavar="RUN", help="a folder that `explore` or `update` wrote")
    parser.add_argument("--rows", metavar="N", type=int, default=300, help="how many (default: 300)")
    parser.add_argument(
        "--teach", action="store_true", help="choose the rows that teach the model most, and no random ones"
    )
    parser.add_argument("--settle", action="store_true", help="list the rows on which people's codes differ")
    parser.add_argument("--out", metavar="FILE", required=True, help="the .xlsx or .csv file to write")
    parser.add_argument("--overwrite", action="store_true", help="replace that file, and any codes in it")
    parser.add_argument("--seed", metavar="N", type=int, help="by default the run's")
    given = parser.parse_args(args)

    from lightning_topics.jobs.sample import sample

    drawn = len(sample(**vars(given)))
    if given.settle:
        print(f"People differ on {drawn:,} rows: {given.out}\nFill in `settled_code`. Then run:")
    else:
        done, left = (
            "Chose" if given.teach else "Drew",
            ", which is all that were left" * (drawn < given.rows),
        )
        print(f"{done} {drawn:,} rows{left}: {given.out}")
        if given.teach:
            print("They teach the model. For shares with intervals, also code a sample without --teach.")
        print(
            "Fill in `code` from the top down: `a; b` for two codes, and `other` where none fits. Then run:"
        )
    print(f"  lightning-topics report {given.run} --codes {given.out}")
