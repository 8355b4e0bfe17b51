"""The two classical guidance laws, as baselines. They learn nothing and ignore their side."""

import math

from packhunt.hunt.pilot import Pilot
from packhunt.hunt.steering import Course
from packhunt.messages import Goal
from packhunt.readings import Point


class PurePursuit(Pilot):
    """Head for where the prey is."""

    def course(self, goal: Goal) -> Course:
        dx_m, dy_m = goal.target_m[0] - goal.pose.x_m, goal.target_m[1] - goal.pose.y_m
        way_rad = math.atan2(dy_m, dx_m)
        way_rad += self.lead_rad(way_rad, goal.target_mps)
        speed_mps = self.speed_limit_mps
        # It means to end a cell from the prey, where the side points lie, not to drive through it.
        distance_m = max(0.0, math.hypot(dx_m, dy_m) - self.arena.cell_m)
        return (speed_mps * math.cos(way_rad), speed_mps * math.sin(way_rad)), distance_m

    def lead_rad(self, bearing_rad: float, prey_mps: Point) -> float:
        return 0.0


class ConstantBearing(PurePursuit):
    """Head for where the prey will be, by matching its speed across the line of sight."""

    def lead_rad(self, bearing_rad: float, prey_mps: Point) -> float:
        across_mps = prey_mps[1] * math.cos(bearing_rad) - prey_mps[0] * math.sin(bearing_rad)
        sine = across_mps / self.speed_limit_mps
        return math.asin(sine) if abs(sine) <= 1 else 0.0
