"""The breaches of the safety promise, from the truth alone."""

import math

from packhunt.messages import Incident
from packhunt.readings import Floats
from packhunt.scenario.pursuit import PursuitScenario

# A push bounces, and is still one contact.
APART_S = 2.0


class Tally:
    def __init__(self, scenario: PursuitScenario) -> None:
        self.contacts = 0
        self._names, self._floor = [robot.name for robot in scenario.robots], scenario.arena.floor
        self._touched_s: dict[tuple[int, int], float] = {}
        self._walls = len(scenario.arena.walls())
        self._flat: set[int] = set()
        self._outside: set[int] = set()
        self._new: list[Incident] = []

    def on_touching(self, pairs: set[tuple[int, int]], now_s: float) -> None:
        """Each is a robot, then another, or minus the number of a wall or an obstacle."""
        for robot, other in sorted(pairs):
            other = -1 if 0 < -other <= self._walls else other  # A map's wall is many boxes.
            if now_s - self._touched_s.get((robot, other), -math.inf) > APART_S:
                thing = "a wall" if -other <= self._walls else f"obstacle {-other - self._walls}"
                name = self._names[other] if other >= 0 else thing
                self.contacts += 1
                self._new.append(Incident("contact", now_s, self._names[robot], name))
            self._touched_s[robot, other] = now_s

    def on_state(self, poses: Floats, charges: Floats, now_s: float) -> None:
        flat = set() if charges.all() else set((charges == 0).nonzero()[0].tolist())
        rows = enumerate(poses.tolist()) if len(self._floor.fence) else ()
        outside = {robot for robot, (x_m, y_m, _) in rows if self._floor.is_outside_fence(x_m, y_m)}
        self._new += [Incident("stranded", now_s, self._names[r]) for r in flat - self._flat]
        self._new += [Incident("fence", now_s, self._names[r]) for r in outside - self._outside]
        self._flat, self._outside = self._flat | flat, outside

    def take(self) -> tuple[Incident, ...]:
        new, self._new = tuple(self._new), []
        return new
