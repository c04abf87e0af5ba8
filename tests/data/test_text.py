import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer

from lightning_topics import BagOfWordsDataModule, ContrastiveNTM, TextDataModule, Tokenizer
from lightning_topics.text.corpus import store
from lightning_topics.text.corpus.counts import as_texts
from lightning_topics.text.corpus.metadata import Column
from tests.corpora import WORDS, planted_counts, planted_texts, same_weights


def same_corpus(first, second):
    return (
        first.vocabulary == second.vocabulary
        and not (first.counts() != second.counts()).nnz
        and np.array_equal(first.corpus.splits, second.corpus.splits)
    )


def test_counts_equal_scikit_learns_over_the_training_splits_vocabulary():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.zipf(1.5, 6)) for _ in range(11_000)]  # three chunks
    data = TextDataModule(texts, min_df=3, max_df=0.4, val_fraction=0.3, test_fraction=0.2)
    assert np.bincount(data.corpus.splits).tolist() == [5_500, 3_300, 2_200]
    oracle = CountVectorizer(analyzer=str.split, min_df=3, max_df=0.4)
    oracle.fit(texts[row] for row in data.corpus.rows("train").numbers)
    assert data.vocabulary == list(oracle.get_feature_names_out())
    assert not (data.counts() != oracle.transform(texts)).nnz


def test_empty_documents_keep_their_rows_and_do_not_change_the_fit(make_trainer):
    texts = planted_texts()
    padded = TextDataModule(["", *texts[:5], None, "the of", *texts[5:]])
    assert np.flatnonzero(padded.counts().getnnz(axis=1) == 0).tolist() == [0, 6, 7]
    models = [ContrastiveNTM(4, seed=0) for _ in range(2)]
    for model, data in zip(models, (padded, TextDataModule(texts)), strict=True):
        make_trainer(max_epochs=1).fit(model, data)
    assert same_weights(*models)


def test_the_automatic_filter_drops_background_words_but_not_a_small_corpus():
    assert "said" not in TextDataModule([f"said {text}" for text in planted_texts()]).vocabulary
    assert TextDataModule(["cats chase mice"] * 5).vocabulary == ["cats", "chase", "mice"]
    assert TextDataModule(["aa bb", "bb cc", "cc bb dd"], max_words=2).vocabulary == ["bb", "cc"]


@pytest.mark.parametrize(
    ("texts", "arguments", "message"),
    [
        ([], {}, "no documents"),
        (["the", "12"], {}, "only stop words"),
        (["cat", "dog"], {"min_df": 2}, "min_df=2"),
        (["cat", "dog"], {"min_count": 2}, "min_count=2"),
        (["cat", "cat"], {"max_df": 0.5}, "max_df=0.5"),
        (["cat"], {"max_df": 5}, "share of the documents"),
        (["cat"], {"val_fraction": 1.0}, "val_fraction=1.0"),
        (["cat"], {"batch_size": 0}, "batch_size=0"),
        (7, {}, "not a source"),
    ],
)
def test_bad_text_input_names_its_cause(texts, arguments, message):
    with pytest.raises(ValueError, match=message):
        TextDataModule(texts, **arguments).setup("fit")


@pytest.mark.parametrize(
    ("train", "words", "message"),
    [
        ([[1, 2], [0, -1]], "ab", "negative count .* row 1, column 1"),
        ([[np.nan, 1]], "ab", "NaN .* row 0, column 0"),
        ([[np.inf, 1]], "ab", "infinite"),
        ([[1, 2]], "abc", "2 columns, but the vocabulary has 3"),
        ([[1, 2]], "aa", "repeats 'a'"),
        ([1, 2], "ab", "matrix"),
        ([[0, 0]], "ab", "no documents"),
        (np.zeros((0, 2)), "ab", "no documents"),
    ],
)
def test_bad_counts_name_their_cause(train, words, message):
    with pytest.raises(ValueError, match=message):
        BagOfWordsDataModule(train, list(words)).train_dataloader()


