import random

import pandas as pd
import pytest

from lightning_topics.tables.order import declared_order, ordered
from tests.tables.sources import read


@pytest.mark.parametrize(
    "labels",
    [
        "Strongly disagree;Disagree;Neither of these;Somewhat agree;Agree;STRONGLY AGREE;Don’t know",
        "Very dissatisfied;Dissatisfied;Neutral;Satisfied;Very satisfied;N/A",
        "Not at all useful;Slightly useful;Useful;Very useful;Extremely useful",
        "Not at all satisfied;Not very satisfied;Fairly satisfied;Very satisfied",
        "Stimme überhaupt nicht zu;Stimme eher nicht zu;Teils/teils;Stimme eher zu;Stimme voll und ganz zu",
        "Never;Rarely;Sometimes;Often;Always",
        "Poor;Fair;Good;Very good;Excellent",
        "Low;Medium;High",
        "0 - Not at all likely;1;2;9;10 - Extremely likely;Skipped",
        "-2;-0.5;0;0.25;0.5;1,5;10",
        "Under 18;18-24;25-34;65+;Prefer not to say",
        "Less than $5,000;$5,000 - $9,999;$10,000 - $49,999;$50k;Over $100,000",
        "Wave 1;Wave 2;Wave 10",
        "2023-12;2024-01;2024-11",
        "April;Bo;june;May",
        "High Street;Low Road;Medium",
    ],
)
def test_labels_in_any_order_are_put_in_their_own(labels):
    labels = labels.split(";")
    for seed in range(3):
        assert ordered(random.Random(seed).sample(labels, len(labels))) == labels


def test_a_declared_order_comes_first_and_survives_a_file(tmp_path):
    levels = ["High", "Unused", "Low", "Medium"]
    table = pd.DataFrame({"text": "x", "level": pd.Categorical(["Low", "Medium", "High"], levels, True)})
    table.to_parquet(tmp_path / "a.parquet")
    table.to_stata(tmp_path / "a.dta")
    for source in table, *tmp_path.iterdir():
        declared = declared_order(read(source)[0]["level"])
        assert ordered(["Else", "low", "Medium", "High"], declared) == ["High", "low", "Medium", "Else"]
