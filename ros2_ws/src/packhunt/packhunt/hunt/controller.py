"""A robot that any policy from outside controls. It sits behind the supervisor like ours."""

import logging
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from falcon_pkg.grid import DIRECTIONS
from packhunt.core.compiled import bound
from packhunt.hunt.capture import FourSides
from packhunt.hunt.pilot import Pilot
from packhunt.messages import Goal
from packhunt.readings import STOP, Point, Twist
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.rays import RAYS

Observation = NDArray[np.float32]
Policy = Callable[[Observation], ArrayLike]

TICKS_PER_ACTION = 4
OBSERVED_MATES = 3
OBSERVATION_SIZE = 13 + 2 * OBSERVED_MATES


class PolicyController(Pilot):
    """The policy drives while the robot hunts. Errands, as to a dock, stay with our steering."""

    def __init__(
        self,
        scenario: PursuitScenario,
        robot: Robot,
        policy: Policy | None,
        sideless: bool = False,
        lidar: bool = False,
    ) -> None:
        super().__init__(scenario, robot)
        self._task, self._rays = "flee" if robot.role == "prey" else "hunt", RAYS * lidar
        self._sideless: Callable[..., None] | None = None
        if sideless or lidar or robot.role == "prey" or not isinstance(scenario.rule, FourSides):
            from packhunt.hunt.observation import observe

            self._sideless = bound(observe, scenario.ground.routes.roadmap.clearance)
        self.goal = Goal(0.0)
        self._policy, self._body, self._name = policy, robot.body, robot.name
        self._wanted, self._ticks, self._complaint = STOP, 0, ""
        if policy:  # Shows a fault before anything moves, and warms whatever the policy compiles.
            self.take(policy(self.observe()))
        self.rest()

    def rest(self) -> None:
        self._wanted, self._ticks = STOP, -1  # In a hunt's first tick it has yet to hear its pack.

    def on_goal(self, goal: Goal) -> Twist:
        self.goal = goal
        if goal.task != self._task:
            return super().on_goal(goal)
        wanted = self._wanted  # An action holds from the next tick, as in the environment.
        if self._policy and self._ticks % TICKS_PER_ACTION == 0:
            self._ask(self._policy)
        self._ticks += 1
        return wanted

    def take(self, action: ArrayLike) -> None:
        """Speed and turn, each a share of the robot's most. NaN has the supervisor stop it."""
        shares = np.asarray(action, float)
        if shares.shape != (2,):
            raise ValueError(f"an action is two numbers, speed and turn, not shape {shares.shape}")
        speed, turn = np.where(np.isinf(shares), np.nan, shares).clip(-1, 1).tolist()
        self._wanted = Twist(speed * self.speed_limit_mps, turn * self._body.top_turn_radps)

    def observe(self) -> Observation:
        """Forward and left of the robot. All zeros while it does not hunt."""
        goal, arena = self.goal, self.arena
        if goal.task != self._task:
            return np.zeros(OBSERVATION_SIZE + self._rays, np.float32)
        if self._sideless:
            return self._without_side(self._sideless)
        x_m, y_m, yaw_rad = goal.pose
        cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)

        def turned(x: float, y: float) -> Point:
            return cos * x + sin * y, cos * y - sin * x

        def seen(point_m: Point) -> Point:
            return turned((point_m[0] - x_m) / arena.cell_m, (point_m[1] - y_m) / arena.cell_m)

        prey, outwards = seen(goal.target_m), turned(*DIRECTIONS[goal.side])
        mates = sorted(map(seen, goal.predators_m), key=lambda mate: math.hypot(*mate))
        mates = (mates + [(0.0, 0.0)] * OBSERVED_MATES)[:OBSERVED_MATES]
        margins = arena.field.edge_distances(*arena.in_cells(goal.target_m))
        return np.array(
            [
                1.0,
                *(prey[0] + outwards[0], prey[1] + outwards[1]),
                *prey,
                *turned(*(part / self.speed_limit_mps for part in goal.target_mps)),
                *(part for mate in mates for part in mate),
                *(margins[(goal.side + turn) % 4] for turn in range(4)),
                *seen(_nearest_m(goal)),
            ],
            np.float32,
        )

    def _without_side(self, observe: Callable[..., None]) -> Observation:
        goal, seen = self.goal, np.ones(OBSERVATION_SIZE + self._rays, np.float32)
        (x_m, y_m, yaw_rad), others_m = goal.pose, np.array(goal.predators_m, float).reshape(-1, 2)
        prey_m = goal.target_m if goal.task == "hunt" else (math.nan, math.nan)
        share = tuple(part_mps / self.speed_limit_mps for part_mps in goal.target_mps)
        heading = math.cos(yaw_rad), math.sin(yaw_rad)
        observe(seen, others_m, (x_m, y_m), heading, prey_m, share, goal.via_m or prey_m)
        if self._rays and len(goal.rays) == RAYS:
            seen[OBSERVATION_SIZE:] = goal.rays
        return seen

    def _ask(self, policy: Policy) -> None:
        try:
            self.take(policy(self.observe()))
        except Exception as error:  # Not ours, so anything may go wrong; the robot just stops.
            self._wanted = Twist(math.nan, math.nan)
            if (complaint := repr(error)) != self._complaint:
                self._complaint = complaint
                logging.getLogger(__name__).error("%s's policy failed: %s", self._name, complaint)


def _nearest_m(goal: Goal) -> Point:
    """Of the robots and lidar returns in range. With none, the robot's own place."""
    here_m = goal.pose[:2]
    return min(
        (thing[:2] for thing in goal.nearby.tolist()),
        key=lambda m: math.dist(m, here_m),
        default=here_m,
    )
