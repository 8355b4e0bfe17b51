"""A TurtleBot3, through its OpenCR board."""

import math
import time
from typing import NamedTuple

from packhunt_hardware.codecs import opencr, protocol2
from packhunt_hardware.codecs.protocol2 import Item
from packhunt_hardware.drivers.base import REPLY_TIMEOUT_S, Base, Sample
from packhunt_hardware.errors import HardwareError, NoReplyError
from packhunt_hardware.geometry import Geometry, Pair
from packhunt_hardware.port import Port

EMPTY_V = 11.0
"""Under this the board cuts the motors' power, while its own figure still says 28 %."""
FULL_V = 12.6
ABSENT_V = 5.0
"""Under this the board takes it that there is no battery."""
STALLED_REPLY_S = 1.0
"""Once its motors lose power, the board waits on them and takes one request in 0.5 s."""
TORQUE_SETTLES_S = 0.1
"""The table echoes a write to the torque switch until the board next asks the motors."""


class Robot(NamedTuple):
    name: str
    geometry: Geometry
    """The firmware's, by which it turns a command into wheel speeds."""
    top_mps: float
    """From the servos' Velocity Limit. The board's own clamps are all above it."""


ROBOTS = {
    1: Robot("Burger", Geometry(0.033, 0.160, 4096), opencr.top_mps(265)),
    2: Robot("Waffle", Geometry(0.033, 0.287, 4096), opencr.top_mps(330)),
    3: Robot("Waffle with arm", Geometry(0.033, 0.287, 4096), opencr.top_mps(330)),
}


class OpenCR(Base):
    own_timeout_s = 0.5

    _BAUD = _HALT_BAUD = 1_000_000
    # No heartbeat is in it, so the board's own timeout runs on as a second guard.
    _HALT = protocol2.FILLER + opencr.drive(0.0, 0.0)

    _beat = 0
    _torque_asked_s = -math.inf
    _battery_v = math.nan
    """As last heard on `_battery_port`."""
    _battery_port: Port | None = None

    def _identify(self, port: Port) -> str:
        self._check_battery(port)
        model, firmware = self._ask(port, protocol2.ping(opencr.ID), protocol2.PING_REPLY)
        if model != opencr.MODEL_NUMBER:
            raise HardwareError(
                f"found model {model}, not an OpenCR with TurtleBot3's firmware; check the port"
            )
        (code,) = self._ask(port, protocol2.read(opencr.ID, opencr.ROBOT), opencr.ROBOT)
        if code not in ROBOTS:
            raise HardwareError(
                f"found an OpenCR for unknown robot {code}; flash the Burger or Waffle firmware"
            )
        self._robot = ROBOTS[code]
        return f"OpenCR, TurtleBot3 {self._robot.name}, firmware {firmware}"

    def _check_battery(self, port: Port) -> None:
        """A board that has cut its motors answers too late for `_ask`, so late replies count."""
        if port is not self._battery_port:
            self._battery_port, self._battery_v = port, math.nan
        cut = self._battery_v < EMPTY_V
        port.write(protocol2.read(opencr.ID, opencr.STATE))
        pieces = port.listen(STALLED_REPLY_S if cut else REPLY_TIMEOUT_S)
        if reply := protocol2.replies(pieces, [opencr.ID], opencr.STATE).get(opencr.ID):
            state = opencr.State(*reply.values)
            self._battery_v = state.centivolts / 100
            cut = bool(state.motors_found) and not state.torque and self._battery_v < EMPTY_V
        if cut:
            raise HardwareError(_battery_problem(self._battery_v))

    def _measures(self) -> tuple[Geometry, float]:
        _, nominal, top_mps = self._robot
        return nominal, top_mps / nominal.wheel_radius_m

    def _drive(self, port: Port, wheels_radps: Pair) -> Sample:
        _, nominal, top_mps = self._robot
        motion = opencr.fit(*nominal.motion(*wheels_radps), nominal.track_m, top_mps)
        self._beat = (self._beat + 1) % 256
        # 63 bytes, so one USB packet: the board forgets a request that arrives in two.
        request = (
            protocol2.write(opencr.ID, opencr.HEARTBEAT, self._beat)
            + opencr.drive(*motion)
            + protocol2.read(opencr.ID, opencr.STATE)
        )
        state = opencr.State(*self._ask(port, request, opencr.STATE))
        battery_v = self._battery_v = state.centivolts / 100
        if state.motors_found and not state.torque and battery_v >= EMPTY_V:
            # The motors come back from a power cut with their torque off.
            port.write(opencr.drive(0.0, 0.0) + protocol2.write(opencr.ID, opencr.TORQUE, 1))
            self._torque_asked_s = time.monotonic()
        speeds_radps = (
            state.left_speed * opencr.SPEED_UNIT_RADPS,
            state.right_speed * opencr.SPEED_UNIT_RADPS,
        )
        return Sample(
            (state.left_ticks, state.right_ticks),
            speeds_radps if state.torque else None,  # Motors without power leave their last speed.
            battery_v,
            charge=min(max((battery_v - EMPTY_V) / (FULL_V - EMPTY_V), 0.0), 1.0),
            bumped=bool(state.bumper_1 or state.bumper_2),
            problem=self._problem(state, battery_v),
        )

    def _problem(self, state: opencr.State, battery_v: float) -> str:
        if state.debug_mode:
            return "the board is in debug mode, which turns its timeout off; press its reset button"
        # Before the motors, which the board cannot find without a battery.
        if battery_v < EMPTY_V and not (state.motors_found and state.torque):
            return _battery_problem(battery_v)
        if not state.motors_found:
            return (
                "the board found no motors when it started; "
                "check their cables and the power switch, then press its reset button"
            )
        if time.monotonic() - self._torque_asked_s < TORQUE_SETTLES_S:
            return "the motors' torque is off; check their cables, then switch off and on"
        return ""

    def _ask(self, port: Port, request: bytes, item: Item) -> tuple[int, ...]:
        found = protocol2.replies(port.ask(request, REPLY_TIMEOUT_S), [opencr.ID], item)
        if found:
            return found[opencr.ID].values
        if self._battery_v < EMPTY_V:
            raise NoReplyError(_battery_problem(self._battery_v))
        raise NoReplyError(
            "no OpenCR answers; check the port, and that the board has TurtleBot3's ROS 2 firmware"
        )


def _battery_problem(battery_v: float) -> str:
    if battery_v < ABSENT_V:
        return "the board gets no power from its battery; connect it and switch the board on"
    return (
        f"the battery is at {battery_v:g} V, and under {EMPTY_V:g} V the board cuts its motors; "
        "charge or swap it"
    )
