"""What an update is compared with, in runs whose shares are laid down by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics.jobs.fitting.strays import placed_alike
from lightning_topics.run.news import news, news_quotes, trend
from lightning_topics.run.tables.declared import Tables
from tests.analysis.runs import changed
from tests.report.planted import WORDS, run_of


def year(waves):
    """Fifty posts a month. Topic 1 gives way to topic 0 in April, and topic 2 to topic 3 in October."""
    month, place = np.divmod(np.arange(600), 50)
    topic = np.where(place < 25, month < 3, 2 + (month >= 9))
    texts = [" ".join(np.roll(WORDS[own], row)) + f" {row}" for row, own in enumerate(topic)]
    dates = pd.to_datetime({"year": [2016] * 600, "month": month + 1, "day": place % 28 + 1})
    table = pd.DataFrame(
        {"author": np.where(place % 2, "Ann", "Bob"), "date": dates, "topic": topic, "text": texts}
    )
    run = run_of(table, covariates=["author"], updates=[f"{wave}.csv" for wave in range(1, max(waves) + 1)])
    return changed(run, documents=run.documents.assign(wave=np.array(waves)[month]))


def test_the_last_update_is_compared_with_the_wave_before():
    found = Tables(year([0] * 6 + [1] * 3 + [2] * 3))
    assert found.changes.verdict.tolist() == ["", "", "fell", "rose"]
    assert news(found)[:2] == ("2016-07-01 to 2016-09-28", "2016-10-01 to 2016-12-28")
    assert news(found).sources == ["1.csv", "2.csv"]
    np.testing.assert_allclose(trend(found).loc[1], found.shares[1].groupby(found.run.waves).mean())
    assert news_quotes(found).query("topic == 2").row.between(301, 450).tolist()[:1] == [True]
    assert news_quotes(found).query("topic == 3").row.min() > 450


def test_what_moved_long_before_is_not_announced_as_news():
    found = Tables(year([0] * 9 + [1] * 3))
    assert found.changes.verdict.tolist() == ["had risen", "had fallen", "fell", "rose"]
    assert [label[:7] for label in trend(found)] == ["2016-01", "2016-04", "2016-07", "2016-10"]


def with_words(run, subjects):
    noise = np.random.default_rng(0).poisson(0.3, (len(subjects), 40))
    return replace(
        run, tags=replace(run.tags, counts=sp.csr_matrix(np.hstack([9 * np.eye(4)[subjects], noise])))
    )


def test_a_change_that_the_texts_do_not_show_is_the_models_and_not_theirs():
    run = year([0] * 9 + [1] * 3)
    assert Tables(with_words(run, run.rows.table.topic)).changes.clear.all()
    assert not Tables(with_words(run, np.arange(600) % 4)).changes.clear.any()


def test_a_doubt_stands_where_the_like_old_texts_have_no_topic_either():
    run, kind = with_words(year([0] * 12), np.arange(600) % 4), np.arange(600) % 4
    run = replace(run, tags=replace(run.tags, passages=run.tags.passages.assign(placed=kind > 0)))
    new = replace(run.tags, passages=run.tags.passages.assign(placed=kind > 1))
    placed = placed_alike(run, new, np.ones(600, bool)).placed
    assert not placed[kind == 0].any()
    assert placed[kind == 1].mean() > 0.9


def test_new_texts_like_the_old_get_a_topic_though_the_model_doubts_them():
    run = with_words(year([0] * 11 + [1]), np.arange(600) % 4)
    doubted, counts = np.arange(600) < 100, run.tags.counts.tolil()
    counts[:5, :4] = 0
    passages, mentions = run.tags.passages.assign(placed=~doubted), run.tags.mentions & ~doubted[:, None]
    new = replace(run.tags, passages=passages, mentions=mentions, counts=counts.tocsr())
    tags = placed_alike(run, new, np.arange(600) != 50)
    assert np.flatnonzero(~tags.placed).tolist() == [0, 1, 2, 3, 4, 50]
    np.testing.assert_array_equal(tags.mentions, run.tags.mentions & tags.placed[:, None])
