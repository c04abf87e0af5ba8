import numpy as np
import pandas as pd
import pytest

from lightning_topics import (
    IMDbDataModule,
    StateOfTheUnionDataModule,
    TwentyNewsgroupsDataModule,
    WikiTextDataModule,
)


def folder_of(path, **splits):
    for name, texts in splits.items():
        pd.DataFrame({"text": texts, "label": range(len(texts))}).to_parquet(path / f"{name}.parquet")
    return path


def test_newsgroups_lose_their_header_but_not_a_first_paragraph(tmp_path):
    posts = [
        "From: jo\nSubject: hockey\n wrapped\n\nbody\n\nmore",
        "Note: no header\n\nmore",
        "Subject: empty",
    ]
    data = TwentyNewsgroupsDataModule(folder_of(tmp_path, train=["words"] * 10, test=posts), min_count=1)
    assert data.table["text"].tolist()[10:] == ["body\n\nmore", posts[1], ""]
    assert np.bincount(data.corpus.splits).tolist() == [8, 2, 3]
    assert (data.vocabulary, data.column("label", "test").tolist()) == (["words"], [0, 1, 2])


def test_wikitext_articles_start_only_at_titles(tmp_path):
    lines = [
        "",
        " = First = \n",
        "",
        " body",
        "",
        " = = Section = = ",
        "",
        " table",
        " = a row = ",
        "",
        " = B = ",
        "",
    ]
    texts = WikiTextDataModule(folder_of(tmp_path, train=lines, validation=lines[1:4], test=["", ""])).table[
        "text"
    ]
    assert [text.split("\n")[0] for text in texts] == ["= First =", "= B =", "= First ="]


@pytest.mark.parametrize(
    ("kind", "name", "splits"),
    [
        (TwentyNewsgroupsDataModule, ("SetFit/20_newsgroups",), ["train", "test"]),
        (IMDbDataModule, ("stanfordnlp/imdb",), ["train", "test"]),
        (WikiTextDataModule, ("Salesforce/wikitext", "wikitext-103-v1"), ["train", "validation", "test"]),
    ],
)
def test_without_a_folder_each_split_is_asked_of_the_hub(monkeypatch, kind, name, splits):
    import datasets

    def load_dataset(*arguments, split):
        asked.append((arguments, split))
        return datasets.Dataset.from_dict({"text": ["= Title =", "", "words"]})

    asked = []
    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert kind().table["text"].str.contains("words").sum() == len(splits)
    assert asked == [(name, split) for split in splits]


@pytest.mark.parametrize(
    ("kind", "folder", "sizes", "absent"),
    [
        (
            TwentyNewsgroupsDataModule,
            "20ng",
            [9_052, 2_262, 7_532],
            r"\AFrom: .*\nSubject: .*\nOrganization: ",
        ),
        (IMDbDataModule, "imdb", [25_000, 12_500, 12_500], "<br />"),
        (WikiTextDataModule, "wikitext-2", [504, 108, 108], r"\A[^=]"),
    ],
)
def test_the_real_corpora_have_the_papers_splits(shared, kind, folder, sizes, absent):
    table = kind(shared / "data" / folder).table
    assert np.bincount(table["split"]).tolist() == sizes
    assert not table["text"].str.contains(absent).any()


def test_the_speeches_come_as_paragraphs_with_their_metadata():
    table = StateOfTheUnionDataModule().source
    assert len(table) > 20_000
    assert table.loc[table["text"].str.contains("axis of evil"), "year"].tolist() == [2002]
