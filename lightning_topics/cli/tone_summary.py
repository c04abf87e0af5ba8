"""What the terminal shows of a run's tone and drivers."""

from lightning_topics.analysis.stats.holm import CLEAR
from lightning_topics.cli.terminal import print_table
from lightning_topics.run.tables.declared import Tables
from lightning_topics.run.tables.drivers import outcomes

_SHOWN = 5  # of each side


def show_tone(found: Tables) -> None:
    if found.run.columns.outcome:
        _show_drivers(found)
        return
    topics = found.topics.query("not hidden").nlargest(2 * _SHOWN, "complaint")
    rows = [
        [str(row.topic), f"{row.complaint:.1%}", f"{row.praise:.1%}", row.name] for row in topics.itertuples()
    ]
    print_table(["Topic", "Complaint", "Praise", "<Name"], rows)
    print("These topics draw the most complaints. A figure is a part of all the texts.")


def _show_drivers(found: Tables) -> None:
    name, overall, table = found.run.columns.outcome, outcomes(found, None).iloc[0], found.drivers
    score = f", and the net promoter score is {overall['nps']:+.0f}" if "nps" in overall else ""
    print(f"The mean of {name!r} is {overall['outcome']:.2f}{score}.")
    table = table[(table["p_adjusted"] < CLEAR) & ~table["topic"].isin(found.naming.hidden)]
    table = table.sort_values("impact", key=abs, ascending=False).groupby("tone").head(_SHOWN)
    if table.empty:
        print("No topic's praise or complaints go clearly with it. drivers.csv has the estimates.")
        return
    rows = [
        [
            *(str(row.topic), row.tone, f"{row.mentions:.1%}", f"{row.estimate:+.2f}"),
            *(f"{row.low:+.2f} to {row.high:+.2f}", f"{row.impact:+.3f}", row.name),
        ]
        for row in table.sort_values("tone", kind="stable").itertuples()
    ]
    print_table(["Topic", "<Tone", "Texts", "Difference", "95% interval", "Impact", "<Name"], rows)
    print(
        f"Difference is in {name!r}, with the other topics held fixed, and Impact is that times the part of "
        "the texts. These are associations, and no proof of cause."
    )
