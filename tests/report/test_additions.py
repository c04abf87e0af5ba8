"""The views of people's codes, of an update, and of texts with several subjects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from lightning_topics.report.workbook import write_workbook
from lightning_topics.run.coded import with_codes
from lightning_topics.run.edits import Edits
from lightning_topics.run.parts import Codes
from lightning_topics.run.tables.categories import disagreements
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import follow, labels, listed, saved_table
from tests.report.planted import RISING, STEADY, WORDS, posts, run_of

TABLE = posts()


def test_a_category_has_one_corrected_size_and_an_entry_without_codes_is_a_count_of_tags(
    visit, written, tmp_path
):
    drawn = np.random.default_rng(0).permutation(np.flatnonzero(TABLE.topic >= 0))[:200]
    truth = TABLE.topic.map({STEADY: "Farming"}).fillna("Other").mask(TABLE.index % 17 == 0, "Farming")
    run = run_of(TABLE, covariates=["author"], names=["Farming", "Sea"], codes=Codes(drawn=drawn.tolist()))
    run = run.with_codes(with_codes(run, truth[drawn], None)[0])
    found = Tables(run, Edits({STEADY: "Farms"}))
    size = found.coder.set_index("category").loc["Farming"]
    assert f"{size.share:.1%}" != f"{found.shares[STEADY].mean():.1%}"

    page = visit(written(found))
    expect(page.locator("#category-sizes")).to_contain_text(f"{size.share:.1%}")
    expect(page.locator("#topics tr", has_text="Farms")).to_contain_text(f"{size.share:.1%}")
    expect(page.locator("#topics tr", has_text="Sea").last).to_contain_text("count of tags")
    follow(page, f"#topic-{STEADY}")
    expect(page.locator("#topic-headline")).to_contain_text(f"{size.share:.1%} of the documents")
    follow(page, "#codes?category=Farming")
    row = page.locator("#categories tr", has_text="Farming").locator("td").all_inner_texts()
    assert row[:2] == [f"{size.share:.1%}", f"{size.low:.1%} to {size.high:.1%}"]
    assert row[3:5] == [f"{size.precision:.0%}", f"{size.recall:.0%}"]
    groups = found.categories.query("category == 'Farming'").set_index("group").share
    saved = saved_table(page, "category-shares").set_index("group").share_percent
    np.testing.assert_allclose(saved, 100 * groups[saved.index], rtol=1e-4)
    assert (
        page.locator("#disagreements .text").all_inner_texts() == disagreements(found).text[:6].tolist() != []
    )
    page.click("#category-texts")
    assert len(listed(page)) == (run.codes.answers.category == "Farming").sum()
    follow(page, f"#document-{listed(page).row[0]}")
    expect(page.locator("#document-categories")).to_have_text("Category: Farming.")
    follow(page, "#effects?a=Bob&b=Ann")
    difference = saved_table(page, "category-effects").set_index("category").difference_in_percentage_points
    assert difference["Farming"] == pytest.approx(100 * (groups["Bob"] - groups["Ann"]), abs=0.01)

    write_workbook(found, tmp_path / "report.xlsx")
    sheets = pd.read_excel(tmp_path / "report.xlsx", ["Categories", "Groups"], header=3, index_col=0)
    assert sheets["Categories"].Share["Farming"] == pytest.approx(size.share)
    assert sheets["Groups"].loc["95% from", "All"].tolist().count(pytest.approx(size.low)) == 1
    assert pd.read_excel(tmp_path / "report.xlsx").columns[0] == "The categories"  # the first sheet
    flags = pd.read_excel(tmp_path / "report.xlsx", "Rows")["Category: Farming"]
    assert flags.sum() == (run.codes.answers.category == "Farming").sum()
    for label in ("Farming", "0. Farms (corrected by codes)"):
        assert sheets["Groups"].loc[[label], "Bob (B)"].iloc[0] == pytest.approx(groups["Bob"])


def test_an_updated_run_opens_on_what_is_new_and_announces_no_chance(visit, written, tmp_path):
    table = TABLE[(TABLE.topic != 3) | (TABLE.date.dt.month > 9)].sort_values("date", ignore_index=True)
    run, late = run_of(table, covariates=["author"], updates=["autumn.csv"]), table.date.dt.month > 9
    run = changed(run, documents=run.documents.assign(wave=late.astype(int)))
    found = Tables(replace(run, topics=replace(run.topics, waves=[0, 0, 0, 1])))
    page = visit(written(found))
    expect(page.locator("#changes h1")).to_have_text("What is new in autumn.csv")
    assert page.locator("#changes-list h2").all_inner_texts() == ["New subjects", "What rose", "What fell"]
    assert page.locator("#changes-list h3 a").all_inner_texts() == [
        found.naming.names[topic] for topic in (3, RISING, 2)
    ]
    assert len(labels(page, "changes-figure")) == 4
    expect(page.locator("#changes-summary")).to_contain_text("(2016-10-01 to 2016-12-20) with the")
    rose, fell = (page.locator("#changes-list .patterns").nth(place) for place in (1, 2))
    expect(fell.locator(".origin").first).to_contain_text("2016-0")
    expect(fell.locator(".steps li")).to_have_count(4)
    saved = {}
    for kind in ("csv", "svg"):
        with page.expect_download() as download:
            page.click(f"#changes-figure [data-export={kind}]")
        saved[kind] = download.value.path()
    assert "Source: posts.csv, autumn.csv." in saved["svg"].read_text("utf-8")
    figures = pd.read_csv(saved["csv"]).set_index("topic").sort_index()
    assert figures.no_interval.isna().all()
    assert figures.p_adjusted.tolist() == pytest.approx(found.changes.p_adjusted.tolist(), rel=1e-3)
    expect(rose.locator(".origin").first).to_contain_text("2016-1")
    rose.get_by_text("Read the latest texts").click()
    expect(page.locator("#search-summary")).to_contain_text(
        f"{(late & (table.topic == RISING)).sum()} documents"
    )

    write_workbook(found, tmp_path / "report.xlsx")
    verdicts = pd.read_excel(tmp_path / "report.xlsx", "Changes", header=3, index_col=0)["Beyond chance"]
    assert verdicts.dropna().to_dict() == {3: "new", RISING: "rose", 2: "fell"}


def test_a_short_text_is_listed_whole_with_its_passage_marked(visit, written):
    """Every text has two subjects: the farm with the sea, or the school with the last topic."""
    first = np.arange(120) % 2 * 2
    halves = [
        ["🌾 " + " ".join(WORDS[topic]) + f" {row}.\n\n", " ".join(WORDS[topic + 1])]
        for row, topic in enumerate(first)
    ]
    table = TABLE[:120].assign(text=list(map("".join, halves)), topic=first)
    run, topics = run_of(table, covariates=[]), np.column_stack([first, first + 1]).ravel()
    lengths = np.array([list(map(len, own)) for own in halves])
    ends = lengths.cumsum(1)
    passages = pd.DataFrame(
        {"document": np.arange(240) // 2, "start": (ends - lengths).ravel(), "end": ends.ravel()}
    )
    shares = np.eye(4)[topics]
    run = changed(
        run,
        passages=passages.assign(known_words=4, placed=True),
        passage_shares=shares,
        shares=0.6 * shares[::2] + 0.4 * shares[1::2],
        mentions=shares[::2] + shares[1::2] > 0,
        boilerplate=pd.DataFrame({"sentence": ["Sent from my <phone>"], "documents": [70]}),
        documents=run.documents.assign(no_answer=table.index >= 118),
    )
    page = visit(written(Tables(run)))
    expect(page.locator("#overview .lead")).to_contain_text("Another 2 gave no answer")
    page.click("text=standard wording that recurs")
    expect(page.locator("#methods")).to_contain_text("Sent from my <phone>")
    follow(page, "#topic-1")
    expect(page.locator("#topic-headline")).to_contain_text(
        "50.0% of the documents raise it. It makes up 20.0%"
    )
    page.locator("#topic-together").get_by_text("59 documents").click()
    expect(page.locator("#search-summary")).to_contain_text("59 documents that raise")
    assert page.locator("#results .text").first.text_content() == table.text[0]
    assert page.locator("#results .passage").first.text_content() == halves[0][1]
