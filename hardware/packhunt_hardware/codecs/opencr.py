"""The control table of a TurtleBot3's OpenCR board, as its ROS 2 firmware lays it out."""

import math
from typing import NamedTuple

from packhunt_hardware.codecs import protocol2, x_series
from packhunt_hardware.codecs.protocol2 import Item

ID = 200
MODEL_NUMBER = 0x5000
SPEED_UNIT_RADPS = x_series.SPEED_UNIT_RADPS  # The board passes on what its X servos say.
UNITS_PER_MPS = 1263.632956882
"""The board multiplies each wheel's speed by this, and drops the fraction, for its servo's goal."""
STEP = 0.01
"""Of a command, in m/s and in rad/s."""
BEND_COST = 3.0
"""How much worse it is to leave the curve than to lose the same speed along it."""

ROBOT = Item(2, "I")
HEARTBEAT = Item(19, "B")
TORQUE = Item(149, "B")
VELOCITY = Item(150, "i16xi")
STATE = Item(14, "B13x2B12xI82x4i4x2B")


class State(NamedTuple):
    debug_mode: int
    bumper_1: int
    bumper_2: int
    centivolts: int
    left_speed: int
    right_speed: int
    left_ticks: int
    right_ticks: int
    motors_found: int
    torque: int


def drive(speed_mps: float, turn_radps: float) -> bytes:
    return protocol2.write(ID, VELOCITY, round(speed_mps / STEP), round(turn_radps / STEP))


def top_mps(limit_units: int) -> float:
    """The fastest wheel whose goal is within this limit, with room for the board's rounding."""
    return (limit_units + 0.99) / UNITS_PER_MPS


def fit(
    speed_mps: float, turn_radps: float, track_m: float, limit_mps: float
) -> tuple[float, float]:
    """Round a command that is within the wheels' limit to whole steps that are too.

    A servo refuses a goal over its limit and keeps its last speed, so one step too many matters.
    """
    # In steps. A wheel goes at the speed plus or minus `arm_m` times the turn.
    speed, turn, limit = abs(speed_mps) / STEP, abs(turn_radps) / STEP, limit_mps / STEP
    arm_m = track_m / 2

    def nearest_to_curve(whole_speed: int) -> tuple[int, int]:
        on_curve = turn * whole_speed / speed if whole_speed else turn
        return whole_speed, min(round(on_curve), math.floor((limit - whole_speed) / arm_m))

    def cost(steps: tuple[int, int]) -> float:
        along = speed * (steps[0] - speed) + arm_m**2 * turn * (steps[1] - turn)
        across = arm_m * (speed * steps[1] - turn * steps[0])
        return abs(along) + BEND_COST * abs(across)

    steps = round(speed), round(turn)
    if steps[0] + arm_m * steps[1] > limit:
        speeds = math.floor(speed), min(math.ceil(speed), math.floor(limit))
        steps = min(map(nearest_to_curve, speeds), key=cost)
    return math.copysign(steps[0] * STEP, speed_mps), math.copysign(steps[1] * STEP, turn_radps)
