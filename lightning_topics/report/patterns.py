"""The patterns as the page tells them: what was stressed, by whom, and when."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from lightning_topics.analysis.names.labels import joint_name
from lightning_topics.report.packing import View, all_rounded
from lightning_topics.run.patterns import Pattern, patterns
from lightning_topics.run.periods import span
from lightning_topics.run.tables.declared import Tables


def theme_views(tables: Tables) -> list[View]:
    """Each theme with its patterns as `parts`."""
    views = []
    for number, (_, found) in enumerate(groupby(patterns(tables), lambda one: one.theme), start=1):
        parts, excess = list(found), Counter[int]()
        for part in parts:
            excess.update({topic: own - usual for topic, (own, usual) in part.topics.items()})
        views.append(
            {
                "number": number,
                "title": _title(tables, (topic for topic, _ in excess.most_common())),
                "parts": [
                    _part(tables, f"{number}.{place}", one) for place, one in enumerate(parts, start=1)
                ],
            }
        )
    return views


def _part(tables: Tables, number: str, pattern: Pattern) -> View:
    assert tables.plan.bins is not None and tables.plan.groups is not None
    codes, first, last = tables.plan.bins.codes, pattern.periods[0], pattern.periods[-1]
    between = tables.plan.groups.isin(pattern.groups).to_numpy() & (codes >= first) & (codes <= last)
    return {
        "number": number,
        "title": _title(tables, pattern.topics),
        "groups": pattern.groups,
        "span": "at times from " * bool((between & ~pattern.rows).any()) + span(tables, pattern.rows),
        "documents": int(pattern.rows.sum()),
        "topics": [(topic, *all_rounded(shares)) for topic, shares in pattern.topics.items()],
        "periods": all_rounded(pattern.weights),
        "when": pattern.periods,
    }


def _title(tables: Tables, topics: Iterable[int]) -> str:
    return joint_name([tables.naming.short_name(topic) for topic in topics])
