import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from lightning_topics import NeuralNCPD, TextTensorDataModule, TwitterTensorDataModule

POSTS = pd.DataFrame(
    [
        ("ann", "2016-01-05", "apples and pears"),
        ("ann ", "2016-01-20", "apples"),
        ("bob", "2016-03-01", "pears, plums"),
        (None, "2016-03-09", "plums"),
        ("bob", None, "figs"),
    ],
    columns=["Author", "date", "text"],
)


def test_words_land_in_their_group_and_bin():
    data = TextTensorDataModule(POSTS, bin_size="month", weighting="counts")
    groups, times, words = data.tensor.labels
    assert (groups, times) == (["(missing)", "ann", "bob"], ["2016-01", "2016-02", "2016-03"])
    assert words == ["apples", "pears", "plums"]
    expected = np.zeros((3, 3, 3))
    expected[1, 0], expected[2, 2], expected[0, 2] = (2, 1, 0), (0, 1, 1), (0, 0, 1)
    np.testing.assert_array_equal(data.tensor.values.to_dense(), expected)
    assert data.set_aside == {"no date": 1}


def test_tfidf_treats_a_cell_as_a_document(tmp_path):
    POSTS.to_csv(tmp_path / "posts.csv", index=False)
    values = TextTensorDataModule(tmp_path / "posts.csv", bin_size="month").tensor.values.to_dense()
    expected = TfidfVectorizer().fit_transform(["plums", "apples pears apples", "pears plums"]).toarray()
    np.testing.assert_allclose(values[[0, 1, 2], [2, 0, 2]], expected)


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (POSTS, {"group_column": "party"}, "party"),
        (POSTS, {"time_column": "text"}, "Row 1 .*cannot be read as a date"),
        (POSTS.assign(date=""), {}, "Every row has no date"),
        (POSTS.assign(text="the"), {}, "vocabulary is empty"),
        (POSTS, {"weighting": "binary"}, "weighting='binary'"),
    ],
)
def test_refusals(table, arguments, message):
    with pytest.raises(ValueError, match=message):
        _ = TextTensorDataModule(table, **arguments).tensor


def test_tweets_get_the_published_candidates_and_bins():
    tweets = pd.DataFrame(
        [
            ("@realDonaldTrump", "2016-03-01 23:59", "RT @someone: wall https://t.co/abc"),
            (
                "Hillary Clinton",
                "2016-03-02",
                "jobs http://www. example.com/opinion/index. ssf/2016/sto ry  #vote",
            ),
            ("JebBush", "2016-03-02", "florida"),
            ("tedcruz", "2016-11-27", "texas"),
        ],
        columns=["author", "date", "text"],
    )
    data = TwitterTensorDataModule(tweets)
    groups, times, words = data.tensor.labels
    assert (groups, words) == (["Hillary Clinton", "Donald Trump"], ["jobs", "vote", "wall"])
    assert (len(times), times[0], times[-1]) == (10, "2016-02-01", "2016-10-28")
    assert data.tensor.values.indices().T.tolist() == [[0, 1, 0], [0, 1, 1], [1, 0, 2]]
    assert list(data.set_aside.values()) == [1, 1]


def test_the_top_of_the_tweets_tree_is_the_two_parties(shared, make_trainer):
    model = NeuralNCPD()
    make_trainer(max_steps=60).fit(model, TwitterTensorDataModule(shared / "data/tweets-2016/tweets.csv"))
    side = model.tables().profile(2, "group").idxmax(axis=1)
    assert side["Hillary Clinton"] == side["Tim Kaine"] == side["Bernie Sanders"]
    assert side["Ted Cruz"] == side["John Kasich"] == side["Marco Rubio"] != side["Hillary Clinton"]
