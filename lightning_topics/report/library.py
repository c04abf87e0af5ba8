"""The texts that travel inside the page: all of them if they fit, and otherwise a random sample."""

import base64
import gzip
import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.exploration import Exploration

_LONGEST_TEXT = 20_000
_LONGEST_SAMPLED_TEXT = 2_000
_LONGEST_LABEL = 200
_TRIAL = 2_000


class Library(NamedTuple):
    packed: str
    searchable: int  # how many passages search sees
    longest: int | None  # the length at which texts are cut, if any is


def pack(content: object) -> str:
    """JSON, gzipped, in base64: a third of the size, and with no character that means anything in HTML."""
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()


def pack_library(exploration: Exploration, budget: int) -> Library:
    """At most `budget` bytes of passages: the random sample in the input's order, then other typical ones."""
    total = len(exploration.passages)
    order = np.random.default_rng(exploration.run.settings.seed).permutation(total)
    typical = np.unique(exploration.typical.index)

    def room(longest: int) -> int:
        trial = np.sort(order[:_TRIAL])
        # Generous, since many texts compress better than few, and the loop below only shrinks.
        return int(1.4 * budget * len(trial) / len(pack(_columns(exploration, trial, longest))))

    longest = _LONGEST_TEXT if room(_LONGEST_TEXT) >= total else _LONGEST_SAMPLED_TEXT
    size = min(max(room(longest), 1), total)
    while True:
        sample = np.sort(order[:size])
        chosen = np.concatenate([sample, np.setdiff1d(typical, sample)])
        places = pd.Series(range(len(chosen)), chosen)[exploration.typical.index]
        by_topic = places.groupby(exploration.typical["topic"].to_numpy()).agg(list)
        packed = pack(
            _columns(exploration, chosen, longest) | {"searchable": size, "typical": by_topic.to_dict()}
        )
        if len(packed) <= budget or size == 1:
            cut = exploration.passages["text"].iloc[chosen].str.len().max() > longest
            return Library(packed, size, longest if cut else None)
        size = max(int(0.97 * size * budget / len(packed)), 1)


def _columns(exploration: Exploration, chosen: np.ndarray, longest: int) -> dict[str, object]:
    passages, documents, bins = (
        exploration.passages.iloc[chosen],
        exploration.run.documents,
        exploration.plan.bins,
    )
    owners = passages["row"].to_numpy() - 1
    texts = [text.strip() for text in passages["text"]]
    roots = np.round(255 * np.sqrt(exploration.passage_shares[chosen].clip(0, 1))).astype(np.uint8)
    columns: dict[str, object] = {
        "text": [text if len(text) <= longest else f"{text[:longest]}…" for text in texts],
        "row": passages["row"].tolist(),
        "passage": passages["passage"].tolist(),
        # A byte holds the root of a share, which is what similarity multiplies.
        "roots": base64.b64encode(roots.tobytes()).decode(),
    }
    for name in ("group", "cluster"):
        if name in documents:
            columns[name] = (
                documents[name].iloc[owners].astype(object).fillna("").str[:_LONGEST_LABEL].tolist()
            )
    if "date" in documents:
        dates = documents["date"].dropna()
        unit = "Y" if (dates.dt.day_of_year == 1).all() else "D"
        moments = documents["date"].to_numpy("datetime64[us]")[owners]
        columns["date"] = np.where(np.isnat(moments), "", np.datetime_as_string(moments, unit)).tolist()  # type: ignore[call-overload]
    if bins is not None:
        columns["period"] = bins.codes[np.cumsum(exploration.plan.used)[owners] - 1].tolist()
    return columns
