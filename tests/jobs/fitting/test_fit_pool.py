import threading
import warnings

import pytest
import torch
from threadpoolctl import threadpool_info

from lightning_topics import explore
from lightning_topics.jobs.fitting import fit_pool
from tests.analysis.posts import posts


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(fit_pool, "cpu_count", lambda: 2)
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    assert torch.get_num_threads() == 2
    torch.set_num_threads(before)


def test_fits_in_other_threads_give_the_same_run(two_cores, monkeypatch):
    arguments, filters = {"num_topics": 4, "refits": 3, "progress": False}, list(warnings.filters)
    beside = explore(posts(), compare_topics=[2], **arguments)
    monkeypatch.setattr(fit_pool, "cpu_count", lambda: 1)
    alone = explore(posts(), **arguments)
    assert beside.topics.equals(alone.topics)
    assert beside.run.refits.stability.equals(alone.run.refits.stability)
    assert warnings.filters == filters


@pytest.mark.parametrize("beside", [True, False])
def test_work_gets_one_thread_wherever_it_runs(two_cores, beside):
    begun = threading.Event()

    def work():
        begun.set()
        limits = {library["num_threads"] for library in threadpool_info()} | {torch.get_num_threads()}
        return threading.current_thread() is not threading.main_thread(), limits

    with fit_pool.fit_pool(beside) as submit:
        result = submit(work)
        assert not beside or begun.wait(60)
        assert result() == (beside, {1})


def test_work_that_has_not_begun_is_done_once_by_the_thread_that_asks(two_cores):
    free, done = threading.Event(), []
    with fit_pool.fit_pool(True) as submit:
        submit(free.wait, 60)
        submit(lambda: done.append(threading.current_thread()))()
        free.set()
    assert done == [threading.main_thread()]


def test_an_error_drops_the_work_that_has_not_begun(two_cores):
    done, before = [], threading.active_count()
    with pytest.raises(KeyError), fit_pool.fit_pool(True) as submit:
        for _ in range(100):
            submit(lambda: done.append(threading.Event().wait(0.05)))
        raise KeyError
    assert len(done) < 100 and threading.active_count() == before
