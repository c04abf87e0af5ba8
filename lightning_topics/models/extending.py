"""Adding topics to a fitted model, for the subjects that only newer texts have."""

from copy import deepcopy
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
import torch.nn.functional as F
from sklearn.preprocessing import normalize

from lightning_topics.data.rows import RowsDataModule
from lightning_topics.functional.novelty import new_groups
from lightning_topics.functional.vectors import centre_of, directions
from lightning_topics.models.contrastive_clusters import ContrastiveClusters
from lightning_topics.models.topic_module import TopicModule
from lightning_topics.nn.added_topics import AddedTopics
from lightning_topics.nn.shares import EncoderShares
from lightning_topics.text.corpus.splits import Rows
from lightning_topics.text.words.vocabulary import Tally, word_index
from lightning_topics.training import fit_quietly

Model = TypeVar("Model", bound=TopicModule)


def with_new_topics(model: Model, data: RowsDataModule, new: np.ndarray, train: bool) -> Model:
    """A copy with a topic for each subject that only the `new` rows have, or the model itself."""
    rows, vocabulary = data.rows(), data.schema().vocabulary
    counts, vectors, points = rows.matrix(), rows.vectors(), _common_space(data, model.seed, train)
    # Copies of one text would pass for a subject. Other texts all but never have the same product.
    marks = counts @ np.random.default_rng(0).random(len(vocabulary)) + new
    usable = np.sort(np.unique(marks, return_index=True)[1])
    usable = usable[points[usable].any(1)]
    counts, new, vectors = counts[usable], new[usable], None if vectors is None else vectors[usable]
    groups = new_groups(points[usable], new, np.random.default_rng(0))
    if not groups:
        return model

    schema, earlier = model.fitted_schema, model.added
    held, known = counts[np.concatenate(groups)].getnnz(axis=0) > 1, set(schema.vocabulary)
    words = [word for word, needed in zip(vocabulary, held, strict=True) if needed and word not in known]
    grown = deepcopy(model, {id(schema): replace(schema, vocabulary=schema.vocabulary + words)})
    topics, new_words = (len(earlier.bias), earlier.new_words) if earlier else (0, 0)
    added = AddedTopics(
        topics + len(groups), new_words + len(words), len(grown.vocabulary), model.vector_width
    )
    if earlier:
        added.keep(earlier)
    counts = Tally(list(vocabulary), counts).over(word_index(grown.vocabulary))
    for topic, members in enumerate(groups, topics):
        added.fit(topic, counts, vectors, members, new)
    grown.added = added.to(model.dtype)
    return grown


def _common_space(data: RowsDataModule, seed: int, train: bool) -> np.ndarray:
    """(rows, width) directions from an encoder of the old and new rows together.

    Its start shows a subject that has a word of its own, and its training one that joins familiar words.
    """
    encoders = [ContrastiveClusters(1, seed=seed, shares=EncoderShares()) for _ in range(1 + train)]
    encoders[0].prepare(data, seed)
    if train:
        fit_quietly(encoders[1], data, accelerator="cpu")
    return normalize(np.hstack([_points(encoder, data.rows()) for encoder in encoders]))


def _points(encoder: TopicModule, rows: Rows) -> np.ndarray:
    """(rows, width) directions of the learned vectors and any pretrained ones, about their mean."""
    vectors = [] if (given := rows.vectors()) is None else [torch.from_numpy(given)]
    parts = [directions(own, centre_of(own)) for own in (encoder.embed(rows), *vectors)]
    return F.normalize(torch.cat(parts, 1)).numpy()
