"""A run's tagger gives a partitioned table what `apply` gives the whole."""

import pickle
import shutil
import sys
import zlib

import numpy as np
import pandas as pd
import pytest

from lightning_topics import InputError, Tagger, apply, explore, open_run
from lightning_topics.jobs.tagger import _unpacked
from tests.analysis.reviews import SUBJECTS, reviews
from tests.jobs.test_apply import NEW, stand_in

OLD = reviews()
TEXTS = [*reviews(40, seed=1).text, "Mail ann@example.org on the soup", "N/A", "quarks", "", None, " "]
TABLE = pd.DataFrame({"text": TEXTS, "tone": range(46)})


@pytest.fixture(scope="module")
def shaped(rated, tmp_path_factory):
    """The tagger of a run with edits, codes and tone, whose folder is gone; and `apply`'s table."""
    found = open_run(folder := shutil.copytree(rated, tmp_path_factory.mktemp("shaped") / "run"))
    found.split("bed", into=2).add_topic("Soup", keywords=["soup"]).merge("staff", "food")
    codes = OLD[list(SUBJECTS)].apply(lambda row: "; ".join(row.index[row != 0]), axis=1)
    found.add_codes(codes.sample(60, random_state=0))
    tagger, expected = Tagger(found), apply(found, TABLE, progress=False).table.drop(columns="row")
    shutil.rmtree(folder)
    assert {"topic_4", "input_tone", "complains_of", "category"} <= set(expected)
    assert expected.topics_named.str.contains("Soup").any()
    return tagger, expected


def assert_same(tagged, expected):
    pd.testing.assert_frame_equal(tagged, expected.astype(tagged.dtypes), atol=1e-6)


def test_every_partition_has_the_same_columns_and_types(shaped):
    tagger, expected = shaped
    for rows in slice(0, 0), slice(0, 1), slice(1, 41), slice(41, 43), slice(43, None):
        tagged = pickle.loads(pickle.dumps(tagger))(TABLE[rows])
        assert tagged.dtypes.equals(tagger(TABLE[:0]).dtypes)
        assert_same(tagged, expected[rows])


def test_it_holds_no_text_of_the_run(shaped):
    sent = pickle.dumps(shaped[0]) + zlib.decompress(shaped[0]._packed)
    assert b"mattress" in sent
    assert not any(text.split(".")[0].encode() in sent for text in OLD.text)


def test_two_dask_workers_each_load_it_once(shaped):
    import dask.dataframe as dd
    from dask.distributed import Client

    tagger, expected = shaped
    table = dd.from_pandas(TABLE, npartitions=6)
    with Client(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        tagged = table.map_partitions(tagger, meta=tagger(table.head(0))).compute()
        loads = client.run(lambda: _unpacked.cache_info().misses)
    assert_same(tagged, expected)
    assert (len(loads), max(loads.values())) == (2, 1)


def test_spark(shaped, monkeypatch, tmp_path):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    tagger, expected = shaped
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    with sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
        table = spark.createDataFrame(list(zip(TEXTS, range(46), strict=True)), "text string, tone long")
        tagged = tagger.on_spark(table).toPandas()
    assert_same(tagged, expected)


def test_vectors_travel_in_a_column():
    table = NEW.assign(Vector=stand_in(NEW.text).tolist())
    found = explore(table, embeddings="vector", num_topics=3, refits=0, progress=False)
    assert_same(Tagger(found)(table[5:]), found.documents[5:].drop(columns="row"))
    assert _unpacked(Tagger(found)._packed).model.embeddings is None  # the run's own stay behind
    with pytest.raises(InputError, match="no column 'vector'"):
        Tagger(found)(NEW)
    with pytest.raises(InputError, match="Put them in a column"):
        Tagger(found, embeddings=np.zeros((40, 4)))


def test_a_wrong_column_is_refused_before_any_row_and_no_row_is_a_duplicate(explored):
    with pytest.raises(InputError, match="no column 'text'"):
        Tagger(explored[0])(pd.DataFrame(columns=["body"]))
    tagged = Tagger(explored[0], text_column="body")(pd.DataFrame({"body": [NEW.text[0]] * 2}))
    assert tagged.set_aside.tolist() == ["", ""]
