import base64
import gzip
import json

import numpy as np
import pandas as pd

from lightning_topics.report.facets import facets_of
from lightning_topics.report.library import pack_library
from lightning_topics.run.tables.declared import Tables
from tests.report.planted import posts, run_of

TABLE = posts()


def packed(exploration, budget):
    library = pack_library(exploration, facets_of(exploration), budget)
    assert len(library.packed) <= budget
    return library, json.loads(gzip.decompress(base64.b64decode(library.packed)))


def test_all_texts_travel_whole_when_they_fit(planted):
    library, content = packed(planted, 1_000_000)
    assert content["text"] == TABLE.text.tolist()
    assert (library.listed, library.total, library.cut) == (len(TABLE), len(TABLE), False)
    assert content["main"] == TABLE.topic.replace(-1, -2).tolist()
    assert content["facets"]["period"] == (TABLE.date.dt.month - 1).tolist()


def test_a_sample_keeps_to_the_budget_and_keeps_the_typical_texts_aligned(planted):
    library, content = packed(planted, 8_000)
    rows = np.array(content["row"])
    assert 10 < library.listed == len(rows) - len(content["unsampled"]) < len(rows) < len(TABLE)
    for topic, typical in planted.typical.groupby("topic"):
        assert rows[content["typical"][str(topic)]].tolist() == typical.row.tolist()
    source = TABLE.loc[rows - 1]
    assert (content["text"], content["group"]) == (source.text.str[:20_000].tolist(), source.author.tolist())
    roots = np.frombuffer(base64.b64decode(content["roots"]), np.uint8).reshape(-1, 4)
    np.testing.assert_allclose((roots / 255) ** 2, planted.shares.reindex(rows, fill_value=0), atol=0.005)


def test_many_split_documents_are_sampled_whole():
    table = TABLE[:400].assign(text=TABLE.text[:400] + "\n\n" + TABLE.text[:400].to_numpy()[::-1])
    _, content = packed(Tables(run_of(table, passage_words=10)), 12_000)
    sizes = pd.Series(content["row"]).drop(content["unsampled"]).value_counts()
    assert 100 < len(sizes) < 400
    assert (sizes != 2).sum() <= 1
