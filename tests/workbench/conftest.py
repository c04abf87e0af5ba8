import shutil
from threading import Thread

import httpx
import pytest

from lightning_topics import explore
from lightning_topics.jobs.live import LiveRun
from lightning_topics.workbench.server import Workbench
from tests.analysis.posts import posts

MARKUP = '<img src=x onerror="console.log(1)"> & </script>'


@pytest.fixture(scope="session")
def texts():
    """Each begins with a letter that JavaScript counts as two, and ends in markup."""
    table = posts(120)
    return table.assign(text="😀 " + table["text"] + " <b></b>")


@pytest.fixture(scope="session")
def fitted(texts, tmp_path_factory):
    """Three topics for four subjects, so that one mixes two."""
    home = tmp_path_factory.mktemp("workbench") / "run"
    explore(texts[["text"]], num_topics=3, refits=0, out=home, progress=False)
    return home


@pytest.fixture
def home(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path / "run")


class Served:
    """A running workbench, and one tab's calls to it."""

    def __init__(self, home):
        self.workbench = Workbench(LiveRun(home))
        self.address, self.thread = self.workbench.address, Thread(target=self.workbench.serve)
        self.client = httpx.Client(base_url=self.address, trust_env=False, verify=False, timeout=120)
        self.thread.start()
        self.version = self.ask("refresh")["status"]["version"]

    def ask(self, name, /, **given):
        return self.client.post(name, json=given).json()

    def change(self, name, /, **given):
        answer = self.ask(name, version=self.version, **given)
        self.version = answer["status"]["version"]
        return answer.get("error") or " ".join(answer["said"])

    def act(self, action, **given):
        return self.change("act", action=action, given=given)

    def stop(self):
        self.client.close()
        self.workbench.stop()
        self.thread.join()


@pytest.fixture
def serve():
    started = []
    yield lambda home: started.append(Served(home)) or started[-1]
    for served in started:
        served.stop()


@pytest.fixture
def served(serve, home):
    return serve(home)
