"""People's categories, as the page's scripts read them."""

from lightning_topics.report.packing import View, bands, figures
from lightning_topics.run.tables.categories import disagreements
from lightning_topics.run.tables.declared import Tables

_DISAGREEMENTS = 500
_CHARACTERS = 400


def category_views(tables: Tables, groups: list[str]) -> list[View]:
    """In the order of the contrasts' estimates. What is given by group is in the order of `groups`."""
    views = []
    for row in tables.coder.to_dict("records"):
        own = tables.categories[tables.categories["category"] == row["category"]]
        by_group = own.dropna(subset="group").set_index("group").reindex(groups)
        cells = {"groups": bands(by_group), "periods": bands(own.dropna(subset="period"))}
        views.append({"name": row["category"]} | figures(row, ("share", "low", "high")) | cells)
    return views


def disagreement_views(tables: Tables) -> list[View]:
    """The coded rows that the model got wrong: as many as anybody would read, evenly spaced."""
    table = disagreements(tables)
    return [
        {name: row[name] if isinstance(row[name], str) else "" for name in ("code", "tagged_as")}
        | {"row": row["row"], "text": row["text"][:_CHARACTERS], "cut": len(row["text"]) > _CHARACTERS}
        for row in table[:: -(-len(table) // _DISAGREEMENTS) or 1].to_dict("records")
    ]
