"""The error that marks a user's mistake."""


class InputError(ValueError):
    """A file, an argument or a call that the user can mend. Any other exception is a bug of the package."""


def refuse_idle(given: dict[str, bool], when: str) -> None:
    """Raise for the first of these arguments that was given, since none can have an effect `when`."""
    for name in (name for name in given if given[name]):
        raise InputError(f"`{name}` has no effect {when}. Leave it out.")
