"""The address, history, focus, and edits made in the page."""

from playwright.sync_api import expect

from lightning_topics import rebuild_report
from lightning_topics.analysis.edits import Edits
from lightning_topics.analysis.exploration import Exploration
from tests.report.conftest import download, follow


def test_back_and_reload_give_the_view_that_was_left(visit, report, planted):
    page = visit(report, "#texts")
    page.locator("#query").press_sequentially("ship")
    expect(page.locator("#search-summary")).to_contain_text("with ship")
    page.click("#more-results")
    expect(page.locator("#results li").nth(10)).to_be_focused()
    link = page.locator("#results").get_by_text("More like this").nth(20)
    link.click()
    expect(page.locator("#search-summary")).to_contain_text("most like")
    expect(page.locator("#results .foot").last).to_contain_text(planted.names[1])
    page.go_back()
    expect(page.locator("#query")).to_have_value("ship")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()

    page.click("nav >> text=Topics")
    page.select_option("#topic-choice", "3")
    page.click("nav >> text=Overview")
    page.click("nav >> text=Topics")
    page.reload()
    expect(page.locator("#topic-name")).to_have_text(planted.names[3])


def test_the_focus_follows_the_view_and_comes_back(visit, report):
    page = visit(report, width=320)
    link = page.locator("#topics a[href='#topic-1']")
    link.focus()
    scroll = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator("#topic-name")).to_be_focused()
    expect(page.locator("#topic-name")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#topics a[href='#texts?topic=1']")).to_be_focused()
    assert page.evaluate("scrollY") == scroll > 0


def test_an_address_that_leads_nowhere_gets_a_message(visit, written, planted):
    page = visit(written(Exploration(planted.run, Edits(merge=[[1, 2]], hide=[0]))), "#topic-2")
    expect(page.locator("#topic-choice")).to_have_value("1")
    for address, message in {
        "#topic-0": "hidden",
        "#topic-2": "merged into topic 1",
        "#topic-9": "numbered 0 to 3",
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


def test_edits_made_in_the_page_go_through_report_and_can_be_undone(visit, folder):
    name = '#MAGA: "no", 2020 \\ ü 🌾'
    page = visit(folder / "report.html", "#topic-2")
    page.click("text=Rename")
    expect(page.locator("#name-2")).to_be_focused()
    page.fill("#name-2", name)
    page.fill("#name-0", "Lost in the merge")
    page.fill("#family-0", "No")
    for topic, heir in ("1", "0"), ("0", "2"):
        page.focus(f"#merge-{topic}")
        page.select_option(f"#merge-{topic}", heir)
    page.check("#hide-3")
    expect(page.locator("#hide-2")).to_be_disabled()  # the last topic that is left
    page.reload()
    download(page, "#save-edits").save_as(folder / "edits.yaml")
    page.click("nav >> text=Overview")
    assert page.text_content("#topics a[href='#topic-2']") == name
    expect(page.locator("#unsaved")).to_be_visible()
    assert rebuild_report(folder).edits == Edits({2: name}, [[2, 0, 1]], [3], {0: "No"})

    page = visit(folder / "report.html")
    expect(page.locator("#unsaved")).to_be_hidden()
    page.click("nav >> text=Edit")
    page.uncheck("#hide-3")
    page.select_option("#merge-1", "")
    download(page, "#save-edits").save_as(folder / "edits.yaml")
    assert rebuild_report(folder).edits == Edits({2: name}, [[2, 0]], [], {0: "No"})
    page.click("#discard-edits")
    expect(page.locator("#hide-3")).to_be_checked()
