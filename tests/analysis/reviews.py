import numpy as np
import pandas as pd

SUBJECTS = {"bed": "bed pillow mattress", "staff": "staff waiter porter", "food": "food soup bread"}
COSTS = {"bed": 0.5, "staff": 2.0, "food": 1.0}
OPTIONS = {
    "codebook": {name: words.split() for name, words in SUBJECTS.items()},
    "num_topics": 3,
    "refits": 0,
    "progress": False,
}


def reviews(size=240, seed=0):
    """Each is on two subjects. A column for each subject holds 1, −1, or 0 where it is not raised."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(size):
        sides = {subject: rng.choice([1, -1]) for subject in rng.permutation(list(SUBJECTS))[:2]}
        words = {1: ["lovely", "great", "superb"], -1: ["awful", "not great", "bad"]}
        sentences = (
            "The {} and {} were ".format(*rng.permutation(SUBJECTS[subject].split()))
            + f"{rng.choice(words[side])}."
            for subject, side in sides.items()
        )
        rating = (
            9 - 2 * sum(COSTS[subject] for subject, side in sides.items() if side < 0) + rng.normal(0, 0.6)
        )
        rows.append(
            {
                "text": " ".join(sentences),
                "score": round(min(rating, 10)),
                **dict.fromkeys(SUBJECTS, 0),
                **sides,
            }
        )
    return pd.DataFrame(rows).assign(
        site=rng.choice(["north", "south"], size), year=rng.choice([2021, 2022], size)
    )
