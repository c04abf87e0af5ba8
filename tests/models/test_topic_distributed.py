"""Two processes on the CPU, under Lightning's DDP."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch

from lightning_topics import NPMI, BagOfWordsDataModule, ContrastiveNTM, TextDataModule
from tests.corpora import planted_counts, planted_texts, recovers_themes


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    command = [sys.executable, "-m", "tests.models.topic_ranks", folder]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2], timeout=300)
    return folder


@pytest.fixture(scope="module")
def ranks(folder):
    return [torch.load(folder / f"rank{rank}.pt") for rank in range(2)]


@pytest.fixture(scope="module")
def model(folder):
    return ContrastiveNTM.load_from_checkpoint(folder / "model.ckpt")


def test_ranks_share_the_start_and_the_result_but_not_the_noise(ranks, model):
    first, second = ranks
    assert (first["vocabulary"], first["beta0"]) == (second["vocabulary"], second["beta0"])
    assert first["start"].equal(second["start"])
    assert not first["noise"].equal(second["noise"])
    torch.testing.assert_close(first["state"], second["state"], rtol=0, atol=0)
    assert recovers_themes(model.top_words(10))


def test_an_epoch_shares_out_each_training_document_once(ranks):
    seen = torch.cat([rank["documents"] for rank in ranks]).tolist()
    assert sorted(seen) == sorted(TextDataModule(planted_texts(163)).counts("train").toarray().tolist())


def test_validation_during_the_fit_equals_one_process(ranks, model, make_trainer):
    (expected,) = make_trainer().validate(model, TextDataModule(planted_texts(163)), verbose=False)
    for rank in ranks:
        assert rank["last scores"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("size", [1, 37])
def test_scores_and_predictions_equal_one_process(ranks, model, make_trainer, size):
    counts = model.schema.count(planted_texts(size, length=5, seed=4))
    (expected,) = make_trainer().validate(
        model, BagOfWordsDataModule(counts, model.vocabulary, counts), verbose=False
    )
    for rank in ranks:
        assert rank[f"scores of {size}"] == pytest.approx(expected, rel=1e-6)
        torch.testing.assert_close(rank[f"predictions of {size}"], model.transform(counts))


def test_npmi_does_not_wait_for_a_rank_with_no_batch(ranks):
    expected = NPMI()(torch.arange(10).view(2, 5), torch.tensor(planted_counts().toarray()))
    assert [rank["npmi from one rank"] for rank in ranks] == [expected, expected]


def test_resuming_is_exact(ranks):
    for rank in ranks:
        torch.testing.assert_close(rank["resumed"], rank["unbroken"], rtol=0, atol=0)


@pytest.mark.parametrize("name", ["the paper", "BATM", "WLDA", "GaussianNTM", "Scholar", "with embeddings"])
def test_every_rank_ends_with_the_same_baseline(ranks, name):
    torch.testing.assert_close(ranks[0][name], ranks[1][name], rtol=0, atol=0)
