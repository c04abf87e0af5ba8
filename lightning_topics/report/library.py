"""The texts that travel inside the page: all of them if they fit, and otherwise a random sample."""

import base64
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.report.facets import Facet
from lightning_topics.report.packing import pack
from lightning_topics.run.listed import listed_topics, lists_passages, raised_by_passages
from lightning_topics.run.tables.declared import Tables

LONGEST_SAMPLED_TEXT = 20_000

_SET_ASIDE = -2  # as in library.js
_PART = ("document", "passage", "text", "on")
_LONGEST_LABEL = 200
_TRIAL = 2_000
_FEWEST_WHOLE_DOCUMENTS = 100
_COMPRESSION = 20  # no texts shrink to less than a twentieth


class Library(NamedTuple):
    packed: str
    listed: int  # how many texts the list of texts and its search see
    total: int
    cut: bool  # whether any text is cut short


def pack_library(
    tables: Tables, facets: list[Facet], budget: int, cited: Sequence[tuple[int, int]] = ()
) -> Library:
    """At most `budget` bytes of texts, in the input's order. Every topic's typical ones are among them, and
    those that the page has `cited` by row and passage."""
    passages, roots = _listed(tables)
    wanted = np.array([*tables.typical[["row", "passage"]].to_numpy(), *cited], int).reshape(-1, 2)
    kept = np.searchsorted(passages["row"], wanted[:, 0]) + (wanted[:, 1] - 1) * lists_passages(tables.run)
    topics = tables.typical["topic"].to_numpy()
    filled = np.flatnonzero(passages["text"].str.strip() != "")

    def packed(sample: np.ndarray, longest: int | None, kept: np.ndarray = kept) -> Library:
        chosen = np.union1d(sample, kept)
        columns = _columns(tables, facets, passages.iloc[chosen], roots[chosen], longest)
        typical = pd.Series(np.searchsorted(chosen, kept[: len(topics)])).groupby(topics[: len(kept)])
        unsampled = np.flatnonzero(~np.isin(chosen, sample)).tolist()
        places = {int(topic): own.unique().tolist() for topic, own in typical}
        content = columns | {"typical": places, "unsampled": unsampled, "total": len(filled)}
        return Library(pack(content), len(sample), len(filled), bool(columns["cut"]))

    rng = np.random.default_rng(tables.run.asked["seed"])
    order = rng.permutation(filled)

    def room(longest: int | None) -> int:
        trial = packed(order[:_TRIAL], longest, kept[:0])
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


def _listed(tables: Tables) -> tuple[pd.DataFrame, np.ndarray]:
    """Every listed text, also those that no figure counts; and (texts, topics) bytes of their shares.

    A byte holds the root of a share, which is what similarity multiplies.
    """
    run, counted = tables.run, tables.counted_passages
    table = tables.shown.passages.reset_index(drop=True)
    table = table.assign(row=table["document"] + 1, passage=table.groupby("document").cumcount() + 1)
    places = np.searchsorted(table["row"], counted["row"]) + counted["passage"].to_numpy() - 1
    table["text"], shares = _tiles(tables.shown.texts.tolist(), table), tables.passage_shares
    if not lists_passages(run):
        table["on"] = pd.Series(raised_by_passages(tables), places, object).reindex(table.index)
        table, places, shares = (
            _whole(table),
            np.flatnonzero(tables.plan.used),
            tables.shares.to_numpy(),
        )
        numbers = tables.mentions.columns.to_numpy()
        table["raised"] = pd.Series([numbers[own].tolist() for own in tables.mentions.to_numpy()], places)
    roots = np.zeros((len(table), shares.shape[1]), np.uint8)
    roots[places] = np.round(255 * np.sqrt(shares.clip(0, 1)))
    main = np.full(len(table), _SET_ASIDE)
    main[places] = listed_topics(tables)
    reasons = tables.texts["set_aside"].replace("", "no known word").to_numpy()[table["document"]]
    return table.assign(
        main=main,
        aside=np.where(main == _SET_ASIDE, reasons, ""),
        passages=table.groupby("document")["document"].transform("size"),
    ), roots


