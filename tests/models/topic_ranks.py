"""Run by test_topic_distributed.py in two processes. Each saves what it saw."""

import sys
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint

from lightning_topics import (
    BATM,
    NPMI,
    WLDA,
    BagOfWordsDataModule,
    BetaWarmStart,
    ContrastiveClusters,
    ContrastiveNTM,
    GaussianNTM,
    NeighbourSampler,
    Scholar,
    TextDataModule,
)
from tests.corpora import PAPER, planted_counts, planted_data, planted_texts, theme_vectors


class Watch(Callback):
    def __init__(self):
        self.documents = []

    def on_train_start(self, trainer, model):
        self.start = model.encoder.embedding.detach().clone()
        self.noise = torch.rand(3, generator=model.step_generator())

    def on_train_batch_start(self, trainer, model, batch, batch_idx):
        if trainer.current_epoch == 0:
            self.documents.append(batch.as_sparse(len(model.vocabulary)).to_dense())


def trainer(**flags):
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    return Trainer(accelerator="cpu", devices=2, strategy="ddp", enable_model_summary=False, **quiet | flags)


def main(folder):
    watch, beta, model = Watch(), BetaWarmStart(), ContrastiveNTM(4)
    data = TextDataModule(planted_texts(163), cache_dir=folder / "cache", batch_size=16)
    fitting = trainer(max_epochs=6, callbacks=[watch, beta])
    torch.manual_seed(fitting.global_rank)  # the ranks must agree even when their global seeds do not
    fitting.fit(model, data)
    fitting.save_checkpoint(folder / "model.ckpt")
    seen = {
        "vocabulary": model.vocabulary,
        "start": watch.start,
        "noise": watch.noise,
        "documents": torch.cat(watch.documents),
        "beta0": beta.beta0,
        "state": model.state_dict(),
        "last scores": {
            name: float(value) for name, value in fitting.callback_metrics.items() if "val" in name
        },
    }
    for size in (1, 37):
        texts = planted_texts(size, length=5, seed=4)
        held_out = BagOfWordsDataModule(
            model.schema.count(texts), model.vocabulary, val=model.schema.count(texts), batch_size=8
        )
        seen[f"scores of {size}"] = trainer().validate(model, held_out, verbose=False)[0]
        seen[f"predictions of {size}"] = torch.cat(
            trainer().predict(model, TextDataModule(texts, batch_size=8))
        )

    metric = NPMI()
    if fitting.global_rank == 1:
        metric.update(torch.arange(10).view(2, 5), torch.tensor(planted_counts().toarray()))
    seen["npmi from one rank"] = metric.compute()

    every = ModelCheckpoint(folder, "{step}", every_n_train_steps=4, save_top_k=-1)
    for name, resume in (("unbroken", None), ("resumed", folder / "step=4.ckpt")):
        run = ContrastiveClusters(4, seed=0)
        flags = {} if resume else {"callbacks": [every], "enable_checkpointing": True}
        trainer(max_epochs=4, **flags).fit(run, planted_data(batch_size=32), ckpt_path=resume)
        seen[name] = run.state_dict()
    table = pd.DataFrame({"text": planted_texts(), "theme": list("abcd") * 40, "age": range(160)})
    metadata = {"label_column": "theme", "topic_covariates": ["age"], "val_fraction": 0}
    paper = partial(ContrastiveNTM, **PAPER)
    paper.__name__ = "the paper"
    for kind, columns in ((paper, {}), (BATM, {}), (WLDA, {}), (GaussianNTM, {}), (Scholar, metadata)):
        run = kind(4)
        trainer(max_epochs=2).fit(run, TextDataModule(table, **columns))
        seen[kind.__name__] = run.state_dict()
    run = ContrastiveClusters(4, sampler=NeighbourSampler(), codebook={"Music": ["piano"]})
    trainer(max_epochs=2, precision="bf16-mixed").fit(run, TextDataModule(table, embeddings=theme_vectors))
    seen["with embeddings"] = run.state_dict()
    torch.save(seen, folder / f"rank{fitting.global_rank}.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
