import base64
import gzip
import json

import numpy as np

from lightning_topics.report.library import pack_library


def unpacked(library):
    return json.loads(gzip.decompress(base64.b64decode(library.packed)))


def test_all_texts_travel_when_they_fit(explored):
    library = pack_library(explored[1], 1_000_000)
    assert unpacked(library)["text"] == explored[1].passages.text.tolist()
    assert (library.searchable, library.longest) == (193, None)


def test_a_sample_keeps_to_the_budget_and_keeps_the_typical_texts_aligned(explored, table):
    exploration = explored[1]
    library = pack_library(exploration, 6_000)
    content = unpacked(library)
    assert len(library.packed) <= 6_000
    assert 10 < library.searchable == content["searchable"] < len(content["row"]) < 193
    rows = np.array(content["row"])
    for topic, typical in exploration.typical.groupby("topic"):
        assert rows[content["typical"][str(topic)]].tolist() == typical.row.tolist()
    source = table.loc[rows - 1]
    assert (content["text"], content["group"]) == (source.text.tolist(), source.party.tolist())
    assert content["period"] == (source.year - 2014).tolist()
    roots = np.frombuffer(base64.b64decode(content["roots"]), np.uint8).reshape(-1, 4)
    np.testing.assert_allclose((roots / 255) ** 2, exploration.shares.loc[rows], atol=0.005)
