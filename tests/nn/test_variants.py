"""Samplers, importance measures and contrasts."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.decomposition import PCA

import lightning_topics as lt
from lightning_topics.functional.documents import Documents
from lightning_topics.nn.importance import TopicImportance, ViewInputs
from lightning_topics.training import fit_quietly
from tests.corpora import planted_counts, planted_data

COUNTS = np.array([[5, 1, 2, 0, 3], [0, 2, 0, 1, 0], [0, 0, 7, 0, 0]])
INPUTS = ViewInputs(
    Documents.from_csr(sp.csr_matrix(COUNTS)),
    reconstruction=torch.full((7,), 0.5),
    idf=torch.tensor([1.0, 4, 3, 2, 0.5]),
    proportions=torch.tensor([[0.6, 0.4], [0.1, 0.9], [0.5, 0.5]]),
    topic_weights=torch.tensor([[0.0, 1, 2, 3, 4], [9, 8, -9, 0, 0]]),
)


def changes(view):
    """(row, word) → its new count."""
    documents = INPUTS.documents
    differs = view.counts != documents.counts[view.entries]
    entries = view.entries[differs]
    places = zip(documents.owners[entries].tolist(), documents.words[entries].tolist(), strict=True)
    return dict(zip(places, view.counts[differs].tolist(), strict=True))


@pytest.mark.parametrize(
    ("sampler", "lowest", "highest", "value"),
    [
        (lt.WordSampler(1), [4, 3], [2, 1], 0.5),
        (lt.ZeroSampler(1), [4, 3], [2, 1], 0),
        (lt.WordSampler(1, lt.TfImportance()), [1, 3], [0, 1], 0.5),
        (lt.WordSampler(1, lt.IdfImportance()), [4, 3], [1, 1], 0.5),
        (lt.TopicSampler(1, topics=1), [0, 3], [4, 1], 0.5),
        (lt.TopicSampler(1, topics=5), [2, 3], [1, 1], 0.5),
    ],
)
def test_samplers_replace_the_words_that_they_should(sampler, lowest, highest, value):
    positive, negative = sampler(INPUTS)
    assert changes(positive) == dict.fromkeys(enumerate(lowest), value)
    assert changes(negative) == dict.fromkeys(enumerate(highest), value)


def test_low_rank_and_topic_importance_equal_their_dense_forms():
    counts = planted_counts(20)
    dense, inputs = (
        counts.toarray(),
        INPUTS._replace(documents=Documents.from_csr(counts), idf=torch.ones(40)),
    )
    left, values, right = np.linalg.svd(dense)
    pca = PCA(3, svd_solver="full").fit(dense)
    expected = {
        lt.SVDImportance(3): left[:, :3] * values[:3] @ right[:3],
        lt.PCAImportance(3): pca.transform(dense) @ pca.components_,
    }
    for importance, matrix in expected.items():
        np.testing.assert_allclose(importance(inputs), matrix[counts.nonzero()], atol=1e-4)
    np.testing.assert_allclose(
        TopicImportance(2)(INPUTS), (INPUTS.proportions @ INPUTS.topic_weights)[COUNTS.nonzero()], atol=1e-6
    )


def test_a_random_documents_view_is_its_neighbour_in_the_batch():
    model = lt.ContrastiveNTM(4, sampler=lt.RandomDocumentSampler(), dropout=0.0)
    model.prepare(planted_data(), seed=0)
    model.encoder.shift.data[4:] = -100  # no noise
    z, positive, negative = model.view_proportions(Documents.from_csr(planted_counts(6)), torch.Generator())
    torch.testing.assert_close((positive, negative), (z, z.roll(1, 0)))


def test_the_one_sided_losses():
    z, positive, negative = torch.tensor([[[0.8, 0.2]], [[1.0, 0.0]], [[0.5, 0.5]]])
    assert float(lt.PositiveOnly()(z, positive, negative, 2.0)) == pytest.approx(-0.8)
    assert float(lt.NegativeOnly()(z, positive, negative, 2.0)) == pytest.approx(0.5)


def test_constant_beta_and_nested_variants_survive_a_checkpoint(tmp_path):
    model = lt.ContrastiveNTM(
        4, sampler=lt.ZeroSampler(3, lt.PCAImportance(2)), contrast=lt.PairContrast(0.5)
    )
    trainer = fit_quietly(
        model, planted_data(0), max_steps=2, accelerator="cpu", callbacks=[lt.ConstantBeta(0.3)]
    )
    assert model.beta == 0.3
    trainer.save_checkpoint(tmp_path / "model.ckpt")
    loaded = lt.ContrastiveNTM.load_from_checkpoint(tmp_path / "model.ckpt")
    assert (loaded.sampler, loaded.contrast) == (model.sampler, model.contrast)
