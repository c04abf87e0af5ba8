"""A run with next month's rows: its topics as they were, and new ones for new subjects."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from lightning_topics.errors import InputError
from lightning_topics.jobs import outputs
from lightning_topics.jobs.fitting.joining import joined_codes, joined_rows, joined_tags
from lightning_topics.jobs.fitting.run_model import FittedModel, extended
from lightning_topics.jobs.fitting.strays import placed_alike
from lightning_topics.jobs.fitting.toning import joined_tones
from lightning_topics.jobs.progress import Say, sayer, tell
from lightning_topics.jobs.reading.input import source_name
from lightning_topics.jobs.reading.new_rows import file_form
from lightning_topics.jobs.reading.next_export import Export, read_export
from lightning_topics.jobs.results import Results, as_results
from lightning_topics.jobs.saving import claimed_for_run, write_run
from lightning_topics.notes import Note
from lightning_topics.run import folder
from lightning_topics.run.cautions import cautions
from lightning_topics.run.coded import NewCodes, stored_coding, with_codes
from lightning_topics.run.parts import Codes, Run
from lightning_topics.run.plan import MAX_TREND_CELLS, Plan, plan_of
from lightning_topics.run.settings import Settings
from lightning_topics.run.tables.declared import Tables
from lightning_topics.tables.readers import is_path
from lightning_topics.tables.time_bins import bin_dates

_MOST_PERIODS = 400
_MOST_COMPARED_PERIODS = 200


def update(
    run: Results | str | os.PathLike[str],
    source: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    id_column: str | None = None,
    all_new: bool = False,
    text_column: str | list[str] | None = None,
    bin_size: str | None = None,
    date_format: str | None = None,
    missing: Any = (),
    progress: bool = True,
    model: Any = None,
    tokenizer: Callable[[str], list[str]] | None = None,
    embeddings: Any = None,
    **options: Any,
) -> Results:
    """A new run of the rows of `run`, and then those of `source` that it lacks. `run` stays as it is.

    Args:
        run: what `explore` or `update` returned, or the folder that it wrote.
        source: anything that `explore` reads, with the columns that the run used.
        out: the new run's folder, as for `explore`.
        id_column: tells which rows the run holds already. Those count once, and take their new codes and
            weights. By default it is the run's, or a plain id, and without one the texts tell.
        all_new: `source` holds no earlier row, so each of its rows is added.
        text_column: where it differs from the run's, as may `date_format`. `missing` adds to the run's.
        bin_size: by default the periods stay the run's.
        model: your own model's class, if the run used one. Likewise `tokenizer` and `embeddings`.
        options: `encoding`, `separator`, `skip_rows` and `sheet`, where they differ from the run's.
    """
    found, say = as_results(run), sayer(progress)
    old, target = found.run, None if out is None else Path(out).expanduser()
    if old.tags.counts is None:
        raise InputError(
            "This run is in an older format, which kept neither its table nor what is needed to tell a new "
            "subject from an old one. Run `explore` on its input once more, and update that run. `apply` "
            "still tags new rows with this one."
        )
    if target and found.saved and folder.same_file(target, found.saved.folder):
        raise FileExistsError(f"{target} is the run that is being updated. Choose another `out`.")
    if all_new and id_column:
        raise InputError("With all_new no row is looked for in the run, so leave id_column out.")
    given = Settings(
        time_column=old.columns.time,
        id_column=id_column,
        bin_size=bin_size,
        date_format=date_format,
        missing=missing,
    )
    settings = replace(
        given,
        date_format=date_format or old.asked["date_format"],
        decimal=old.asked["decimal"],
        missing=[*old.asked["missing"], *given.missing],
    )
    with ExitStack() as stack:
        if target:
            earlier = stack.enter_context(claimed_for_run(target, overwrite))
            names = [*outputs.own_files(found.tables), "changes.csv"]
            inputs = [Path(source).expanduser()] if is_path(source) else []
            folder.spare_inputs(target, [*earlier.files, *names], inputs)
            folder.refuse_others(target, names, earlier.files)
        form = file_form(old, source, options) | {"leave_out": [target] if target else []}
        export = read_export(old, source, text_column, settings, embeddings, all_new, **form)
        name, later, fitted = source_name(source), export.run, found.model
        if export.texts:
            say(f"Adding {len(export.texts):,} rows to the run's {len(old.documents):,}.")
        tell(say, export.notes)
        if export.texts:
            loaded = fitted.load(old, model=model, tokenizer=tokenizer, embeddings=export.embeddings)
            later, fitted = _grown(export, loaded, name)
        if len(export.codes):
            later = later.with_codes(with_codes(later, export.codes, None, overwrite=True)[0])

        heading = f"Update {len(later.origin.updates)}" if export.texts else "Revised"
        notes = [note.with_fact(f"{heading}: {note.fact}") for note in export.notes]
        size, said = (bin_size, []) if bin_size else _bin_size(found, later)
        asked = {
            "bin_size": size,
            "missing": settings.missing,
            "id_column": id_column or old.asked["id_column"],
        }
        later = replace(
            later,
            origin=replace(later.origin, asked=old.asked | asked, notes=old.origin.notes + notes + said),
        )
        config = f"{found.config}# Then updated with {name or 'a table'!a}.\n"
        edits = found.tables.edits
        del found, old, export  # the old run is nearly as large as the new
        plan = plan_of(later)
        result = Results(Tables(_described(later, plan, say), edits, plan), fitted, config)
        tell(say, said + cautions(result.tables))
        if target:
            say("Writing the report")
            write_run(result, target, earlier, say)
    return result


def _grown(export: Export, model: Any, name: str) -> tuple[Run, Any]:
    """The run with the new rows, words and topics; and its model. `name` is that of the export."""
    old, documents = export.run, export.rows.documents
    counted = ~documents["placeholder"].to_numpy()
    grown, first_tags, topics = extended(model, old, export.texts, export.embeddings, counted)
    tags = placed_alike(old, first_tags, counted)
    documents = documents.assign(known_words=tags.known_words, placed=tags.placed)
    rows = joined_rows(old.rows, replace(export.rows, documents=documents))
    words = replace(old.words, vocabulary=grown.vocabulary_)
    origin = replace(old.origin, updates=[*old.origin.updates, name], plain_changes=False)
    run = replace(old, origin=origin, rows=rows, tags=joined_tags(old.tags, tags), words=words, topics=topics)
    run.tones = joined_tones(old, tags, documents["text"])
    if old.codes.coder and not len(export.codes):
        coding = NewCodes(old)(tags, export.texts, documents.get("guess"))
        run.codes = joined_codes(old.codes, stored_coding(coding, Codes()))
    return run, FittedModel(grown)


def _described(run: Run, plan: Plan, say: Say) -> Run:
    """With names for the new topics, and the themes of all the rows."""
    from lightning_topics.jobs.fitting.assembly import fit_themes, labelled

    themes = fit_themes(run.tags.shares[plan.used], plan, run.asked["seed"], say)[0]
    return labelled(replace(run, themes=themes), plan)


def _bin_size(found: Results, later: Run) -> tuple[str | None, list[Note]]:
    """The run's own, so that its periods keep their figures, until there would be too many of them."""
    bins, groups = found.tables.plan.bins, later.documents.get("group")
    if bins is None:
        return found.run.asked["bin_size"], []
    periods = len(bin_dates(later.documents["date"], bins.size).labels)
    series = 1 + (0 if groups is None else min(groups.nunique(), 50))
    most = _MOST_COMPARED_PERIODS if found.run.asked["within_periods"] else _MOST_PERIODS
    if periods <= max(most, len(bins.labels)) and periods * series * later.num_topics <= MAX_TREND_CELLS:
        return bins.size, []
    return None, [Note(f"Periods of a {bins.size} would now number {periods:,}, so longer ones are used.")]
