import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.exploration.conftest import explored, folder, table  # noqa: F401


@pytest.fixture(scope="session")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails on any console message, dialog or request beyond the file itself."""
    faults = []
    with browser.new_context() as context:

        def visit(path, width=1280, fragment=""):
            page = context.new_page()
            page.set_viewport_size({"width": width, "height": 800})
            local = (path.as_uri(), "data:", "blob:")
            page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.goto(path.as_uri() + fragment)
            page.wait_for_selector("body[data-ready]", timeout=60_000)
            return page

        yield visit
    assert faults == []
