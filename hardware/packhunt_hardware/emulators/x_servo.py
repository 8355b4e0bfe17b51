"""One Dynamixel X servo's control table, after the e-Manual. Only current mode makes torque."""

import math
from typing import NamedTuple

from packhunt_hardware.emulators.bodies import Shafts
from packhunt_hardware.odometry import wrapped

BAUDS = (9600, 57600, 115200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000)
OUT_OF_RANGE, TOO_SHORT, BEYOND_LIMIT, NO_ACCESS = 4, 5, 6, 7


class Model(NamedTuple):
    number: int
    firmware: int
    volts: float
    stall_nm: float
    stall_a: float
    free_rpm: float
    unit_a: float
    current_limit: int
    """0 for a model with no current control."""
    top_baud: int = BAUDS[-1]
    shutdown: int = 52
    """The faults that turn its torque off, as it leaves the factory."""


MODELS = {
    "XM430-W350": Model(1020, 45, 12.0, 4.1, 2.3, 46, 0.00269, 1193),
    "XL330-M288": Model(1200, 46, 5.0, 0.52, 1.47, 103, 0.001, 1750, 4_000_000, 53),
    "XL430-W250": Model(1060, 45, 11.1, 1.4, 1.3, 57, 0.0, 0),
}

ID, BAUD, MODE, PWM_LIMIT, CURRENT_LIMIT, SHUTDOWN = 7, 8, 11, 36, 38, 63
TORQUE, REPLY_LEVEL, HARDWARE_ERROR, WATCHDOG = 64, 68, 70, 98
GOAL_PWM, GOAL_CURRENT, GOAL_VELOCITY, GOAL_POSITION = 100, 102, 104, 116
CURRENT, VELOCITY, POSITION, DECIVOLTS = 126, 128, 132, 144
TABLE_BYTES = 147

_ANY = range(-(2**31), 2**31)


class _Entry(NamedTuple):
    size: int
    default: int = 0
    allowed: range | tuple[int, ...] = _ANY
    """Empty for an entry that is read-only."""


_ENTRIES = {
    0: _Entry(2, allowed=()),
    6: _Entry(1, allowed=()),
    ID: _Entry(1, 1, range(253)),
    BAUD: _Entry(1, 1, range(8)),
    9: _Entry(1, 250, range(255)),
    10: _Entry(1),
    MODE: _Entry(1, 3, (0, 1, 3, 4, 5, 16)),
    31: _Entry(1, 80, range(101)),
    32: _Entry(2, 160),
    34: _Entry(2, 95),
    PWM_LIMIT: _Entry(2, 885, range(886)),
    CURRENT_LIMIT: _Entry(2),
    SHUTDOWN: _Entry(1),
    TORQUE: _Entry(1, 0, range(2)),
    65: _Entry(1, 0, range(2)),
    REPLY_LEVEL: _Entry(1, 2, range(3)),
    HARDWARE_ERROR: _Entry(1, allowed=()),
    WATCHDOG: _Entry(1, 0, range(128)),
    GOAL_PWM: _Entry(2),
    GOAL_CURRENT: _Entry(2),
    **dict.fromkeys((GOAL_VELOCITY, 108, 112, GOAL_POSITION), _Entry(4)),
    **dict.fromkeys((CURRENT, DECIVOLTS), _Entry(2, allowed=())),
    **dict.fromkeys((VELOCITY, POSITION), _Entry(4, allowed=())),
    146: _Entry(1, 30, ()),
}
_GOALS = (GOAL_PWM, GOAL_CURRENT, GOAL_VELOCITY, GOAL_POSITION)
_LIMITS = {GOAL_PWM: PWM_LIMIT, GOAL_CURRENT: CURRENT_LIMIT}


