"""The address, history and focus."""

import html

from playwright.sync_api import expect

from lightning_topics.run.edits import Edits
from lightning_topics.run.tables.declared import Tables
from tests.report.conftest import follow


def test_back_and_reload_give_the_view_that_was_left(visit, report, planted):
    page = visit(report, "#texts")
    page.locator("#query").press_sequentially("ship")
    expect(page.locator("#search-summary")).to_contain_text("with “ship”")
    page.click("#more-results")
    expect(page.locator("#results li").nth(10)).to_be_focused()
    link = page.locator("#results").get_by_text("More like this").nth(20)
    link.click()
    expect(page.locator("#search-summary")).to_contain_text("most like")
    expect(page.locator("#results .foot").last).to_contain_text(planted.naming.names[1])
    page.evaluate("history.back()")
    expect(page.locator("#query")).to_have_value("ship")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()

    page.click("nav >> text=Topics")
    page.select_option("#topic-choice", "3")
    page.click("nav >> text=Overview")
    page.click("nav >> text=Topics")
    page.reload()
    expect(page.locator("#topic-name")).to_have_text(planted.naming.names[3])


def test_the_focus_follows_the_view_and_comes_back(visit, report):
    page = visit(report, width=320)
    link = page.locator("#topics a[href='#topic-1']")
    link.focus()
    scroll = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator("#topic-name")).to_be_focused()
    expect(page.locator("#topic-name")).to_be_in_viewport()
    page.evaluate("history.back()")
    expect(link).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#topics a[href^='#texts?topic=1']").first).to_be_focused()
    assert page.evaluate("scrollY") == scroll > 0


def test_an_address_that_leads_nowhere_gets_a_message(visit, written, planted):
    page = visit(written(Tables(planted.run, Edits(merge=[[1, 2]], hide=[0]))), "#topic-2")
    expect(page.locator("#topic-choice")).to_have_value("1")
    for address, message in {
        "#topic-0": "hidden",
        "#topic-2": "merged into topic 1",
        "#topic-9": "no topic 9",
        "#nowhere": "no such view",
        "#document-9999": "Row 9999 is not",
        "#texts?group=Di&like=x": "no text “x” and no author “Di”",
        "#trends?group=Di": "no group “Di”",
        "#effects?a=Di": "cannot compare “Di”",
    }.items():
        follow(page, address)
        expect(page.locator("#notice")).to_contain_text(message)
    follow(page, "#topic-1")
    expect(page.locator("#notice")).to_be_hidden()


def test_back_passes_no_search_and_the_menu_does_not_stick_at_the_cautions(visit, report):
    page = visit(report, "#texts")
    for query in ("ship", "ship anchor", "farm"):
        page.fill("#query", query)
        page.keyboard.press("Enter")
    for query in ("ship anchor", "ship", ""):
        page.evaluate("history.back()")
        expect(page.locator("#query")).to_have_value(query)
    for link in ("nav >> text=Overview", "text=what was left out, and the cautions"):
        page.click(link)
    expect(page.locator("#cautions")).to_be_in_viewport()
    page.click("nav >> text=Overview")
    expect(page.locator("#overview h1")).to_be_in_viewport()


def test_the_page_works_in_a_notebooks_frame(visit, report, tmp_path):
    notebook, page = tmp_path / "notebook.html", report.read_text("utf-8")
    notebook.write_text(
        f'<meta charset=utf-8><body data-ready><iframe width=999 height=600 srcdoc="{html.escape(page)}">',
        "utf-8",
    )
    frame = visit(notebook).frame_locator("iframe")
    frame.locator("#topics a[href='#topic-1']").click()
    frame.locator("#topic-texts").click()
    frame.locator("#query").fill("ship")
    expect(frame.locator("#search-summary")).to_contain_text("with “ship”")
