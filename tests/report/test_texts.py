"""The list of texts, search, and whole documents."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from lightning_topics.report import page as page_module
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import download, follow, labels, listed, saved_table
from tests.report.planted import DESKS, posts, run_of

TABLE = posts()


def test_a_cell_of_the_trends_leads_to_its_own_texts(visit, report, planted):
    page = visit(report, "#trends?group=Ann")
    page.click("#trend-map a[href*='topic=1&'][href$='2016-07']")
    expected = TABLE.query("author == 'Ann' and topic == 1 and date.dt.month == 7")
    expect(page.locator("#search-summary")).to_contain_text(f"{len(expected)} documents")
    assert set(page.locator("#results mark.own").all_inner_texts()) == {"sea", "ship", "harbour", "anchor"}
    saved = listed(page)
    assert sorted(saved.row) == (expected.index + 1).tolist()
    assert set(saved.main_name) == {planted.naming.names[1]}
    assert saved[f"percent of 1. {planted.naming.names[1]}"].is_monotonic_decreasing
    page.select_option("[name=sort]", "newest")
    assert listed(page).row.tolist() == (expected.index[::-1] + 1).tolist()


def test_every_mark_of_every_figure_is_a_link_to_texts(visit, report):
    page = visit(report)
    for address in (
        "#topic-1",
        "#effects",
        "#effects?by=urgent",
        "#trends",
        "#themes",
        "#texts?q=sea",
    ):
        follow(page, address)
        for figure in page.locator("figure:visible").all():
            links = figure.locator("svg title").evaluate_all(
                "(all) => all.map((one) => one.parentNode.href?.baseVal)"
            )
            assert links
            assert all(link.startswith("#texts?") for link in filter(None, links))
            assert all(links) or address == "#themes"  # where a cell has no texts
    follow(page, "#effects?by=urgent&a=yes&b=no")
    page.locator("#term-effects a[tabindex]").first.click()
    assert set(TABLE.urgent[listed(page).row - 1]) == {"yes"}


def test_search(visit, report):
    page, text = visit(report, "#texts"), TABLE.text.str
    for query, expected in {
        "#TaxFail": text.contains("#TaxFail"),  # one of them has no known word
        "fail": text.contains("#TaxFail"),
        '"tax fail"': text.contains("#TaxFail"),
        "ail OR axfa": text.contains("nothing"),
        '"stol en"': text.contains("nothing"),
        "fraud OR stolen": text.contains("fraud|stolen"),
        "INMIGRACION": text.contains("inmigración"),
        'HAR "new york" -farm': text.contains("harvest") & text.contains("new york") & ~text.contains("farm"),
        "pupil fraud OR teacher": text.contains("pupil") & text.contains("fraud|teacher"),
        '"la"': text.contains(r"\bla\b"),
        "arvest (*": text.contains("nothing"),
        '"very end"': text.contains("very end"),
        '"new-york"': text.contains("new york"),
        "lesson -2016": text.contains("lesson") & ~text.contains("2016"),
        "lesson NOT pupil": text.contains("lesson") & ~text.contains("pupil"),
        "fraud or stolen": text.contains("fraud|stolen"),
        "(farm wheat) OR stolen": (text.contains("farm") & text.contains("wheat")) | text.contains("stolen"),
        "school -(pupil OR teacher)": text.contains("school") & ~text.contains("pupil|teacher"),
        '"h*r"': text.contains("harbour"),
    }.items():
        page.fill("#query", query)
        page.keyboard.press("Enter")
        noun = "document" + "s" * int(expected.sum() != 1)
        expect(page.locator("#search-summary strong").first).to_have_text(f"{expected.sum()} {noun}")
        expect(page.locator("#query-problems")).to_be_visible(visible=query == "arvest (*")
    page.fill("#query", "ship not sea OR farm -wheat OR")
    expect(page.locator("#search-summary")).to_contain_text(
        "with “ship”, and with “not”, and with “sea” or “farm”, and without “wheat”."
    )
    expect(page.locator("#query-problems")).to_have_text(re.compile("NOT in capitals.*OR lacks a word"))
    page.fill("#query", "stolen")
    expect(page.locator("#match-groups")).to_contain_text("2 of 2")
    assert labels(page, "match-groups") == [DESKS[10]]
    expect(page.locator("#match-groups")).to_contain_text("13 other groups have none")


def test_read_all_gives_all_of_a_long_text(visit, report):
    page = visit(report, "#texts?q=SUM")
    page.click("text=Read all")
    assert page.text_content("#document-text") == TABLE.text.iloc[-1]


@pytest.fixture(scope="module")
def speeches():
    text = "The farm has wheat, and the harvest is as it was under Mr.\n\nJefferson and his farm. " * 3
    return TABLE[:80].assign(text=[text.replace("Jefferson", "Adams") if row else text for row in range(80)])


def test_a_phrase_is_found_across_passages_and_opens_into_its_document(visit, written, speeches):
    run = run_of(speeches, passage_words=12)
    assert not run.passages().text.str.contains(r"Mr\.\s+Jefferson").any()
    page = visit(written(Tables(run)), '#texts?q="Mr. Jefferson"')
    expect(page.locator("#search-summary")).to_contain_text("3 passages from 1 document")
    words = speeches.text[speeches.author == "Ann"].str.split().str.len().sum()
    assert saved_table(page, "match-groups").uses_in_10000_words[0] == pytest.approx(30_000 / words, rel=0.01)
    page.get_by_text("Read all").last.click()
    assert page.text_content("#document-text") == speeches.text[0]
    expect(page.locator("#chosen")).to_be_focused()
    assert set(page.locator("#document-text mark.own").all_inner_texts()) == {"farm", "wheat", "harvest"}
    assert "".join(page.locator("#document-text .passage").all_text_contents()) == speeches.text[0]


def test_a_page_that_cannot_hold_every_text_says_so_where_they_are_read(visit, written, planted, monkeypatch):
    monkeypatch.setattr(page_module, "MAX_PAGE_BYTES", 0)
    monkeypatch.setattr(page_module, "_FEWEST_LIBRARY_BYTES", 8_000)
    page = visit(written(planted), "#texts")
    expect(page.locator("#search-summary")).to_contain_text(f"of all {len(TABLE)}")
    assert "sample" in download(page, "#save-texts").name
    follow(page, f"#document-{len(TABLE)}")
    expect(page.locator("#document-gaps")).to_contain_text("cut after 20,000 characters")


def test_numbered_periods_are_named_and_sorted_as_numbers(visit, written):
    run, waves = run_of(TABLE), TABLE.date.dt.month.astype(float)
    columns, documents = replace(run.columns, time="wave"), run.documents.assign(date=waves)
    run = changed(run, asked=run.asked | {"bin_size": None}, columns=columns, documents=documents)
    page = visit(written(Tables(changed(run, weights=run.themes.weights[:0]))), "#texts?sort=newest")
    assert waves[listed(page).row - 1].tolist() == sorted(waves, reverse=True)
    follow(page, "#texts?period=5&q=TaxFail")
    expect(page.locator("#results .origin")).to_contain_text(["Ann · wave 5", "Ann · wave 5"])


def test_texts_of_one_topic_are_alike_by_their_rarer_words(visit, written):
    table = TABLE.copy()
    first, last = table.index[table.topic == 0][[0, -1]]
    table.loc[[first, last], "text"] += " combine thresher"
    page = visit(written(Tables(run_of(table))), f"#texts?like={first + 1}.1")
    rows = listed(page).row - 1
    assert rows[0] == last
    assert set(table.topic[rows[:50]]) == {0}
