"""The tables of docs/paper.md, from the scores that benchmarks/paper/run keeps."""

from pathlib import Path

import pandas as pd
from scipy.stats import ttest_rel

SCORES = Path(__file__).parent / "scores"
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


def print_links(links: pd.DataFrame) -> None:
    links = links.groupby("seed").head(PAIRS)
    wins = (links["npmi"] > links["baseline_npmi"]).groupby(links["seed"]).sum()
    losses = (links["npmi"] < links["baseline_npmi"]).groupby(links["seed"]).sum()
    print(f"Of the {PAIRS} closest links, by seed: {wins.tolist()} won, and {losses.tolist()} lost.")
    print(f"Their median divergence is {links['divergence'].median():.3f} bits.")


def main() -> None:
    for path in sorted(SCORES.glob("*.csv")):
        print(f"\n{path.stem}\n")
        (print_links if path.stem == "links" else print_table)(pd.read_csv(path))


if __name__ == "__main__":
    main()
