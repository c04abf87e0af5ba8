import pytest

from lightning_topics.analysis.categories.wording import wording


def words(text):
    return set(wording(["", text])[1].indices)


@pytest.mark.parametrize(
    ("plain", "negated"),
    [
        ("The staff was very helpful", "The staff wasn’t very helpful"),
        ("das Zimmer war sauber", "das Zimmer war nicht sauber"),
        ("房间干净", "房间不干净"),
    ],
)
def test_a_negation_makes_other_words_of_those_after_it(plain, negated):
    assert words(plain) < words(negated)
    assert len(words(negated) - words(plain)) > 1


@pytest.mark.parametrize("text", ["not. good", "not, good", "not but good", "good not"])
def test_it_ends_with_its_clause(text):
    assert words(text) == words("NOT") | words("good")


def test_a_row_does_not_depend_on_the_others():
    together = wording(["no", "room at all", "", "?!"])
    assert together.sum(1).A1.tolist() == [1, 3, 0, 0]
    assert (together[1] != wording(["room at all"])).nnz == 0
