"""Comparisons and trends as they are drawn, saved and printed."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from lightning_topics.run.edits import Edits
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import chromium_only, download, follow, labels, saved_table
from tests.report.planted import DESKS, RISING, STEADY, posts, run_of

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"


def drawing_text(saved):
    return " ".join(ElementTree.fromstring(saved.text).itertext())


def test_any_two_groups_get_the_interval_that_a_change_of_reference_gives(visit, report, planted):
    page, run = visit(report, "#effects"), planted.run
    for level, reference in ("Cy", "Bob"), ("Bob", "Cy"), ("Ann", DESKS[3]):
        page.select_option("[name=a]", level)
        page.select_option("[name=b]", reference)
        again = Tables(changed(run, columns=replace(run.columns, references={"author": reference})))
        expected = again.effects[again.effects.level == level]
        saved = saved_table(page, "term-effects").sort_values("topic")
        assert set(saved.comparison) == {f"author: {level} against {reference}"}
        np.testing.assert_allclose(saved[["low_95", "high_95"]], 100 * expected[["low", "high"]], atol=0.01)
        assert saved.clear.tolist() == (expected.p_adjusted < 0.05).tolist()


def test_a_numbers_saved_table_has_the_figures_scale_and_unit(visit, report, planted):
    page = visit(report, "#effects?by=age")
    saved = saved_table(page, "term-effects")
    slopes = planted.effects.query("term == 'age'").estimate.sort_values(ascending=False)
    np.testing.assert_allclose(saved.difference_in_percentage_points, 100 * 10 * slopes, rtol=1e-4)
    assert set(saved.comparison) == {"age: 10 more"}
    printed = page.locator("#term-effects .row > text").all_text_contents()
    drawn = [float(text.replace("−", "-")) for text in printed]
    np.testing.assert_allclose(drawn, saved.difference_in_percentage_points, atol=0.051)


def test_a_missing_interval_has_its_reason(visit, written):
    table = posts()
    run = run_of(table, covariates=["author"])
    writers = table.author + (table.index % 4).astype(str).where(table.author != "Cy", "")
    run = changed(
        run, columns=replace(run.columns, cluster="writer"), documents=run.documents.assign(cluster=writers)
    )
    page = visit(written(Tables(run)), "#effects?a=Bob&b=Cy")
    expect(page.locator("#term-summary")).to_contain_text("Cy has only one writer")
    assert saved_table(page, "term-effects").low_95.isna().all()


def test_trends_share_one_scale_and_one_post_makes_no_peak(visit, report):
    page = visit(report, "#trends?group=Ann")

    def colours(topic):
        cells = page.locator(f"#trend-map a[href*='topic={topic}&'] rect")
        return cells.evaluate_all("(cells) => cells.map((cell) => cell.getAttribute('fill'))")

    assert len(set(colours(STEADY))) == 1
    assert len(set(colours(RISING))) >= 3
    expect(page.locator("#trend-map").get_by_text("2016-01", exact=True)).to_be_in_viewport()
    page.select_option("#trend-group", "Bob")
    assert colours(STEADY)[-1] == "#fff" != colours(STEADY)[0]
    expect(page.locator("#trend-map")).to_contain_text("fewer than 5 documents")
    page.locator("#trend-map [data-export=csv]").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#topic-name")).to_be_focused()
    expect(page.get_by_role("checkbox", name="Bob")).to_be_checked()


def test_one_post_on_a_groups_rare_topic_makes_no_dark_cell(visit, written):
    table = posts()
    table.loc[table.query("author == 'Bob' and date.dt.month == 4").index[1], "topic"] = RISING
    page = visit(written(Tables(run_of(table))), "#trends?group=Bob")
    saved = saved_table(page, "trend-map").query("topic == @RISING").set_index("period")
    assert saved.times_usual["2016-04"] > 3
    assert saved.index[~saved.coloured].tolist() == ["2016-04", "2016-12"]


def test_a_small_period_with_enough_documents_can_be_the_peak(visit, written):
    table = posts()
    few = table[(table.date.dt.month == 12) & (table.topic == STEADY)]
    table = table[table.date.dt.month < 12]
    table = (
        table.loc[table.index.repeat(4)].merge(few.loc[few.index.repeat(4)], "outer").reset_index(drop=True)
    )
    page = visit(written(Tables(run_of(table))), f"#topic-{STEADY}")
    expect(page.locator("#topic-summary")).to_contain_text("in December 2016, where it leads 24 documents")


@pytest.mark.parametrize("width", [320, 1280])
def test_labels_can_be_told_apart_and_stay_inside_their_figure(visit, report, width):
    page = visit(report, "#topic-2", width)
    assert set(DESKS) < set(labels(page, "topic-groups"))
    assert {"urgent: yes against no", "answered: yes against no"} < set(labels(page, "topic-effects"))
    assert page.evaluate(OUTSIDE) == []


# The texts of figures that reach past their panel, and the panels that are wider than the page.
OUTSIDE = """() => [...document.querySelectorAll('.plot text, .plot > svg')].filter((part) => {
    const own = part.getBoundingClientRect();
    const room = (part.ownerSVGElement ?? document.body).getBoundingClientRect();
    return own.width && (own.left < room.left - 2 || own.right > room.right + 2);
}).map((part) => part.textContent)"""


def test_saved_figures_stand_alone_under_names_of_their_own(visit, report, planted):
    page, names = visit(report, "#topic-1?line=Ann&line=Bob"), []
    expected = planted.trends.query("topic == 1 and group in ('Ann', 'Bob')")
    saved = saved_table(page, "topic-trend")
    np.testing.assert_allclose(saved.share_percent, 100 * expected.share, rtol=1e-4)
    assert set(saved.name) == {planted.naming.names[1]}
    text = drawing_text(download(page, "#topic-trend [data-export=svg]"))
    for part in (
        planted.naming.names[1],
        "Share of the average document",
        "Bob",
        "95% interval",
        "2016-01",
        "posts.csv",
    ):
        assert part in text
    for address, figure in (
        ("#topic-1", "topic-trend"),
        ("#topic-2", "topic-trend"),
        ("#trends", "trend-map"),
        ("#trends?group=Bob", "trend-map"),
        (f"#effects?a={DESKS[1]}&b=Ann", "term-effects"),
        (f"#effects?a={DESKS[2]}&b=Ann", "term-effects"),
    ):
        follow(page, address)
        names.append(download(page, f"#{figure} [data-export=svg]").name)
    assert len(set(names)) == len(names)
    assert names[3] == "posts-trends-bob.svg"


@chromium_only
def test_every_view_prints_whole_within_a_sheet_of_a4(visit, report):
    page = visit(report, "#topic-1", width=1600)
    page.evaluate("addEventListener('beforeprint', () => { window.printed = document.body.innerText; })")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) >= 6
    for heading in ("are about", "Who talks more", "What rose and fell", "Theme 2", "How this report"):
        assert heading in page.evaluate("window.printed")
    expect(page.locator("main > section:visible")).to_have_count(1)

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": round((210 - 30) / 25.4 * 96), "height": 1000})
    assert page.locator("figure:visible").count() == 9
    assert page.evaluate(OUTSIDE) == []
    sizes = page.locator(".plot > svg:visible").evaluate_all("(all) => all.map((one) => one.clientHeight)")
    assert max(sizes) < (297 - 30) / 25.4 * 96


def test_markup_and_formulas_stay_text(visit, written):
    groups = {"Ann": "<b>%{x}</b>\x01&amp;", "Bob": "=1+<script>"}
    table = posts().replace(groups)
    run = run_of(
        table.assign(text=table.text + " " + MARKUP).rename(columns={"age": MARKUP}), 0, ["author", MARKUP]
    )
    run = changed(
        run,
        asked=run.asked | {"title": MARKUP},
        vocabulary=[f"<u>{word}</u>" for word in run.words.vocabulary],
        names=[MARKUP + "!"],
        weights=run.themes.weights[:0],
    )
    path = written(Tables(run, Edits(names={1: MARKUP}, families={0: "@<i>a</i>"})))
    assert "<script>alert" not in path.read_text("utf-8")
    page = visit(path)
    expect(page.locator("#overview h1")).to_contain_text(MARKUP)
    assert "'@<i>a</i>" in download(page, "#save-topics").table().family.tolist()
    for address in ("#effects", "#trends", "#codes", "#document-1", "#texts?q=<script>", "#topic-1"):
        follow(page, address)
    assert page.locator("main :is(script, img, b, i, u)").count() == 0
    assert page.locator("#results mark").first.text_content() == "<script>"
    assert set(groups.values()) < set(labels(page, "topic-groups"))
    assert "'=1+<script>" in saved_table(page, "topic-groups").group.tolist()
    assert MARKUP in drawing_text(download(page, "#topic-groups [data-export=svg]"))
