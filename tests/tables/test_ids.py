import pandas as pd
import pytest

from lightning_topics.tables.ids import first_copies, row_id_column

TEXTS = ["good", "late", "good", "late", "good", "shut"]


@pytest.mark.parametrize("name", ["id", "reviewId", "Issue key", "Ticket number", "tweetid", "id_str"])
def test_rows_are_one_where_id_and_text_agree(name):
    table = pd.DataFrame(
        {"user_id": [1, 1, 1, 1, 2, 2], name: ["a", "b", "a", "b", "A", None], "n": range(6)}
    )
    assert row_id_column(table, TEXTS) == name
    assert first_copies(table, TEXTS, name).tolist() == [0, 1, 0, 1, 4, 5]
    assert first_copies(table, TEXTS, name, ["n"]).tolist() == list(range(6))


def test_an_id_of_people_or_a_count_is_no_id_of_rows():
    assert row_id_column(pd.DataFrame({"user_id": [1, 1, 1, 2, 2, 2], "paid": range(6)}), TEXTS) is None


def test_rows_with_ids_of_their_own_may_share_another():
    table = pd.DataFrame({"template_id": [1, 2, 1, 2, 1, 3], "ticket_id": range(6)})
    assert first_copies(table, TEXTS, "template_id").tolist() == list(range(6))
