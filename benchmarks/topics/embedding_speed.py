"""Embedding in 8 bits against sentence-transformers, with the same model, texts and threads."""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import reference

from lightning_topics import TopicModel
from lightning_topics.analysis.evaluation import share_scores
from lightning_topics.text.embeddings.encoders import SentenceEncoder


def compare(model: str, corpus: str, seeds: int) -> dict[str, object]:
    texts, truth = reference.coded(corpus)
    row, vectors = dict[str, object](corpus=corpus), []
    for route, integers in ("theirs", False), ("ours", True):
        encoder = replace(SentenceEncoder.named(model), integers=integers)
        encoder(texts[:32])  # loads the model
        wall, processor = time.perf_counter(), time.process_time()
        vectors.append(encoder(texts))
        row[f"{route}, s"], row[f"{route}, CPU s"] = (
            time.perf_counter() - wall,
            time.process_time() - processor,
        )
        fits = (
            TopicModel(reference.CODED[corpus], random_state=seed, embeddings=vectors[-1])
            for seed in range(seeds)
        )
        row[f"{route}, overlap"] = np.mean(
            [share_scores(fit.fit_transform(texts), truth)["overlap"] for fit in fits]
        )
    theirs, ours = (block / np.linalg.norm(block, axis=1, keepdims=True) for block in vectors)
    ratios = {f"speed-up in {unit}": row[f"theirs, {unit}"] / row[f"ours, {unit}"] for unit in ("s", "CPU s")}
    return row | ratios | {"cosine": (theirs * ours).sum(1).mean()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["bills", "banking", "questions", "posts"])
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    rows = [compare(args.model, corpus, args.seeds) for corpus in args.corpora]
    print(pd.DataFrame(rows).round(3).to_string(index=False))
