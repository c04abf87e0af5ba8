"""Scores of single runs, and the links between their topics."""

from typing import Any

import numpy as np
import pandas as pd

from lightning_topics.analysis.evaluation import align_topics, document_scores, perplexity, topic_scores
from lightning_topics.data.corpus_module import CorpusDataModule
from lightning_topics.experiments.differences import SETTING
from lightning_topics.functional.coherence import npmi_of_counts
from lightning_topics.models.topic_module import TopicModule

SCORING = 2  # raised when a score's definition changes, so that no finished run is reused with the old one


def score_run(model: TopicModule, data: CorpusDataModule, split: str, labels: str | None) -> dict[str, Any]:
    """The scores on a split, with each topic's NPMI and words. `labels` names the classes' column, for F1."""
    held_out, top = data.rows(split), model.top_word_indices(10).cpu()
    scores: dict[str, Any] = topic_scores(top.numpy(), held_out.matrix())
    scores["npmi_strict"] = scores.pop("strict")
    if labels is not None:
        known = []
        for name in ("train", split):
            classes = pd.Series(data.column(labels, name), dtype="string").fillna("").to_numpy(str)
            known += [model.transform(data.rows(name)).numpy()[classes != ""], classes[classes != ""]]
        scores |= document_scores(*known)
    if held_out.matrix().getnnz(axis=1).max() > 1:
        scores["perplexity"] = perplexity(model, held_out)
    return {
        **scores,
        "topic_npmi": npmi_of_counts(top, held_out.matrix()).tolist(),
        "words": [" ".join(words) for words in model.top_words(10)],
    }


def alignments(runs: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each model's topics linked to the baseline's on the same seed, with both sides' NPMI and words.

    `runs` also holds `topic_word`, the path of each run's probabilities, and a `vocabulary` key.
    """
    tables = []
    for _, group in runs.groupby([*SETTING, "seed", "vocabulary"], sort=False):
        for _, reference in group[group["model"] == baseline].iterrows():
            for _, run in group[group["model"] != baseline].iterrows():
                links = align_topics(np.load(run["topic_word"]), np.load(reference["topic_word"]))
                table = {name: run[name] for name in (*SETTING, "model", "seed")} | {
                    "divergence": links["divergence"]
                }
                for prefix, side, topics in (
                    ("", run, links["first"]),
                    ("baseline_", reference, links["second"]),
                ):
                    table[f"{prefix}npmi"] = np.array(side["topic_npmi"])[topics]
                    table[f"{prefix}words"] = np.array(side["words"])[topics]
                tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def npmi_lead(links: pd.DataFrame) -> pd.Series:
    """Each linked topic's NPMI less the baseline's, from `alignments`.

    The same words in another order give 0, though their sums may round differently.
    """
    return (links["npmi"] - links["baseline_npmi"]).round(9)
