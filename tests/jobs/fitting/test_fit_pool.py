import os

import psutil
import pytest
import torch

from lightning_topics import explore
from lightning_topics.jobs.fitting import fit_pool
from tests.analysis.posts import posts


@pytest.fixture
def pools(monkeypatch):
    """Any corpus gets a second process."""
    monkeypatch.setattr(fit_pool, "_CHARACTERS", 0)
    monkeypatch.setattr(fit_pool, "_cores", lambda: 2)
    started, executor = [], fit_pool.ProcessPoolExecutor

    def recorded(*args, **kwargs):
        started.append(executor(*args, **kwargs))
        return started[-1]

    monkeypatch.setattr(fit_pool, "ProcessPoolExecutor", recorded)
    return started


def test_fits_in_another_process_give_the_same_run(request):
    arguments = {"num_topics": 4, "refits": 2, "compare_topics": [2], "progress": False}
    here = explore(posts(), **arguments)
    pools = request.getfixturevalue("pools")
    there = explore(posts(), **arguments)
    assert len(pools) == 1
    assert there.topics.equals(here.topics)
    assert there.run.refits.comparison.equals(here.run.refits.comparison)
    assert there.run.refits.held_out.equals(here.run.refits.held_out)


def test_own_code_stays_in_this_process(pools):
    explore(posts(), num_topics=4, refits=1, tokenizer=lambda text: text.split(), progress=False)
    assert not pools


def test_an_error_ends_the_workers_at_once(pools):
    with pytest.raises(KeyError), fit_pool.fit_pool(3, ["text"]) as submit:
        submit(os.getpid)
        workers = list(pools[0]._processes)
        raise KeyError
    assert workers and not any(map(psutil.pid_exists, workers))


def test_the_callers_threads_come_back():
    torch.set_num_threads(2)
    try:
        with fit_pool.one_thread():
            assert torch.get_num_threads() == 1
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)
