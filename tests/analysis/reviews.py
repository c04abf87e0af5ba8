import numpy as np
import pandas as pd

SUBJECTS = {"bed": "bed pillow mattress", "staff": "staff waiter porter", "food": "food soup bread"}
COSTS = {"bed": 1.0, "staff": 3.0, "food": 2.0}
OPTIONS = {"num_topics": 3, "stop_words": "lovely great superb awful bad", "refits": 0, "progress": False}


def reviews(size=240, seed=0):
    """Each is on some subjects. A column for each subject holds 1, −1, or 0 where it is not raised."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(size):
        sides = {
            subject: rng.choice([1, -1]) for subject in rng.permutation(list(SUBJECTS))[: rng.integers(1, 4)]
        }
        words = {1: ["lovely", "great", "superb"], -1: ["awful", "not great", "bad"]}
        sentences = (
            "The {} and {} were ".format(*rng.permutation(SUBJECTS[subject].split()))
            + f"{rng.choice(words[side])}."
            for subject, side in sides.items()
        )
        rating = 7.5 + sum(min(side, 0.5) * COSTS[one] for one, side in sides.items()) + rng.normal(0, 0.6)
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


def named(found):
    """With each topic called by its subject."""
    subjects = {word: subject for subject, words in SUBJECTS.items() for word in words.split()}
    return found.rename({topic: subjects[words[0]] for topic, words in found.top_words.items()})
