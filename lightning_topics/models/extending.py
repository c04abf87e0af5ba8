"""Adding topics to a fitted model, for the subjects that only newer texts have."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TypeVar

import numpy as np

from lightning_topics.functional.novelty import new_groups
from lightning_topics.models.fitted_topics import FittedTopics
from lightning_topics.nn.added_topics import AddedTopics
from lightning_topics.text.corpus import Rows
from lightning_topics.text.vocabulary import Tally, word_index

Model = TypeVar("Model", bound=FittedTopics)


def with_new_topics(
    model: Model, vocabulary: Sequence[str], rows: Rows, points: np.ndarray, new: np.ndarray
) -> Model:
    """A copy with a topic for each new subject, or the model itself where there is none.

    Args:
        vocabulary: of `rows`, which hold old texts and `new` ones.
        points: (rows, width) directions from an encoder that was trained on both.
    """
    counts, vectors = rows.matrix(), rows.vectors()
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