def _tiles(texts: list[str], passages: pd.DataFrame) -> pd.Series:
    """Each passage's text, with whatever lies before the next, so that they join to their document."""
    owners, first = passages["document"].tolist(), (passages["passage"] == 1).to_numpy()
    starts = np.where(first, 0, passages["start"]).tolist()
    ends = [None if opens else start for start, opens in zip(starts[1:], first[1:], strict=True)]
    pieces = (texts[own][start:end] for own, start, end in zip(owners, starts, [*ends, None], strict=True))
    return pd.Series([unicodedata.normalize("NFC", piece) for piece in pieces], dtype=object)


def _whole(passages: pd.DataFrame) -> pd.DataFrame:
    """A row for each document. One of several passages has `parts`: each one's length, and its topics."""
    table = passages[passages["passage"] == 1].reset_index(drop=True)
    texts, parts = table["text"].tolist(), dict[int, list[tuple[int, list[int]]]]()
    several = passages[passages.duplicated("document", keep=False)]
    for own, number, text, topics in zip(*(several[name].tolist() for name in _PART), strict=True):
        texts[own] += text * (number > 1)
        length = len(text.encode("utf-16-le", "replace")) // 2  # as scripts count
        parts.setdefault(own, []).append((length, topics if isinstance(topics, list) else []))
    words = np.bincount(passages["document"], passages["known_words"]).astype(int)
    return table.assign(
        text=pd.Series(texts, dtype=object), known_words=words, parts=pd.Series(parts, dtype=object)
    )


def _columns(
    tables: Tables,
    facets: list[Facet],
    passages: pd.DataFrame,
    roots: np.ndarray,
    longest: int | None,
) -> dict[str, object]:
    owners = passages["document"].to_numpy()
    texts = passages["text"].tolist()
    columns: dict[str, object] = {
        "text": [text[:longest] for text in texts],
        "cut": {place: True for place, text in enumerate(texts) if longest and len(text) > longest},
        "words": passages["known_words"].tolist(),
        "roots": base64.b64encode(roots.tobytes()).decode(),
        "facets": {facet.key: facet.codes[owners].tolist() for facet in facets},
    } | {name: passages[name].tolist() for name in ("row", "passage", "passages", "main", "aside")}
    for name in passages.columns.intersection(["parts", "raised"]):
        columns[name] = [own if isinstance(own, list) else [] for own in passages[name]]
    if lists_passages(tables.run):  # a script without spaces has at least its known words
        spaced = [len(text.split()) for text in texts]
        columns["length"] = np.maximum(spaced, passages["known_words"]).tolist()
    if tables.run.columns.weight:
        columns["weight"] = tables.run.documents["weight"].iloc[owners].tolist()
    return columns | origins(tables, owners)


def origins(tables: Tables, rows: np.ndarray) -> dict[str, list[str]]:
    """The `group` and `date` of some documents, where the run has them. Never the cluster: that is often a
    person's name or address."""
    documents, about = tables.run.documents, {}
    if "group" in documents:
        labels = documents["group"].iloc[rows].astype(object).fillna("")
        about["group"] = labels.map({one: tables.mask(one)[:_LONGEST_LABEL] for one in set(labels)}).tolist()
    if "date" in documents:
        about["date"] = _dates(documents["date"], rows, str(tables.run.columns.time))
    return about


def _dates(dates: pd.Series, owners: np.ndarray, name: str) -> list[str]:
    """No finer than the dates themselves, so that their digits sort them: 1863, 2016-07-04, or wave 3."""
    if pd.api.types.is_float_dtype(dates):
        return ["" if np.isnan(number) else f"{name} {number:g}" for number in dates.iloc[owners]]
    known = dates.dropna()
    unit = "m" if (known != known.dt.normalize()).any() else "D" if (known.dt.day_of_year > 1).any() else "Y"
    shown = dates.to_numpy("datetime64[us]")[owners].astype(f"datetime64[{unit}]").astype(str).tolist()
    return ["" if moment == "NaT" else moment.replace("T", " ") for moment in shown]
