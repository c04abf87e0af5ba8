import runpy

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from lightning.pytorch import LightningModule
from torch.utils.data import DataLoader

from lightning_topics import NPMI, TopicDiversity
from lightning_topics.functional import coherence
from tests.corpora import WORDS, planted_counts
from tests.oracles import npmi_by_sets


def problem(seed, documents=30):
    """Word 0 is in no document, and words 1 and 2 are in all."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(0.4, (documents, 12))
    counts[:, :3] = [0, 1, 300]
    return torch.tensor(np.array([rng.permutation(12)[:5] for _ in range(4)])), torch.tensor(counts)


@pytest.mark.filterwarnings("ignore:Sparse CSR tensor support is in beta")
@given(
    seed=st.integers(0, 10_000),
    unseen=st.sampled_from([0.0, -1.0]),
    batch=st.integers(1, 30),
    layout=st.sampled_from([torch.clone, torch.Tensor.to_sparse_coo, torch.Tensor.to_sparse_csr]),
)
def test_npmi_follows_its_definition_for_any_batching_and_layout(seed, unseen, batch, layout):
    top, counts = problem(seed)
    metric = NPMI(unseen, reduction="none")
    for part in counts.split(batch):
        metric.update(top, layout(part))
    np.testing.assert_allclose(
        metric.compute(), npmi_by_sets(top.tolist(), counts.numpy(), unseen), atol=1e-6
    )


def test_counting_in_blocks_and_under_autocast_changes_nothing(monkeypatch):
    top, counts = problem(0, documents=1001)
    expected = coherence.pair_counts(top, counts)
    with torch.autocast("cpu", torch.bfloat16):
        assert coherence.pair_counts(top, counts).equal(expected)
    monkeypatch.setattr(coherence, "_BLOCK_CELLS", 150)
    assert coherence.pair_counts(top, counts).equal(expected)


def test_a_call_scores_its_own_documents_and_adds_them():
    top, counts = problem(1)
    metric = NPMI()
    for part in counts.split(15):
        assert float(metric(top, part)) == pytest.approx(
            npmi_by_sets(top.tolist(), part.numpy()).mean(), abs=1e-6
        )
    assert float(metric.compute()) == pytest.approx(
        npmi_by_sets(top.tolist(), counts.numpy()).mean(), abs=1e-6
    )


def test_one_topics_score_does_not_depend_on_the_others():
    top, counts = problem(2)
    assert NPMI(reduction="none")(top, counts)[0] == NPMI()(top[:1], counts)


def test_the_top_words_may_change_only_after_a_reset():
    top, counts = problem(3)
    metric = NPMI()
    metric.update(top, counts)
    for other in (top.flip(0), top.reshape(5, 4)):
        with pytest.raises(ValueError, match="top words changed"):
            metric.update(other, counts)
    metric.reset()
    metric.update(top[:2], counts)
    assert metric.compute() == NPMI()(top[:2], counts)


@pytest.mark.parametrize("top", [[0, 1], [[0]], [[0.0, 1.0]], [[0, 12]], [[-1, 2]]])
def test_bad_top_words_are_refused(top):
    with pytest.raises(ValueError, match="top_words must"):
        NPMI().update(torch.tensor(top), torch.ones(3, 12))


def test_diversity():
    assert TopicDiversity()(torch.tensor([[0, 1, 2], [2, 3, 0]])) == pytest.approx(4 / 6)


def test_scores_agree_with_the_reference_scorer_on_real_counts(shared):
    counts = sp.load_npz(shared / "data/20ng-counts/test.npz")
    top = np.random.default_rng(0).integers(199, size=(50, 1)) + 199 * np.arange(10)
    expected = runpy.run_path(str(shared / "score.py"))["topic_scores"](top, counts)
    sparse, words = torch.tensor(counts.toarray()).to_sparse(), torch.tensor(top)
    found = {
        "npmi": NPMI()(words, sparse),
        "strict": NPMI(-1.0)(words, sparse),
        "diversity": TopicDiversity()(words),
    }
    assert {name: float(score) for name, score in found.items()} == pytest.approx(expected, abs=1e-6)


@pytest.mark.cuda
def test_a_gpu_gives_the_same_score():
    top, counts = problem(4)
    torch.testing.assert_close(
        NPMI().cuda()(top.cuda(), counts.cuda().to_sparse()).cpu(), NPMI()(top, counts)
    )


def test_a_lightning_module_can_log_the_metric_for_each_step(make_trainer):
    top, counts = torch.tensor([[0, 1, 2]]), torch.tensor(planted_counts(20).toarray())

    class Scorer(LightningModule):
        def __init__(self):
            super().__init__()
            self.npmi = NPMI()

        def validation_step(self, batch, batch_idx):
            self.npmi(top, batch)
            self.log("npmi", self.npmi, on_step=True, on_epoch=True)

    trainer = make_trainer()
    trainer.validate(Scorer(), DataLoader(counts, batch_size=10), verbose=False)
    for name, rows in (("npmi_step", counts[10:]), ("npmi_epoch", counts)):
        expected = npmi_by_sets(top.tolist(), rows.numpy()).mean()
        assert trainer.logged_metrics[name] == pytest.approx(expected, abs=1e-6)


def test_words_score_as_their_indices_do_in_any_kind_of_counts():
    counts, top = planted_counts(), np.arange(40)[::-1].reshape(8, 5)
    words, expected = np.array(WORDS)[top].tolist(), npmi_by_sets(top, counts.toarray()).mean()
    for same in (counts, counts.toarray(), torch.tensor(counts.toarray())):
        assert float(NPMI(vocabulary=WORDS)(words, same)) == pytest.approx(expected, abs=1e-6)
    assert float(NPMI()(words, pd.DataFrame(counts.toarray(), columns=WORDS))) == pytest.approx(
        expected, abs=1e-6
    )
    assert float(TopicDiversity()([["pear", "plum"], ["plum", "wolf"]])) == 0.75
    with pytest.raises(ValueError, match=r"NPMI\(vocabulary="):
        NPMI()(words, counts)
    with pytest.raises(ValueError, match="same number of words"):
        NPMI(vocabulary=WORDS)([["pear", "plum"], ["wolf"]], counts)
