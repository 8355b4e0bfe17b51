"""From a scenario's wiring to a running serial driver."""

from collections.abc import Callable

from packhunt.core.errors import InputError
from packhunt.legs.controller import load_policy
from packhunt.legs.gait import PERIOD_S
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.pursuit import Robot
from packhunt_hardware import BASES, Base, BaseReading, Geometry, Joint, ServoReading, Servos


def open_base(robot: Robot, on_reading: Callable[[BaseReading], None] | None = None) -> Base:
    body, wiring = robot.body, robot.hardware
    geometry = Geometry(
        body.wheel_radius_m, body.track_m, body.ticks_per_turn, body.wheel_limit_radps
    )
    base = BASES[str(wiring.driver)](str(wiring.port), geometry, on_reading)
    base.start()
    return base


def open_servos(
    robot: JointsScenario | Robot, on_reading: Callable[[ServoReading], None] | None = None
) -> Servos:
    wiring = robot.hardware
    if isinstance(robot, JointsScenario):
        wired, rate_hz = list(wiring.servos), load_policy(robot).interface.control_rate_hz
    else:  # A torque goes out with the next exchange, and a gait allows only 15 ms for that.
        wired, rate_hz = robot.servos, 2 / PERIOD_S
    joints = {s.joint: Joint(s.id, s.direction, s.zero_rad) for s in wired}
    try:
        servos = Servos(str(wiring.port), joints, wiring.baud, on_reading, rate_hz=rate_hz)
    except ValueError as error:
        raise InputError(f"hardware.baud: {error}") from None
    servos.start()
    return servos
