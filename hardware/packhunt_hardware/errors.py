"""What can go wrong. Each message says what was found, then what to do."""

import math
from numbers import Real


class HardwareError(Exception):
    """A device cannot be used."""


class SettingError(HardwareError, ValueError):
    """An argument that no device could make right."""


class PortError(HardwareError):
    """The port cannot be opened, or has gone."""


class NoReplyError(HardwareError):
    """A reply did not come, or came damaged. The next one may be sound."""


def check_positive(*, optional: bool = False, **settings: float | None) -> None:
    """Refuse any setting that is not a finite number above zero, or None if `optional`."""
    for name, value in settings.items():
        if not (optional if value is None else isinstance(value, Real) and 0 < value < math.inf):
            raise SettingError(f"{name} is {value!r}; give a finite number above 0")
