"""From the team's reports to a race."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from packhunt.core.compiled import bound
from packhunt.core.messages import Report
from packhunt.hunt.race import Race, locate
from packhunt.scenario.pursuit import PursuitScenario


class Races:
    def __init__(self, scenario: PursuitScenario) -> None:
        self._scenario = scenario
        self._bodies = {
            robot.name: (scenario.speed_limit_mps(robot), robot.body.radius_m)
            for robot in scenario.robots
        }
        self._races: dict[int, Race] = {}
        self._calls: dict[tuple[object, int], Callable[..., Any]] = {}
        self.race = self._of_size(1)

    def enter(self, prey: Report, hunters: Sequence[Report]) -> Race:
        self.race = race = self._of_size(len(hunters) + 1)
        for row, report in enumerate((prey, *hunters)):
            assert report.pose is not None
            (x_m, y_m, yaw_rad), speed_mps = report.pose, report.twist.speed_mps
            velocity_mps = speed_mps * math.cos(yaw_rad), speed_mps * math.sin(yaw_rad)
            race.robots[row] = x_m, y_m, *velocity_mps, *self._bodies[report.name]
        self.call(locate)
        return race

    def call(self, function: Callable[..., Any], *more: object) -> Any:
        """A compiled function of the race that was last entered."""
        if (key := (function, len(self.race.nodes))) not in self._calls:
            self._calls[key] = bound(function, self.race)
        return self._calls[key](*more)

    def _of_size(self, robots: int) -> Race:
        if robots not in self._races:
            self._races[robots] = Race.on(self._scenario, robots)
        return self._races[robots]
