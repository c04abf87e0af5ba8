"""The first screen, the tree of topics, and the views that the templates write."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from lightning_topics.run.edits import Edits
from lightning_topics.run.parts import Columns
from lightning_topics.run.tables.categories import agreement
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import download, follow
from tests.report.planted import posts

NOT_WORDS = {"nan", "nan%", "NaN", "NaN%", "None", "null", "undefined", "false", "Infinity"}


def test_a_phones_first_screen_opens_with_the_most_raised_steady_topics(visit, report, planted):
    page = visit(report, width=320)
    steady = planted.topics.query("topic != 3").sort_values("mentions", ascending=False)
    assert page.locator("#sizes h3 a").all_inner_texts() == steady.name.tolist()
    assert page.locator("#sizes .number").all_inner_texts() == [f"{one:.1%}" for one in steady.mentions]
    expect(page.locator("#sizes blockquote")).to_have_count(3)
    expect(page.locator("#sizes li").first).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#overview .lead")).to_contain_text("from 1 January to 20 December 2016.")
    assert "posts.csv" not in page.inner_text("#overview")
    for link in page.locator("nav a").all():
        expect(link).to_be_in_viewport(ratio=0.99)
    text = page.inner_text("#overview")
    assert "fitted once more" in text
    assert not any(jargon in text for jargon in ("refit", "author[", "equally large"))


def test_the_tree_gives_each_topics_size_count_and_peak(visit, report, planted):
    page = visit(report)
    saved = download(page, "#save-topics").table().sort_values("topic")
    np.testing.assert_allclose(saved.share_percent, 100 * planted.topics.share, rtol=1e-4)
    assert saved.documents.tolist() == planted.topics.documents.tolist()
    assert "new york" in saved.words[saved.topic == 0].item().split(", ")
    overall = planted.trends[planted.trends.group.isna()]
    assert saved.peak.tolist() == overall.period[overall.groupby("topic").share.idxmax()].tolist()
    branch = page.locator("#topics tbody", has=page.locator("a[href='#topic-3']"))
    assert branch.locator(".tag").all_inner_texts() == ["2", "3"]
    assert branch.locator(".flag").all_inner_texts() == ["unsteady"]
    branch.locator("a[href='#texts?topic=3']").click()
    expect(page.locator("#search-summary")).to_contain_text(f"{planted.topics.documents[3]} documents")


def test_the_codebook_the_check_the_dropped_words_and_none(visit, written, planted):
    run, table = planted.run, posts()
    codes = table.topic.map({0: "Farming", 1: "Shipping", 2: "Farming"})
    placed = run.documents.placed & (table.index >= 3)
    keywords = [(0, "wheat", 70), (0, "combine harvester", 0), (1, "football", 0)]
    run = changed(
        run,
        columns=replace(run.columns, check="code"),
        documents=run.documents.assign(placed=placed),
        given=pd.DataFrame({"code": codes, "coded_in": None}).dropna(subset="code"),
        passages=run.tags.passages.assign(placed=placed),
        names=["Farming", "Football"],
        keywords=pd.DataFrame(keywords, columns=["topic", "keyword", "documents"]),
        absent=[1],
        dropped=pd.DataFrame([("max_df", "stolen", 2)], columns=["filter", "word", "documents"]),
    )
    exploration = Tables(run)
    page = visit(written(exploration))
    page.get_by_role("link", name="No topic fits 3 documents").click()
    assert page.locator("#results .text").all_inner_texts() == table.text[:3].tolist()

    page.click("nav >> text=Codes")
    farming, football = (" ".join(text.split()) for text in page.locator("#codebook > li").all_inner_texts())
    wheat = table.text.str.contains("wheat").sum()
    assert f"wheat {wheat} combine harvester never occurs Added: farm, harvest, new york" in farming
    assert football.startswith("Football not discussed")
    expect(page.locator("#codes")).to_contain_text(f"in {agreement(exploration).overall['agreement']:.0%}.")
    expect(page.locator("#confusions tbody tr")).to_have_count(len(exploration.confusions))

    assert "(none)" not in page.inner_text("#codes")

    follow(page, "#topic-1")
    expect(page.locator("#topic-cautions")).to_contain_text("hardly discussed")
    assert "harbour" not in page.inner_text("main")

    page.click("nav >> text=Methods")
    expect(page.locator("#methods")).to_contain_text("Set aside: 1 for having no known word.")
    expect(page.locator("#methods")).to_contain_text("such as “new york”")
    page.locator("#dropped tr", has_text="Too common").get_by_role("link").click()
    expect(page.locator("#results li")).to_have_count(2)


@pytest.mark.parametrize("roles", [{}, {"group": "author"}, {"time": "date"}])
def test_views_without_data_are_left_out_and_old_shares_keep_their_warning(visit, written, planted, roles):
    run = planted.run
    bare = changed(
        run,
        asked=run.asked | {"refits": 0},
        columns=Columns(["text"], **roles),
        documents=run.documents.drop(
            columns=["group"] * ("group" not in roles) + ["date"] * ("time" not in roles)
        ),
        covariates=run.rows.covariates[[]],
        families=[],
        measured=False,
        weights=run.themes.weights[:0],
        stability=run.refits.stability[:0],
    )
    page = visit(written(Tables(bare, Edits(merge=[[1, 2]], hide=[0]))))
    views = ["Compare"] * ("group" in roles) + ["Trends"] * ("time" in roles)
    assert page.locator("nav a").all_inner_texts() == [
        "Overview",
        "Topics",
        *views,
        "Texts",
        "Methods",
    ]
    expect(page.locator("#overview")).to_contain_text("about equally large")
    for link in page.locator("nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        assert not NOT_WORDS & set(page.inner_text("main").split())


def test_a_fitted_runs_views_all_open_and_fit_a_phone(visit, explored):
    page = visit(explored[0] / "report.html", width=320)
    for link in page.locator("nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        assert not NOT_WORDS & set(page.inner_text("main").split())
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
    expect(page.locator("#counts tbody tr")).to_have_count(2)
    expect(page.locator("#citable")).to_contain_text(
        re.compile(r"We fitted 4 topics.*ContrastiveClusters.*InfoNCE.*mixture.*Nguyen, T", re.S)
    )
