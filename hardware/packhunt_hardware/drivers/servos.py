"""Dynamixel X servos on one bus, driven by torque in current mode."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from packhunt_hardware.codecs import protocol2, x_series
from packhunt_hardware.codecs.protocol2 import Item, Reply
from packhunt_hardware.drivers.driver import Driver
from packhunt_hardware.errors import HardwareError, NoReplyError, SettingError, check_positive
from packhunt_hardware.port import Port

DEFAULT_RATE_HZ = 50.0
MIN_RATE_HZ = 10.0
"""Any slower, and the servos' watchdog would trip between cycles."""
WATCHDOG_S = 0.2
REPLY_TIMEOUT_S = 0.04
"""On top of the time on the wire."""
REPLY_DELAY_S = 0.0005
"""Each servo's, as it leaves the factory."""
USB_TURNAROUND_S = 0.001
SETUP_TRIES = 3

_WATCHDOG_UNITS = round(WATCHDOG_S / x_series.WATCHDOG_UNIT_S)


@dataclass(frozen=True)
class Joint:
    id: int
    direction: int = 1
    """-1 if the joint's angle grows as the servo's falls."""
    zero_rad: float = 0.0
    """The servo's own angle when the joint is at zero."""

    def __post_init__(self) -> None:
        if not isinstance(self.id, int) or not 0 <= self.id <= protocol2.MAX_ID:
            raise SettingError(f"servo id is {self.id!r}; give 0 to {protocol2.MAX_ID}")
        if self.direction not in (1, -1):
            raise SettingError(f"servo {self.id}'s direction is {self.direction!r}; give 1 or -1")
        if not math.isfinite(self.zero_rad):
            raise SettingError(f"servo {self.id}'s zero_rad is {self.zero_rad}; give an angle")


class ServoReading(NamedTuple):
    names: tuple[str, ...]
    positions_rad: tuple[float, ...]
    speeds_radps: tuple[float, ...]
    efforts_nm: tuple[float, ...]
    """From the measured current."""
    battery_v: float
    """The lowest at any servo."""


def cycle_s(servos: int, baud: int) -> float:
    """How long the bus is busy in each cycle: all goals, all motion, and one check."""
    ids = range(servos)
    traffic = (
        protocol2.sync_write(dict.fromkeys(ids, 0), x_series.GOAL_CURRENT)
        + protocol2.sync_read(ids, x_series.MOTION)
        + servos * protocol2.status(0, 0, bytes(x_series.MOTION.size))
        + protocol2.sync_read([0], x_series.DECIVOLTS)
        + protocol2.status(0, 0, bytes(x_series.DECIVOLTS.size))
    )
    return 10 * len(traffic) / baud + (servos + 1) * REPLY_DELAY_S + 2 * USB_TURNAROUND_S


def _checked_rate_hz(rate_hz: float | None, servos: int, baud: int) -> float:
    check_positive(rate_hz=rate_hz, optional=True)
    if baud not in x_series.BAUDS:
        raise SettingError(f"baud is {baud!r}; give one of {', '.join(map(str, x_series.BAUDS))}")
    most_hz = math.floor(1 / cycle_s(servos, baud))
    if rate_hz is None:
        rate_hz = max(min(DEFAULT_RATE_HZ, most_hz), MIN_RATE_HZ)
    if rate_hz < MIN_RATE_HZ:
        raise SettingError(f"rate_hz is {rate_hz:g}; give at least {MIN_RATE_HZ:g}")
    if rate_hz > most_hz:
        raise SettingError(
            f"a bus of {servos} at {baud} baud carries {most_hz} Hz, not {rate_hz:g}; "
            "raise the servos' baud rate with DYNAMIXEL Wizard, or lower rate_hz"
        )
    return rate_hz


