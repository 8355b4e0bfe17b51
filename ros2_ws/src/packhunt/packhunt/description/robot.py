"""A robot type. Places are from the middle of its axle or its trunk: x forward, y left, z up."""

import math
from dataclasses import dataclass
from functools import cached_property

from packhunt.description.extras import Kind, LidarModel
from packhunt.description.legged import LeggedDescription
from packhunt.description.links import Frames
from packhunt.description.tree import Mass, Solid
from packhunt.readings import Floats, Twist

ALL_ROUND_RAD = math.radians(350)


@dataclass(frozen=True, eq=False)
class Lidar:
    link: str
    offset_m: tuple[float, ...]
    rotation: Floats
    """It lies level, but may face any way or hang upside down."""
    beams: int
    rate_hz: float
    min_m: float
    max_m: float
    noise_m: float
    arc_rad: float = math.tau
    """About its own x axis."""
    model: LidarModel | None = None
    """Whose driver's ways the simulator follows."""

    @property
    def sees_all_round(self) -> bool:
        return self.arc_rad > ALL_ROUND_RAD

    @property
    def blind_m(self) -> float:
        """How far from the robot's middle a thing can be too near to see."""
        return self.min_m + math.hypot(*self.offset_m[:2])

    @cached_property
    def facing_rad(self) -> float:
        return math.atan2(self.rotation[1, 0], self.rotation[0, 0])

    @cached_property
    def sweep(self) -> float:
        """1, or -1 where it hangs upside down and so sweeps the other way."""
        return math.copysign(1.0, self.rotation[2, 2])


@dataclass(frozen=True, eq=False)
class RobotType:
    solids: list[Solid]
    mass: Mass
    wheel_radius_m: float
    track_m: float
    """Of the two-wheeled base that turns alike."""
    wheel_limit_radps: float
    response_s: float
    """The time constant with which the base follows a new speed."""
    braking_mps2: float
    radius_m: float
    """Of the circle about the middle of the axle that holds the whole robot."""
    lidar: Lidar | None
    capacity_wh: float
    idle_w: float
    drive_w: float
    """On top of `idle_w`, with both wheels at top speed and no load."""
    frames: Frames
    gauge: tuple[float, float] | None = None
    """The `percentage` that its maker's ROS driver gives when it is empty and when it is full.
    None if it does not measure its battery."""
    drive: Kind = "differential"
    wheel_joints: tuple[str, ...] = ()
    wheels_m: tuple[tuple[float, ...], ...] = ()
    """These two go left and right by turns, from the front."""
    ramps: tuple[float, float] = (math.inf, math.inf)
    """How fast its controller lets the speed and the turn change, in m/s2 and rad/s2."""
    wheel_limit_nm: float = 0.0
    ticks_per_turn: float | None = None
    speed_step_mps: float = 0.0
    """The base rounds each wheel's speed to about this."""
    legs: LeggedDescription | None = None
    """With these, the wheels above are only a way to put its limits on speed and turning."""
    turn_limit_radps: float = math.inf
    forward_error_mps: float = 0.0
    sideways_error_mps: float = 0.0
    """How far a gait strays from its command."""

    @cached_property
    def top_speed_mps(self) -> float:
        return self.wheel_limit_radps * self.wheel_radius_m

    @cached_property
    def top_turn_radps(self) -> float:
        return min(2 * self.top_speed_mps / self.track_m, self.turn_limit_radps)

    @cached_property
    def digest(self) -> list[float]:
        """What its teammates count on."""
        lidar_m = self.lidar.offset_m[2] if self.lidar else 0.0
        counted = self.radius_m, self.height_m, lidar_m, self.top_speed_mps, self.capacity_wh
        return [round(float(value), 3) for value in counted]

    @cached_property
    def height_m(self) -> float:
        return self.wheel_radius_m + max(s.depth_m + 2 * float(s.frame[2, 3]) for s in self.solids)

    @cached_property
    def turn_lag_s(self) -> float:
        """For how long a turn goes on, in effect, once it is no longer wanted."""
        return self.response_s + self.top_turn_radps / (2 * self.ramps[1])

    def ramped(self, was: Twist, wanted: Twist, step_s: float) -> Twist:
        steps = zip(was, wanted, self.ramps, strict=True)
        return Twist(*(a + max(-most * step_s, min(b - a, most * step_s)) for a, b, most in steps))

    def wheel_speeds_radps(self, twist: Twist) -> tuple[float, float]:
        """Left and right."""
        turn_mps = twist.turn_radps * self.track_m / 2
        return (
            (twist.speed_mps - turn_mps) / self.wheel_radius_m,
            (twist.speed_mps + turn_mps) / self.wheel_radius_m,
        )

    def twist(self, left_radps: float, right_radps: float) -> Twist:
        left_mps, right_mps = left_radps * self.wheel_radius_m, right_radps * self.wheel_radius_m
        return Twist((left_mps + right_mps) / 2, (right_mps - left_mps) / self.track_m)
