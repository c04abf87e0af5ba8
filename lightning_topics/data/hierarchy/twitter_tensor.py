"""The tensor of 2016 campaign tweets in Vendrow, Haddock and Needell (2021)."""

import re
from typing import Any

import pandas as pd
from lightning.pytorch.utilities import rank_zero_info

from lightning_topics.data.hierarchy.labelled_tensor import LabelledTensor
from lightning_topics.data.hierarchy.text_tensor import TextTensorDataModule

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
# Scraped links have a space after the scheme, and more within. A later piece holds a link's punctuation.
_BROKEN_LINK = re.compile(
    r"https?://(?:www\.)? [!-~]+(?: (?![#@])(?=[!-~]{0,80}[-/\d_=])[!-~]+| [a-z]{1,12}(?=  | ?$))*"
)


class TwitterTensorDataModule(TextTensorDataModule):
    """Eight candidates × ten 30-day bins from 1 February 2016 × words, in tf-idf, from tweets you supply.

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
    """

    def __init__(
        self,
        source: Any,
        text_column: str = "text",
        group_column: str = "author",
        time_column: str = "date",
        date_format: str | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
    ) -> None:
        super().__init__(
            source,
            text_column,
            group_column,
            time_column,
            date_format=date_format,
            stop_words=["rt", "mt"],
            min_df=1,
            max_words=None,
            encoding=encoding,
            separator=separator,
        )

    def build(self) -> LabelledTensor:
        known = {
            _letters(alias): name for name, accounts in CANDIDATES.items() for alias in (name, *accounts)
        }
        rows = self.read()
        rows["group"] = rows["group"].map(_letters).map(known)
        rows = self.without(rows, rows["group"].isna(), "an author who is not one of the eight candidates")
        rows = self.without(
            rows,
            ~rows["date"].between(BIN_EDGES[0], BIN_EDGES[-1], inclusive="left"),
            "no date from 1 February to 26 November 2016",
        )
        present = [name for name in CANDIDATES if (rows["group"] == name).any()]
        if absent := [name for name in CANDIDATES if name not in present]:
            rank_zero_info(f"There are no tweets by {', '.join(absent)}.")
        codes = BIN_EDGES.searchsorted(rows["date"], side="right") - 1
        times = pd.Categorical.from_codes(codes, BIN_EDGES[:-1].strftime("%Y-%m-%d"))
        return self.count(
            rows["text"].str.replace(_BROKEN_LINK, " ", regex=True),
            pd.Categorical(rows["group"], present),
            times,
        )


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
