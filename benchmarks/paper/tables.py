"""The tables of docs/paper.md, from the scores that benchmarks/paper/run keeps."""

import sys
from pathlib import Path

import pandas as pd
from scipy.stats import ttest_rel

# Each table's rows are compared with this one, seed by seed.
REFERENCES = ("SCHOLAR", "ContrastiveNTM", "tf-idf", "schedule", "k = 15")
PAIRS = 44  # the closest links, which the paper compares


def print_table(runs: pd.DataFrame) -> None:
    reference = next(name for name in REFERENCES if name in set(runs["model"]))
    by_seed = runs.pivot(index="seed", columns="model", values="npmi")
    print(f"| model | NPMI | against {reference} | p | strict | diversity | F1 |\n" + "|---" * 7 + "|")
    for model, own in runs.groupby("model", sort=False):
        pair = by_seed[model], by_seed[reference]
        against = f"{(pair[0] - pair[1]).mean():+.3f} | {ttest_rel(*pair).pvalue:.2f}"
        f1 = f"{own['f1'].mean():.3f}" if "f1" in own else ""
        print(
            f"| {model} | {own['npmi'].mean():.3f} ± {own['npmi'].std():.3f} "
            f"| {' | ' if model == reference else against} | {own['npmi_strict'].mean():.3f} "
            f"| {own['diversity'].mean():.2f} | {f1} |"
        )


def main() -> None:
    out = Path(sys.argv[1])
    for path in sorted(out.glob("*.csv")):
        print(f"\n{path.stem}\n")
        print_table(pd.read_csv(path))
    links = pd.read_csv(out / "counts/alignment.csv").groupby("seed").head(PAIRS)
    wins = (links["npmi"] > links["baseline_npmi"]).groupby(links["seed"]).sum()
    losses = (links["npmi"] < links["baseline_npmi"]).groupby(links["seed"]).sum()
    print(f"\nOf the {PAIRS} closest links, by seed: {wins.tolist()} won, and {losses.tolist()} lost.")
    print(f"Their median divergence is {links['divergence'].median():.3f} bits.")


if __name__ == "__main__":
    main()
