import pytest

from lightning_topics.jobs.fitting import counting


@pytest.mark.parametrize(
    ("texts", "embeddings", "expected"),
    [(49_999, None, "cpu"), (50_000, None, "cuda"), (100, "encoder", "cpu"), (5_000, "encoder", "cuda")],
)
def test_only_a_large_job_takes_the_gpu(monkeypatch, texts, embeddings, expected):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert counting.automatic_accelerator(texts, embeddings) == expected