def test_counts_come_from_paths_and_the_callers_matrix_is_left_alone(tmp_path):
    messy = sp.csr_matrix(([1.0, 0.0, 2.0, 1.0], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    sp.save_npz(tmp_path / "train.npz", messy)
    (tmp_path / "words.txt").write_bytes("\ufeffnull\r\nnaïve\r\n".encode())
    for train in (messy, tmp_path / "train.npz"):
        data = BagOfWordsDataModule(train, str(tmp_path / "words.txt"))
        assert (data.vocabulary, data.counts().data.tolist()) == (["null", "naïve"], [3, 1])
    assert messy.data.tolist() == [1, 0, 2, 1]
    with pytest.raises(FileNotFoundError, match="for val"):
        BagOfWordsDataModule(messy, ["a", "b"], val=tmp_path / "val.npz")


def test_an_epoch_holds_each_document_once_in_even_batches():
    counts = planted_counts(33)
    loader = BagOfWordsDataModule(counts, WORDS, batch_size=16).train_dataloader()
    batches = [batch.as_sparse(40).to_dense().tolist() for batch in loader]
    assert list(map(len, batches)) == [11, 11, 11]
    assert sorted(row for batch in batches for row in batch) == sorted(counts.toarray().tolist())


@pytest.mark.parametrize("num_proc", [1, 2])
def test_a_prepared_corpus_equals_the_one_in_memory_and_is_memory_mapped(tmp_path, num_proc):
    texts = [*planted_texts(200), "", "lone \ud800 surrogate"] * 51
    prepared = TextDataModule(texts, cache_dir=tmp_path, num_proc=num_proc)
    assert same_corpus(prepared, TextDataModule(texts))
    assert not any(
        array.flags.writeable for array in (prepared.corpus.counts.data, prepared.corpus.counts.indices)
    )


def test_preparation_is_keyed_on_content_and_settings(tmp_path, monkeypatch):
    def folders(texts, **arguments):
        (tmp_path / "posts.txt").write_text("\n".join(texts))
        TextDataModule(tmp_path / "posts.txt", cache_dir=tmp_path / "cache", **arguments).prepare_data()
        return len(list((tmp_path / "cache").glob("*/corpus.json")))

    texts = planted_texts(30)
    changes = [{}, {"min_df": 2}, {"stop_words": ["plum"]}, {"split_seed": 1}, {"tokenizer": str.split}]
    assert [folders(texts, **change) for change in changes] == [1, 2, 3, 4, 5]
    assert folders(texts[::-1]) == 6
    monkeypatch.delattr(Tokenizer, "__call__")
    assert folders(texts, batch_size=3) == 6


def test_an_interrupted_preparation_is_done_again(tmp_path, monkeypatch):
    def interrupted(folder, *arguments):
        write(folder, *arguments)
        raise KeyboardInterrupt

    texts, write = planted_texts(30), store._write
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store, "_write", interrupted)
        patch.setattr("shutil.rmtree", lambda *_, **__: None)  # as after a kill
        TextDataModule(texts, cache_dir=tmp_path).counts()
    assert len(list(tmp_path.glob(".*partial*"))) == 1
    assert same_corpus(TextDataModule(texts, cache_dir=tmp_path), TextDataModule(texts))
    assert not list(tmp_path.glob(".*partial*"))


def test_a_damaged_or_newer_prepared_corpus_is_explained(tmp_path):
    TextDataModule(planted_texts(30), cache_dir=tmp_path).counts()
    (header,) = tmp_path.glob("*/corpus.json")
    (header.parent / "counts.bin").write_bytes(b"\0" * 8)
    with pytest.raises(ValueError, match=r"damaged.*Delete it"):
        store.open_corpus(header.parent)
    header.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="newer release"):
        store.open_corpus(header.parent)


def test_a_streamed_dataset_and_a_datasets_column_are_sources(tmp_path, make_trainer):
    from datasets import Dataset

    table, expected = Dataset.from_dict({"text": planted_texts()}), TextDataModule(planted_texts())
    make_trainer(max_steps=1).fit(model := ContrastiveNTM(4), expected)
    for source in (table.to_iterable_dataset(), table["text"]):
        data = TextDataModule(source, cache_dir=tmp_path, num_proc=1)
        assert data.is_large() == hasattr(source, "iter")
        assert (data.counts() != expected.counts()).nnz == 0
        assert model.transform(source).equal(model.transform(planted_texts()))


def test_the_text_column_is_chosen_from_one_sheet_and_remembered(tmp_path):
    texts = planted_texts(24)
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for year, part in (2023, texts[:12]), (2024, texts[12:]):
            pd.DataFrame({"id": range(12), "Answer": part}).to_excel(book, sheet_name=str(year), index=False)
    data = TextDataModule(tmp_path / "a.xlsx", sheet=2024)
    assert data.schema().text_column == "Answer"
    assert same_corpus(data, TextDataModule(texts[12:]))


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_polars_and_arrow_are_read_as_pandas_is(library):
    module, columns = pytest.importorskip(library), {"id": list(range(12)), "text": planted_texts(12)}
    table = module.table(columns) if library == "pyarrow" else module.DataFrame(columns)
    assert same_corpus(TextDataModule(table), TextDataModule(columns["text"]))
    assert (as_texts(table), as_texts(table[:0])) == (columns["text"], [])
    assert as_texts(table["text"]) == columns["text"]


def test_a_fitted_column_keeps_its_codes_for_a_blank():
    table = pd.DataFrame({"age": [20, 40, -99, 60]})
    column = Column.fit(table, "age", "prior", np.arange(4), missing=[-99])
    assert column.centres == [40] and column.encode(table[2:3]).tolist() == [[0]]
