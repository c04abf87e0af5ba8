"""The tables that help to shape the topics. They are for the analyst, so they have no files."""

import numpy as np
import pandas as pd

from lightning_topics.analysis.names.labels import plain_name
from lightning_topics.analysis.shaping.suggestions import hints
from lightning_topics.analysis.stats.stability import COLUMNS, STEADY
from lightning_topics.errors import InputError
from lightning_topics.run.memo import derived
from lightning_topics.run.parts import passage_texts
from lightning_topics.run.state import RunState
from lightning_topics.run.steps import Add, Move, Split
from lightning_topics.run.tables.topics import topics

_EXAMPLES = 5
_COLUMNS = ["action", "topics", "reason", "rows", "strength"]


def remedies(state: RunState) -> dict[int, str]:
    """For each unsteady topic that is shown, "merge", "split" or "family", by what most refits that missed
    it did: they put most of its texts into a larger topic, or made a smaller topic mostly of its texts."""
    table = topics(state)
    table = table[(table["stability"] < STEADY) & ~table["hidden"]]
    missed = state.run.refits.stability.reindex(columns=COLUMNS).query("returned == False")
    size, overlap = missed["size"].astype(float), missed["overlap"].astype(float)
    kept = overlap * (1 + size) / (1 + overlap)  # the part of its texts that the nearest topic has
    joined, divided = (
        (own.groupby(missed["topic"]).mean() > 0.5).to_dict()
        for own in ((size > 1) & (kept > 0.5), (size < 1) & (kept > size / 2))
    )
    return {
        topic: "family" if merged else "merge" if joined[topic] else "split" if divided[topic] else "family"
        for topic, merged in zip(table["topic"].tolist(), table["merged"], strict=True)
    }


@derived
def suggestions(state: RunState) -> pd.DataFrame:
    """What calls for shaping, clearest first: an `action`, its `topics`, and for `add` some `rows`."""
    table, kept = _suggestions(state), []
    # No topic gets opposite advice. A person's edit prevails, then the refits, then the clearer suggestion.
    advised = {topic: action for topic, action in remedies(state).items() if action != "family"}
    advised |= {topic: "merge" for topic, own in state.contents.members.items() if own[1:]}
    advised |= dict.fromkeys(state.naming.hidden, "hide")
    for place, action, own in table[["action", "topics"]].itertuples():
        if all(advised.get(topic, action) == action for topic in own):
            advised |= dict.fromkeys(own, action)
            kept.append(place)
    return table.loc[kept]


@derived
def _suggestions(state: RunState) -> pd.DataFrame:
    if state.run.tags.counts is None:
        return pd.DataFrame(columns=_COLUMNS)
    own, lines = state.contents.passages, []
    main = state.contents.placement.passages.main
    for action, numbers, sides, strength in hints(own.points, main, own.counted):
        scores = own.word_use(np.column_stack([np.isin(own.counted, side) for side in sides]) * 1.0)[1]
        # What parts two halves says more than what leads both.
        scores = scores - scores[::-1].clip(0) if action == "split" else scores
        words = [plain_name(state.run.words.leading(one)) for one in scores]
        reason = {
            "split": f"It has two halves: {'; and '.join(words)}.",
            "merge": f"Their texts are much alike: {'; and '.join(words)}.",
            "add": f"Some texts with no topic are about {words[0]}.",
        }[action]
        points, rows = own.points.at(sides[0]), []
        if action == "add":
            central = sides[0][np.argsort(-points.dot(points).sum(1))[:_EXAMPLES]]
            rows = own.numbered(central).to_records(index=False).tolist()
        lines.append((action, numbers, reason, rows, strength))
    return pd.DataFrame(lines, columns=_COLUMNS)


def candidates(state: RunState, topic: int, n: int, doubtful: bool = False) -> pd.DataFrame:
    """An added topic's n best passages that have no yes or no yet, and whether each is `taken`.

    The `doubtful` ones are instead those nearest to its border, on either side.
    """
    for step, lesson in state.contents.steps:
        if isinstance(step, Add) and step.new == (topic,) and lesson:
            own = state.contents.passages
            scores = own.scores(lesson.rule)[:, 0]
            answered = np.concatenate([*lesson.pinned, own.all_at(step.rows + step.yes)])
            others = np.setdiff1d(own.counted, answered)
            best = others[np.argsort((np.abs(scores) if doubtful else -scores)[others], kind="stable")[:n]]
            texts = pd.Series(passage_texts(state.shown.passages.iloc[best], state.shown.texts), dtype=object)
            return own.numbered(best).reset_index(drop=True).assign(text=texts, taken=scores[best] > 0)
    raise InputError(f"Topic {topic} was not added by hand, so it has no candidates.")


def by_hand(state: RunState) -> str:
    """A sentence for the Methods on what a person did to the topics, or ""."""
    contents, steps = state.contents, [step for step, _ in state.contents.steps]
    moved = {one.row for step in steps if isinstance(step, Move) for one in step.rows}
    merged = sum(len(own) for own in contents.members.values() if own[1:])
    grouped = sum(len(state.naming.families[one].topics) for one in state.naming.grouped)
    done = [
        (len({step.topics[0] for step in steps if isinstance(step, Split)}), "split {} topic{}"),
        (sum(isinstance(step, Add) for step in steps), "added {} topic{} from examples or words"),
        (len(moved), "moved all or part of {} text{}"),
        (merged, "merged {} topic{}, adding up their shares"),
        (grouped, "chose the family of {} topic{}"),
        (len(state.naming.hidden), "left {} topic{} out of the report"),
    ]
    parts = [words.format(f"{count:,}", "s" * (count > 1)) for count, words in done if count]
    return f"By hand, after the fit, we {'; '.join(parts)}." if parts else ""
