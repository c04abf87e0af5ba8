"""New slices, and new rows of text, on a fitted hierarchy."""

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import torch
from tensorly.tenalg import multi_mode_dot
from torch.nn.functional import cosine_similarity

import lightning_topics as lt
from lightning_topics.hierarchy.functional.agreement import topic_cosines
from lightning_topics.hierarchy.functional.levels import cp_to_dense
from lightning_topics.training import fit_quietly

NAMES = ["who", "when", "what"]
LABELS = [list("abcdefgh"), [str(year) for year in range(2001, 2008)], list("ABCDEFGHIJKL")]
FACTORS = [
    torch.rand(len(labels), 4, generator=torch.Generator().manual_seed(mode), dtype=torch.float64) ** 3
    for mode, labels in enumerate(LABELS)
]
VALUES = cp_to_dense(FACTORS)


def fitted(data, kind=lt.NeuralNCPD, ranks=(4, 2), **arguments):
    torch.manual_seed(0)
    model = kind(ranks, **arguments)
    fit_quietly(model, data, max_steps=5, accelerator="cpu", precision="64-true")
    return model


@pytest.fixture(scope="module")
def model():
    return fitted(lt.TensorDataModule(VALUES, NAMES, LABELS))


@pytest.mark.parametrize("mode", range(3))
def test_held_out_slices_get_their_true_loadings(mode):
    new, old = VALUES.tensor_split([2], mode)
    model = fitted(lt.TensorDataModule(old))
    truth = [factor[2:] if place == mode else factor for place, factor in enumerate(FACTORS)]
    rows = model.project(new, mode)[:, topic_cosines(model.factors(0), truth).argmax(1)]
    torch.testing.assert_close(rows, FACTORS[mode][:2] / truth[mode].norm(dim=0), atol=0.01, rtol=0)


@pytest.mark.parametrize("holes", [0, 0.4])
@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("mode", range(3))
def test_each_row_is_scipys_least_squares_on_the_observed_entries(model, mode, level, holes):
    torch.manual_seed(0)
    new = torch.rand(VALUES.shape).narrow(mode, 0, 3) ** 8
    new[torch.rand(new.shape) < holes] = torch.nan
    others = [place for place in range(3) if place != mode]
    basis = multi_mode_dot(
        model.core(level).numpy(), [model.factors(level)[m].numpy() for m in others], others
    )
    basis = np.moveaxis(basis, mode, -1).reshape(-1, model.ranks[level])
    pieces = [piece.flatten().numpy() for piece in new.unbind(mode)]
    expected = [scipy.optimize.nnls(basis[piece >= 0], piece[piece >= 0])[0] for piece in pieces]
    for form in (new.numpy(), new.to_sparse()):
        np.testing.assert_allclose(model.project(form, NAMES[mode], level), expected, atol=1e-6)


@pytest.mark.parametrize("kind", [lt.HNTF, lt.StandardNCPD, lt.StandardHNCPD, lt.StandardHNMF, lt.NeuralNMF])
def test_a_baseline_returns_its_own_factor_for_its_own_approximation(kind):
    model = fitted(lt.TensorDataModule(VALUES), kind)
    torch.testing.assert_close(model.project(model.reconstruct(1), level=1), model.factors(1)[0])
    if "NMF" in kind.__name__:
        with pytest.raises(ValueError, match="only for mode 0"):
            model.project(VALUES, 1)


def test_labels_and_named_modes_may_come_in_any_order_or_be_absent(model, make_trainer):
    new = VALUES[:, :2].clone()
    new[..., 0] = 0
    expected = model.project(new, "when")
    shuffled = new[..., 1:].flip(0).permute(2, 0, 1)
    labels = {"what": LABELS[2][1:], "who": LABELS[0][::-1], "when": ["2030", "2031"]}
    index = pd.MultiIndex.from_product(labels.values(), names=list(labels))
    table = pd.Series(shuffled.flatten().numpy(), index, name="count").reset_index()
    data = lt.TensorDataModule(shuffled, list(labels), labels)
    for source in (data, table):
        found = model.project_table(source)
        assert found.index.name == "when" and list(found.index) == ["2030", "2031"]
        np.testing.assert_allclose(found, expected, atol=1e-9)
    torch.testing.assert_close(make_trainer(precision="64-true").predict(model, data), [expected])
    torch.testing.assert_close(
        make_trainer(precision="64-true").predict(model, lt.TensorDataModule(table)), [expected]
    )


def test_a_slice_with_no_observed_entry_projects_to_nan(model):
    rows = model.project(torch.stack([VALUES[0], VALUES[0] * torch.nan]))
    assert rows.isnan().tolist() == [[False] * 4, [True] * 4]


def test_what_new_data_lacks_is_missing_if_it_was_so_in_the_fit():
    index = pd.MultiIndex.from_product(LABELS, names=NAMES)
    table = pd.Series(VALUES.flatten().numpy(), index, name="count").reset_index()
    model = fitted(lt.TensorDataModule(table.sample(frac=0.8, random_state=0), absent="missing"))
    few = table.query("who == 'a' and when < '2005'").sample(frac=0.7, random_state=0)
    part = lt.TensorDataModule(VALUES[:1, :4], NAMES, {"when": LABELS[1][:4]})
    for source in (few, lt.TensorDataModule(few), part):
        torch.testing.assert_close(model.project(source), model.factors(0)[0][:1], atol=2e-3, rtol=0)


