"""Runs whose shares are laid down by hand, so that a test of the page needs no training."""

import numpy as np
import pandas as pd

from lightning_topics.run.parts import Columns, InputRows, Origin, Refits, Run, Tags, Themes, Topics, Words
from lightning_topics.run.settings import Settings
from lightning_topics.text.passages.by_length import by_length, document_proportions
from tests.analysis.runs import changed

WORDS = [
    ["farm", "wheat", "harvest", "new york"],
    ["sea", "ship", "harbour", "anchor"],
    ["school", "pupil", "teacher", "lesson"],
    ["que", "la", "el", "inmigración"],
]
STEADY, RISING = 0, 1
# Their names differ only after a long shared beginning.
DESKS = [f"The Department of Very Long Administrative Names, regional desk number {n}" for n in range(11)]


def posts():
    """Twelve months of 2016. Ann has 20 posts a month and Bob 10, but Bob only one in December.

    The farm is a fifth of every month, and the sea rises. `topic` is each post's, or −1 for no known word.
    """
    rng, rows = np.random.default_rng(0), []
    for month in range(1, 13):
        for author, size in ("Ann", 20), ("Bob", 10 if month < 12 else 1), ("Cy", 5):
            for place in range(size):
                sea = place % 5 == 1 and (month > 6 or place == 1) and author == "Ann"
                sea |= place % 5 > 1 and month > 9 and author == "Ann"
                topic = STEADY if place % 5 == 0 else RISING if sea else 2 + (author != "Ann" and place % 2)
                rows.append(
                    (author, f"2016-{month:02}-{place + 1:02}", topic, " ".join(rng.choice(WORDS[topic], 8)))
                )
    for number, desk in enumerate(DESKS):
        ending = " stolen" if number == 10 else ""
        rows += [(desk, "2016-03-01", 2, f"school lesson{ending}")] * (2 if ending else 3)
    rows += [
        ("Ann", "2016-05-02", -1, "#TaxFail"),
        ("Ann", "2016-05-03", 2, "School fraud, says the pupil. #TaxFail"),
        ("Cy", "2016-05-04", 2, "=SUM(A1) 2016 " + "teacher lesson " * 1_500 + "The very end."),
    ]
    table = pd.DataFrame(rows, columns=["author", "date", "topic", "text"])
    yes_no = {name: rng.choice(["no", "yes"], len(table)) for name in ("urgent", "answered")}
    return table.assign(
        date=pd.to_datetime(table.date), age=rng.uniform(20, 70, len(table)).round(), **yes_no
    )


def run_of(table, passage_words=0, covariates=("author", "age", "urgent", "answered"), **changes):
    pieces = pd.Series([by_length(text, passage_words) if passage_words else [text] for text in table.text])
    passages = pieces.explode().rename_axis("document").reset_index(name="text")
    topics = table.topic.to_numpy()[passages.document]
    known = np.where(topics < 0, 0, passages.text.str.split().str.len())
    noise = np.random.default_rng(1).dirichlet(np.ones(4), len(topics))
    words = np.kron(np.eye(4), [0.4, 0.3, 0.2, 0.1])
    documents = table[["author", "date"]].rename(columns={"author": "group"})
    document_words = np.bincount(passages.document, known).astype(int)
    lengths = passages.pop("text").map(len)
    ends = lengths.groupby(passages.document).cumsum()
    shares = 0.9 * np.eye(4)[topics] + 0.1 * noise
    documents = documents.assign(duplicate=False, placeholder=False, text=table.text)
    returned = [True] * 3 + [False]
    periods = table.date.dt.strftime("%Y-%m").sort_values().unique()
    asked = Settings(refits=1, bin_size="month", time_column="date").as_dict()
    run = Run(
        Origin(asked, "posts.csv", {"lightning-topics": "1"}, []),
        Columns(["text"], group="author", time="date"),
        InputRows(
            documents.assign(known_words=document_words, placed=document_words > 0),
            table[list(covariates)],
            table,
        ),
        Tags(
            document_proportions(passages.document.to_numpy(), known, shares),
            passages.assign(start=ends - lengths, end=ends, known_words=known, placed=known > 0),
            shares,
            np.eye(4, dtype=bool)[table.topic] & (table.topic.to_numpy() >= 0)[:, None],
            passage_words,
        ),
        Words([word for own in WORDS for word in own]),
        Topics(words, np.full(4, 0.3), words, [1, 1, 0, 0], [", ".join(own[:3]) for own in WORDS]),
        Refits(
            pd.DataFrame(
                {"topic": range(4), "refit": 1, "similarity": 0.8, "returned": returned, "words": WORDS}
            )
        ),
        Themes(_themes(sorted(table.author.unique()), periods), 0.5),
    )
    return changed(run, **changes)


def _themes(groups, periods):
    """Ann stresses the sea at the end of the year, and Bob topic 3 at its start."""
    rows = [
        (theme, theme, mode, str(label), 0.5 * (label in chosen) / len(chosen))
        for theme, picks in enumerate(
            [(["Bob"], periods[:2], [3]), (["Ann"], periods[-3:], [RISING])], start=1
        )
        for mode, labels, chosen in zip(
            ("group", "period", "topic"), (groups, periods, range(4)), picks, strict=True
        )
        for label in labels
    ]
    return pd.DataFrame(rows, columns=["theme", "subtheme", "mode", "label", "weight"])
