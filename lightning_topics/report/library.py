"""The texts that travel inside the page: all of them if they fit, and otherwise a random sample."""

import base64
import sys
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_topics.report.facets import Facet
from lightning_topics.report.packing import View, pack
from lightning_topics.run.listed import listed_topics, lists_passages, raised_by_passages
from lightning_topics.run.parts import numbered, passage_texts
from lightning_topics.run.tables.declared import Tables

LONGEST_SAMPLED_TEXT = 20_000

_SET_ASIDE = -2  # as in library.js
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
    tiles, texts, by_passage = _tiles(tables), tables.shown.texts, lists_passages(tables.run)
    owners = tiles["row"].to_numpy() if by_passage else np.arange(1, len(texts) + 1)
    wanted = np.array([*tables.typical[["row", "passage"]].to_numpy(), *cited], int).reshape(-1, 2)
    kept = np.searchsorted(owners, wanted[:, 0]) + (wanted[:, 1] - 1) * by_passage
    topics = tables.typical["topic"].to_numpy()
    listed = pd.Series(passage_texts(tiles, texts), dtype=object) if by_passage else texts
    filled = np.flatnonzero((listed != "") & ~listed.str.isspace())

    def packed(sample: np.ndarray, longest: int | None, kept: np.ndarray = kept) -> Library:
        chosen = np.union1d(sample, kept)
        columns = _columns(
            tables, facets, *(_passages if by_passage else _documents)(tables, tiles, chosen), longest
        )
        typical = pd.Series(np.searchsorted(chosen, kept[: len(topics)])).groupby(topics[: len(kept)])
        unsampled = np.flatnonzero(~np.isin(chosen, sample)).tolist()
        places = {int(topic): own.unique().tolist() for topic, own in typical}
        content = columns | {"typical": places, "unsampled": unsampled, "total": len(filled)}
        return Library(pack(content), len(sample), len(filled), bool(columns["cut"]))

    rng = np.random.default_rng(tables.run.asked["seed"])
    order = rng.permutation(filled)

    def room(longest: int | None) -> int:
        """About how many texts fit, judged from a few."""
        trial = packed(order[:_TRIAL], longest, kept[:0])
        # Generous, since many texts compress better than few, and the loop below only shrinks.
        return int(1.4 * budget * trial.listed / len(trial.packed))

    characters = listed.str.len().sum()
    if characters < budget or (characters < _COMPRESSION * budget and room(None) >= len(filled)):
        whole = packed(filled, None)
        if len(whole.packed) <= budget:
            return whole
    size = min(max(room(LONGEST_SAMPLED_TEXT), 1), len(filled))
    # Where enough whole documents fit, they are drawn in place of single passages.
    if size / len(filled) * owners[-1] >= _FEWEST_WHOLE_DOCUMENTS:
        order = filled[np.argsort(rng.permutation(owners[-1] + 1)[owners[filled]], kind="stable")]
    while len((library := packed(order[:size], LONGEST_SAMPLED_TEXT)).packed) > budget and size > 1:
        size = max(int(0.97 * size * budget / len(library.packed)), 1)
    return library


def _tiles(tables: Tables) -> pd.DataFrame:
    """Every passage, with whatever lies before the next, so that they join to their document."""
    table = numbered(tables.shown.passages).reset_index(drop=True)
    starts = table["start"].where(table["passage"] > 1, 0)
    last = table["document"].diff(-1) != 0
    return table.assign(
        start=starts,
        end=starts.shift(-1, fill_value=0).mask(last, sys.maxsize),
        passages=np.bincount(table["document"])[table["document"]],
        place=_places(tables.counted),
    )


def _places(counted: np.ndarray) -> np.ndarray:
    """Each one's position among those that count, or −1."""
    return np.where(counted, counted.cumsum() - 1, -1)


