"""The command's entry point: it picks the subcommand, and turns bad input into one message."""

import atexit
import gc
import io
import logging
import os
import sys
import threading
import warnings
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

from lightning_topics import __version__
from lightning_topics.errors import InputError

# For each: its line in the help, and the module in cli/ that has `NAME_command`. LightningCLI runs the rest.
_SUBCOMMANDS = {
    "explore": ("from a table of texts to a report on its topics", "explore"),
    "edit": ("shape its topics and code its texts, in the browser", "edit"),
    "report": ("rebuild that report after editing topics, or with people's codes", "explore"),
    "sample": ("draw random rows for a person to code", "sample"),
    "apply": ("tag the rows of a new file with a run's topics", "apply"),
    "name": ("ask a language model for the names of a run's topics", "name"),
    "update": ("add new rows to a run, and find what is new in them", "update"),
    "fit": ("train a model, from a recipe or from flags", None),
    "validate": ("score a checkpoint on the validation documents", None),
    "test": ("score a checkpoint on the test documents", None),
    "predict": ("write each document's shares of the topics", None),
    "compare": ("fit and score several models over seeds, from one YAML", "compare"),
    "ranks": ("advise on the ranks for a tensor, from held-out error and agreement", "ranks"),
}
_WITH_OWN_TRAINER = ("compare", "ranks")
_FOR_ANALYSTS = ("explore", "edit", "report", "apply", "update")


def main(args: Sequence[str] | None = None) -> None:
    """Run `lightning-topics` with these arguments, or with the command line's."""
    done = threading.Event()
    if args is None:
        # This is no caller's process, so it may be tuned. Otherwise the garbage collector spends seconds on
        # the objects that torch's import makes, and again at exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        if sys.argv[1:] and sys.argv[1] in _FOR_ANALYSTS:
            _hide_from_torchmetrics("matplotlib", "transformers")
            atexit.register(_leave_at_once, done)  # it runs after those that the job registers
    args = sys.argv[1:] if args is None else list(args)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a word that the console lacks must not fail a run
    traceback = "--traceback" in args
    args = [argument for argument in args if argument != "--traceback"]
    # LightningCLI also takes a config file before its subcommand.
    if not (args and args[0].startswith(("-c", "--config", "--print_config"))):
        _parser().parse_args(args[:1])
    # Lightning's hints on loader workers, logging intervals and its cloud do not apply to these models.
    logging.getLogger("lightning.pytorch.utilities.rank_zero").addFilter(_is_news)
    try:
        _dispatch(args)
    except (Exception, KeyboardInterrupt) as error:
        if traceback or (ending := _ending(error)) is None:
            raise
        print(ending[0], file=sys.stderr)
        raise SystemExit(ending[1]) from None
    done.set()


def _leave_at_once(done: threading.Event) -> None:
    """A job that is done has closed its files, and taking torch apart would cost another second."""
    if done.is_set():
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(0)


def _hide_from_torchmetrics(*packages: str) -> None:
    """torchmetrics imports these wherever it finds them, for plots and metrics that no job here uses.

    That takes seconds. Only its test for them is changed, so they can still be imported.
    """
    from lightning_utilities.core.imports import RequirementCache

    is_met = RequirementCache.__bool__
    RequirementCache.__bool__ = lambda self: not str(self.requirement).startswith(packages) and is_met(self)  # type: ignore[method-assign]


def _ending(error: BaseException) -> tuple[str, int] | None:
    """The last line and the exit status for an error that the user can mend. Any other is a bug."""
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted.", 130
    if isinstance(error, BrokenPipeError):
        return "Stopped, as the output was closed.", 141
    # Two errors are known by name, since `explore` checks its input without importing torch.
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return "error: Out of memory. Lower max_words, num_topics or batch_size.", 1
    if isinstance(error, OSError) and error.filename and not error.filename2:
        return f"error: {error.filename}: {error.strerror}.", 1
    if (
        isinstance(error, InputError | OSError | FloatingPointError)
        or type(error).__name__ == "MisconfigurationException"
    ):
        return f"error: {error}", 1
    return None


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "lightning-topics",
        description="Fit topic models, and use them.",
        epilog="`lightning-topics SUBCOMMAND --help` lists a subcommand's flags.",
    )
    parser.add_argument(
        "--traceback", action="store_true", help="with any subcommand: show where an error arose"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subcommands = parser.add_subparsers(title="subcommands", metavar="SUBCOMMAND", required=True)
    for name, (description, _) in _SUBCOMMANDS.items():
        subcommands.add_parser(name, help=description)
    return parser


def _dispatch(args: list[str]) -> None:
    """Imports only the chosen subcommand, so that help and a mistake do not wait for torch."""
    _, module = _SUBCOMMANDS.get(args[0], ("", None))
    with _quiet_trainer(args[0]) if module is None or args[0] in _WITH_OWN_TRAINER else nullcontext():
        if module is None:
            from lightning_topics.cli.trainer import TopicsCLI

            TopicsCLI(args)
        else:
            getattr(import_module(f"lightning_topics.cli.{module}"), f"{args[0]}_command")(args[1:])


@contextmanager
def _quiet_trainer(subcommand: str) -> Iterator[None]:
    from lightning.pytorch.utilities.warnings import PossibleUserWarning

    from lightning_topics.training import usual_interrupts

    with warnings.catch_warnings(), usual_interrupts():
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", "LightningCLI's args parameter|.*LeafSpec")
        if subcommand != "fit":  # it concerns only which checkpoints a resumed run keeps
            warnings.filterwarnings("ignore", "The dirpath has changed")
        yield


def _is_news(record: logging.LogRecord) -> bool:
    marks = ("Tip:", "TPU available", "to estimate number of", "Detected KeyboardInterrupt")
    return not any(mark in record.getMessage() for mark in marks)
