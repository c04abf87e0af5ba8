"""Which of an update's passages fit no topic, judged as the run's own were."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from lightning_topics.analysis.stats.neighbours import MOST_REFERENCES, nearest, strays
from lightning_topics.run.parts import Run, Tags
from lightning_topics.run.passages import of_passages

_MOST_JUDGED = 20_000  # at a time


def placed_alike(run: Run, new: Tags, counted: np.ndarray) -> Tags:
    """The model doubts a text that it has not seen far sooner, so such a doubt needs a second opinion.

    `counted` tells which of the new texts are no placeholders.
    """
    old, rng = run.tags, np.random.default_rng(0)
    fitted = (run.waves == 0) & ~run.documents["placeholder"].to_numpy()
    earlier, later = (
        np.flatnonzero(own[tags.passages["document"]] & (tags.passages["end"] > tags.passages["start"]))
        for own, tags in ((fitted, old), (counted, new))
    )
    placed, owners = new.passages["placed"].to_numpy(copy=True), new.passages["document"].to_numpy()
    readable = (new.passages["known_words"] > 0).to_numpy()
    if (placed | ~readable)[later].all() or len(earlier) < 2:
        return new
    rate = 1 - old.passages["placed"].to_numpy()[earlier].mean()
    earlier = rng.permutation(earlier)[:MOST_REFERENCES]
    was, old_vectors = (of_passages(old, name, earlier) for name in ("counts", "embeddings"))
    for some in np.array_split(rng.permutation(later), -(-len(later) // _MOST_JUDGED)):
        now, new_vectors = (of_passages(new, name, some) for name in ("counts", "embeddings"))
        found = nearest(
            sp.vstack([was, now[:, : was.shape[1]]], "csr"),
            None if old_vectors is None or new_vectors is None else np.vstack([old_vectors, new_vectors]),
            np.append(old.passages["document"].to_numpy()[earlier], np.full(len(some), -1)),
            np.arange(len(earlier)),
            run.num_topics,
        )
        # "I love it" is near many passages, but those have no topic either.
        topical = old.passages["placed"].to_numpy()[earlier][found.places].mean(1) > 1 / 2
        before, after = np.split(found.cosines.mean(1) * topical, [len(earlier)])
        placed[some] |= readable[some] & topical[len(earlier) :] & ~strays(before, after, rate, ~placed[some])
    gained, mentions = placed & ~new.passages["placed"].to_numpy(), new.mentions.copy()
    mentions[owners[gained], new.passage_shares[gained].argmax(1)] = True
    return replace(new, passages=new.passages.assign(placed=placed), mentions=mentions)
