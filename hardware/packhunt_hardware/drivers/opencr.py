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
TORQUE_SETTLES_S = 0.1
"""The table echoes a write to the torque switch until the board next asks the motors."""


class Robot(NamedTuple):
    name: str
    track_m: float
    max_rpm: float


ROBOTS = {
    1: Robot("Burger", 0.160, 61),
    2: Robot("Waffle", 0.287, 77),
    3: Robot("Waffle with arm", 0.287, 77),
}


class OpenCR(Base):
    own_timeout_s = 0.5

    _BAUD = _HALT_BAUD = 1_000_000
    # No heartbeat is in it, so the board's own timeout runs on as a second guard.
    _HALT = protocol2.FILLER + opencr.drive(0.0, 0.0)

    _beat = 0
    _torque_asked_s = -math.inf

    def _identify(self, port: Port) -> str:
        model, firmware = _ask(port, protocol2.ping(opencr.ID), protocol2.PING_REPLY)
        if model != opencr.MODEL_NUMBER:
            raise HardwareError(
                f"found model {model}, not an OpenCR with TurtleBot3's firmware; check the port"
            )
        (code,) = _ask(port, protocol2.read(opencr.ID, opencr.ROBOT), opencr.ROBOT)
        if code not in ROBOTS:
            raise HardwareError(
                f"found an OpenCR for unknown robot {code}; flash the Burger or Waffle firmware"
            )
        self._robot = ROBOTS[code]
        return f"OpenCR, TurtleBot3 {self._robot.name}, firmware {firmware}"

    def _measures(self) -> tuple[Geometry, float]:
        # With each wheel under this limit, none of the board's own clamps bends the curve.
        return Geometry(0.033, self._robot.track_m, 4096), self._robot.max_rpm * math.tau / 60

    def _drive(self, port: Port, wheels_radps: Pair) -> Sample:
        self._beat = (self._beat + 1) % 256
        # 63 bytes, so one USB packet: the board forgets a request that arrives in two.
        request = (
            protocol2.write(opencr.ID, opencr.HEARTBEAT, self._beat)
            + opencr.drive(*self._geometry.motion(*wheels_radps))
            + protocol2.read(opencr.ID, opencr.STATE)
        )
        state = opencr.State(*_ask(port, request, opencr.STATE))
        battery_v = state.centivolts / 100
        if state.motors_found and not state.torque and battery_v >= EMPTY_V:
            # The motors come back from a power cut with their torque off.
            port.write(opencr.drive(0.0, 0.0) + protocol2.write(opencr.ID, opencr.TORQUE, 1))
            self._torque_asked_s = time.monotonic()
        return Sample(
            (state.left_ticks, state.right_ticks),
            (
                state.left_speed * opencr.SPEED_UNIT_RADPS,
                state.right_speed * opencr.SPEED_UNIT_RADPS,
            ),
            battery_v,
            charge=min(max((battery_v - EMPTY_V) / (FULL_V - EMPTY_V), 0.0), 1.0),
            bumped=bool(state.bumper_1 or state.bumper_2),
            problem=self._problem(state, battery_v),
        )

    def _problem(self, state: opencr.State, battery_v: float) -> str:
        if state.debug_mode:
            return "the board is in debug mode, which turns its timeout off; press its reset button"
        if not state.motors_found:
            return (
                "the board found no motors when it started; "
                "check their cables and the power switch, then press its reset button"
            )
        if not state.torque and battery_v < EMPTY_V:
            return f"the motors are off, with the battery under {EMPTY_V} V; switch on or swap it"
        if time.monotonic() - self._torque_asked_s < TORQUE_SETTLES_S:
            return "the motors' torque is off; check their cables, then switch off and on"
        return ""


def _ask(port: Port, request: bytes, item: Item) -> tuple[int, ...]:
    found = protocol2.replies(port.ask(request, REPLY_TIMEOUT_S), [opencr.ID], item)
    if not found:
        raise NoReplyError(
            "no OpenCR answers; check the port, and that the board has TurtleBot3's ROS 2 firmware"
        )
    return found[opencr.ID].values
