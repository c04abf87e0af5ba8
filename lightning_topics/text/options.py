"""How texts become words: the one declaration for the DataModules, the text tensors and `explore`.

It imports no library, so that a command's help can read it at once.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from lightning_topics.text.rules import AUTO, RULES

if TYPE_CHECKING:
    from lightning_topics.text.words.learning import WordLearner

Words = Sequence[str | int | Path] | str | Path
Init = TypeVar("Init", bound=Callable[..., None])


def option(default: Any, value: str | None, description: str) -> Any:
    """A field with its flag's placeholder: N or X for a number, "" for a switch, and None for no flag."""
    return field(default=default, metadata={"value": value, "help": description})


@dataclass(frozen=True)
class TextOptions:
    language: str | Sequence[str] | None = option(
        (AUTO,), "CODE", "of the stop words and lemmas, such as de; give several, or none; by default found"
    )
    stop_words: Words = option((), "WORD", "more words or phrases to drop, or files of them")
    keep_words: Words = option((), "WORD", "words or phrases that no filter may drop, or files of them")
    phrases: bool | Sequence[str | bool | Path] | str | Path = option(
        False, "", "learn phrases, such as 'new york'; a list or a file gives your own"
    )
    numbers: bool = option(False, "", "count numbers as words")
    emoji: bool = option(False, "", "count emoji as words")
    lemmatize: bool = option(False, "", "replace each word by its lemma; needs the lemmas extra")
    keep_boilerplate: bool = option(False, "", "count footers, greetings and quoted mail")
    max_words: int | None = option(20_000, "N", "the size of the vocabulary")
    min_df: int | None = option(None, "N", "the fewest texts that must hold a word; by default from 1 to 5")
    max_df: float | None = option(
        None, "X", "the largest part of the texts that may hold a word; by default usually 0.5"
    )
    min_count: int = option(1, "N", "the fewest times that a word must occur in all")
    tokenizer: Callable[[str], list[str]] | None = option(
        None, None, "any function from a text to its words; the lists of words still apply"
    )
    rules: int = option(RULES, None, "the version of the built-in tokenizer's rules")

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """From those of `values` that are text options."""
        return cls(**{field.name: values[field.name] for field in fields(cls) if field.name in values})

    def arguments(self) -> dict[str, Any]:
        """For a `TextDataModule`."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def learner(self) -> "WordLearner":
        from lightning_topics.text.words.learning import WordLearner

        return WordLearner(self.arguments())


def takes_text_options(**defaults: Any) -> Callable[[Init], Init]:
    """Give a constructor each text option as a keyword, which the command line then offers as a flag.

    Its body finds them, checked, in `self.options`. `defaults` replace those of `TextOptions`.
    """

    def decorate(init: Init) -> Init:
        declared = {field.name: field for field in fields(TextOptions)}

        @wraps(init)
        def with_options(self: Any, *args: Any, **kwargs: Any) -> None:
            given = {name: kwargs.pop(name) for name in declared if name in kwargs}
            self.options = TextOptions(**defaults | given)
            _ = self.options.learner
            init(self, *args, **kwargs)

        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=defaults.get(name, one.default),
                annotation=one.type,
            )
            for name, one in declared.items()
        ]
        parameters = sorted([*inspect.signature(init).parameters.values(), *added], key=lambda one: one.kind)
        vars(with_options)["__signature__"] = inspect.Signature(parameters)
        lines = (f"    {name}: {one.metadata['help']}." for name, one in declared.items())
        with_options.__doc__ = "How texts become words.\n\nArgs:\n" + "\n".join(lines)
        return cast(Init, with_options)

    return decorate
