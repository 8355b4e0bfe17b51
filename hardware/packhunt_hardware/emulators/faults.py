"""Trouble to switch on between an emulator and its host, at any time."""

import math
import random
from dataclasses import dataclass, field

from packhunt_hardware.errors import SettingError


@dataclass(slots=True)
class Faults:
    drop: float = 0.0
    """The chance that each byte from the device is lost."""
    insert: float = 0.0
    """The chance that a random byte comes before it."""
    flip: float = 0.0
    """The chance that one of its bits is flipped."""
    both_ways: bool = False
    """Those three befall the host's bytes too."""
    bunch_s: float = 0.0
    """Bytes are held back, and come in bursts this far apart, each split at a random byte."""
    silent: bool = False
    """The device obeys, but nothing that it says arrives."""
    deaf: bool = False
    """Nothing that the host says arrives."""
    boot_s: float = 0.0
    """The device is deaf for this long after the port is opened."""
    silent_ids: set[int] = field(default_factory=set)
    """Servos that obey but do not answer."""
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def __setattr__(self, name: str, value: object) -> None:
        most = {"drop": 1, "insert": 1, "flip": 1, "bunch_s": 60, "boot_s": math.inf}.get(name)
        if most and not (isinstance(value, int | float) and 0 <= value <= most):
            raise SettingError(f"the fault {name} is {value!r}; give a number from 0 to {most}")
        object.__setattr__(self, name, value)

    def damage(self, data: bytes) -> bytes:
        if not (self.drop or self.insert or self.flip):
            return data
        damaged = bytearray()
        for byte in data:
            if self.rng.random() < self.insert:
                damaged.append(self.rng.randrange(256))
            if self.rng.random() < self.flip:
                byte ^= 1 << self.rng.randrange(8)
            if self.rng.random() >= self.drop:
                damaged.append(byte)
        return bytes(damaged)