class Servos(Driver[Mapping[str, float], ServoReading]):
    own_timeout_s = WATCHDOG_S

    # It knows neither the ids nor the rate, so it tells all servos, at the rate the driver left.
    _HALT = protocol2.FILLER + protocol2.write(protocol2.BROADCAST, x_series.GOAL_CURRENT, 0)
    _HALT_BAUD = None
    _PATIENCE_S = 0.1

    def __init__(
        self,
        port: str,
        joints: Mapping[str, Joint],
        baud: int = 57600,
        on_reading: Callable[[ServoReading], None] | None = None,
        *,
        rate_hz: float | None = None,
        command_timeout_s: float = 0.1,
    ) -> None:
        """With no `rate_hz`, it runs at 50 Hz or as fast as the bus allows."""
        self.joints = dict(joints)
        self._names = {joint.id: name for name, joint in self.joints.items()}
        self._ids = list(self._names)
        if not self._ids or len(self._ids) < len(self.joints):
            ids = [joint.id for joint in self.joints.values()]
            raise SettingError(f"the servo ids are {ids}; give one or more, each once")
        rate_hz = _checked_rate_hz(rate_hz, len(self._ids), baud)
        super().__init__(port, baud, rate_hz, command_timeout_s, on_reading)
        self._reply_timeout_s = cycle_s(len(self._ids), baud) + REPLY_TIMEOUT_S
        self._models: dict[int, x_series.Model] = {}
        self._positions_rad = dict.fromkeys(self._ids, 0.0)

    def command(self, efforts_nm: Mapping[str, float]) -> None:
        """Push like this, for `command_timeout_s` at most. Joints left out get no torque."""
        if unknown := efforts_nm.keys() - self.joints.keys():
            self._want(None)
            raise SettingError(f"no joint is called {min(unknown)!r}; use {', '.join(self.joints)}")
        efforts_nm = {name: float(effort_nm) for name, effort_nm in efforts_nm.items()}
        self._want(efforts_nm if all(map(math.isfinite, efforts_nm.values())) else None)

    def _identify(self, port: Port) -> str:
        found = {id: self._ping(port, id) for id in self._ids}
        self._models = {
            id: x_series.MODELS[reply.values[0]]
            for id, reply in found.items()
            if reply and reply.values[0] in x_series.MODELS
        }
        if self._models:
            # Even pings feed the watchdog, which would keep a dead driver's last torque alive.
            port.write(protocol2.sync_write(dict.fromkeys(self._models, 0), x_series.GOAL_CURRENT))
        for id, reply in found.items():
            if reply is None:
                raise self._silent(id)
            number, firmware = reply.values
            if number not in x_series.MODELS:
                known = " or ".join(model.name for model in x_series.MODELS.values())
                raise HardwareError(
                    f"{self._label(id)} is model {number}, whose torque is not known; use {known}"
                )
            if firmware < x_series.FIRST_FIRMWARE_WITH_WATCHDOG:
                raise HardwareError(
                    f"{self._label(id)} has firmware {firmware}, which lacks the bus watchdog; "
                    "update it with DYNAMIXEL Wizard"
                )
        return "Dynamixel " + ", ".join(f"{self._models[id].name} (id {id})" for id in self._ids)

    def _ping(self, port: Port, id: int) -> Reply | None:
        pieces = port.ask(protocol2.ping(id), cycle_s(1, self.baud) + REPLY_TIMEOUT_S)
        return protocol2.replies(pieces, [id], protocol2.PING_REPLY).get(id)

    def _prepare(self, port: Port) -> None:
        self._set(port, x_series.REPLY_LEVEL, x_series.REPLY_TO_ALL)
        self._set(port, x_series.TORQUE, 0)
        # The mode is in EEPROM, which wears.
        if set(self._get(port, x_series.MODE).values()) != {x_series.CURRENT_MODE}:
            self._set(port, x_series.MODE, x_series.CURRENT_MODE)
        # A change of mode sets the goal to the limit, and a tripped watchdog refuses a new goal.
        self._set(port, x_series.WATCHDOG, 0)
        self._set(port, x_series.GOAL_CURRENT, 0)
        self._limits = self._get(port, x_series.CURRENT_LIMIT)
        self._decivolts = self._get(port, x_series.DECIVOLTS)
        self._set(port, x_series.WATCHDOG, _WATCHDOG_UNITS)
        self._set(port, x_series.TORQUE, 1)
        self._checks = itertools.cycle(
            itertools.product(self._ids, (x_series.WATCHDOG, x_series.TORQUE, x_series.DECIVOLTS))
        )

    def _exchange(
        self, port: Port, command: Mapping[str, float] | None
    ) -> tuple[ServoReading, str]:
        goals = {id: self._goal(id, (command or {}).get(self._names[id], 0.0)) for id in self._ids}
        request = protocol2.sync_write(goals, x_series.GOAL_CURRENT)
        motion = self._read(port, self._ids, x_series.MOTION, before=request)
        self._check_one(port)
        positions, speeds, efforts = zip(
            *(self._joint_state(id, *motion[id]) for id in self._ids), strict=True
        )
        battery_v = min(self._decivolts.values()) / 10
        return ServoReading(tuple(self.joints), positions, speeds, efforts, battery_v), ""

    def _goal(self, id: int, effort_nm: float) -> int:
        units = self.joints[self._names[id]].direction * effort_nm / self._models[id].unit_nm
        return round(min(max(units, -self._limits[id]), self._limits[id]))

    def _joint_state(
        self, id: int, current: int, speed: int, ticks: int
    ) -> tuple[float, float, float]:
        joint = self.joints[self._names[id]]
        angle_rad = joint.direction * (ticks * x_series.TICK_RAD - joint.zero_rad)
        # A servo forgets its whole turns when it restarts: take the turn nearest the last angle.
        turns = round((self._positions_rad[id] - angle_rad) / math.tau)
        self._positions_rad[id] = angle_rad + turns * math.tau
        return (
            self._positions_rad[id],
            joint.direction * speed * x_series.SPEED_UNIT_RADPS,
            joint.direction * current * self._models[id].unit_nm,
        )

    def _check_one(self, port: Port) -> None:
        """Goals are never acknowledged, so look at one servo's switches in each cycle."""
        id, item = next(self._checks)
        (value,) = self._read(port, [id], item)[id]
        if item == x_series.DECIVOLTS:
            self._decivolts[id] = value
        elif value != (1 if item == x_series.TORQUE else _WATCHDOG_UNITS):
            raise HardwareError(
                f"{self._label(id)} has stopped by itself, after a pause or a loss of power; "
                "if that recurs, check the supply and the computer's load"
            )

    def _stop(self, port: Port) -> None:
        zeros = dict.fromkeys(self._ids, 0)
        port.write(
            protocol2.sync_write(zeros, x_series.GOAL_CURRENT)
            + protocol2.sync_write(zeros, x_series.TORQUE)
            + protocol2.FILLER
        )

    def _set(self, port: Port, item: Item, value: int) -> None:
        request = protocol2.sync_write(dict.fromkeys(self._ids, value), item)
        for id, found in self._get(port, item, before=request).items():
            if found != value:
                raise HardwareError(
                    f"{self._label(id)} keeps {found} at address {item.address}, not {value}; "
                    "switch its power off and on"
                )

    def _get(self, port: Port, item: Item, before: bytes = b"") -> dict[int, int]:
        found = self._read(port, self._ids, item, before, SETUP_TRIES)
        return {id: value for id, (value,) in found.items()}

    def _read(
        self, port: Port, ids: Sequence[int], item: Item, before: bytes = b"", tries: int = 1
    ) -> dict[int, tuple[int, ...]]:
        for _ in range(tries):
            found = self._ask(port, ids, item, before)
            for id, reply in found.items():
                if reply.alert:
                    raise self._alarmed(port, id)
            if len(found) == len(ids):
                return {id: reply.values for id, reply in found.items()}
        # Servos answer in turn, so those after a silent one are silent too.
        raise self._silent(next(id for id in ids if id not in found))

    def _ask(
        self, port: Port, ids: Sequence[int], item: Item, before: bytes = b""
    ) -> dict[int, Reply]:
        pieces = port.ask(before + protocol2.sync_read(ids, item), self._reply_timeout_s)
        return protocol2.replies(pieces, ids, item)

    def _alarmed(self, port: Port, id: int) -> HardwareError:
        reply = self._ask(port, [id], x_series.HARDWARE_ERROR).get(id)
        bits = reply.values[0] if reply else 0
        causes = [cause for bit, cause in x_series.HARDWARE_ERRORS.items() if bits >> bit & 1]
        return HardwareError(
            f"{self._label(id)} reports a fault ({', '.join(causes) or 'cause unknown'}); "
            "remove the cause, then switch its power off and on"
        )

    def _silent(self, id: int) -> NoReplyError:
        return NoReplyError(
            f"{self._label(id)} does not answer at {self.baud} baud; "
            "check its power, cable, id and baud rate"
        )

    def _label(self, id: int) -> str:
        return f"servo {id} ({self._names[id]})"
