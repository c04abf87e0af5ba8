"""What a fitted topic model remembers of its training data."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Schema:
    """All of it is builtins, so that a checkpoint can hold it."""

    vocabulary: list[str]
    tokenizer: dict[str, Any] | None  # a `Tokenizer`'s settings; None for the user's own
    text_column: str
    num_documents: int  # training documents that have a known word
