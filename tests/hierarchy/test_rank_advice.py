import numpy as np
import pandas as pd
import pytest

import lightning_topics as lt
from lightning_topics.cli.main import main
from lightning_topics.hierarchy.rank_advice import _suggested


def planted(rank):
    rng = np.random.default_rng(0)
    rates = np.einsum("ir,jr,kr->ijk", *(rng.random((size, rank)) ** 3 for size in (12, 14, 16)))
    return rng.poisson(30 * rates).astype(float)


def test_the_planted_rank_is_found_and_the_search_ends_soon_after():
    values = planted(3)
    values[:4, :4] = np.nan
    advice = lt.advise_ranks(values, repeats=2)
    assert advice.ranks == (3, 2) and list(advice.table.index) == [1, 2, 3, 4, 5, 6]
    assert advice.table["agreement"][3] > 0.98 > advice.table["agreement"][6]
    assert list(advice.figure().data[1].y) == list(advice.table["val_error"])


def test_coarser_ranks_are_elbows_and_no_rank_is_one_whose_fits_disagree():
    errors = [0.9, 0.8, 0.6, 0.58, 0.56, 0.54, 0.52, 0.5, 0.5]
    table = pd.DataFrame({"val_error": errors, "agreement": 1.0}, range(1, 10))
    assert _suggested(table) == (8, 3, 2)
    table.loc[[2, 8, 9], "agreement"] = 0.5
    assert _suggested(table) == (7, 3)


def test_the_command_prints_the_advice_and_writes_the_plot(tmp_path, capsys):
    np.save(tmp_path / "x.npy", planted(4))
    main(f"ranks {tmp_path}/x.npy --max_rank 2 --repeats 2 --out {tmp_path}/plot.html".split())
    printed = capsys.readouterr().out
    assert "--model.ranks [2]" in printed and "Raise --max_rank" in printed
    assert "Suggested ranks: 2" in (tmp_path / "plot.html").read_text("utf-8")


def test_the_command_advises_by_deviance_for_sparse_counts(tmp_path, capsys):
    rng = np.random.default_rng(0)
    factors = [rng.dirichlet([0.3] * size, 2).T for size in (10, 12, 40)]
    np.save(tmp_path / "x.npy", rng.poisson(np.einsum("r,ir,jr,kr->ijk", [900, 100], *factors)))
    main(f"ranks {tmp_path}/x.npy --loss poisson --max_rank 4 --repeats 2 --out {tmp_path}/plot.html".split())
    printed = capsys.readouterr().out
    assert "--model.ranks [2] --model.loss poisson" in printed and "Held-out deviance" in printed
    assert "relative deviance" in (tmp_path / "plot.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "either a FILE"),
        ("x.npy --out x.npy", "must end in .html"),
        ("--data SyntheticTensorDataModule --repeats 1", "2 or more"),
    ],
)
def test_a_mistake_gets_a_message(flags, message, capsys):
    with pytest.raises(SystemExit):
        main(["ranks", *flags.split()])
    assert message in capsys.readouterr().err
