"""Whatever a fitted model's `transform` is given, as rows with all that the model reads."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch

from lightning_topics.errors import InputError
from lightning_topics.tables.lengths import batched
from lightning_topics.text.corpus import Rows
from lightning_topics.text.embeddings import NO_VECTORS_WANTED, VectorSource
from lightning_topics.text.preprocessing import Preprocessing


def input_rows(
    documents: Any, embeddings: Any, schema: Preprocessing, source: VectorSource | None, device: torch.device
) -> Rows:
    """Counts, coded covariates and vectors, from texts, a table or counts."""
    if isinstance(documents, Rows):
        return documents
    if embeddings is not None and source is None:
        raise InputError(NO_VECTORS_WANTED)
    documents = list(documents) if isinstance(documents, Iterator) else documents
    counts = schema.count(documents)
    rows = Rows(counts, np.arange(size := counts.shape[0])).with_inputs(metadata=schema.code(documents, size))
    if source is None:
        return rows

    def text_chunks() -> Iterator[list[str]]:
        if (texts := schema.texts(documents)) is None:
            raise InputError(
                "The model was fitted with embeddings. Give it texts, or these counts' `embeddings`."
            )
        return batched(texts)

    tables = [documents] if isinstance(documents, pd.DataFrame) else []
    return rows.with_inputs(vectors=source.vectors(embeddings, size, text_chunks, lambda: tables, device))


def with_encoder(source: VectorSource | None, embeddings: Any) -> VectorSource:
    """A stored source with the function, name or folder that is to embed new texts."""
    if source is None:
        raise InputError(NO_VECTORS_WANTED)
    return source.with_encoder(embeddings)
