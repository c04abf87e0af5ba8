"""The view of an update, as `scripts/changes.js` reads it."""

from lightning_topics.report.packing import View, all_rounded, base_view, figures, rounded
from lightning_topics.run.news import news, trend
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.waves import wave_name

# As the scripts name the parts of any difference.
_TESTED = {"estimate": "same_mix_change", "low": "same_mix_low", "high": "same_mix_high", "p": "p_adjusted"}


def update_view(tables: Tables) -> View | None:
    if tables.changes.empty:
        return None
    about, bases, updates = news(tables), tables.changes.iloc[0], tables.run.origin.updates

    def side(name: str, dates: str, waves: list[int]) -> View:
        size = base_view(tables, bases[f"documents_{name}"], bases[f"effective_{name}"])
        return size | {"dates": dates, "wave": None if waves[1:] else wave_name(waves[0])}

    return about._asdict() | {
        "source": updates[-1],
        "before": side("before", about.before, about.waves),
        "after": side("after", about.after, [len(updates)]),
        "steps": trend(tables).columns.tolist(),
    }


def change_views(tables: Tables) -> dict[int, View]:
    """By topic; none in a run that was not updated."""
    return {
        row["topic"]: figures(row, ("before", "after", "change"))
        | {name: rounded(row[column]) for name, column in _TESTED.items()}
        | {
            "clear": row["clear"],
            "verdict": row["verdict"],
            "trend": all_rounded(trend(tables).loc[row["topic"]]),
        }
        for row in tables.changes.to_dict("records")
    }
