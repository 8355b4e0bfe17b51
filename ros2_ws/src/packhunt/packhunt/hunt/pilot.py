"""What predator and prey share: goal in, a wanted command out."""

import math

from packhunt.hunt.learning import Learner
from packhunt.hunt.steering import Steering
from packhunt.messages import Goal
from packhunt.readings import STOP, Point, Twist
from packhunt.scenario.pursuit import PursuitScenario, Robot

APPROACH_GAIN_PER_S = 1.5
Course = tuple[Point, float]
"""A velocity over the floor in m/s, and how many metres it is meant to hold for."""


class Pilot:
    learner: Learner | None = None

    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        self.arena, self.speed_limit_mps = scenario.arena, scenario.speed_limit_mps(robot)
        self._steering = Steering(scenario, robot)

    def on_goal(self, goal: Goal) -> Twist:
        if goal.task in ("hunt", "flee"):
            velocity_mps, distance_m = self.course(goal)
            return self._steering.twist(velocity_mps, distance_m, goal)
        self.rest()
        if goal.task == "wait":
            return STOP
        return self._steering.twist(*self.approach(goal.target_m, goal), goal)

    def course(self, goal: Goal) -> Course:
        """While it hunts or flees."""
        return (0.0, 0.0), 0.0

    def rest(self) -> None:
        """Called while it does neither."""

    def approach(self, goal_m: Point, goal: Goal) -> Course:
        """Close on a point that moves with the goal' target."""
        dx_m, dy_m = goal_m[0] - goal.pose.x_m, goal_m[1] - goal.pose.y_m
        distance_m = math.hypot(dx_m, dy_m)
        gain_per_s, most_mps = APPROACH_GAIN_PER_S, 2 * self.speed_limit_mps
        if gain_per_s * distance_m > most_mps:
            gain_per_s = most_mps / distance_m
        along_x, along_y = goal.target_mps
        return (along_x + gain_per_s * dx_m, along_y + gain_per_s * dy_m), distance_m
