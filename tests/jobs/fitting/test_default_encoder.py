"""Which encoder `explore` takes where the user names none."""

import pytest

from lightning_topics.jobs.fitting import default_encoder as module
from lightning_topics.jobs.fitting.default_encoder import ENGLISH, MULTILINGUAL, default_encoder

SHORT, GERMAN = "The room was not as clean as we had hoped", "Das Zimmer war nicht sauber und es ist zu laut"


@pytest.mark.parametrize(
    ("texts", "languages", "expected"),
    [
        ([SHORT] * 97 + [GERMAN] * 3, ["auto"], ENGLISH),
        ([SHORT] * 70 + [GERMAN] * 30, ["auto"], MULTILINGUAL),
        (["房间很干净"] * 20, [], MULTILINGUAL),
        (["Zimmer sauber"] * 20, ["de"], MULTILINGUAL),
        ([SHORT * 30] * 2_000, ["auto"], None),
        ([SHORT] * 300_000, ["auto"], None),
    ],
)
def test_the_choice_follows_the_language_and_the_amount_of_text(texts, languages, expected, monkeypatch):
    monkeypatch.setattr(module, "cached", lambda name: True)
    assert default_encoder(texts, languages, pytest.fail)[0] == expected


def test_the_first_use_says_what_it_downloads(monkeypatch):
    said = []
    monkeypatch.setattr(module, "may_download", lambda: True)
    monkeypatch.setattr(module, "downloaded", lambda name, _: said.append("fetched"))
    assert default_encoder([SHORT] * 20, ["auto"], said.append) == (ENGLISH, [])
    assert f"Downloading the sentence encoder {ENGLISH}" in said[0]
    assert said[1:] == ["fetched"]


def test_without_a_connection_the_words_alone_are_used():
    name, (note,) = default_encoder([SHORT] * 20, ["auto"], pytest.fail)
    assert name is None
    assert "words alone" in note.fact
