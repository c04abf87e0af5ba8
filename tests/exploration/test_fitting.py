import pytest

from lightning_topics.exploration import fitting
from lightning_topics.exploration.counting import in_passages
from lightning_topics.exploration.reading import read_input
from lightning_topics.exploration.settings import Settings
from tests.corpora import planted_texts


@pytest.mark.parametrize(
    ("texts", "embeddings", "expected"),
    [(49_999, None, "cpu"), (50_000, None, "cuda"), (100, "encoder", "cpu"), (5_000, "encoder", "cuda")],
)
def test_only_a_large_job_takes_the_gpu(monkeypatch, texts, embeddings, expected):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert fitting.automatic_accelerator(texts, embeddings) == expected


def test_a_few_long_texts_among_short_ones_are_split():
    texts = planted_texts(60)
    given = in_passages(read_input([*texts, ". ".join(texts * 20)], Settings()), Settings())
    assert given.passages.text[:60].tolist() == texts
    assert given.passages.text.str.split().str.len().max() <= 240
