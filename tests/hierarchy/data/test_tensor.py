import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch

from lightning_topics import SyntheticTensorDataModule, TensorDataModule

ARRAY = np.arange(24).reshape(2, 3, 4) % 5
FORMS = {
    "numpy": lambda array: array,
    "reversed view": lambda array: array[::-1].copy()[::-1],
    "lists": lambda array: array.tolist(),
    "torch": torch.tensor,
    "torch sparse": lambda array: torch.tensor(array).to_sparse(),
    "torch hybrid": lambda array: torch.tensor(array).to_sparse(2),
    "scipy": sp.coo_array,
    "table": lambda array: pd.DataFrame([(*index, value) for index, value in np.ndenumerate(array)]).rename(
        columns=str
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tensor(form):
    tensor = TensorDataModule(FORMS[form](ARRAY)).splits["train"]
    np.testing.assert_array_equal(tensor.values.to_dense(), ARRAY)
    assert tensor.norm == pytest.approx(np.linalg.norm(ARRAY))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("value", "fault"), [(-1, "negative"), (np.inf, "infinite")])
def test_a_bad_entry_is_refused_with_its_position(form, value, fault):
    array = ARRAY.astype(float)
    array[1, 2, 3] = value
    with pytest.raises(ValueError, match=rf"\(1, 2, 3\).* is {fault}"):
        TensorDataModule(FORMS[form](array))


@pytest.mark.parametrize("form", [*FORMS.values(), np.ma.masked_invalid])
def test_nan_is_missing_in_every_form(form):
    array = ARRAY.astype(float)
    array[1, 2, 3] = np.nan
    train = TensorDataModule(form(array)).splits["train"]
    np.testing.assert_array_equal(train.values.to_dense(), np.nan_to_num(array))
    np.testing.assert_array_equal(train.tile, ~np.isnan(array))


def test_a_table_tells_a_zero_from_a_blank_and_from_an_absent_row(tmp_path):
    (tmp_path / "x.csv").write_text("a,b,c,n,\nx,1,u,0,\nx,2,u,,\ny,1,u,NA,\ny,2,u,4,\nz,1,u,5,\n")
    for absent, last in (("zero", True), ("missing", False)):
        seen = TensorDataModule(tmp_path / "x.csv", absent=absent).splits["train"].tile
        assert seen.flatten().tolist() == [True, False, False, True, True, last]


def test_a_repeated_index_cannot_hide_a_negative_entry():
    with pytest.raises(ValueError, match="negative"):
        TensorDataModule(sp.coo_array(([2.0, -1.0], ([0, 0], [1, 1], [1, 1])), shape=(2, 2, 2)))


def test_files(tmp_path):
    np.save(tmp_path / "x.npy", ARRAY)
    np.testing.assert_array_equal(TensorDataModule(tmp_path / "x.npy").tensor.values, ARRAY)
    (tmp_path / "x.csv").write_text("n;Who;day;what\n1;NA;10;a\n2;NA;10;a\n4;007;9;b\n")
    tensor = TensorDataModule(tmp_path / "x.csv", labels={"what": ["b", "c", "a"]}, value_column="N").tensor
    assert tensor.names == ["Who", "day", "what"]
    assert tensor.labels == [["007", "NA"], ["9", "10"], ["b", "c", "a"]]
    dense = tensor.values.to_dense()
    assert (dense[1, 1, 2], dense[0, 0, 0], dense.sum()) == (3, 4, 7)


def table(**changes):
    return pd.DataFrame({"a": ["x", "y"], "b": [1, 2], "c": [1, 1], "value": [1, 2]} | changes)


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (np.zeros((2, 2, 2)), {}, "all zeros"),
        (torch.zeros(2, 2, 2).to_sparse(), {}, "all zeros"),
        (np.ones((2, 2)), {}, "three or more modes"),
        (sp.csr_matrix(np.ones((2, 2))), {}, "three or more modes"),
        (np.ones((2, 0, 2)), {}, "empty"),
        (sp.coo_array(([1.0], ([0], [0], [0])), shape=(2, 2, 10**9)), {}, "limits of 10,000,000"),
        (np.full((2, 2, 2), "a"), {}, "real, nonnegative numbers"),
        (torch.ones(2, 2, 2) * 1j, {}, "complex"),
        (np.full((2, 2, 2), np.nan), {}, "all zeros or missing"),
        (ARRAY, {"absent": "nan"}, "absent='nan'"),
        (ARRAY, {"val_fraction": 1}, "val_fraction=1"),
        (ARRAY == 4, {"val_fraction": 0.01}, "nothing but zeros to validate on"),
        (ARRAY, {"names": ["a", "b"]}, "3 different names"),
        (ARRAY, {"labels": [None, ["a"], None]}, "3 labels"),
        (ARRAY, {"labels": [["a", "a"], None, None]}, "twice"),
        (ARRAY, {"labels": {"who": ["a", "b"]}}, "mode 'who'"),
        (table(value=["1", "many"]), {}, "Row 2 holds 'many'"),
        (table(value=["n/a", "Inf"]), {}, r"\('y', '2', '1'\), is infinite"),
        (table(value=["1,250", "3"]), {}, "`decimal`"),
        (np.broadcast_to(1, (10**4,) * 3), {}, "limit of 1,000,000,000 cells"),
        (torch.ones(1).expand((10**4,) * 3), {}, "limit of 1,000,000,000 cells"),
        (table(a=["x", None]), {}, "Row 2 has nothing in column 'a'"),
        (table(), {"labels": {"a": ["x"]}}, "'y', which is not among"),
        (table(), {"names": ["a", "b", "value"]}, "value_column"),
    ],
)
def test_refusals(source, arguments, message):
    with pytest.raises(ValueError, match=message):
        TensorDataModule(source, **arguments).train_dataloader()


def test_a_long_table_orders_dates_by_time_and_keeps_listed_labels_apart():
    dates = table(a=["US", "us"], b=["14/02/2017", "20/11/2016"], value=["1,250", "3"])
    tensor = TensorDataModule(dates, decimal=",", labels={"a": ["us", "US"]}).tensor
    assert tensor.labels[:2] == [["us", "US"], ["20/11/2016", "14/02/2017"]]
    assert tensor.values.to_dense().flatten().tolist() == [3, 0, 0, 1.25]
    with pytest.warns(UserWarning, match="alphabetical order"):
        TensorDataModule(table(b=["01/02/2017", "03/11/2016"]))


def test_the_synthetic_blocks_nest_as_their_parents_say():
    data = SyntheticTensorDataModule(noise=0.4, seed=1)
    assert data.clean().unique().tolist() == [0, 0.75, 2, 3.5]
    assert (data.tensor.values - data.clean()).mean() == pytest.approx(0.4 * (2 / np.pi) ** 0.5, rel=0.02)
    for level, ancestor in ((0, 1), (0, 2), (1, 2)):
        for children, parents in zip(data.true_factors(level), data.true_factors(ancestor), strict=True):
            assert (children <= parents[:, data.true_parents(level, ancestor)]).all()
