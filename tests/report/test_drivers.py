import openpyxl
import pytest

from lightning_topics import open_run
from lightning_topics.report.page import render_page
from tests.report.conftest import follow, listed, saved_table


def test_each_point_leads_to_its_texts(rated, visit):
    found, page = open_run(rated), visit(rated / "report.html", "#drivers")
    assert "The complaints that weigh most are about “staff”" in page.inner_text("#driver-findings")
    assert "associations" in page.inner_text("#drivers")
    saved = (
        saved_table(page, "driver-map").merge(found.drivers, on=["topic", "tone"]).dropna(subset="impact_y")
    )
    assert saved.impact_x.tolist() == pytest.approx(saved.impact_y.tolist(), rel=1e-4) and len(saved) == 6
    point = page.locator("#driver-map a:has(title:text('Complaints: staff'))")
    follow(page, point.get_attribute("href"))
    wanted = found.documents.row[found.documents.complains_of.fillna("").str.contains("staff")]
    assert sorted(listed(page).row) == wanted.tolist()

    follow(page, f"#topic-{saved.topic[0]}")
    for side, words in (".complaint", ("awful", "bad", "not")), (".praise", ("lovely", "superb", "great")):
        quotes = page.locator(f"{side} blockquote p").all_inner_texts()
        assert quotes and all(any(word in quote for word in words) for quote in quotes)
    assert len(saved_table(page, "sides-trend")) == 4


def test_the_sheet_opens_with_the_costliest_complaint(rated):
    rows = list(openpyxl.load_workbook(rated / "report.xlsx")["Drivers"].values)
    assert "associations" in rows[1][0] and rows[4][:2] == ("complaint", "staff")


def test_a_hidden_topic_is_no_driver(rated, visit, tmp_path):
    (tmp_path / "page.html").write_text(render_page(open_run(rated).hide("staff").tables), "utf-8")
    page = visit(tmp_path / "page.html", "#drivers", width=380)
    assert "staff" not in page.inner_text("#drivers") and "staff" not in page.text_content("#filters")
