"""What the page says is true, and every count leads to the texts that it counts."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from lightning_topics.analysis.stats.stability import Judged, stability_table
from lightning_topics.notes import Note
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import download, follow, listed, saved_table
from tests.report.planted import RISING, STEADY, posts, run_of


@pytest.fixture(scope="module")
def table():
    """No post in June. Only one in August, and it is about the sea. Bob stops before Cy begins."""
    table = posts()
    month = table.date.dt.month
    kept = (month != 6) & (
        (month != 8) | (table.index == table.index[(month == 8) & (table.topic == RISING)][0])
    )
    kept &= ~((table.author == "Bob") & (month > 5)) & ~((table.author == "Cy") & (month <= 5))
    return table[kept].reset_index(drop=True)


@pytest.fixture(scope="module")
def gapped(table, written):
    run = run_of(table, covariates=["author"])
    fit = Judged(run.topics.word_scores, table.topic.to_numpy())
    # In the refit, most of the farm's texts go to the school, whose words stay as they were.
    moved = Judged(fit.word_scores, np.where((fit.main == STEADY) & (table.index % 3 > 0), 2, fit.main))
    keywords = pd.DataFrame([(0, "harv*", 3), (0, "new-york", 3)], columns=["topic", "keyword", "documents"])
    run = changed(
        run,
        asked=run.asked | {"within_periods": True},
        stability=stability_table(fit, [moved], run.words.vocabulary),
        names=["Farming"],
        keywords=keywords,
        notes=[Note("'age_group' has few values.", "To mend it, set min_df.", "warning")],
    )
    return written(Tables(run))


def test_the_claims_about_groups_and_periods(visit, gapped, table):
    page = visit(gapped, "#effects?a=Bob&b=Cy")
    expect(page.locator("#term-summary")).to_contain_text("share no period")
    assert "same period" not in page.inner_text("#effects")
    expect(page.locator("#term-effects")).to_be_hidden()

    follow(page, "#trends")
    cells = saved_table(page, "trend-map").query("topic == @RISING")
    (peak,) = cells.period[cells.peak]
    assert peak != "2016-08" == cells.period[cells.share_percent.idxmax()]
    count = ((table.topic == RISING) & (table.date.dt.strftime("%Y-%m") == peak)).sum()
    said = f"in {pd.Timestamp(peak):%B\xa0%Y}, where it leads {count} documents"
    expect(page.locator(f"#trend-map a[href*='topic={RISING}&']:has(.peak)")).to_contain_text(said)
    follow(page, f"#topic-{RISING}")
    expect(page.locator("#topic-summary")).to_contain_text(said)

    expect(page.locator("#topic-trend a[href$='2016-06']")).to_have_count(0)
    expect(page.locator("#topic-trend a[href$='2016-08'] .off-scale")).to_have_count(1)
    expect(page.locator("#topic-trend")).to_contain_text("above the scale")
    follow(page, "#overview")
    assert page.locator("#topics .spark path").first.get_attribute("d").count("M") == 10
    assert not re.search(r"of the text\b", page.text_content("main"))
    expect(page.locator("#overview .notes")).to_contain_text("'age_group' has few values.")
    assert not re.search(r"Warning|--|min_df|known_words", page.inner_text("#overview"))


def test_the_claims_about_topics_and_counts(visit, gapped, table):
    page = visit(gapped, f"#topic-{STEADY}")
    expect(page.locator("#topic-cautions")).to_contain_text("it may be better split. Quote the size of its")
    assert "led from" not in page.inner_text("#topic")  # the nearest topic there was another one
    expect(page.locator("#refits")).to_contain_text("farm, wheat, harvest")
    expect(page.locator("#topic-headline")).to_contain_text("of the average document")
    authors = [text.split(" · ")[0] for text in page.locator("#topic-quotes .origin").all_inner_texts()]
    assert len(authors) == len(set(authors)) >= 2
    page.click("#topic-family a")
    expect(page.locator("#family-topics h3 a")).to_have_count(2)
    follow(page, "#effects")
    expect(page.locator("#term-effects")).to_contain_text("Farming (unsteady)")

    for place, word in enumerate(["harvest", "new york"]):
        follow(page, "#codes")
        link, expected = page.locator("#codebook a.number").nth(place), table.text.str.contains(word).sum()
        expect(link).to_have_text(str(expected))
        link.click()
        assert len(listed(page)) == expected

    follow(page, "#themes")
    expected = table.query("author == 'Ann' and topic == @RISING and date.dt.month > 9")
    hers = table.query("author == 'Ann' and date.dt.month > 9")
    card, shares = page.locator("#theme-2\\.1"), run_of(table).tags.shares[:, RISING]
    expect(card).to_contain_text(f"sea, ship, harbour{shares[hers.index].mean():.1%} against")
    expect(card).to_contain_text(f"SeaAnn; 1 October to 20 December 2016 ({len(hers)} documents)")
    card.get_by_role("link", name=f"{len(expected)} documents").click()
    expect(page.locator("#search-summary")).to_contain_text("from October 2016 to December 2016")
    assert sorted(listed(page).row - 1) == expected.index.tolist()
    follow(page, "#themes")
    expect(page.locator("#theme-when .row").first.locator("a[tabindex]")).to_have_count(5)  # Bob's months

    follow(page, "#texts?q=ship&group=Ann")
    slide = ElementTree.fromstring(download(page, "#match-periods [data-export=svg]").text)
    assert (slide.get("width"), slide.get("height")) == ("1280", "720")
    base = f"among {(table.author == 'Ann').sum()} documents of Ann"
    assert all(part in "".join(slide.itertext()) for part in ("ship; Ann", base))


def test_a_caption_says_what_each_difference_holds_fixed(visit, written, report):
    expect(visit(report, "#topic-0").locator("#topic-effects")).to_contain_text("alike in the other columns")
    page = visit(written(Tables(run_of(posts(), covariates=["age", "urgent"]))), "#topic-0")
    expect(page.locator("#topic-effects figcaption")).to_contain_text(
        "By author it is the plain difference. By age it is among documents of the same urgent."
    )
    expect(page.locator("#topic-together")).to_contain_text("No topic in this report is raised together")


def test_under_weights_the_scripts_figures_are_weighted_and_give_their_bases(visit, written):
    table = posts()
    weights = 1.0 + 3 * (table.topic == RISING)
    run = run_of(table, covariates=[], mentions=np.eye(4, dtype=bool)[table.topic])
    found = Tables(changed(run, weight="wt", documents=run.documents.assign(weight=weights)))
    page, ann = visit(written(found), "#texts?q=ship"), table.author == "Ann"
    expected = np.average(table.text[ann].str.contains("ship"), weights=weights[ann])
    assert saved_table(page, "match-groups").weighted_percent[0] == pytest.approx(100 * expected, rel=1e-4)
    follow(page, "#overview")
    kept = table.topic >= 0
    expect(page.locator("#overview .lead")).to_contain_text(
        f"effective base {weights[kept].sum() ** 2 / (weights[kept] ** 2).sum():.0f}"
    )
    late = kept & (table.date.dt.month > 8)
    late_share = np.average(run.tags.shares[late, RISING], weights=weights[late])
    expect(page.locator("#findings")).to_contain_text(f"to {late_share:.1%}")
    follow(page, f"#topic-{RISING}")
    raised = np.average(table.topic[kept] == RISING, weights=weights[kept])
    expect(page.locator("#topic-headline")).to_contain_text(f"{raised:.1%} of the documents raise it")
    assert "effective_base" in saved_table(page, "topic-mentions")
    follow(page, "#effects?a=Ann&b=Bob")
    means = found.groups.query("topic == @RISING").set_index("group").share
    difference = saved_table(page, "term-effects").query("topic == @RISING").difference_in_percentage_points
    assert difference.item() == pytest.approx(100 * (means["Ann"] - means["Bob"]), rel=1e-4)
