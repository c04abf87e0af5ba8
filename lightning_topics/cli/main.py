"""The command's entry point: it picks the subcommand, and turns bad input into one message."""

import logging
import sys
import warnings
from collections.abc import Sequence

from lightning.pytorch.utilities.exceptions import MisconfigurationException
from lightning.pytorch.utilities.warnings import PossibleUserWarning

from lightning_topics.cli.trainer import TopicsCLI


def main(args: Sequence[str] | None = None) -> None:
    """Run `lightning-topics` with these arguments, or with the command line's."""
    args = sys.argv[1:] if args is None else list(args)
    # Lightning's hints on loader workers, logging intervals and its cloud do not apply to these models.
    logging.getLogger("lightning.pytorch.utilities.rank_zero").addFilter(_is_news)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PossibleUserWarning)
            warnings.filterwarnings("ignore", "LightningCLI's args parameter|.*LeafSpec")
            TopicsCLI(args)
    except (ValueError, OSError, FloatingPointError, MisconfigurationException) as error:
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(1) from None


def _is_news(record: logging.LogRecord) -> bool:
    return not any(mark in record.getMessage() for mark in ("Tip:", "TPU available", "to estimate number of"))
