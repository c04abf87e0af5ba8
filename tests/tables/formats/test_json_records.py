import json

import pandas as pd
import pytest

from tests.tables.sources import SENTENCES, read, written

POSTS = [{"by": "Zoé", "said": text} for text in SENTENCES]
PEOPLE = [{"name": f"Person {number}"} for number in range(12)]


@pytest.mark.parametrize(
    "content",
    [
        {"people": PEOPLE, "posts": POSTS},
        {"tags": ["a", "b"], "result": {"page": {"posts": POSTS}}, "meta": {"count": 12}},
        {"train": POSTS[:6], "test": POSTS[6:]},
        {"title": "Buses", "answers": SENTENCES},
        *(
            json.loads(pd.DataFrame(POSTS).to_json(orient=how))
            for how in ("columns", "index", "split", "table")
        ),
        {
            "messages": [
                {"text": [text[:4], {"type": "bold", "text": text[4:]}], "text_entities": []}
                for text in SENTENCES
            ]
        },
    ],
    ids=range(9),
)
def test_the_array_of_texts_is_found(tmp_path, content):
    assert read(written(tmp_path / "a.json", json.dumps(content)))[1] == SENTENCES


def test_the_other_arrays_are_named_and_can_be_picked(tmp_path):
    path = written(tmp_path / "a.json", json.dumps({"people": PEOPLE, "posts": POSTS}))
    assert "'people'" in read(path)[2]
    assert read(path, "name")[1] == read(path, sheet="people")[1] == [own["name"] for own in PEOPLE]


@pytest.mark.parametrize("escaped", [True, False])
def test_accents_are_restored_and_sound_ones_are_left(tmp_path, escaped):
    garbled, sound = (
        ["c’est déjà l’été 😀", "Zoé", "à", "Łódź", "привет", "❤", "好"],
        ["CAFÉ\xa0!", "été", "Даша"],
    )
    stored = [text.encode().decode("latin-1") for text in garbled] + sound
    assert read(written(tmp_path / "a.json", json.dumps(stored, ensure_ascii=escaped)))[1] == garbled + sound
