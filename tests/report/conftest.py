from io import StringIO
from itertools import count
from typing import NamedTuple

import pandas as pd
import pytest

from lightning_topics.report.page import render_page
from lightning_topics.run.tables.declared import Tables
from tests.conftest import FIREFOX
from tests.report.planted import posts, run_of

chromium_only = pytest.mark.skipif(bool(FIREFOX), reason="Playwright cannot do this in a stock Firefox")


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """Writes an exploration's page, and gives its path."""
    place, numbers = tmp_path_factory.mktemp("pages"), count()

    def written(exploration):
        path = place / f"{next(numbers)}.html"
        path.write_text(render_page(exploration), "utf-8")
        return path

    return written


@pytest.fixture(scope="session")
def planted():
    return Tables(run_of(posts()))


@pytest.fixture(scope="session")
def report(planted, written):
    return written(planted)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails on any console message or request beyond the file itself."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(20_000)

        def visit(path, address="", width=1280):
            page = context.new_page()
            page.set_viewport_size({"width": width, "height": 700})
            local = (path.as_uri(), "data:", "blob:")
            page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.goto(path.as_uri() + address)
            page.wait_for_selector("body[data-ready]")
            return page

        yield visit
    assert faults == []


class Saved(NamedTuple):
    name: str
    text: str

    def table(self):
        return pd.read_csv(StringIO(self.text))


def download(page, selector):
    """The file that a button saves, caught before it reaches the disk."""
    return Saved(*page.locator(selector).evaluate(_CAUGHT))


_CAUGHT = """async (button) => {
    const [{ createObjectURL }, { click }] = [URL, HTMLAnchorElement.prototype];
    let name, blob;
    URL.createObjectURL = (given) => ((blob = given), "blob:");
    HTMLAnchorElement.prototype.click = function () { name = this.download; };
    button.click();
    [URL.createObjectURL, HTMLAnchorElement.prototype.click] = [createObjectURL, click];
    return [name, await blob.text()];
}"""


def saved_table(page, figure):
    return download(page, f"#{figure} [data-export=csv]").table()


def listed(page):
    return download(page, "#save-texts").table()


def follow(page, address):
    """As by typing in the address bar, and then waiting for the texts if the view needs them."""
    page.evaluate(
        "(address) => new Promise((done) => {"
        "  addEventListener('hashchange', done, { once: true }); location.hash = address; })",
        address,
    )
    page.wait_for_selector("#notice:has-text('Unpacking')", state="detached")


def labels(page, figure):
    """The text of each row's label."""
    return page.locator(f"#{figure} .row > a:not([tabindex]) text").all_text_contents()
