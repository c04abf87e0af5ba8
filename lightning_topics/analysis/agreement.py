"""How far the topics agree with the codes that people gave to some of the documents."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.pooling import in_order
from lightning_topics.tables.categories import label_key
from lightning_topics.tables.columns import name_key

NO_CODE = "(none)"


class Agreement(NamedTuple):
    """`overall` has the coded `rows`, their `agreement`, Cohen's `kappa`, and the agreement when each row is
    `held_out` from the matching of topics to codes, which otherwise flatters a small sample."""

    codes: pd.DataFrame
    confusions: pd.DataFrame
    overall: dict[str, float]


def compare_with_codes(
    codes: pd.Series, main_topic: pd.Series, shares: pd.DataFrame, names: Mapping[int, str]
) -> Agreement:
    """The first three have a row for each coded document, and `names` are those that a person gave.

    A topic stands for the code that it is named after. Any other stands for the commonest code of its
    documents, unless a topic is named after that one.
    """
    levels = in_order(codes)
    keys = {name_key(label_key(level)): level for level in levels}
    by_name = {
        topic: keys[key] for topic, name in names.items() if (key := name_key(label_key(name))) in keys
    }
    votes = pd.crosstab(main_topic, codes).reindex(columns=levels, fill_value=0)
    votes = votes.drop(index=list(by_name), errors="ignore")
    by_rows = {topic: code for topic, code in votes.idxmax(axis=1).items() if code not in by_name.values()}
    meanings = by_name | by_rows
    tagged = main_topic.map(meanings).astype(object).fillna(NO_CODE)

    table = pd.DataFrame({"code": levels})
    topics = [sorted(topic for topic, code in meanings.items() if code == level) for level in levels]
    table["topics"] = [" ".join(map(str, own)) for own in topics]
    table["matched_by"] = [
        "name" if level in by_name.values() else "rows" if own else ""
        for level, own in zip(levels, topics, strict=True)
    ]
    for column, labels in ("coded", codes), ("tagged", tagged), ("agreed", codes[codes == tagged]):
        table[column] = labels.value_counts().reindex(levels, fill_value=0).to_numpy()
    table["precision"], table["recall"] = table["agreed"] / table["tagged"], table["agreed"] / table["coded"]
    table["coded_size"] = table["coded"] / len(codes)
    table["share"] = [float(shares[own].mean().sum()) for own in topics]
    table["size_error"] = table["share"] - table["coded_size"]

    confusions = pd.DataFrame({"code": codes, "tagged_as": tagged})[codes != tagged]
    agreed = table["agreed"].sum()
    chance = table["coded"] @ table["tagged"] / len(codes) ** 2
    overall = {
        "rows": len(codes),
        "agreement": float(agreed / len(codes)),
        "kappa": float((agreed / len(codes) - chance) / (1 - chance)) if chance < 1 else np.nan,
        "held_out": float((agreed - _lost_when_held_out(votes.loc[list(by_rows)].to_numpy())) / len(codes)),
    }
    return Agreement(table, confusions.value_counts().reset_index(name="documents"), overall)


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
