"""A table of topics at the end of a fit: in the terminal, and in Weights & Biases."""

from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd
from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import WandbLogger
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table
from rich.text import Text
from torch import Tensor

from lightning_topics.callbacks.trainer_state import training_data
from lightning_topics.errors import InputError
from lightning_topics.figures.labels import printable
from lightning_topics.functional.coherence import npmi_of_counts, topic_diversity
from lightning_topics.text.corpus.splits import Rows

_MOST_DOCUMENTS = 50_000


@runtime_checkable
class Topical(Protocol):
    def top_words(self, n: int) -> list[list[str]]: ...

    def top_word_indices(self, n: int) -> Tensor: ...

    def transform(self, documents: Rows) -> Tensor: ...


class TopicTable(Callback):
    """Prints each topic's share, NPMI and top words when a fit ends."""

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if not isinstance(pl_module, Topical):
            raise InputError(
                f"TopicTable has no effect, since {type(pl_module).__name__} is no topic model. "
                "Use HierarchyTree for a hierarchy."
            )

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not (trainer.is_global_zero and isinstance(pl_module, Topical)):
            return
        topics, reference = score_topics(trainer, pl_module)
        table = Table("Topic", "Share", "NPMI", "Top words", box=SIMPLE_HEAD)
        for column in table.columns[:3]:
            column.justify = "right"
        words = pl_module.top_words(10)
        between = ", " if any(" " in word for topic in words for word in topic) else " "
        for row in topics.sort_values("share", ascending=False, kind="stable").itertuples():
            table.add_row(
                str(row.topic),
                f"{row.share:.1%}",
                f"{row.npmi:.2f}",
                Text(printable(between.join(words[row.topic]), 400)),
            )
        console = Console(highlight=False)
        if not console.is_terminal:
            console.width = 200
        console.print(table)
        console.print(
            f"NPMI {topics.npmi.mean():.3f}, strict NPMI {topics.npmi_strict.mean():.3f} (on {reference}); "
            f"diversity {topic_diversity(pl_module.top_word_indices(10)):.2f}"
        )


class WandbTopics(Callback):
    """Logs the table as "topics" to each WandbLogger. Topic models add it by themselves."""

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero and isinstance(pl_module, Topical):
            topics, _ = score_topics(trainer, pl_module)
            for logger in trainer.loggers:
                if isinstance(logger, WandbLogger):
                    logger.log_table("topics", dataframe=topics, step=trainer.global_step)


def score_topics(trainer: Trainer, model: Topical) -> tuple[pd.DataFrame, str]:
    """One row a topic, and a phrase that names the documents behind its NPMI."""
    data, rng = training_data(trainer), np.random.default_rng(0)
    training = data.rows("train").without_empty().sample(_MOST_DOCUMENTS, rng)
    held_out = data.rows("val").sample(_MOST_DOCUMENTS, rng).matrix()
    counts, kind = (held_out, "validation") if held_out.shape[0] else (training.matrix(), "training")
    top = model.top_word_indices(10)
    topics = pd.DataFrame(
        {
            "topic": range(len(top)),
            "share": model.transform(training).mean(0).numpy(),
            "npmi": npmi_of_counts(top, counts).numpy(),
            "npmi_strict": npmi_of_counts(top, counts, unseen=-1.0).numpy(),
            "words": [" ".join(word.replace(" ", "_") for word in words) for words in model.top_words(10)],
        }
    )
    return topics, f"{counts.shape[0]:,} {kind} documents"
