import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

from lightning_topics.tables.categories import as_categories
from lightning_topics.tables.spreadsheet import write_csv
from tests.tables.sources import read, written

IDS = [1234567890123456789, None, 1234567890123456790]
VECTOR = [place / 8 for place in range(2_000)]
ROWS = [{"text": "é", "id": id, "user": {"id": id}, "vector": VECTOR} for id in IDS]


def source(kind, folder):
    table = pa.Table.from_pylist(ROWS)
    if kind in ("polars", "lazy"):
        frame = pytest.importorskip("polars").from_arrow(table)
        return frame.lazy() if kind == "lazy" else frame
    if kind in ("parquet", "feather"):
        (pq.write_table if kind == "parquet" else feather.write_feather)(table, folder / f"a.{kind}")
        return folder / f"a.{kind}"
    return table if kind == "arrow" else written(folder / "a.json", json.dumps(ROWS))


@pytest.mark.parametrize("kind", ["parquet", "feather", "arrow", "polars", "lazy", "json"])
def test_columns_come_back_as_they_came(tmp_path, kind):
    table = read(source(kind, tmp_path), columns=["user.id"])[0]
    write_csv(table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbftext,")
    back = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    digits = [str(id or "") for id in IDS]
    assert back["id"].tolist() == back["user.id"].tolist() == digits
    assert as_categories(table["id"])[0].fillna("").tolist() == digits
    assert [json.loads(cell) for cell in back["user"]] == [row["user"] for row in ROWS]
    assert json.loads(back["vector"][0]) == VECTOR


def test_a_named_index_is_a_column_and_short_floats_stay_short(tmp_path):
    table = pd.DataFrame(
        {"text": ["a"], "vector": [np.array([0.1], np.float32)]}, pd.Index(["k"], name="key")
    )
    table.to_parquet(tmp_path / "a.parquet")
    write_csv(read(tmp_path / "a.parquet")[0], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == ["text,vector,key", "a,[0.1],k"]