class Servo:
    def __init__(self, model: Model, id: int, baud: int, body: Shafts, index: int) -> None:
        self._model, self._body, self._index = model, body, index
        self.table = {address: entry.default for address, entry in _ENTRIES.items()}
        """Values by address."""
        self.table |= {0: model.number, 6: model.firmware, ID: id, BAUD: BAUDS.index(baud)}
        self.table |= {CURRENT_LIMIT: model.current_limit, SHUTDOWN: model.shutdown}
        self.reboot()

    def reboot(self) -> None:
        self.table |= {at: entry.default for at, entry in _ENTRIES.items() if at >= TORQUE}
        self.table[DECIVOLTS] = round(self._model.volts * 10)
        self._reset_goals()
        self._fold_position()
        self._push()

    def fail(self, bits: int) -> None:
        """Have a hardware fault: 1 voltage, 4 heat, 8 encoder, 16 electrical, 32 overload."""
        self.table[HARDWARE_ERROR] |= bits
        self._push()

    def watch_bus(self, quiet_s: float) -> None:
        if self.table[TORQUE] and 0 < self.table[WATCHDOG] * 0.02 < quiet_s:
            self.table[WATCHDOG], self.table[GOAL_CURRENT] = -1, 0
            self._push()

    def read(self, start: int, size: int) -> tuple[int, bytes]:
        """The error number, and the data."""
        if start + size > TABLE_BYTES:
            return NO_ACCESS, b""
        position_rad, speed_radps = self._body.state(self._index)
        self.table[VELOCITY] = round(speed_radps * 60 / math.tau / 0.229)
        self.table[POSITION] = round(position_rad / math.tau * 4096) - self._forgotten_ticks
        image = bytearray(TABLE_BYTES)
        for at, (length, _, _) in _ENTRIES.items():
            if start - length < at < start + size:
                image[at : at + length] = (self.table[at] % 256**length).to_bytes(length, "little")
        return 0, bytes(image[start : start + size])

    def write(self, address: int, data: bytes) -> int:
        """The error number. A write with any error changes nothing."""
        changes: dict[int, int] = {}
        while data or not changes:
            if address not in _ENTRIES:
                return NO_ACCESS
            size = _ENTRIES[address].size
            if len(data) < size:
                return TOO_SHORT
            value = int.from_bytes(data[:size], "little")
            changes[address] = wrapped(value, 8 * size) if address in _GOALS else value
            if error := self._refusal(address, changes[address]):
                return error
            address, data = address + size, data[size:]
        self.table |= changes
        if MODE in changes:
            self._reset_goals()
        if self.table[MODE] == 3 and (MODE in changes or changes.get(TORQUE)):
            self._fold_position()
        self._push()
        return 0

    def _refusal(self, address: int, value: int) -> int:
        allowed, most = _ENTRIES[address].allowed, self._model.current_limit
        absent = not most and address in (CURRENT_LIMIT, GOAL_CURRENT)
        if absent or not allowed or (address < TORQUE and self.table[TORQUE]):
            return NO_ACCESS
        if (
            value not in allowed
            or (address in _GOALS and self.table[WATCHDOG] < 0)
            or (address == MODE and value in (0, 5) and not most)
            or (address == CURRENT_LIMIT and value > most)
            or (address == BAUD and BAUDS[value] > self._model.top_baud)
        ):
            return OUT_OF_RANGE
        if address in _LIMITS and abs(value) > self.table[_LIMITS[address]]:
            return BEYOND_LIMIT
        return 0

    def _reset_goals(self) -> None:
        self.table[GOAL_CURRENT] = self.table[CURRENT_LIMIT]
        self.table[GOAL_PWM] = self.table[PWM_LIMIT]

    def _fold_position(self) -> None:
        position_rad, _ = self._body.state(self._index)
        self._forgotten_ticks = round(position_rad / math.tau * 4096) // 4096 * 4096

    def _push(self) -> None:
        table, model = self.table, self._model
        if table[HARDWARE_ERROR] & table[SHUTDOWN]:
            table[TORQUE] = 0
        table[CURRENT] = table[GOAL_CURRENT] if table[TORQUE] and table[MODE] == 0 else 0
        self.torque_nm = table[CURRENT] * model.unit_a * model.stall_nm / model.stall_a
        self._body.push(self._index, self.torque_nm)
