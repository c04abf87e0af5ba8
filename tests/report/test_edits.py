"""Edits made in the page: they reach `report`, none is lost unasked, and none comes back unasked."""

import os

from playwright.sync_api import expect

from lightning_topics.report.page import render_page
from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.edits_file import read_edits
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import chromium_only, download, follow
from tests.report.planted import WORDS, posts, run_of

RUN = run_of(posts())


def saved_edits(page, tmp_path):
    (tmp_path / "edits.yaml").write_text(download(page, "#save-edits").text, "utf-8")
    return read_edits(tmp_path / "edits.yaml", RUN)


def rebuild(path, planted, edits):
    """As `report` does, a minute after the last time."""
    later = path.stat().st_mtime + 60
    path.write_text(render_page(Tables(planted.run, edits)), "utf-8")
    os.utime(path, (later, later))


def merge(page, topic, heir):
    page.focus(f"#merge-{topic}")
    page.select_option(f"#merge-{topic}", str(heir))


def test_edits_go_through_report_and_a_name_outlasts_a_merge(visit, written, planted, tmp_path):
    name, suggested = '#MAGA: "no", 2020 \\ ü 🌾', {3: Suggestion("<i>A</i>", "It says: “so”.", "small")}
    page = visit(path := written(Tables(planted.run, Edits(suggested=suggested))), "#topic-3")
    expect(page.locator("#topic-name")).to_have_text("<i>A</i>")
    expect(page.locator("#topic-credit")).to_have_text(
        "A language model (small) wrote the name and this sentence."
    )
    follow(page, "#topic-0")
    page.click("text=Rename")
    expect(page.locator("#name-0")).to_be_focused()
    page.fill("#name-0", name)
    page.fill("#family-0", "No")
    merge(page, 1, 0)
    merge(page, 0, 2)
    page.check("#hide-3")
    expect(page.locator("#hide-2")).to_be_disabled()  # the last topic that is left
    page.reload()
    page.wait_for_selector("body[data-ready]")
    edits = saved_edits(page, tmp_path)
    assert edits == Edits({0: name}, [[2, 0, 1]], [3], {0: "No"}, suggested)

    rebuild(path, planted, edits)
    page = visit(path)
    assert page.text_content("#topics a[href='#topic-2']") == name
    expect(page.locator("main > .notice:visible")).to_have_count(0)
    page.click("nav >> text=Edit")
    page.uncheck("#hide-3")
    page.select_option("#merge-1", "")
    assert saved_edits(page, tmp_path) == Edits({0: name}, [[2, 0]], [], {0: "No"}, suggested)


def test_an_edit_removed_from_the_file_is_gone_and_one_made_after_saving_is_offered(visit, written, planted):
    page = visit(path := written(planted), "#edit")
    page.fill("#name-0", "Saved")
    download(page, "#save-edits")
    page.fill("#name-1", "Typed later")
    rebuild(path, planted, Edits())
    page = visit(path)
    assert not any(name in page.inner_text("main") for name in ("Saved", "Typed later"))
    expect(page.locator("#leftovers")).to_contain_text("holds 1 edit ")
    page.click("#restore-leftovers")
    expect(page.locator("#topics")).to_contain_text("Typed later")
    assert "Saved" not in page.inner_text("main")
    expect(page.locator("#leftovers")).to_be_hidden()


def test_two_tabs_lose_no_name_and_discarding_asks_first(visit, report, tmp_path):
    first, second = visit(report, "#edit"), visit(report, "#edit")
    first.fill("#name-0", "One")
    expect(second.locator("#name-0")).to_have_value("One")
    second.fill("#name-1", "Two")
    expect(first.locator("#name-1")).to_have_value("Two")
    first.once("dialog", lambda dialog: dialog.dismiss())
    first.click("#discard-edits")
    assert saved_edits(first, tmp_path).names == {0: "One", 1: "Two"}
    first.once("dialog", lambda dialog: dialog.accept())
    first.click("#discard-edits")
    expect(second.locator("#name-0")).to_have_value("")


def test_a_hidden_topic_is_gone_from_every_view_at_once_and_after_report(visit, written, planted):
    run = changed(planted.run, labels=["A", "B", "C", "Junk"], family_labels=["C, junk", "A, B"])

    def traces(page):
        shown = []
        for address in (
            "#effects",
            "#trends",
            "#themes",
            "#topic-2",
            "#family-0",
            "#texts",
            "#methods",
            "#overview",
        ):
            follow(page, address)
            shown.append(page.locator("main > section:not([hidden])").inner_text())
        return " ".join(shown)

    page = visit(written(Tables(run)), "#edit")
    page.check("#hide-3")
    assert "junk" not in traces(page).lower()
    text = traces(visit(written(Tables(run, Edits(hide=[3]))))).lower()
    assert not any(trace in text for trace in ("junk", "spanish", "theme 1", "4 topics in"))
    assert WORDS[3][-1] not in page.inner_text("#overview")


@chromium_only
def test_saving_makes_a_real_file(visit, report):
    page = visit(report, "#edit")
    with page.expect_download() as started:
        page.click("#save-edits")
    assert started.value.suggested_filename == "edits.yaml"
    assert read_edits(started.value.path(), RUN) == Edits()
