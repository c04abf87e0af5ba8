"""How well tone is told, and whether drivers find what costs most and nothing where nothing does.

    python benchmarks/explore/tone.py ../shared/data/reviews [pretrained learned ablation shuffled costs]

A sentence's or a tweet's tone is the mean over the passages that cover it, and its sign is scored against
people's marks by balanced accuracy. VADER needs the package vaderSentiment.
"""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import scipy.sparse as sp

from lightning_topics import explore
from lightning_topics.analysis.categories.codes import joined
from lightning_topics.analysis.stats.drivers import Rated, driver_effects
from lightning_topics.analysis.stats.holm import CLEAR
from lightning_topics.analysis.tone import learned
from lightning_topics.analysis.tone.sides import passage_sides
from lightning_topics.jobs.fitting.toning import with_tones
from lightning_topics.run.coded import with_codes
from lightning_topics.run.tables.declared import Tables

DATA = Path(sys.argv[1])
QUICK = {"refits": 0, "progress": False}
SEEDS = range(1, 4)  # seed 0 of the simulated rating chose the constants
TRIALS = range(10)
# The first cost goes to each of so many subjects in turn, those with most complaints first.
COSTS = {
    "one of the four commonest costs 1.5, and the others 0.3": (4, [1.5, *[0.3] * 7]),
    "any one costs 1.5, and the others 0.3": (8, [1.5, *[0.3] * 7]),
    "costs from 0.1 to 1.5": (8, np.linspace(1.5, 0.1, 8)),
}


@cache
def read(name):
    return pd.read_parquet(DATA / f"{name}.parquet")


@cache
def fitted(name, embeddings=None):
    """The topics never see an outcome, so one fit serves every simulated rating."""
    count = {"num_topics": 20} if name == "hotels" else {}
    return explore(read(name)[["text"]], embeddings=embeddings, **count, **QUICK).run


def rated(run, ratings, tones=None):
    """The run as `explore` would give it with this outcome; or with these `tones` in place of its own."""
    rows = replace(run.rows, documents=run.documents.assign(outcome=np.asarray(ratings, float)))
    run = replace(run, rows=rows, columns=replace(run.columns, outcome="rating"))
    if tones is None:
        return Tables(with_tones(run, Tables(run).plan.used, None, lambda line: None))
    return Tables(replace(run, tones=replace(run.tones, passages=tones)))


def covering(run, texts, documents):
    """(texts, passages): the part of each of the `texts` that a passage covers. They are in order."""
    passages, cells, done = run.tags.passages, [], {}
    firsts = np.searchsorted(passages["document"], np.arange(len(run.documents) + 1))
    starts, ends = passages["start"].to_numpy(), passages["end"].to_numpy()
    for place, (text, own) in enumerate(zip(texts, documents, strict=True)):
        start = run.documents["text"].iat[own].index(text, done.get(own, 0))
        done[own] = end = start + len(text)
        for one in range(firsts[own], firsts[own + 1]):
            cells.append((max(min(end, ends[one]) - max(start, starts[one]), 0) / len(text), place, one))
    parts, *places = zip(*cells, strict=True)
    return sp.csr_matrix((parts, places), (len(texts), len(passages)))


def accuracy(tones, marks):
    return np.mean([np.mean(np.sign(tones[marks == sign]) == sign) for sign in (1, -1)])


def neutral(tones, marks):
    sides = passage_sides(np.asarray(tones))
    return ", ".join(
        f"{np.mean(sides[marks == sign] == 0):.0%} of {sign}" for sign in (-1, 0, 1) if sign in marks
    )


def pretrained():
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    lexicon = SentimentIntensityAnalyzer()
    for name in "hotel-sentences", "airlines":
        table = read(name)
        marks = table["tone"].map(lambda one: {"negative": -1, "neutral": 0, "positive": 1}.get(one, one))
        table, marks = table[marks != 0], marks[marks != 0].to_numpy()
        tones = explore(table[["text"]], tone=True, **QUICK).documents["tone"].to_numpy()
        control = np.array([lexicon.polarity_scores(text)["compound"] for text in table["text"]])
        print(f"{name}: --tone {accuracy(tones, marks):.3f} (neutral: {neutral(tones, marks)})")
        # VADER gives many texts 0, so its best case counts those on the side that suits it.
        best = max(accuracy(np.where(control == 0, side, control), marks) for side in (1, -1))
        print(f"{name}: VADER {best:.3f}")


def simulated(seed, rows=None):
    """Stars from the mean of a review's marked tones, with noise. Only the first `rows` get any."""
    marked = read("hotel-sentences").query("tone != 0").groupby("review")["tone"].mean()
    means = marked.reindex(read("hotels").index, fill_value=0)
    stars = (3 + 1.8 * means + np.random.default_rng(seed).normal(0, 0.6, len(means))).round().clip(1, 5)
    return stars.where(stars.index < (rows or len(stars)))


