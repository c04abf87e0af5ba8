"""How often the effects' 95% intervals hold the true difference in share.

    python benchmarks/explore/effects_coverage.py
    python benchmarks/explore/effects_coverage.py --texts --replicates 30

Each replicate draws authors with tastes of their own, and then their documents' shares of six topics. Party
belongs to the author; age and medium vary within one. Each moves two topics and leaves four alone.

With --texts, words are drawn from those shares, and the effects are read from the effects.csv of `explore`.
A short text has one topic, drawn by its shares. A fitted topic stands for the planted one paired with it.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from planted import planted_texts, planted_topics
from scipy import stats
from scipy.optimize import linear_sum_assignment
from statsmodels.regression.linear_model import OLS

from lightning_topics import explore
from lightning_topics.analysis.stats.design import plan_effects
from lightning_topics.analysis.stats.effects import effects_table, estimate_contrasts

BASE = np.array([0.25, 0.2, 0.2, 0.15, 0.1, 0.1])
TRUTH = {
    "party[B]": np.array([0.06, -0.06, 0, 0, 0, 0]),
    "age": np.array([0, 0, 0.001, -0.001, 0, 0]),
    "medium[speech]": np.array([0, 0, 0, 0, 0.03, -0.03]),
}
# Authors, those of party B, and the spread of the log of their numbers of documents.
SCENARIOS = {
    "40 authors, equal output": (40, 20, 0.0),
    "40 authors, unequal output": (40, 20, 1.0),
    "15 authors, unequal output": (15, 5, 1.0),
    "8 authors, unequal output": (8, 3, 1.0),
}
# A text's words, and whether it has a single topic.
TEXTS = {"12 words, one topic": (12, True), "100 words, mixed": (100, False)}


def simulate(rng, authors, minority, spread):
    """Covariates, authors and Dirichlet shares, whose mean is linear in the covariates as TRUTH says."""
    author = np.repeat(range(authors), np.ceil(30 * rng.lognormal(0, spread, authors)).astype(int))
    party, speech = author < minority, rng.random(len(author)) < 0.4
    age = rng.uniform(-15, 15, authors)[author] + rng.uniform(-10, 10, len(author))
    tastes = 0.6 * BASE + 0.4 * rng.dirichlet(8 * BASE, authors)
    means = tastes[author] + np.column_stack([party, age, speech]) @ np.array(list(TRUTH.values()))
    draws = rng.gamma(6 * means)
    covariates = pd.DataFrame(
        {"party": np.where(party, "B", "A"), "age": age + 50, "medium": np.where(speech, "speech", "letter")}
    )
    return covariates, pd.Series(author, name="author"), pd.DataFrame(draws / draws.sum(1, keepdims=True))


def plain_party_coverage(design, shares):
    """The party term's coverage with statsmodels' own clustered errors (CR1, t with clusters − 1)."""
    covered = []
    for topic, truth in enumerate(TRUTH["party[B]"]):
        fit = OLS(shares[topic].to_numpy(), design.matrix).fit(
            cov_type="cluster", cov_kwds={"groups": design.clusters}
        )
        reach = stats.t.ppf(0.975, design.clusters.max()) * fit.bse[1]
        covered.append(abs(fit.params[1] - truth * design.terms[0].spread) <= reach)
    return np.mean(covered)


def replicate(rng, scenario):
    covariates, authors, shares = simulate(rng, *scenario)
    design = plan_effects(covariates, authors, {"party": "A"})
    effects = effects_table(estimate_contrasts(shares, design), shares.columns)
    truth = np.concatenate(list(TRUTH.values()))
    covered, party = effects["low"].le(truth) & effects["high"].ge(truth), effects["term"] == "party[B]"
    naive = effects_table(
        estimate_contrasts(shares, plan_effects(covariates, None, {"party": "A"})), shares.columns
    )
    false_alarms = (effects["p_adjusted"].lt(0.05) & (truth == 0)).groupby(effects["term"]).any()
    return {
        **{name.split("[")[0]: covered[effects["term"] == name].mean() for name in TRUTH},
        "real": covered[truth != 0].mean(),
        "null": covered[truth == 0].mean(),
        "any false alarm": false_alarms.mean(),
        "party, CR1": plain_party_coverage(design, shares),
        "party, unclustered": (naive["low"].le(truth) & naive["high"].ge(truth))[party].mean(),
    }


def replicate_from_texts(rng, length, single):
    covariates, authors, shares = simulate(rng, *SCENARIOS["40 authors, equal output"])
    mixes = rng.multinomial(1, shares) if single else shares.to_numpy()
    topics, words = planted_topics(rng, len(BASE))
    table = covariates.assign(author=authors, text=planted_texts(rng, mixes, topics, words, length))
    columns = {"covariates": list(covariates), "cluster_column": "author", "reference": "party=A"}
    with TemporaryDirectory() as out:
        run = explore(
            table, num_topics=len(BASE), embeddings="none", refits=0, out=out, progress=False, **columns
        ).run
        effects = pd.read_csv(Path(out, "effects.csv"))
    planted = (
        pd.DataFrame(topics, columns=words).reindex(columns=run.words.vocabulary, fill_value=0).to_numpy()
    )
    partners = linear_sum_assignment(np.sqrt(run.topics.topic_word) @ np.sqrt(planted).T, maximize=True)[1]
    truth = np.array([TRUTH[row.term][partners[row.topic]] for row in effects.itertuples()])
    covered = effects["low"].le(truth) & effects["high"].ge(truth)
    false_alarms = (effects["p_adjusted"].lt(0.05) & (truth == 0)).groupby(effects["term"]).any()
    return {
        "real": covered[truth != 0].mean(),
        "null": covered[truth == 0].mean(),
        "any false alarm": false_alarms.mean(),
        "recovered": (effects["estimate"][truth != 0] / truth[truth != 0]).mean(),
    }


def from_texts(rng, replicates):
    for name, kind in TEXTS.items():
        table = pd.DataFrame([replicate_from_texts(rng, *kind) for _ in range(replicates)])
        print(
            name,
            *(f"{column}: {own.mean():.1%} ± {own.sem():.1%}" for column, own in table.items()),
            sep="; ",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--texts", action="store_true")
    given = parser.parse_args()
    replicates, rng = given.replicates, np.random.default_rng(0)
    if given.texts:
        from_texts(rng, replicates)
        return
    table = pd.DataFrame(
        {
            name: pd.DataFrame([replicate(rng, scenario) for _ in range(replicates)]).mean()
            for name, scenario in SCENARIOS.items()
        }
    ).T
    print(table.to_string(float_format="{:.1%}".format))
    coverage = table[["party", "age", "medium", "real", "null"]].to_numpy()
    if coverage.min() < 0.90 or coverage.max() > 0.98:
        raise SystemExit("Coverage is outside 90 to 98%.")


if __name__ == "__main__":
    main()
