"""What a fitted topic model remembers of its training data."""

from dataclasses import dataclass
from typing import Any

from lightning_topics.text.coding import Column


@dataclass(frozen=True)
class Schema:
    """`dataclasses.asdict` turns all of it into builtins, which a checkpoint can hold."""

    vocabulary: list[str]
    tokenizer: dict[str, Any] | None  # a `Tokenizer`'s settings; None for the user's own
    text_column: str
    num_documents: int  # training documents that have a known word
    columns: list[Column]  # the label, then prior covariates, then topic covariates

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Schema":
        plain = {name: value for name, value in stored.items() if name != "columns"}
        plain["tokenizer"] = plain["tokenizer"] and {"rules": 1} | plain["tokenizer"]
        return cls(**plain, columns=[Column(**column) for column in stored["columns"]])
