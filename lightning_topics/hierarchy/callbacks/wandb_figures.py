"""A hierarchy's figures and tables in Weights & Biases."""

from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import WandbLogger

from lightning_topics.figures.hierarchy import hierarchy_figures
from lightning_topics.figures.labels import topic_name
from lightning_topics.hierarchy.callbacks.tree import HasHierarchy
from lightning_topics.hierarchy.data.results import HierarchyTables


class HierarchyFigures(Callback):
    """At the end of `fit`, gives each `WandbLogger` the heat maps and a table of all levels' topics."""

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        loggers = [logger for logger in trainer.loggers if isinstance(logger, WandbLogger)]
        if not (loggers and trainer.is_global_zero and isinstance(pl_module, HasHierarchy)):
            return
        import wandb

        tables = pl_module.tables()
        figures = hierarchy_figures(tables)
        columns = ["topic", "parent", "share", *(f"top_{mode}" for mode in tables.modes)]
        for logger in loggers:
            media: dict[str, Any] = {
                f"hierarchy/{name}": wandb.Plotly(figure) for name, figure in figures.items()
            }
            logger.log_metrics(media, trainer.global_step)
            logger.log_table("hierarchy/topics", columns, _rows(tables), step=trainer.global_step)


def _rows(tables: HierarchyTables) -> list[list[object]]:
    return [
        [
            topic_name(level, topic),
            topic_name(level + 1, row["parent"]) if row["parent_weight"] > 0 else "",
            row["share"],
            *(", ".join(map(str, row[f"top_{mode}"])) for mode in tables.modes),
        ]
        for level in range(len(tables.ranks))
        for topic, row in tables.topics(level).iterrows()
    ]
