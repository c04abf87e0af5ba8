"""IMDb with sentiment as a training label, 50 topics: the random forest's F1 on the test half."""

import numpy as np
import pandas as pd
import reference
import torch

from lightning_topics import BagOfWordsDataModule, ContrastiveNTM
from lightning_topics.analysis.evaluation import document_scores, topic_scores
from lightning_topics.training import fit_quietly

if __name__ == "__main__":
    torch.set_num_threads(1)
    corpus = reference.load("imdb")
    train, test = (pd.read_parquet(reference.DATA / f"imdb/{split}.parquet") for split in ("train", "test"))
    data = BagOfWordsDataModule(corpus.train.counts, corpus.vocabulary, metadata=train, label_column="label")
    runs = []
    for seed in range(3):
        model = ContrastiveNTM(corpus.topics, seed=seed)
        fit_quietly(model, data, accelerator="cpu")
        shares = [np.asarray(model.transform(split.counts)) for split in (corpus.train, corpus.test)]
        runs.append(
            document_scores(shares[0], train["label"], shares[1], test["label"])
            | topic_scores(model.top_word_indices(10).numpy(), corpus.test.counts)
        )
    print(pd.DataFrame(runs).agg(["mean", "std"]).round(3))
