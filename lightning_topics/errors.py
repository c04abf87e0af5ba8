"""The error that marks a user's mistake."""


class InputError(ValueError):
    """A file, an argument or a call that the user can mend. Any other exception is a bug of the package."""
