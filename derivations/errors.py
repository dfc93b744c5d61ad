"""The error that users are meant to see."""


class InputError(ValueError):
    """The input cannot be used, and the message says why."""
