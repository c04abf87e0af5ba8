import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfTransformer

from lightning_topics.functional.documents import Documents, stable_order
from lightning_topics.functional.losses import overlap_penalty, symmetric_info_nce, word_log_probs
from lightning_topics.functional.schedules import batch_norm_blend, triangle_beta, warm_up_and_decay
from lightning_topics.functional.views import extreme_entries
from lightning_topics.functional.word_groups import word_associations
from lightning_topics.functional.word_statistics import word_statistics
from tests.corpora import planted_counts


@given(
    st.lists(st.lists(st.integers(-5, 5), max_size=12), min_size=1, max_size=5).filter(any), st.integers(1, 8)
)
def test_extreme_entries_are_each_documents_own_and_never_meet(rows, k):
    ends = np.cumsum([0, *map(len, rows)])
    columns = [column for row in rows for column in range(len(row))]
    documents = Documents.from_csr(sp.csr_matrix((np.ones(ends[-1]), columns, ends), shape=(len(rows), 12)))
    lowest, highest, used = extreme_entries(
        documents, torch.tensor([score for row in rows for score in row]), k
    )
    for number, row in enumerate(rows):
        ranked, size = (ends[number] + np.argsort(row, kind="stable")).tolist(), min(k, len(row) // 2)
        assert lowest[number][used[number]].tolist() == ranked[:size]
        assert highest[number][used[number]].tolist() == ranked[::-1][:size]


def test_word_log_probs_passes_gradcheck():
    documents = Documents.from_csr(planted_counts(3))
    generator = torch.Generator().manual_seed(0)
    shapes = (3, 2), (2, 40), (40,)
    inputs = [
        torch.randn(shape, generator=generator, dtype=torch.float64, requires_grad=True) for shape in shapes
    ]
    assert torch.autograd.gradcheck(lambda *tensors: word_log_probs(*tensors, documents), inputs)


def test_overlap_is_zero_for_distinct_topics_and_one_for_twins():
    background = torch.full((6,), -np.log(6))
    first, second = torch.tensor([[3.0, 2, 2, 0, 0, 0], [0, 0, 0, 2, 3, 2]]) * 2
    assert overlap_penalty(torch.stack([first, second]), background) == pytest.approx(0, abs=1e-6)
    assert overlap_penalty(torch.stack([first, first]), background) == pytest.approx(1, abs=1e-5)


def test_schedules():
    assert [triangle_beta(step, 8, 1.5) for step in (0, 2, 4, 8, 99)] == [1.5, 1.75, 2.0, 1.5, 1.5]
    assert [batch_norm_blend(step, 8) for step in (0, 3, 6, 8)] == [1, 0.5, 0, 0]
    assert [warm_up_and_decay(step, 200) for step in (0, 9, 105, 200, 300)] == pytest.approx(
        [0.1, 1, 0.5, 0, 0]
    )


def test_word_statistics_do_not_depend_on_the_blocks():
    counts = planted_counts(50)
    idf, background, length = word_statistics([counts[:7], counts[7:]], 40)
    np.testing.assert_allclose(idf, TfidfTransformer().fit(counts).idf_)
    np.testing.assert_allclose(background, (counts.toarray().sum(0) + 1) / (600 + 40))
    assert length == 12


def test_word_associations_equal_a_count_of_pairs():
    present = planted_counts(60).sign().astype(np.float32)
    plain, weighted = np.zeros((40, 40)), np.zeros((40, 40))
    for row in present.toarray():
        pairs = np.outer(row, row) - np.diag(row)
        plain, weighted = plain + pairs, weighted + pairs / row.sum()
    observed = weighted * plain.sum() / weighted.sum()
    expected = np.outer(observed.sum(0), observed.sum(0)) / observed.sum()
    np.testing.assert_allclose(
        word_associations(present), np.log((observed + 1) / (expected + 1)).clip(0), atol=1e-5
    )


@pytest.mark.parametrize("seed", range(3))
def test_word_sums_and_both_gradients_equal_a_dense_product(seed):
    counts = sp.random(7, 30, 0.15, "csr", random_state=seed)
    documents, generator = Documents.from_csr(counts), torch.Generator().manual_seed(seed)
    table = torch.randn(30, 5, dtype=torch.float64, generator=generator, requires_grad=True)
    weights = torch.tensor(counts.data, requires_grad=True)
    np.testing.assert_allclose(documents.word_sums(table, weights).detach(), counts @ table.detach().numpy())
    assert torch.autograd.gradcheck(documents.word_sums, (table, weights))


@pytest.mark.parametrize("temperature", [0.05, 1.0])
def test_symmetric_info_nce_is_the_mean_of_two_cross_entropies(temperature):
    both = torch.randn(2, 9, 4, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    first, second = (own.requires_grad_() for own in F.normalize(both, dim=2))
    odds, own = first @ second.T / temperature, torch.arange(9)
    expected = sum(F.cross_entropy(side, own, reduction="none") for side in (odds, odds.T)) / 2
    torch.testing.assert_close(symmetric_info_nce(first, second, temperature), expected)
    assert torch.autograd.gradcheck(symmetric_info_nce, (first, second, temperature))


def test_a_stable_order_is_torch_s():
    keys = torch.randint(2**20, (3_000,), generator=torch.Generator().manual_seed(0)) // 5_000 << 20
    assert stable_order(keys).equal(keys.argsort(stable=True))
