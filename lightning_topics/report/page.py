"""The report as one HTML file that needs no network."""

import base64
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template, pass_context

from lightning_topics.report.content import page_content
from lightning_topics.report.facets import facets_of
from lightning_topics.report.library import Library, pack_library
from lightning_topics.report.method import method_paragraph, references, settings_of, title_of
from lightning_topics.report.packing import pack
from lightning_topics.report.tone_views import cited_quotes
from lightning_topics.run.cautions import client_notes
from lightning_topics.run.entries import added_words
from lightning_topics.run.tables.categories import agreement
from lightning_topics.run.tables.declared import Tables
from lightning_topics.text.repeats import PLACEHOLDER_RULE

MAX_PAGE_BYTES = 14_000_000

_FEWEST_LIBRARY_BYTES = 1_000_000


def render_page(tables: Tables) -> str:
    """Users' text enters the markup only through autoescape, and the scripts only as packed data."""
    template = _template()
    run, facets = tables.run, facets_of(tables)
    content = _masked(page_content(tables, facets), tables.mask)
    by_relevance = np.argsort(-run.topics.word_scores.max(0), kind="stable")
    context: dict[str, Any] = {
        "tables": tables,
        "run": run,
        "title": title_of(run),
        "plan": tables.plan,
        "method": method_paragraph(tables),
        "references": references(tables),
        "settings": settings_of(run),
        "content": content,
        "unit": content["unit"],
        "shown": {topic["topic"]: topic for topic in content["topics"]},
        "hidden": content["hidden"],
        "phrases": [run.words.vocabulary[word] for word in by_relevance if " " in run.words.vocabulary[word]],
        "placeholder_rule": PLACEHOLDER_RULE,
        "aside": tables.texts["set_aside"].value_counts().drop("", errors="ignore").to_dict(),
        "cautions": client_notes(tables),
        "agreement": agreed.overall if (agreed := agreement(tables)) else None,
        "added_words": added_words(tables),
        "style": (files(__package__) / "templates" / "report.css").read_text("utf-8"),
        "import_map": _import_map(),
        "data": pack(content),
    }
    taken = len(template.render(context, library=Library("", 0, 1, True)).encode())
    budget = max(MAX_PAGE_BYTES - taken, _FEWEST_LIBRARY_BYTES)
    quotes = [quote for topic in content["topics"] for quote in topic["quotes"] + topic.get("news", [])]
    quotes += cited_quotes(content["tone"])
    cited = [(one["row"], one.get("passage", 1)) for one in quotes + content["disagreements"]]
    return template.render(context, library=pack_library(tables, facets, budget, cited))


def _masked(content: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(content, dict):
        return {key: _masked(value, mask) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_masked(value, mask) for value in content]
    return mask(content) if isinstance(content, str) else content


@pass_context
def _finished(context: Any, value: Any) -> Any:
    """Every string that a template prints is masked, so that no new view can forget to."""
    return context["tables"].mask(value) if type(value) is str and "tables" in context else value


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        finalize=_finished,
    )
    environment.filters |= {"number": "{:,}".format, "percent": _percent}
    return environment.get_template("report.html")


def _import_map() -> dict[str, dict[str, str]]:
    """The scripts as modules inside the page. A data: address has no folder, so "./x.js" becomes a name."""
    imports = {}
    for script in (files(__package__) / "scripts").iterdir():
        if script.name.endswith(".js"):
            source = script.read_text("utf-8").replace('from "./', 'from "report/')
            named = f"{source}//# sourceURL={script.name}\n".encode()
            imports[f"report/{script.name}"] = (
                f"data:text/javascript;base64,{base64.b64encode(named).decode()}"
            )
    return {"imports": imports}


def _percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if np.isfinite(share) else "–"
