import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.tables.lengths import MAX_CHARACTERS, batched
from lightning_topics.tables.readers import read_table, texts_of


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.txt", "{}"),
        ("a.csv", "text\n{}"),
        ("a.jsonl", '{{"text": "{}"}}'),
        ("folder/a.txt", "{}"),
        ("", ""),
    ],
)
def test_a_document_past_the_limit_is_refused_in_a_few_words(tmp_path, name, form):
    source = ["x" * (MAX_CHARACTERS + 1)]
    if name:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(form.format(source[0]))
        source = tmp_path / name.split("/")[0]
    with pytest.raises(ValueError, match="limit of 50,000,000 characters") as caught:
        texts_of(read_table(source, columns=["text"]), "text")
    assert len(str(caught.value)) < 400
    (tmp_path / (name or "none")).unlink(missing_ok=True)


@given(st.lists(st.sampled_from([0, 5, 4_000_000]), max_size=12))
def test_batches_keep_every_text_and_are_cut_where_texts_are_long(lengths):
    texts = ["x" * length for length in lengths]
    batches = list(batched(texts))
    assert [text for batch in batches for text in batch] == texts
    assert all(len(batch) > 0 and sum(map(len, batch)) < 14_000_100 for batch in batches)
