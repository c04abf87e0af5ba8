"""One table, saved in many ways, gives every DataModule and `explore` the same numbers."""

import logging
import unicodedata
from contextlib import nullcontext
from datetime import date

import numpy as np
import pandas as pd
import pytest

from lightning_topics import TensorDataModule, TextDataModule, TextTensorDataModule
from lightning_topics.jobs.reading.input import read_input
from lightning_topics.run.settings import Settings
from tests.corpora import planted_texts

CLEAN = pd.DataFrame(
    {
        "author": ["Zoë", "NA", "007"] * 4,
        "date": [date(2016, month, 10 + month) for month in range(1, 13)],
        "income": 987.25 * np.arange(1, 13),
        "text": planted_texts(12),
    }
)


def changed(column, change, rows=slice(None)):
    table = CLEAN.astype(object)
    table.loc[rows, column] = table.loc[rows, column].map(change)
    return table


TYPED = {
    "decimal commas": changed("income", lambda value: f"{value:_}".replace(".", ",").replace("_", ".")),
    "thousands and currency": changed("income", "${:,.2f}".format),
    "day first": changed("date", "{:%d.%m.%Y}".format),
    "month names": changed("date", "{:%B %d, %Y}".format),
    "time zone": changed("date", "{}T00:00:00+02:00".format),
    "case and a full stop": changed("author", " {}.".format, [3]).replace(" Zoë.", " ZOË."),
    "NFD": changed("author", lambda name: unicodedata.normalize("NFD", name), [0, 3]),
    "column names": CLEAN.rename(columns=lambda name: f" {name.title()} "),
}


def numbers(source):
    rows = TextDataModule(source, prior_covariates=["author", "income"]).training_rows()
    study = read_input(source, Settings(covariates=["author", "income"], time_column="date"))
    texts = TextTensorDataModule(source).tensor
    long = TensorDataModule(source, ["author", "date", "text"], value_column="income").tensor
    return {
        "counts": rows.counts.toarray().tolist(),
        "metadata": rows.inputs["metadata"].tolist(),
        "covariates": study.covariates.to_numpy().tolist(),
        "dates": study.documents["date"].tolist(),
        "texts": (texts.labels, texts.values.to_dense().tolist()),
        "long": (long.labels[0], long.values.to_dense().tolist()),
    }


@pytest.fixture(scope="module")
def expected():
    return numbers(CLEAN)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx"])
@pytest.mark.parametrize("name", TYPED)
def test_values_as_people_type_them(name, suffix, expected, tmp_path):
    table, path = TYPED[name], tmp_path / f"posts.{suffix}"
    if suffix == "xlsx":
        table.to_excel(path, index=False)
    elif suffix == "jsonl":
        table.astype(str).to_json(path, orient="records", lines=True)
    else:
        table.to_csv(path, sep=";" if suffix == "csv" else "\t", index=False)
    respelt = name == "case and a full stop"
    with pytest.warns(UserWarning, match="read as one: 'Zoë'") if respelt else nullcontext():
        assert numbers(path) == expected


def test_a_workbook_with_a_cover_sheet_and_a_title(expected, tmp_path):
    with pd.ExcelWriter(tmp_path / "posts.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"About": ["Exported in May"], "By": ["the desk"]}).to_excel(book, sheet_name="Cover")
        CLEAN.to_excel(book, sheet_name="Posts", index=False, startrow=2)
        book.sheets["Posts"]["A1"] = "Posts of 2016"
    assert numbers(tmp_path / "posts.xlsx") == expected


def test_a_json_key_may_first_appear_late(tmp_path):
    lines = ['{"text": "apple pear"}'] * 5_000 + ['{"text": "apple", "desk": "fruit"}']
    (tmp_path / "posts.jsonl").write_text("\n".join(lines))
    desks = TextDataModule(tmp_path / "posts.jsonl").column("Desk")
    assert (len(desks), desks[-1], pd.notna(desks).sum()) == (5_001, "fruit", 1)


def test_a_totals_row_is_reported_and_moves_no_covariate(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("lightning.pytorch"), "propagate", True)
    totals = pd.concat([CLEAN, pd.DataFrame({"author": ["Total"], "income": [CLEAN["income"].sum()]})])
    clean, data = (
        TextDataModule(t, label_column="author", prior_covariates=["income"]) for t in (CLEAN, totals)
    )
    with caplog.at_level(logging.INFO, "lightning.pytorch.utilities.rank_zero"):
        data.setup()
    assert "1 of 12 training rows have no known word" in caplog.text
    assert data.schema() == clean.schema()
