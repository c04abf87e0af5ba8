"""What topics and families are called after edits."""

import pytest

from lightning_topics.run.edits import Edits, Suggestion
from lightning_topics.run.steps import Move, Place
from lightning_topics.run.tables.declared import Tables
from tests.report.planted import posts, run_of

RUN = run_of(posts(), covariates=[])
PLAIN = Tables(RUN)


def naming(edits):
    return Tables(RUN, edits, PLAIN.plan).naming


def family_names(found):
    return {number: family.name for number, family in found.families.items()}


def test_a_family_is_named_by_its_members_the_largest_first():
    sizes = posts().topic.value_counts()
    assert sizes[2] > sizes[3] and sizes[0] > sizes[1]
    assert family_names(PLAIN.naming) == {0: "School / Que", 1: "Farm / Sea"}


def test_a_persons_name_wins_and_outlasts_a_merge():
    suggested = {topic: Suggestion("A model's") for topic in (0, 2)}
    assert naming(Edits({1: "Mine"}, [[0, 1]], suggested=suggested)).names == {
        0: "Mine",
        2: "A model's",
        3: "que, la, el",
    }


@pytest.mark.parametrize(
    "edits",
    [
        Edits({1: "Boats"}),
        Edits(merge=[[1, 2]]),
        Edits(shape=[Move(tuple(Place(row + 1) for row in posts().query("topic == 0").index[:60]), 1)]),
    ],
)
def test_editing_one_topic_renames_no_other_and_no_family(edits):
    found = naming(edits)
    assert family_names(found) == family_names(PLAIN.naming)
    assert all(found.names[topic] == PLAIN.naming.names[topic] for topic in found.names.keys() - {1})


@pytest.mark.parametrize(
    "edits", [Edits(hide=[1]), Edits(group={"Mine": [1]}), Edits(merge=[[3, 1]], hide=[3])]
)
def test_a_topic_that_is_hidden_or_regrouped_leaves_its_familys_name(edits):
    found = naming(edits)
    assert found.families[1].name == "Farm"
    assert 1 not in found.shown_families  # one topic is no family
