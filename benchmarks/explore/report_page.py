"""The size of a report's page, and how long it takes to open and to answer, in headless Chromium.
Also the CPU seconds that writing the page and the workbook takes.

    python benchmarks/explore/report_page.py out/demo/report.html
    python benchmarks/explore/report_page.py --documents 200000

With `--documents`, it first explores that many of growth.py's excerpts. Times are medians of five visits,
in seconds of the page's own thread, which other programs disturb less than they do the clock.
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import sync_playwright

from lightning_topics import explore, open_run
from lightning_topics.report.page import render_page
from lightning_topics.report.workbook import write_workbook

# Each address is timed from the one before it, until the next frame is drawn.
STEPS = {
    "first list of texts": "#texts",
    "search": "#texts?q=government",
    "search for two phrases": '#texts?q="public debt" OR "civil service"',
    "a topic": "#topic-1",
    "a topic's texts": "#texts?topic=1",
    "trends": "#trends",
}
FOLLOW = """async (address) => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    location.hash = address;
    do await frame(); while (document.getElementById("notice").textContent);
}"""


def visit(browser, path):
    with browser.new_context() as context:
        page = context.new_page()
        session = context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        page.goto(path.resolve().as_uri())
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        seconds = {"open": busy()}
        for name, address in STEPS.items():
            before = busy()
            page.evaluate(FOLLOW, address)
            seconds[name] = busy() - before
    return seconds


def measure(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        visits = pd.DataFrame([visit(browser, path) for _ in range(5)])
    print(f"{path}: {path.stat().st_size / 1e6:.1f} MB\n{visits.median().round(2).to_string()}")
    found, start = open_run(path.parent), time.process_time()
    render_page(found.tables)
    print(f"writing the page, with its statistics: {(middle := time.process_time()) - start:.2f}")
    with TemporaryDirectory() as folder:
        write_workbook(found.tables, Path(folder, "report.xlsx"))
    print(f"writing the workbook: {time.process_time() - middle:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="*")
    parser.add_argument("--documents", type=int)
    arguments = parser.parse_args()
    for path in arguments.pages:
        measure(path)
    if arguments.documents:
        from growth import write_excerpts

        with TemporaryDirectory() as folder:
            write_excerpts(arguments.documents, source := Path(folder, "excerpts.csv"))
            columns = {"group_column": "party", "time_column": "year", "cluster_column": "president"}
            explore(
                source,
                out=Path(folder, "run"),
                num_topics=20,
                embeddings="none",
                refits=0,
                progress=False,
                **columns,
            )
            measure(Path(folder, "run", "report.html"))


if __name__ == "__main__":
    main()