def _passages(tables: Tables, tiles: pd.DataFrame, chosen: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """The chosen tiles with their `text`, and the shares that their `place` refers to."""
    texts = passage_texts(table := tiles.iloc[chosen], tables.shown.texts)
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    return table.assign(text=pd.Series(texts, table.index, object)), tables.passage_shares


def _documents(tables: Tables, tiles: pd.DataFrame, chosen: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """As `_passages`. A document of several passages has `parts`: each one's length, and its topics."""
    own, _ = _passages(tables, tiles, np.flatnonzero(np.isin(tiles["document"], chosen)))
    table = own[own["passage"] == 1].set_axis(chosen)
    texts, several = table["text"].to_dict(), own[own["passages"] > 1]
    raised = iter(raised_by_passages(tables, several["place"][several["place"] >= 0].to_numpy()))
    parts: dict[int, list[tuple[int, list[int]]]] = {document: [] for document in texts}
    for document, number, text, place in several[["document", "passage", "text", "place"]].to_numpy():
        texts[document] += text * (number > 1)
        length = len(text.encode("utf-16-le", "replace")) // 2  # as scripts count
        parts[document].append((length, next(raised) if place >= 0 else []))
    places, topics = _places(tables.plan.used)[chosen], tables.mentions.columns.to_numpy()
    mentions = tables.mentions.to_numpy()[places] & (places >= 0)[:, None]
    return table.assign(
        text=pd.Series(texts, dtype=object),
        known_words=own.groupby("document")["known_words"].sum(),
        passages=1,
        place=places,
        parts=pd.Series(parts, dtype=object),
        raised=pd.Series([topics[one].tolist() for one in mentions], chosen, object),
    ), tables.shares.to_numpy()


def _columns(
    tables: Tables,
    facets: list[Facet],
    passages: pd.DataFrame,
    shares: np.ndarray,
    longest: int | None,
) -> View:
    """A byte of `roots` holds the root of a share, which is what similarity multiplies."""
    owners, places = passages["document"].to_numpy(), passages["place"].to_numpy()
    texts, counts = passages["text"].tolist(), places >= 0
    roots = np.round(255 * np.sqrt(shares[places].clip(0, 1))).astype(np.uint8) * counts[:, None]
    reasons = tables.texts["set_aside"].iloc[owners].replace("", "no known word")
    main = np.where(counts, listed_topics(tables).to_numpy()[places], _SET_ASIDE)
    passages = passages.assign(main=main, aside=np.where(counts, "", reasons))
    columns: View = {
        "text": [text[:longest] for text in texts],
        "cut": {place: True for place, text in enumerate(texts) if longest and len(text) > longest},
        "words": passages["known_words"].tolist(),
        "roots": base64.b64encode(roots.tobytes()).decode(),
        "facets": {facet.key: facet.codes[owners].tolist() for facet in facets},
    } | {name: passages[name].tolist() for name in ("row", "passage", "passages", "main", "aside")}
    for name in passages.columns.intersection(["parts", "raised"]):
        columns[name] = passages[name].tolist()
    if "parts" not in passages:  # a script without spaces has at least its known words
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
        kinds, labels = pd.factorize(documents["group"].iloc[rows])
        shown = [*(tables.mask(label)[:_LONGEST_LABEL] for label in labels), ""]
        about["group"] = np.array(shown, object)[kinds].tolist()
    if "date" in documents:
        kinds, dates = pd.factorize(documents["date"], use_na_sentinel=False)
        about["date"] = _dates(pd.Series(dates), kinds[rows], str(tables.run.columns.time))
    return about


def _dates(dates: pd.Series, owners: np.ndarray, name: str) -> list[str]:
    """No finer than the dates themselves, so that their digits sort them: 1863, 2016-07-04, or wave 3."""
    needed, places = np.unique(owners, return_inverse=True)
    if pd.api.types.is_float_dtype(dates):
        shown = ["" if np.isnan(number) else f"{name} {number:g}" for number in dates[needed]]
    else:
        known = dates.dropna()
        timed, dated = (known != known.dt.normalize()).any(), (known.dt.day_of_year > 1).any()
        moments = dates.to_numpy("datetime64[us]")[needed].astype(
            f"datetime64[{'m' if timed else 'D' if dated else 'Y'}]"
        )
        shown = [
            "" if moment == "NaT" else moment.replace("T", " ") for moment in moments.astype(str).tolist()
        ]
    return np.array(shown, object)[places].tolist()
