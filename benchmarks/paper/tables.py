"""The tables of docs/paper.md, from the scores that benchmarks/paper/run keeps."""

from pathlib import Path

import pandas as pd
from scipy.stats import ttest_rel

from lightning_topics.analysis.run_scores import npmi_lead

SCORES = Path(__file__).parent / "scores"
# Each table's rows are compared with this one, seed by seed.
REFERENCES = ("SCHOLAR", "ContrastiveNTM", "tf-idf", "schedule", "k = 15")
MEANS = {"strict": "npmi_strict", "diversity": "diversity", "F1": "f1"}
PAIRS = 44  # the closest links, which the paper compares


def print_table(runs: pd.DataFrame) -> None:
    reference = next(name for name in REFERENCES if name in set(runs["model"]))
    by_seed = runs.pivot(index="seed", columns="model", values="npmi")
    means = {name: column for name, column in MEANS.items() if column in runs}
    header = ["model", "NPMI", f"against {reference}", "p", *means]
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for model, own in runs.groupby("model", sort=False):
        cells = [model, f"{own['npmi'].mean():.3f} ± {own['npmi'].std():.3f}", "", ""]
        if model != reference:
            pair = by_seed[model], by_seed[reference]
            cells[2:] = f"{(pair[0] - pair[1]).mean():+z.3f}", f"{ttest_rel(*pair).pvalue:.2g}"
        cells += [f"{own[column].mean():.3f}" for column in means.values()]
        print("| " + " | ".join(cells) + " |")


def print_links(links: pd.DataFrame) -> None:
    links = links.groupby("seed").head(PAIRS)
    lead = npmi_lead(links)
    won, lost = (lead > 0).sum(), (lead < 0).sum()
    print(f"Of each seed's {PAIRS} closest pairs, {won} are won in all, and {lost} lost.")
    print(f"Their median divergence is {links['divergence'].median():.3f} bits.")


def main() -> None:
    for path in sorted(SCORES.glob("*.csv")):
        print(f"\n{path.stem}\n")
        (print_links if path.stem == "links" else print_table)(pd.read_csv(path))


if __name__ == "__main__":
    main()
