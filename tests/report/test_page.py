"""The report, driven in Chromium."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from lightning_topics.analysis.edits import Edits
from lightning_topics.analysis.exploration import Exploration
from lightning_topics.analysis.settings import Settings
from lightning_topics.report.page import render_page

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"
GROUPS = {"Democratic": "<b>%{x}</b>$a$", "Republican": "=1+<script>"}


def saved(page, figure, kind):
    with page.expect_download() as download:
        page.click(f"#{figure} [data-export={kind}]")
    return download.value.path()


def written(tmp_path, run, edits=None):
    (tmp_path / "report.html").write_text(render_page(Exploration(run, edits)), "utf-8")
    return tmp_path / "report.html"


def test_choosing_a_topic_searching_and_saving_figures(visit, explored, table):
    folder, exploration = explored
    page = visit(folder / "report.html")
    assert "built-in" not in page.inner_text("main")
    clear = (exploration.effects.query("covariate == 'party'").p_adjusted < 0.05).sum()
    expect(page.locator(".findings")).to_contain_text(f"Republican against Democratic. {clear} of 4 topics")

    topic = exploration.topics.nsmallest(1, "share").iloc[0]
    page.click(f"#topics a[href='#topic-{topic.topic}']")
    expect(page.locator("#topic-name")).to_have_text(f"{topic.topic}. {topic['name']}")
    expect(page.locator("#topic-name")).to_be_in_viewport()
    typical = exploration.typical[exploration.typical.topic == topic.topic]
    assert page.locator("#typical .text").all_inner_texts() == typical.text.tolist()

    page.get_by_role("checkbox", name="Republican").check()
    trends = exploration.trends.query(f"topic == {topic.topic} and group != 'Democratic'")
    np.testing.assert_allclose(pd.read_csv(saved(page, "topic-trend", "csv")).share, trends.share, rtol=1e-4)
    lines = page.evaluate("document.querySelector('#topic-trend .plot').data.filter((t) => t.name)")
    np.testing.assert_allclose(lines[0]["y"] + lines[1]["y"], trends.share, rtol=1e-4)
    assert lines[0]["line"]["dash"] != lines[1]["line"]["dash"]
    drawing = ElementTree.parse(saved(page, "topic-trend", "svg")).getroot()
    assert {f"{topic.topic}. {topic['name']}", "Republican", "2014"} <= set(drawing.itertext())

    page.select_option("#term-choice", label="age: 10 more")
    slopes = exploration.effects.query("term == 'age'").estimate.sort_values(ascending=False)
    points = page.evaluate("document.querySelector('#term-effects .plot').data[1].x")
    np.testing.assert_allclose(points, 1000 * slopes, rtol=1e-4)

    texts = exploration.passages.text
    page.fill("#query", 'HARV "barn"')
    matching = texts.str.contains("harvest") & texts.str.contains("barn")
    expect(page.locator("#search-summary")).to_have_text(f"{matching.sum()} of 193 documents match.")
    assert set(page.locator("#results mark").all_inner_texts()) == {"harv", "barn"}
    by_year = matching.groupby(table.year[exploration.passages.row - 1].to_numpy()).sum()
    assert pd.read_csv(saved(page, "search-trend", "csv")).matches.tolist() == by_year.tolist()
    page.click("#more-results")
    expect(page.locator("#results li")).to_have_count(20)
    page.locator("#results").get_by_text("More like this").first.click()
    expect(page.locator("#search-summary")).to_contain_text("most like")
    assert set(table.subject[table.text.isin(page.locator("#results .text").all_inner_texts())]) == {"farm"}
    page.fill("#query", "arvest (*")
    expect(page.locator("#search-summary")).to_have_text("0 of 193 documents match.")


def test_walking_the_tree_by_keyboard_on_a_phone(visit, explored):
    page = visit(explored[0] / "report.html", width=360, fragment="#topic-3")
    expect(page.locator("#topic-choice")).to_have_value("3")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    branch = page.locator("#tree > li:has(ul details)").first
    branch.locator("summary").first.focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#theme-name")).to_contain_text("Sub-theme")
    link = branch.locator("a").first
    expect(link).to_be_hidden()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(link).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(link).to_be_hidden()
    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#topic-name")).to_contain_text(link.inner_text())
    expect(page.locator("#topic-name")).to_be_focused()


def test_markup_and_formulas_stay_text(visit, explored, tmp_path):
    run = explored[1].run
    hostile = replace(
        run,
        source=MARKUP,
        settings=replace(run.settings, group_column=MARKUP, cluster_column="<i>a</i>", covariates=[MARKUP]),
        vocabulary=[f"<u>{word}</u>" for word in run.vocabulary],
        documents=run.documents.replace(GROUPS),
        covariates=run.covariates[["party"]].replace(GROUPS).set_axis([MARKUP], axis=1),
        passages=run.passages.assign(text=run.passages.text + MARKUP),
        themes=run.themes.replace(GROUPS),
    )
    path = written(tmp_path, hostile, Edits(names={0: MARKUP}))
    assert "<script>alert" not in path.read_text("utf-8")
    page = visit(path, fragment="#topic-0")
    page.get_by_role("checkbox", name=GROUPS["Democratic"]).check()
    page.fill("#query", "<script>")
    expect(page.locator("#results mark").first).to_have_text("<script>")
    assert page.locator("main :is(script, img, b, i, u)").count() == 0
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator("#typical .text").first).to_contain_text(MARKUP)
    for figure, text in (
        *(("topic-groups", group) for group in GROUPS.values()),
        ("theme-who", GROUPS["Republican"]),
        ("topic-trend", GROUPS["Democratic"]),
        ("topic-trend", "<i>a</i>"),
        ("topic-words", "<u>"),
        ("term-effects", "</script><script>"),
        ("trend-map", "</script><script>"),
    ):
        assert any(text in label for label in page.locator(f"#{figure} svg text").all_text_contents()), figure
    assert "'=1+<script>" in pd.read_csv(saved(page, "topic-groups", "csv")).group.tolist()
    drawing = ElementTree.parse(saved(page, "topic-groups", "svg")).getroot()
    assert f"0. {MARKUP}" in drawing.itertext()


def test_sections_without_data_are_left_out(visit, explored, tmp_path):
    run = explored[1].run
    bare = replace(
        run,
        settings=Settings(num_topics=4, refits=0),
        documents=run.documents[["duplicate", "known_words"]],
        covariates=run.covariates[[]],
        **{name: getattr(run, name)[:0] for name in ("themes", "stability", "comparison")},
    )
    page = visit(written(tmp_path, bare, Edits(merge=[[1, 2]], hide=[0])))
    assert page.locator("nav a").all_inner_texts() == ["Overview", "Topic", "Search", "Methods"]
    assert page.locator("section").count() == 4
    assert page.locator("figure").count() == 1
    page.fill("#query", "nurse")
    expect(page.locator("#results li")).to_have_count(10)
    assert not {"nan", "nan%", "NaN", "None", "null", "undefined"} & set(page.inner_text("main").split())
