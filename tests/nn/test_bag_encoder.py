"""The default model's step against its dense equations, and what its training is worth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

import lightning_topics as lt
from lightning_topics.analysis.evaluation import share_scores
from lightning_topics.functional.documents import Documents
from lightning_topics.functional.views import View, halves
from lightning_topics.training import fit_quietly
from tests.corpora import planted_counts, planted_data, planted_texts


def dense(documents):
    return documents.as_sparse(40).to_dense().double()


def dense_vectors(model, counts):
    bag = model.bag
    return F.normalize((counts.log1p() * bag.idf**1.2) @ (bag.pace[:, None] * bag.embedding))


def started(**arguments):
    model = lt.ContrastiveClusters(4, **arguments)
    model.prepare(planted_data(0), seed=0)
    return model.double()


@given(seed=st.integers(0, 10_000), length=st.integers(0, 30))
def test_halves_share_no_word_and_lose_none(seed, length):
    whole = Documents.from_csr(planted_counts(9, length, seed))
    first, second = halves(whole, torch.Generator().manual_seed(seed))
    assert (dense(first) + dense(second)).equal(dense(whole))
    assert not (dense(first) * dense(second)).any()
    assert (first.offsets.diff() - second.offsets.diff()).abs().max() <= 1


def test_the_loss_and_its_gradient_are_those_of_symmetric_infonce():
    model, batch = started(contrast=lt.BatchContrast(0.5, True)), Documents.from_csr(planted_counts(12))
    loss = model.loss_terms(batch, torch.Generator().manual_seed(3))["loss"]
    first, second = (
        dense_vectors(model, dense(half)) for half in halves(batch, torch.Generator().manual_seed(3))
    )
    odds, own = first @ second.T / 0.5, torch.arange(12)
    expected = (F.cross_entropy(odds, own) + F.cross_entropy(odds.T, own)) / 2
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(one, model.bag.embedding) for one in (loss, expected)))


def test_a_view_of_replaced_entries_is_encoded_as_the_changed_document():
    model, batch = started(), Documents.from_csr(planted_counts(6))
    view = View(batch.offsets[:-1, None], torch.full((6, 1), 7.0))
    changed = dense(batch).index_put(
        (torch.arange(6), batch.words[view.entries[:, 0]]), torch.tensor(7.0).double()
    )
    torch.testing.assert_close(model.bag.of_views(batch, view, view)[1], dense_vectors(model, changed))


@pytest.mark.parametrize("kind", [lt.ContrastiveClusters, lt.ContrastiveNTM])
@pytest.mark.parametrize("shift", [-1, 10**6])
def test_a_view_outside_its_document_is_refused(kind, shift):
    @dataclass(frozen=True)
    class Astray(lt.ViewSampler):
        def __call__(self, inputs):
            view = View(inputs.documents.offsets[:-1, None] + shift, torch.ones(inputs.documents.size, 1))
            return view, view

    with pytest.raises(lt.InputError, match="Astray returned positions outside their document"):
        fit_quietly(kind(4, sampler=Astray()), planted_data(0), max_epochs=1)


def test_the_shares_and_the_vectors_depend_on_the_weights():
    texts = planted_texts(80, length=3)
    model = lt.TopicModel(4, random_state=0).fit(texts)
    before, vectors = model.transform(texts), model.embed([*texts, "unheard"])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1] * 80 + [0])
    torch.nn.init.normal_(model.model_.bag.embedding, generator=torch.Generator().manual_seed(0))
    assert np.abs(model.transform(texts) - before).max() > 0.5


def test_training_groups_real_texts_better_than_its_start(shared):
    table = pd.read_parquet(shared / "data/coded/bills.parquet")
    trained, untrained = (
        share_scores(
            lt.TopicModel(30, random_state=0, contrastive_weight=weight).fit_transform(table["text"]),
            table["label"],
        )
        for weight in (1, 0)
    )
    assert trained["overlap"] > max(untrained["overlap"] + 0.04, 0.5)
