"""How far the topics agree with the codes that people gave to some of the documents."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.categories.codes import code_table

NO_CODE = "(none)"


class Agreement(NamedTuple):
    """`overall` has the coded `rows`, their `agreement`, Cohen's `kappa`, and the agreement when each row is
    `held_out` from the matching of topics to codes, which otherwise flatters a small sample."""

    codes: pd.DataFrame
    confusions: pd.DataFrame
    overall: dict[str, float]


def compare_with_codes(
    codes: pd.Series, main_topic: pd.Series, shares: pd.DataFrame, entries: Mapping[int, str]
) -> Agreement:
    """The first three have a row for each coded document. `entries` are the codes of a codebook's topics.

    Any other topic stands for the commonest code of its documents, unless that is an entry's. A document
    with several codes agrees on any of them.
    """
    given = code_table(codes)
    given = given[given.any(axis=1)]
    main_topic, shares = main_topic.loc[given.index], shares.loc[given.index]
    levels = given.columns
    by_name = {topic: code for topic, code in entries.items() if topic in shares and code in levels}
    votes = given.groupby(main_topic).sum().drop(index=list(by_name), errors="ignore")
    by_rows = {topic: code for topic, code in votes.idxmax(axis=1).items() if code not in by_name.values()}
    meanings = by_name | by_rows
    tagged = main_topic.map(meanings).astype(object).fillna(NO_CODE)
    tags = tagged.to_numpy()[:, None] == levels.to_numpy()

    topics = [sorted(topic for topic, code in meanings.items() if code == level) for level in levels]
    table = pd.DataFrame({"code": levels.tolist(), "topics": [" ".join(map(str, own)) for own in topics]})
    table["matched_by"] = [
        "name" if level in by_name.values() else "rows" if own else ""
        for level, own in zip(levels, topics, strict=True)
    ]
    table = table.join(precision_and_recall(given.to_numpy(), tags))
    table["coded_size"] = table["coded"] / len(given)
    table["share"] = [float(shares[own].mean().sum()) for own in topics]
    table["size_error"] = table["share"] - table["coded_size"]

    agrees = (given & tags).any(axis=1)
    nearest = tagged.where(agrees, given.idxmax(axis=1))
    missed = given[~agrees].stack().loc[lambda cells: cells].index.to_frame(False, ["row", "code"])
    confusions = pd.DataFrame({"code": missed["code"], "tagged_as": tagged.loc[missed["row"]].to_numpy()})
    lost = _lost_when_held_out(votes.loc[list(by_rows)].to_numpy())
    overall = {
        "rows": len(given),
        "agreement": float(agrees.mean()),
        "kappa": _kappa(nearest, tagged),
        "held_out": float((agrees.sum() - lost) / len(given)),
    }
    return Agreement(table, confusions.value_counts().reset_index(name="documents"), overall)


def precision_and_recall(given: np.ndarray, tags: np.ndarray) -> pd.DataFrame:
    """From two (rows, codes) arrays of booleans: how many rows were `coded`, `tagged` and `agreed` on."""
    table = pd.DataFrame({"coded": given.sum(0), "tagged": tags.sum(0), "agreed": (given & tags).sum(0)})
    return table.assign(precision=table["agreed"] / table["tagged"], recall=table["agreed"] / table["coded"])


def _kappa(first: pd.Series, second: pd.Series) -> float:
    """Cohen's. Importing scikit-learn for it would take longer than the rest of a small report."""
    chance = first.value_counts(normalize=True).mul(second.value_counts(normalize=True), fill_value=0).sum()
    return float(((first == second).mean() - chance) / (1 - chance)) if chance < 1 else np.nan


def _lost_when_held_out(votes: np.ndarray) -> float:
    """From (topics, codes) counts: the agreeing documents whose topic, without them, would have another code.

    A tie is drawn by lot, and a topic with no other document has no code.
    """
    lost = 0.0
    for counts in votes:
        most = counts.max()
        if most == 1 or (counts == most).sum() > 1:
            lost += most
        else:
            lost += most * (1 - 1 / (1 + (counts == most - 1).sum()))
    return lost
