import numpy as np

from lightning_topics import TextDataModule
from lightning_topics.text.words import dropped
from tests.corpora import planted_texts


def test_rare_words_have_their_true_counts_where_only_a_sample_is_read(monkeypatch):
    monkeypatch.setattr(dropped, "_SAMPLE_CHARACTERS", 5_000)
    texts = [f"common rare{number}x" for number in np.random.default_rng(0).integers(100, size=2_000)]
    table = TextDataModule(texts, max_words=1, max_df=1).dropped_words()
    assert len(table) == 10
    assert table["documents"].tolist() == [texts.count(f"common {word}") for word in table["word"]]


def test_boilerplate_is_dropped_by_default_and_reported():
    data = TextDataModule([f"{text}\nSent from my phone" for text in planted_texts(40)], max_df=1)
    assert "phone" not in data.vocabulary
    assert "'Sent from my phone' (in 40 texts)" in data.word_notes()[0]
