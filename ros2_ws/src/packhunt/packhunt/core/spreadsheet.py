"""Users' text in a CSV file."""

import re
from typing import Any

# Text that starts as a formula does, unless it is a plain number.
_FORMULA = re.compile(r"(?![+-]?\d*\.?\d+(e[+-]?\d+)?$)\s*[=+\-@]")


def inert(value: Any) -> Any:
    """The value, such that a spreadsheet shows it and does not run it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
