"""The ways in which an evaluation ends without a value."""


class NoValueError(ArithmeticError):
    """The instance gives a term no value that can be relied on."""


class UndefinedError(NoValueError):
    """The term is certainly undefined here, like the inverse of a singular matrix."""


class OutsideError(UndefinedError):
    """There is no such entry, or a condition excludes this place of the indices."""


class UnsureError(NoValueError):
    """The term may be defined, but exact arithmetic cannot settle it."""


class NoLimitError(UnsureError):
    """A limit certainly does not exist, so a claim about it fails. The message says what happens instead."""


class WorkLimitError(NoValueError):
    """The work would pass the limit that the message names."""