def test_zero_slices_project_to_zeros(model):
    some = torch.stack([VALUES[0], 0 * VALUES[0]])
    for form in (some, some.to_sparse()):
        assert model.project(form).any(1).tolist() == [True, False]
        assert torch.equal(model.project(0 * form, level=1), torch.zeros(2, 2).double())


@pytest.mark.parametrize(
    ("source", "mode", "message"),
    [
        (VALUES[:, 1:], 0, "'when' has 6 indices where the fit had 7"),
        (VALUES[1:, 1:], None, "'when' has 6 indices"),
        (VALUES[0], 0, "keep its mode"),
        (VALUES[None], 0, "fitted to 3 modes"),
        (-VALUES, 0, "negative"),
        (VALUES, "word", "no mode 'word'"),
        (lt.TensorDataModule(VALUES[:, :1], NAMES, {"when": [1999]}), 0, "unknown to the model: '1999'"),
        (lt.TextTensorDataModule(pd.DataFrame()), 0, "no vocabulary"),
    ],
)
def test_bad_input_names_its_cause(model, source, mode, message):
    with pytest.raises(ValueError, match=message):
        model.project_table(source, mode)


def posts(times):
    subjects = ["river boat fish harbour", "budget tax bank loan", "school pupil exam teacher"]
    random = np.random.default_rng(0)
    rows = [
        (author, time, " ".join(random.choice([*subjects[own].split(), *subjects[own - 1].split()[:1]], 9)))
        for own, author in enumerate(["Ada", "Bo", "Cy"])
        for time in times
        for _ in range(3)
    ]
    return pd.DataFrame(rows, columns=["name", "day", "body"])


def of_posts(table, **options):
    return lt.TextTensorDataModule(table, "body", "name", "day", **{"max_df": 1.0} | options)


@pytest.mark.parametrize(
    ("times", "bin_size", "later", "labels"),
    [
        (["2020-01-15", "2020-02-15", "2020-03-15"], None, ["2020-05-02"], None),
        (
            ["2020-01-03", "2020-01-14", "2020-01-29"],
            "10 days",
            ["2019-12-30", "2020-02-03"],
            ["2019-12-24", "2020-02-02"],
        ),
        (["2020-01-03 07:30", "2020-01-03 16:00"], "5 hours", ["2020-01-02 20:00"], ["2020-01-02 19:00"]),
        (["1701", "1712", "1725"], "decade", ["1650"], ["1650s"]),
        (["2", "4", "7"], "2 periods", ["1", "9"], ["0–1", "8–9"]),
    ],
)
def test_new_rows_are_counted_as_the_fitted_ones_were(tmp_path, times, bin_size, later, labels):
    table = posts(times)
    data = of_posts(table, bin_size=bin_size, stop_words=["fish"], phrases=["tax bank"])
    fitted(data, ranks=(3, 2)).trainer.save_checkpoint(tmp_path / "model.ckpt")
    model = lt.NeuralNCPD.load_from_checkpoint(tmp_path / "model.ckpt")
    table[table["name"] == "Bo"].assign(name="Newcomer").to_csv(tmp_path / "new.csv", index=False)
    torch.testing.assert_close(
        model.project(tmp_path / "new.csv"), model.factors(0)[0][1:2], atol=1e-3, rtol=0
    )

    last = table[table["day"] == times[-1]]
    own = model.project(last.assign(name=last["name"].str.upper()), "time")
    torch.testing.assert_close(own, model.factors(0)[1][-1:], atol=1e-3, rtol=0)
    moved = pd.concat([last.assign(day=day) for day in later])
    found = model.project_table(of_posts(moved))
    np.testing.assert_allclose(found, own.expand(len(later), -1), atol=1e-9)
    assert labels in (None, list(found.index))
    with pytest.raises(ValueError, match="'time' has labels unknown"):
        model.project(moved)
    assert not model.project(last.assign(body="unheard-of words")).any()


def test_your_own_tokenizer_is_asked_for_again(tmp_path):
    table = posts(["2020", "2021"])
    model = fitted(of_posts(table, tokenizer=lambda text: text.upper().split()), ranks=(3, 2))
    model.trainer.save_checkpoint(path := tmp_path / "model.ckpt")
    with pytest.raises(ValueError, match="Pass it again"):
        lt.NeuralNCPD.load_from_checkpoint(path).project(table)
    loaded = lt.NeuralNCPD.load_from_checkpoint(path, tokenizer=lambda text: text.upper().split())
    assert torch.equal(loaded.project(table), model.project(table)) and model.project(table).any()


def test_a_candidates_tweets_give_that_candidates_row(shared):
    tweets = pd.read_csv(shared / "data/tweets-2016/tweets.csv", dtype=str)[::8]
    model = fitted(lt.TwitterTensorDataModule(tweets), ranks=[6], starts=2)
    found, own = model.project_table(tweets), model.tables().factor(0, "group")
    assert len(found) == len(own) + 2
    assert (
        cosine_similarity(*(torch.tensor(rows.to_numpy()) for rows in (found.loc[own.index], own))).min()
        > 0.999
    )