def from_ratings(embeddings=None, rows=None, seeds=SEEDS):
    run, sentences = fitted("hotels", embeddings), read("hotel-sentences")
    cover, marks = covering(run, sentences["text"], sentences["review"]), sentences["tone"].to_numpy()
    tones = [cover @ rated(run, simulated(seed, rows)).run.tones.passages for seed in seeds]
    return f"{np.mean([accuracy(own, marks) for own in tones]):.3f} (neutral: {neutral(tones[0], marks)})"


def learned_tone():
    for embeddings in None, "none":
        for rows in None, 300:
            figure = from_ratings(embeddings, rows)
            print(f"embeddings {embeddings or 'default'}, {rows or 'all'} ratings: {figure}")


def ablation():
    changes = (
        ("BOUND", learned.BOUND),
        ("BOUND", 100),
        ("PENALTY", 2),
        ("PENALTY", 50),
        ("VECTORS", 1.5),
        ("PLAIN", 0),
        ("COMPANY", 0),
        ("STEM", 100),
    )
    for name, value in changes:
        with patch.object(learned, name, value):
            figures = (from_ratings(*given, seeds=[1])[:5] for given in ((), ("none",)))
            print("{}={}: {}; words alone: {}".format(name, value, *figures))


def shuffled():
    run, ratings = fitted("clothes"), read("clothes")["rating"].to_numpy()
    mixed = [np.random.default_rng(seed).permutation(ratings) for seed in TRIALS]
    score = learned.LearnedTone.__call__

    def clear(label, outcomes, tones=None):
        count = sum((rated(run, own, tones).drivers["p_adjusted"] < CLEAR).any() for own in outcomes)
        print(f"shuffled ratings, {label}: {count} of {len(outcomes)} runs have a clear driver")

    def leaking(self, passages, vectors, folds):
        return score(self, passages, vectors, (folds + 1) % learned.FOLDS)

    clear("learned tone", mixed)
    clear(
        "the true ratings' tone, fixed as a pretrained one is", mixed, rated(run, ratings).run.tones.passages
    )
    with patch.object(learned.LearnedTone, "__call__", leaking):
        clear("control, a tone that saw its own rating", mixed[:2])


def costs():
    """Stars are 4.5, less the cost of each subject that a review complains of, with noise.

    The complaint of the largest `impact` should be on the subject with the most cost × complaints. A topic
    stands for the subject that its passages go with most. The ceiling knows the true complaints.
    """
    run, sentences, truth = fitted("hotels"), read("hotel-sentences"), read("hotels").drop(columns="text")
    marked = sentences["subjects"].str.get_dummies("; ")[truth.columns]
    complaints = marked.mul(sentences["tone"] == -1, axis=0).groupby(sentences["review"]).max()
    raised = covering(run, sentences["text"], sentences["review"]) @ Tables(run).contents.placement.raising
    subject_of = pd.DataFrame([marked.corrwith(pd.Series(own)) for own in raised.T]).idxmax(axis=1)
    coded = with_codes(run, joined(truth > 0).sample(300, random_state=0).dropna(), None)[0]
    for design, (commonest, spread) in COSTS.items():
        hits = []
        for seed in TRIALS:
            rng, order = np.random.default_rng(seed), complaints.sum().nlargest(commonest).index
            cost = pd.Series(rng.permutation(spread[1:]), truth.columns.drop(order[seed % commonest]))
            cost = cost.reindex(truth.columns, fill_value=spread[0])
            stars = (4.5 - complaints @ cost + rng.normal(0, 0.5, len(truth))).round().clip(1, 5)
            found, ones = rated(run.with_codes(coded), stars), np.ones((len(stars), 1))
            topics, categories = (
                table.query("tone == 'complaint'").set_index(table.columns[0])["impact"].fillna(0)
                for table in (found.drivers, found.category_drivers)
            )
            ceiling = driver_effects(
                complaints.to_numpy(bool), Rated(stars.to_numpy(), ones, None, ones[:, 0])
            )
            firsts = {
                "topics": subject_of[topics.idxmin()],
                "categories from 300 codes": categories.idxmin(),
                "ceiling": truth.columns[ceiling["impact"].idxmin()],
                "control, the topic of the lowest mean": subject_of[found.topics["outcome"].idxmin()],
            }
            hits.append(pd.Series(firsts) == (cost * complaints.mean()).idxmax())
        print(f"{design}: the costliest is first, of 10: {pd.DataFrame(hits).sum().to_dict()}")


PARTS = {
    "pretrained": pretrained,
    "learned": learned_tone,
    "ablation": ablation,
    "shuffled": shuffled,
    "costs": costs,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        PARTS[part]()
