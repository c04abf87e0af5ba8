"""Computing a value once, and again only after something that it read has changed."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

_Arguments = ParamSpec("_Arguments")
_Owner = TypeVar("_Owner", bound="Memo")
_Value = TypeVar("_Value")


class Memo:
    """Holds named inputs, and each `derived` value with the inputs that it read, directly or not."""

    def __init__(self) -> None:
        self._inputs: dict[str, Any] = {}
        self._values: dict[Hashable, tuple[Any, set[str]]] = {}
        self._readers: list[set[str]] = [set()]

    def __copy__(self) -> Self:
        """It starts with all that is computed, and then goes its own way."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _inputs={**self._inputs}, _values={**self._values}, _readers=[set()])
        return other

    def learn_from(self, other: Self) -> None:
        """Take the values that a copy has computed from inputs which are still the same."""
        same = {name for name, value in self._inputs.items() if other._inputs[name] is value}
        self._values = {key: kept for key, kept in other._values.items() if kept[1] <= same} | self._values

    def _read(self, name: str) -> Any:
        self._readers[-1].add(name)
        return self._inputs[name]

    def _set(self, **inputs: Any) -> None:
        changed = {name for name, value in inputs.items() if self._inputs.get(name) is not value}
        self._values = {key: kept for key, kept in self._values.items() if not kept[1] & changed}
        self._inputs |= inputs

    def _once(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        if key not in self._values:
            self._readers.append(set())
            try:
                self._values[key] = compute(), self._readers[-1]
            finally:
                self._readers.pop()
        value, read = self._values[key]
        self._readers[-1] |= read
        return value


def derived(
    compute: Callable[Concatenate[_Owner, _Arguments], _Value],
) -> Callable[Concatenate[_Owner, _Arguments], _Value]:
    """For a function of a `Memo` and of hashable arguments. Callers must not change what it returns."""

    @wraps(compute)
    def remembered(owner: _Owner, /, *given: _Arguments.args, **named: _Arguments.kwargs) -> _Value:
        key = compute.__module__, compute.__qualname__, given, *named.items()
        return owner._once(key, lambda: compute(owner, *given, **named))

    return remembered
