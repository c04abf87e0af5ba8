"""The tables and the quality-against-time plot of the runs that peers.py has saved."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from peers import RESULTS
from reference import CODED, TOPICS

PLOT = Path(__file__).resolve().parents[2] / "out/peers.svg"
STYLES = {
    "lightning-topics": ("lightning-topics", "o", "#0072b2"),
    "with-embeddings": ("with embeddings", "P", "#56b4e9"),
    "lda": ("LDA", "s", "#d55e00"),
    "nmf": ("NMF", "^", "#009e73"),
    "bertopic": ("BERTopic", "D", "#cc79a7"),
    "bertopic-hdbscan": ("BERTopic, HDBSCAN", "d", "#e69f00"),
}
HEADINGS = {"npmi": "NPMI", "nmi": "NMI", "f1": "F1", "size_error": "size error", "fit": "seconds"}
DIGITS = {"diversity": 2, "found": 2, "fit": 1}
LOWEST_WINS = ["size_error", "fit"]


def print_peers(runs: pd.DataFrame, corpora: dict[str, int], scores: list[str]) -> None:
    """The means over seeds. The best is bold, among the methods that fit the number of topics asked for."""
    scores = [*scores, "fit"]
    headings = ["corpus, topics", "method", "seeds", *(HEADINGS.get(name, name) for name in scores)]
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for corpus, topics in corpora.items():
        methods = runs[runs["corpus"] == corpus].groupby("method")
        means = methods[scores].mean().reindex(STYLES).dropna(how="all")
        means = means.round({score: DIGITS.get(score, 3) for score in scores})  # so that ties show
        alike = means.drop("bertopic-hdbscan", errors="ignore")
        best = alike.max().mask(means.columns.isin(LOWEST_WINS), alike.min())
        for place, (method, own) in enumerate(means.iterrows()):
            name = STYLES[method][0]
            if method not in alike.index:
                name += f", {methods['topics'].mean()[method]:.0f} topics"
            cells = [f"`{corpus}`, {topics}" * (place == 0), name, str(methods.size()[method])]
            for score, value in own.items():
                bold = "**" * int(value == best[score] and method in alike.index)
                cells.append("" if pd.isna(value) else f"{bold}{value:.{DIGITS.get(score, 3)}f}{bold}")
            print("| " + " | ".join(cells) + " |")
    print()


def plot(runs: pd.DataFrame) -> None:
    plt.rcParams |= {
        "svg.fonttype": "none",
        "svg.hashsalt": "peers",
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    figure, panels = plt.subplots(2, 3, figsize=(10, 5.5), sharex=True, layout="constrained")
    for panel, corpus in zip(panels.flat, TOPICS, strict=True):
        means = runs[runs["corpus"] == corpus].groupby("method")[["seconds", "npmi", "strict"]].mean()
        for method in means.index.intersection(STYLES):
            (name, marker, colour), (seconds, npmi, strict) = STYLES[method], means.loc[method]
            panel.plot([seconds] * 2, [npmi, strict], color=colour, linewidth=0.8)
            panel.plot(seconds, strict, marker, color=colour, markerfacecolor="white")
            panel.plot(seconds, npmi, marker, color=colour, label=name)
        panel.set(xscale="log", title=f"{corpus}, {TOPICS[corpus]} topics")
    figure.supxlabel("CPU seconds, one thread")
    figure.supylabel("test NPMI (filled) and strict NPMI (hollow)")
    handles = {
        line.get_label(): line for panel in panels.flat for line in panel.get_legend_handles_labels()[0]
    }
    figure.legend(
        handles=list(handles.values()), loc="outside upper center", ncols=len(handles), frameon=False
    )
    figure.savefig(PLOT, metadata={"Date": None})


if __name__ == "__main__":
    results = pd.read_json(RESULTS, lines=True)
    results["fit"] = results["seconds"] - results["embedding"]
    print_peers(results, CODED, ["overlap", "effect", "size_error", "found", "nmi", "npmi"])
    print_peers(results, TOPICS, ["npmi", "strict", "diversity", "f1", "nmi"])
    print("| corpus | seconds to embed |\n|---|---|")
    for name, seconds in results.groupby("corpus", sort=False)["embedding"].max().items():
        print(f"| `{name}` | {seconds:.0f} |")
    plot(results)
