"""The texts that travel inside the page: all of them if they fit, and otherwise a random sample."""

import base64
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.analysis.exploration import Exploration
from lightning_topics.report.facets import Facet
from lightning_topics.report.packing import pack

LONGEST_SAMPLED_TEXT = 20_000

_NO_TOPIC, _SET_ASIDE = -1, -2  # as in library.js
_LONGEST_LABEL = 200
_TRIAL = 2_000
_FEWEST_WHOLE_DOCUMENTS = 100
_COMPRESSION = 20  # no texts shrink to less than a twentieth


class Library(NamedTuple):
    packed: str
    listed: int  # how many passages the list of texts and its search see
    total: int
    cut: bool  # whether any text is cut short


def pack_library(exploration: Exploration, facets: list[Facet], budget: int) -> Library:
    """At most `budget` bytes of passages, in the input's order. Every topic's typical ones are among them."""
    passages, roots = _passages(exploration)
    typical = passages.index[passages["counted"]][exploration.typical.index].to_numpy()
    topics = exploration.typical["topic"].to_numpy()
    filled = np.flatnonzero(passages["text"].str.strip() != "")

    def packed(sample: np.ndarray, longest: int | None, typical: np.ndarray = typical) -> Library:
        chosen = np.union1d(sample, typical)
        columns = _columns(exploration, facets, passages.iloc[chosen], roots[chosen], longest)
        places = pd.Series(np.searchsorted(chosen, typical)).groupby(topics[: len(typical)]).agg(list)
        unsampled = np.flatnonzero(~np.isin(chosen, sample)).tolist()
        content = columns | {"typical": places.to_dict(), "unsampled": unsampled, "total": len(filled)}
        return Library(pack(content), len(sample), len(filled), bool(columns["cut"]))

    rng = np.random.default_rng(exploration.run.asked["seed"])
    order = rng.permutation(filled)

    def room(longest: int | None) -> int:
        trial = packed(order[:_TRIAL], longest, typical[:0])
        # Generous, since many texts compress better than few, and the loop below only shrinks.
        return int(1.4 * budget * trial.listed / len(trial.packed))

    if passages["text"].str.len().sum() < _COMPRESSION * budget and room(None) >= len(filled):
        whole = packed(filled, None)
        if len(whole.packed) <= budget:
            return whole
    size = min(max(room(LONGEST_SAMPLED_TEXT), 1), len(filled))
    owners = passages["row"].to_numpy()
    if size / len(filled) * owners[-1] >= _FEWEST_WHOLE_DOCUMENTS:
        order = filled[np.argsort(rng.permutation(owners[-1] + 1)[owners[filled]], kind="stable")]
    while len((library := packed(order[:size], LONGEST_SAMPLED_TEXT)).packed) > budget and size > 1:
        size = max(int(0.97 * size * budget / len(library.packed)), 1)
    return library


def _passages(exploration: Exploration) -> tuple[pd.DataFrame, np.ndarray]:
    """Every passage, also those that no figure counts; and (passages, topics) bytes of their shares.

    A byte holds the root of a share, which is what similarity multiplies.
    """
    table = exploration.run.passages().reset_index(drop=True)
    table["passages"] = table.groupby("document")["document"].transform("size")
    counted = exploration.passages
    places = np.searchsorted(table["row"], counted["row"]) + counted["passage"].to_numpy() - 1
    shares, numbers = exploration.passage_shares, exploration.topics["topic"].to_numpy()
    roots = np.zeros((len(table), len(numbers)), np.uint8)
    roots[places] = np.round(255 * np.sqrt(shares.clip(0, 1)))
    main = np.full(len(table), _SET_ASIDE)
    main[places] = np.where(counted["placed"], numbers[shares.argmax(1)], _NO_TOPIC)
    reasons = exploration.rows["set_aside"].replace("", "no known word").to_numpy()[table["document"]]
    return table.assign(
        main=main, counted=main != _SET_ASIDE, aside=np.where(main == _SET_ASIDE, reasons, "")
    ), roots


def _columns(
    exploration: Exploration,
    facets: list[Facet],
    passages: pd.DataFrame,
    roots: np.ndarray,
    longest: int | None,
) -> dict[str, object]:
    owners = passages["document"].to_numpy()
    texts = [unicodedata.normalize("NFC", text) for text in passages["text"]]
    columns: dict[str, object] = {
        "text": [text[:longest] for text in texts],
        "cut": {place: True for place, text in enumerate(texts) if longest and len(text) > longest},
        "words": passages["known_words"].tolist(),
        "roots": base64.b64encode(roots.tobytes()).decode(),
        "facets": {facet.key: facet.codes[owners].tolist() for facet in facets},
    } | {name: passages[name].tolist() for name in ("row", "passage", "passages", "main", "aside")}
    if exploration.run.columns.weight:
        columns["weight"] = exploration.run.documents["weight"].iloc[owners].tolist()
    return columns | origins(exploration, owners)


def origins(exploration: Exploration, rows: np.ndarray) -> dict[str, list[str]]:
    """The `group` and `date` of some documents, where the run has them. Never the cluster: that is often a
    person's name or address."""
    documents, about = exploration.run.documents, {}
    if "group" in documents:
        about["group"] = [
            label[:_LONGEST_LABEL] for label in documents["group"].iloc[rows].astype(object).fillna("")
        ]
    if "date" in documents:
        about["date"] = _dates(documents["date"], rows, str(exploration.run.columns.time))
    return about


def _dates(dates: pd.Series, owners: np.ndarray, name: str) -> list[str]:
    """No finer than the dates themselves, so that their digits sort them: 1863, 2016-07-04, or wave 3."""
    if pd.api.types.is_float_dtype(dates):
        return ["" if np.isnan(number) else f"{name} {number:g}" for number in dates.iloc[owners]]
    known = dates.dropna()
    unit = "m" if (known != known.dt.normalize()).any() else "D" if (known.dt.day_of_year > 1).any() else "Y"
    shown = dates.to_numpy("datetime64[us]")[owners].astype(f"datetime64[{unit}]").astype(str).tolist()
    return ["" if moment == "NaT" else moment.replace("T", " ") for moment in shown]
