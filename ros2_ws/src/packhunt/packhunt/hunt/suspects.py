"""Things of the prey's size that nobody has seen move. A prey that never stirs looks like a post.

Once the search has long found nothing, the pack closes on each in turn.
"""

import math

from packhunt.readings import Point
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.team.neighbours import Team

PATIENCE = 0.25
"""Of the time allowed."""
SAME_THING_M, MOST_THINGS = 0.2, 200
# One is given up after so long, or so soon after a capture would have been called.
TRIED_S, HELD_S = 90.0, 4.0


class Suspects:
    def __init__(self, scenario: PursuitScenario) -> None:
        self._rule, self._radius_m = scenario.rule, scenario.prey[0].body.radius_m
        self._radii_m = {robot.name: robot.body.radius_m for robot in scenario.predators}
        self._patience_s = PATIENCE * scenario.limit_s
        self._known_m: list[Point] = []
        self._tried, self._until_s = 0, math.inf

    def note(self, standing_m: list[Point]) -> None:
        for at_m in sorted(standing_m)[: MOST_THINGS - len(self._known_m)]:
            if all(math.dist(at_m, known_m) > SAME_THING_M for known_m in self._known_m):
                self._known_m.append(at_m)

    def next_m(self, team: Team, unseen_s: float, now_s: float) -> Point | None:
        if now_s > self._until_s:
            self._tried, self._until_s = self._tried + 1, math.inf
        if unseen_s < self._patience_s or self._tried == len(self._known_m):
            return None
        at_m = self._known_m[self._tried]
        pack = [(report.position_m, self._radii_m[name]) for name, report in team.by_name.items()]
        held = self._rule.is_captured((at_m, self._radius_m), pack)
        self._until_s = min(self._until_s, now_s + (HELD_S if held else TRIED_S))
        return at_m
