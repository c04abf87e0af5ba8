"""The inputs from which the fixtures of each stored format were made."""

from pathlib import Path

import pandas as pd

from tests.corpora import planted_texts

FIXTURES = Path(__file__).parent / "fixtures"
TABLE = pd.DataFrame(
    {"text": planted_texts(24), "theme": list("abcd") * 6, "year": range(24), "desk": ["x", "y"] * 12}
)
DATED = TABLE.assign(year=2000 + TABLE["year"] // 6)
NEW = pd.DataFrame(
    {"text": ["Apple, pear", "wolf and river", ""], "year": [1, 20, None], "desk": ["x", "y", "x"]}
)


def outputs(model):
    if hasattr(model, "transform"):
        return {"words": model.top_words(3), "numbers": model.transform(NEW).flatten().tolist()}
    numbers = [*model.relative_errors(), *model.reconstruct(1)[0, 0].tolist()]
    return {"words": [model.mode_names, model.mode_labels], "numbers": numbers}
