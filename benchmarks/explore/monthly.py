"""Twelve updates of the tweets of 2016: what each finds, and that the first month's figures stay.

    python benchmarks/explore/monthly.py ../shared/data/tweets-2016/tweets.csv

The first month is explored. The rest come in twelve equal exports, each of which repeats 50 rows.
"""

import argparse
import time
from itertools import pairwise

import numpy as np
import pandas as pd

from lightning_topics import explore, update

UPDATES, OVERLAP = 12, 50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets")
    tweets = pd.read_csv(parser.parse_args().tweets).sort_values("date", kind="stable", ignore_index=True)
    month = tweets["date"].str[:7]
    ends = np.linspace((month == month[0]).sum(), len(tweets), UPDATES + 1).astype(int)
    first = found = explore(
        tweets[: ends[0]],
        group_column="party",
        time_column="date",
        embeddings="none",
        refits=0,
        progress=False,
    )
    for start, end in pairwise(ends):
        began = time.process_time()
        found = update(found, tweets[start - OVERLAP : end], progress=False)
        new = found.changes.query("new")["name"]
        print(f"to {tweets['date'][end - 1][:10]}, {time.process_time() - began:.1f} s: {'; '.join(new)}")
        assert len(found.documents) == end

    pd.testing.assert_frame_equal(found.documents[: ends[0]][first.documents.columns], first.documents)
    kept = first.trends[["topic", "period", "group"]].merge(found.trends)[first.trends.columns]
    pd.testing.assert_frame_equal(kept, first.trends, rtol=1e-12)
    assert found.top_words.items() >= first.top_words.items()
    print(f"The first month's rows, trends and words are as they were. {found.run.num_topics} topics in all.")


if __name__ == "__main__":
    main()
