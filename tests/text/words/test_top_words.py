from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_topics.text.words.top_words import distinct_words


def test_a_phrase_stands_for_its_words():
    ranked = [
        "red",
        "red cross",
        "red cross worker",
        "cross",
        "aid",
        "bill of rights",
        "act of war",
        "aid post",
    ]
    assert distinct_words(ranked, 5) == ["red cross", "aid", "bill of rights", "act of war"]


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from("pqrstuv"), min_size=1, max_size=3, unique=True).map(" ".join), unique=True
    )
)
def test_no_word_is_said_twice_and_single_words_keep_their_order(ranked):
    words = " ".join(distinct_words(ranked, 4)).split()
    assert len(words) == len(set(words))
    singles = [entry for entry in ranked if " " not in entry]
    assert distinct_words(singles, 4) == singles[:4]
