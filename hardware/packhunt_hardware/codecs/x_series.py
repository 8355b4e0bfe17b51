"""The control table of Dynamixel X servos, and the models whose current unit is known."""

import math
from typing import NamedTuple

from packhunt_hardware.codecs.protocol2 import Item

BAUDS = (9600, 57600, 115200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000)
TICK_RAD = math.tau / 4096
SPEED_UNIT_RADPS = 0.229 * math.tau / 60
WATCHDOG_UNIT_S = 0.02
FIRST_FIRMWARE_WITH_WATCHDOG = 38
CURRENT_MODE = 0
REPLY_TO_ALL = 2
HARDWARE_ERRORS = {
    0: "input voltage",
    2: "overheating",
    3: "encoder",
    4: "electrical",
    5: "overload",
}
"""By their bits in `HARDWARE_ERROR`."""

MODE = Item(11, "B")
CURRENT_LIMIT = Item(38, "H")
TORQUE = Item(64, "B")
REPLY_LEVEL = Item(68, "B")
HARDWARE_ERROR = Item(70, "B")
WATCHDOG = Item(98, "b")
GOAL_CURRENT = Item(102, "h")
MOTION = Item(126, "hii")
"""Current, velocity and position."""
DECIVOLTS = Item(144, "H")


class Model(NamedTuple):
    name: str
    unit_a: float
    nm_per_a: float
    """Stall torque over stall current, from the e-Manual. Friction in the gears is left out."""

    @property
    def unit_nm(self) -> float:
        return self.unit_a * self.nm_per_a


MODELS = {
    1020: Model("XM430-W350", 0.00269, 4.1 / 2.3),
    1200: Model("XL330-M288", 0.001, 0.52 / 1.47),
}
"""By model number."""
