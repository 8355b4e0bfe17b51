"""The errors that a user is meant to read."""

COULD_NOT_START = 2
"""A node's exit status."""


class InputError(Exception):
    """Something that the user gave is wrong. The message says what, and how to mend it."""


class RunError(Exception):
    """A run could not go on. The message says what stopped it."""
