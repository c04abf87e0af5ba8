"""The notes on a run: what was left out, and what a reader should know about its topics."""

from lightning_topics.notes import Note, client_facts
from lightning_topics.run.entries import entry_sizes, namesakes
from lightning_topics.run.masking import masking_notes
from lightning_topics.run.memo import derived
from lightning_topics.run.state import RunState
from lightning_topics.run.tables.browsing import passage_counts
from lightning_topics.run.tables.drivers import driver_notes
from lightning_topics.run.tables.shaping import remedies

_FEW_TEXTS = 10
_REMEDIES = {
    "merge": "Those fits made these a part of a larger topic, so try a merge",
    "split": "Those fits divided these, so try a split",
    "family": "Quote these with their family, where they have one",
}


def notes(state: RunState) -> list[Note]:
    return state.run.origin.notes + state.plan.notes + cautions(state)


def client_notes(state: RunState) -> list[str]:
    """The facts for a page or a workbook. Those on topics are worded there, beside the topics."""
    return client_facts(state.run.origin.notes + state.plan.notes + _on_rows(state))


@derived
def cautions(state: RunState) -> list[Note]:
    """Those that follow from the topics and the codes."""
    return _on_topics(state) + _on_steadiness(state) + entry_sizes(state).notes + _on_rows(state)


def _on_steadiness(state: RunState) -> list[Note]:
    if not (found := remedies(state)):
        return []
    advice = [
        f"{words}: {', '.join(own)}."
        for kind, words in _REMEDIES.items()
        if (own := [str(topic) for topic in found if found[topic] == kind])
    ]
    fact = f"{len(found)} of the topics did not reliably come back in other fits."
    return [Note(fact, " ".join(advice), "detail")]


def _on_rows(state: RunState) -> list[Note]:
    return (
        (state.coded.notes + namesakes(state) if state.coded else [])
        + driver_notes(state)
        + masking_notes(state.shown.counts)
    )


def _on_topics(state: RunState) -> list[Note]:
    """The page words these itself, with links to the topics."""
    found, absent, names = [], state.contents.absent, state.naming.names
    if state.unplaced:
        fact = f"No topic fits {state.unplaced:,} of the {len(state.shares):,} documents."
        found.append(Note(fact, "Their main_topic is blank, and their shares still count.", "detail"))
    if absent:
        listed = ", ".join(repr(names[topic]) for topic in absent)
        fact = f"The texts do not seem to discuss these entries of the codebook: {listed}."
        found.append(Note(fact, kind="warning"))
    sizes, spared = passage_counts(state), absent + state.naming.hidden
    if thin := [str(one) for one in names if sizes.get(one, 0) < _FEW_TEXTS and one not in spared]:
        fact = (
            f"These topics rest on fewer than {_FEW_TEXTS} texts each, so their words and sizes may be "
            f"chance: {', '.join(thin)}."
        )
        found.append(Note(fact, "Read their texts, or fit fewer topics.", "warning"))
    return found
