"""A small table with planted topics, a party that favours one, and a topic that rises over time."""

import numpy as np
import pandas as pd

SUBJECTS = {
    "farm": ["farm", "wheat", "harvest", "cattle", "barn", "tractor", "soil", "crop", "orchard", "plough"],
    "sea": ["sea", "ship", "harbour", "sailor", "anchor", "wave", "tide", "vessel", "port", "mast"],
    "school": ["school", "pupil", "teacher", "lesson", "exam", "chalk", "desk", "library", "essay", "grade"],
    "clinic": ["clinic", "nurse", "doctor", "fever", "vaccine", "ward", "patient", "surgeon", "cure", "dose"],
}


def posts(size=192, seed=0):
    """Republicans write of the farm far more often, and the clinic appears only from 2018."""
    rng, rows = np.random.default_rng(seed), []
    for row in range(size):
        author, year = row % 24, 2014 + row // 24 % 8
        odds = np.array([6 if author % 2 else 0.5, 1.5, 1.5, 4 * (year >= 2018)])
        subject = str(rng.choice(list(SUBJECTS), p=odds / odds.sum()))
        rows.append(
            {
                "author": f"author {author}",
                "party": ("Democratic", "Republican")[author % 2],
                "year": year,
                "age": round(rng.uniform(20, 70), 1),
                "subject": subject,
                "text": " ".join(rng.choice(SUBJECTS[subject], 25)),
            }
        )
    return pd.DataFrame(rows)
