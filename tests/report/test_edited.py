"""The page of a run whose topics were named, merged or hidden."""

from playwright.sync_api import expect

from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.conftest import follow
from tests.report.planted import WORDS


def test_a_name_outlasts_a_merge_and_a_language_model_gets_its_credit(visit, written, planted):
    name, suggested = '#MAGA: "no", 2020 \\ ü 🌾', {3: Suggestion("<i>A</i>", "It says: “so”.", "small")}
    page = visit(written(Tables(planted.run, Edits({0: name}, [[2, 0, 1]], suggested=suggested))))
    assert page.text_content("#topics a[data-topic='2']") == name
    page.evaluate("addEventListener('report:drawn', ({ detail }) => { window.drawn = detail.view; })")
    follow(page, "#topic-3")
    expect(page.locator("#topic[data-topic='3'] #topic-name")).to_have_text("<i>A</i>")
    expect(page.locator("#topic-credit")).to_have_text(
        "A language model (small) wrote the name and this sentence."
    )
    assert page.evaluate("drawn") == "topic"
    rows = page.locator("#typical [data-row]").evaluate_all("(all) => all.map((one) => +one.dataset.row)")
    assert rows == planted.typical.query("topic == 3").row.tolist()


def test_a_hidden_topic_is_gone_from_every_view(visit, written, planted):
    run = changed(planted.run, labels=["A", "B", "C", "Junk"], family_labels=["C, junk", "A, B"])
    page, text = visit(written(Tables(run, Edits(hide=[3])))), ""
    for view in ("effects", "trends", "themes", "topic-2", "family-0", "texts", "methods", "overview"):
        follow(page, f"#{view}")
        text += page.locator("main > section:not([hidden])").inner_text().lower()
    assert not any(trace in text for trace in ("junk", "spanish", "theme 2", "there are 4"))
    assert WORDS[3][-1] not in page.inner_text("#overview")
