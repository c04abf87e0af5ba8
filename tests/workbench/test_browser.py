"""Whole jobs, as an analyst does them."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from lightning_topics import open_run
from tests.workbench.conftest import MARKUP

expect.set_options(timeout=60_000)


@pytest.fixture
def tab(browser):
    """Opens a workbench. The test fails on a script's error or message, and on a request to anywhere else."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(60_000)

        def tab(served, view=""):
            page, own = context.new_page(), (served.address, "data:", "blob:")
            page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.goto(served.address + view)
            page.wait_for_selector("body[data-ready]")
            return page

        yield tab
    assert faults == []


def press(page, name):
    page.locator("dialog, body:not(:has(dialog))").get_by_role("button", name=name, exact=True).click()


def done(page, said):
    expect(page.locator("#said")).to_contain_text(said)
    page.wait_for_selector("body:not([aria-busy]):not(:has(dialog))")


def test_shaping_topics_and_handing_over_the_report(tab, served, home, texts):
    mixed = pd.crosstab(open_run(home).main_topic, texts["subject"].to_numpy())
    topic = int(mixed.apply(lambda row: row.nlargest(2).iloc[1], axis=1).idxmax())
    page = tab(served, f"#report/{topic}")
    report = page.frame_locator("#report")
    report.locator("body[data-ready]").wait_for()
    page.click(f"#topic-list a[href$='/{topic}']")
    press(page, "Split")
    expect(page.locator(".parts input")).to_have_count(2)
    page.locator(".parts input").first.fill(MARKUP)
    press(page, "Split")
    done(page, "Split")
    expect(report.locator("#topic-name")).to_have_text(MARKUP)
    assert pd.crosstab(open_run(home).main_topic, texts["subject"].to_numpy()).max(axis=1).sum() > 110

    row = int(report.locator("#typical li").first.get_attribute("data-row"))
    report.locator("#typical .choose").first.check()
    page.click("nav a[href='#shape']")
    page.select_option("#chosen select", "3")
    press(page, "Move")
    done(page, "Moved 1 text")
    assert open_run(home).main_topic[row] == 3

    page.fill("#search input", "tide")
    page.keyboard.press("Enter")
    press(page, "New topic from this search")
    page.keyboard.type("Tides\n")
    done(page, "Added “Tides”")
    press(page, "Check its doubtful ones")
    page.locator("[value=no]").first.check()
    press(page, "Save the answers")
    done(page, "0 yes and 1 no")
    press(page, "New family")
    page.keyboard.type("Water\n")
    done(page, "Water")
    page.keyboard.press("m")
    page.check(".ticks [value='3']")
    press(page, "Merge")
    done(page, "Merged")
    press(page, "Hide")
    done(page, "Hid")
    page.keyboard.press("Control+z")
    done(page, "Undone: Hid")
    press(page, "Write the report")
    done(page, "report.xlsx")
    written = pd.read_csv(home / "topics.csv").set_index("name")
    assert (written.loc["Tides", "merged"], written["hidden"].any()) == (3, False)
    assert MARKUP in written.index
    assert "Water" in set(pd.read_csv(home / "families.csv")["name"])
    assert page.locator("img, b").count() == 0


def test_coding_by_keyboard(tab, served, home, texts):
    page = tab(served, "#code")

    def row():
        return int(page.inner_text("#code-origin").split()[1])

    def saved(row):
        return open_run(home).coding.codes(row)["codes"][0]

    def code(keys):
        page.wait_for_selector("#card:not([aria-busy])")
        coded = row()
        page.keyboard.type(f"{keys}\n")
        done(page, f"Coded row {coded} ")
        return coded

    for name in MARKUP, *texts["subject"].unique():
        page.keyboard.type(f"{name}\n")
        expect(page.locator("#marks")).to_contain_text(name)
        done(page, "Added the category")
        page.keyboard.press("Backspace")
    page.dblclick("#code-text", position={"x": 40, "y": 14})  # marks the first word
    first = code("1sea\n")
    end = texts["text"][first - 1].index(" ", 2)
    assert open_run(home).coding.codes(first).to_numpy().tolist() == [[2, end, [MARKUP, "sea"], ""]]
    page.keyboard.press("Control+z")
    done(page, "Undone")
    assert (row(), len(open_run(home).coding.codes(first))) == (first, 0)

    page.check("[value=sample]")
    expect(page.locator("#queue-about")).to_contain_text("random texts")
    for _ in range(10):
        assert page.locator(".suggested, #matches button").count() == 0
        code(texts["subject"][row() - 1][:3] + "\n")
    expect(page.locator("#categories li:has-text('farm') .number")).to_contain_text("%")
    page.check("[value=teach]")
    suggested = page.inner_text(".suggested")
    assert saved(code(""))[0] == suggested

    page.check("[value=tags]")
    page.select_option("#queues select", "farm")
    expect(page.locator(".suggested").first).to_have_text("farm")
    assert saved(code("0")) == ["other"]
    assert page.locator("img, b").count() == 0


def test_another_tab_and_a_stopped_server_are_said(tab, served, home):
    page = tab(served, "#shape/0")
    press(page, "Rename")
    served.act("rename", topic=0, name="Theirs")
    page.keyboard.type("Mine\n")
    expect(page.locator("dialog .alert")).to_contain_text("changed elsewhere")
    expect(page.locator("#shape-name")).to_have_text("Theirs")
    assert open_run(home).names[0] == "Theirs"
    press(page, "Cancel")
    served.change("undo")
    done(page, "changed elsewhere")
    served.stop()
    expect(page.locator("#trouble")).to_contain_text("has stopped")
