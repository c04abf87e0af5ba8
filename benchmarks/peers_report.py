"""The tables and the quality-against-time plot of the runs that peers.py has saved."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from peers import RESULTS
from reference import TOPICS

PLOT = Path(__file__).resolve().parents[1] / "out/peers.svg"
STYLES = {
    "lightning-topics": ("lightning-topics", "o", "#0072b2"),
    "with-embeddings": ("with embeddings", "P", "#56b4e9"),
    "lda": ("LDA", "s", "#d55e00"),
    "nmf": ("NMF", "^", "#009e73"),
    "bertopic": ("BERTopic", "D", "#cc79a7"),
    "fastopic": ("FASTopic", "v", "#555555"),
}
DIGITS = {"npmi": 3, "strict": 3, "diversity": 2, "f1": 3, "nmi": 3, "seconds": 0}


def print_peers(runs: pd.DataFrame) -> None:
    print(
        "| corpus, topics | method | seeds | NPMI | strict | diversity | F1 | NMI | seconds |"
        + "\n"
        + "|---" * 9
        + "|"
    )
    for corpus, topics in TOPICS.items():
        methods = runs[runs["corpus"] == corpus].groupby("method")
        means = methods[list(DIGITS)].mean().reindex(STYLES).dropna(how="all")
        best = means.max().mask(means.columns == "seconds", means["seconds"].min())
        for place, (method, scores) in enumerate(means.iterrows()):
            cells = [f"`{corpus}`, {topics}" * (place == 0), STYLES[method][0], str(methods.size()[method])]
            for name, digits in DIGITS.items():
                bold = "**" * int(scores[name] == best[name])
                cells.append("" if pd.isna(scores[name]) else f"{bold}{scores[name]:.{digits}f}{bold}")
            print("| " + " | ".join(cells) + " |")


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
    print_peers(results[results["seed"] < 3])
    plot(results[results["seed"] < 3])
