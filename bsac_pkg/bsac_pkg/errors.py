"""The errors that bsac_pkg raises, and the wording they share."""

from pydantic import ValidationError


class BsacError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(BsacError, ValueError):
    """A file, name or setting is wrong. The message says which, and how to mend it."""


class WriteError(BsacError, OSError):
    """A file could not be written. What it held before is still there."""


class NonFiniteError(BsacError, ArithmeticError):
    """A NaN or an infinity turned up. Nothing that holds it has been saved."""


def first_problem(error: ValidationError) -> str:
    """One line with the key that failed, the reason and what was found there."""
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    if isinstance(problem["input"], str | int | float | None) and key:
        message += f" (found {problem['input']!r})"
    return f"{key}: {message}" if key else message
