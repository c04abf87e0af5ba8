from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.topics import quotes
from tests.report.planted import posts, run_of


def test_no_quote_or_typical_text_shows_the_mail_that_a_reply_quotes():
    table = posts()[:100]
    earlier = (
        "\n\nOn 3 May 2016, Kim <kim@example.org> wrote:\n> Our farm lost its wheat harvest in New York."
    )
    found = Tables(run_of(table.assign(text=table.text + earlier), covariates=[], filters={"rules": 4}))
    shown = [*quotes(found).quote, *found.typical.text]
    assert len(shown) > 20 and all(text in set(table.text) for text in shown)
