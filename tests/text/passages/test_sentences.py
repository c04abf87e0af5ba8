from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_topics.text.passages.sentences import sentence_ends_of

WRAPPED = "a line that is long enough to have been wrapped,\nand its end. "


@pytest.mark.parametrize(
    "sentences",
    [
        [""],
        ["no end at all"],
        ["Mr. Smith went 😀😀. ", "He came back? ", "Yes"],
        ["my card is lost. ", "help me, e.g. by phone etc. soon"],
        ["Fees\n", "- too high\n", "- hidden"],
        [WRAPPED, "They esta-\nblish it.\r\n", "Best wishes\n", "sam"],
        ["你好。", "世界！", "好"],
        ["half a pair \ud83d here. ", "Next"],
    ],
)
def test_sentences_end_where_a_reader_would_say(sentences):
    text = "".join(sentences)
    assert [text[start:end] for start, end in pairwise([0, *sentence_ends_of([text])[0]])] == sentences


@given(
    st.lists(
        st.lists(st.sampled_from(["Mr.", "so", "It", " ", ". ", "?", "\n", "\r", "😀", "。"])).map("".join)
    )
)
def test_a_text_is_split_alike_in_any_company(texts):
    assert sentence_ends_of(texts) == [sentence_ends_of([text])[0] for text in texts]
