"""The tensor of 2016 campaign tweets in Vendrow, Haddock and Needell (2021)."""

import re
from typing import Any

import pandas as pd
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.errors import InputError
from lightning_topics.hierarchy.data.labelled_tensor import LabelledTensor
from lightning_topics.hierarchy.data.text_tensor import TextTensorDataModule, Weighting
from lightning_topics.text.regexes import SPLIT_LINK

# Each candidate's accounts, the Democrats first.
CANDIDATES = {
    "Hillary Clinton": ("HillaryClinton",),
    "Tim Kaine": ("timkaine",),
    "Martin O'Malley": ("MartinOMalley",),
    "Bernie Sanders": ("BernieSanders", "SenSanders"),
    "Ted Cruz": ("tedcruz", "SenTedCruz"),
    "John Kasich": ("JohnKasich",),
    "Marco Rubio": ("marcorubio",),
    "Donald Trump": ("realDonaldTrump",),
}
BIN_EDGES = pd.date_range("2016-02-01", periods=11, freq="30D")
# The tokenizer's rules are fixed, so that errors on this tensor can be compared between releases.
_WORDS: dict[str, Any] = {"stop_words": ["rt", "mt"], "min_df": 1, "max_words": None, "rules": 1}


class TwitterTensorDataModule(TextTensorDataModule):
    """Eight candidates × ten 30-day bins from 1 February 2016 × words, from tweets you supply.

    Links, @handles and retweet marks are removed. Other authors and other dates are set aside, and a
    candidate without tweets is left out; each is reported.

    Args:
        source: a table of tweets.
        text_column: holds the texts.
        group_column: holds each author's account or full name.
        time_column: holds the dates.
        date_format: as for `strptime`; needed where day and month could be swapped.
        encoding: of a text file.
        separator: of a CSV file; found from its first rows when None.
        val_fraction: the part of the tensor's cells that is held out to validate on.
        weighting: "tfidf", as published, or "counts".
    """

    _campaign = True

    def __init__(
        self,
        source: Any,
        text_column: str = "text",
        group_column: str = "author",
        time_column: str = "date",
        date_format: str | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        val_fraction: float = 0.0,
        weighting: Weighting = "tfidf",
    ) -> None:
        super().__init__(
            source,
            text_column,
            group_column,
            time_column,
            date_format=date_format,
            weighting=weighting,
            encoding=encoding,
            separator=separator,
            val_fraction=val_fraction,
            **_WORDS,
        )

    def build(self) -> LabelledTensor:
        rows = tidy_tweets(self.read())
        others = ~rows["group"].isin(list(CANDIDATES))
        rows = self.without(rows, others, "an author who is not one of the eight candidates")
        rows = self.without(rows, ~in_campaign(rows), "no date from 1 February to 26 November 2016")
        present = [name for name in CANDIDATES if (rows["group"] == name).any()]
        if absent := [name for name in CANDIDATES if name not in present]:
            rank_zero_info(f"There are no tweets by {', '.join(absent)}.")
        codes = BIN_EDGES.searchsorted(rows["date"], side="right") - 1
        times = pd.Categorical.from_codes(codes, BIN_EDGES[:-1].strftime("%Y-%m-%d"))
        grid = "30 days", BIN_EDGES[0].isoformat()
        return self.count(rows["text"], pd.Categorical(rows["group"], present), times, grid)


def tidy_tweets(rows: pd.DataFrame) -> pd.DataFrame:
    """With each candidate's accounts under that candidate's name, and without links that scraping split."""
    if pd.api.types.is_float_dtype(rows["date"]):
        raise InputError("The time column holds small numbers, and tweets need dates. Check time_column.")
    known = {_letters(alias): name for name, accounts in CANDIDATES.items() for alias in (name, *accounts)}
    return rows.assign(
        group=[known.get(_letters(author), author) for author in rows["group"]],
        text=[SPLIT_LINK.sub(" ", text) for text in rows["text"]],
    )


def in_campaign(rows: pd.DataFrame) -> pd.Series:
    """Whether each row's date lies in one of the ten bins."""
    return rows["date"].between(BIN_EDGES[0], BIN_EDGES[-1], inclusive="left")


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
