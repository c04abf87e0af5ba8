"""How a codebook's entries draw documents to the first topics, and how far they may reach beyond those."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from lightning_topics.functional.vectors import nearest_neighbours

# A document matches an entry if it has half a keyword's worth. A cosine this high between their centred
# vectors is worth that, and each further step is worth one keyword more.
_MATCH = 0.5
_LIKE_ENTRY, _COSINE_STEP = 0.3, 0.5
# Log odds for one keyword's worth. With vectors they must also outweigh the pull of the clusters.
_KEYWORD_ODDS, _EMBEDDED_ODDS = 6.0, 15.0
# An entry takes at most this many documents that do not match it, for each that does.
_REACH = 0.5
_AROUND = 60  # neighbours
_AMONG = 0.4  # a document lies among an entry's own if it is nearer their centre than this part of them
_EXCLUDED = -1e4


class Guide(NamedTuple):
    keywords: np.ndarray  # (words, entries): 1 for an entry's keyword
    vectors: np.ndarray | None  # (entries, width)


class Matches(NamedTuple):
    """(documents, entries) arrays or Tensors."""

    worth: Any  # in keywords
    odds: Any

    @property
    def matched(self) -> Any:
        return self.worth >= _MATCH

    @classmethod
    def of(cls, keywords: Any, cosines: Any, pulled: bool = False) -> "Matches":
        """From the counts of each entry's keywords and, if the entries have vectors, the cosines to those.

        Where documents are `pulled` by learned vectors, a keyword has to outweigh those.
        """
        if cosines is None:
            return cls(keywords, (_EMBEDDED_ODDS if pulled else _KEYWORD_ODDS) * keywords**0.5)
        worth = keywords + (_MATCH + (cosines - _LIKE_ENTRY) / _COSINE_STEP).clip(min=0)
        return cls(worth, _EMBEDDED_ODDS * worth**0.5)

    def spread(self, points: np.ndarray, num_topics: int) -> "Matches":
        """With a faint match, to its nearest entry, for each document that is not to start a free topic.

        Those are the documents that lie among an entry's own. Beside a codebook that claims most documents,
        they are all but those whose neighbours match least, which is where it has left a subject out.
        """
        own, claim = self.matched, _claim(self.odds.shape[1], num_topics)
        if not own.any() or (matched := own.any(1)).all():
            return self
        cosines = np.where(own.any(0), points @ normalize(own.T @ points).T, -2)
        if claim > 1:
            around = nearest_neighbours(points.__getitem__, len(points), _AROUND, np.random.default_rng(0))
            covered = matched[around].mean(1) + cosines.max(1) / 1_000  # the cosine breaks ties
            taken = (covered > np.quantile(covered[~matched], 1 / claim))[:, None]
        else:
            taken = cosines > [
                np.quantile(cosines[rows, entry], _AMONG) if rows.any() else 2
                for entry, rows in enumerate(own.T)
            ]
        near = taken & (cosines == cosines.max(1, keepdims=True)) & ~matched[:, None]
        return Matches(self.worth + near, self.odds + near)

    def limited(self, limits: Any) -> Any:
        """The log odds, with an entry's (entries,) limit added where there is no match."""
        return self.odds + ~self.matched * limits


def _claim(entries: int, num_topics: int) -> float:
    """1, unless the codebook takes over two thirds of the topics, which says that it covers most texts."""
    ratio = entries / max(num_topics - entries, 1)
    return ratio**2 if ratio > 2 else 1


def entry_limits(odds: np.ndarray, matches: Matches) -> np.ndarray:
    """(entries,) log odds that keep each entry within its reach under (documents, topics) odds.

    Without a free topic the documents have nowhere else to go, so only an entry with no match is held back.
    """
    matched, entries = matches.matched, matches.odds.shape[1]
    limits = np.where(matched.any(0) | ~matched.any(), 0, _EXCLUDED).astype(np.float32)
    if entries == odds.shape[1]:
        return limits
    odds, claim = odds.copy(), _claim(entries, odds.shape[1])
    limits += np.log(claim)
    odds[:, :entries] += matches.limited(limits)
    margins = odds[:, :entries] - odds[:, entries:].max(1, keepdims=True)
    won = odds.argmax(1)[:, None] == np.arange(entries)
    for entry in range(entries):
        allowed = int(_REACH * claim * (won & matched)[:, entry].sum())
        taken = np.sort(margins[won[:, entry] & ~matched[:, entry], entry])[::-1]
        if len(taken) > allowed:
            limits[entry] -= taken[allowed]
    return limits


def guided_odds(odds: np.ndarray, matches: Matches) -> np.ndarray:
    """(documents, topics) log odds, with what the codebook adds to those of its entries."""
    added = matches.limited(entry_limits(odds, matches))
    return odds + np.pad(added, ((0, 0), (0, odds.shape[1] - added.shape[1])))
