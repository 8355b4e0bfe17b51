"""The faults that a scenario schedules, as each part of one robot meets them."""

import math
import random
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from packhunt.core.inputs import Inputs
from packhunt.messages import Goal, HuntState
from packhunt.readings import Twist, wrap
from packhunt.scenario.faults import Fault, FaultKind
from packhunt.scenario.pursuit import PursuitScenario

RAM_MPS = 10.0
OVER_THE_AIR = ("pose", "/team", "/hunt")


class Faults:
    def __init__(self, scenario: PursuitScenario, robot: str) -> None:
        self.scheduled = [
            f for f in scenario.faults if f.robot in (None, robot) or f.other == robot
        ]
        self.scheduled.sort(key=lambda fault: fault.robot is None)  # Its own come first.
        self.kinds = {fault.kind for fault in self.scheduled}
        self._body = scenario.robot(robot).body
        self._epoch_s = math.inf

    def on_hunt(self, state: HuntState) -> None:
        if state.epoch_s is not None:
            self._epoch_s = state.epoch_s

    def all_active(self, kind: FaultKind, now_s: float) -> list[Fault]:
        if kind not in self.kinds:
            return []
        since_s = now_s - self._epoch_s
        return [f for f in self.scheduled if f.kind == kind and 0 <= since_s - f.at_s < f.lasts_s]

    def active(self, kind: FaultKind, now_s: float, node: str | None = None) -> Fault | None:
        """Where two of a kind overlap, its own or else the first."""
        for fault in self.all_active(kind, now_s):
            if node in (None, fault.node):
                return fault
        return None

    def spoil(self, wanted: Twist, goal: Goal) -> Twist:
        """What a broken policy asks for instead."""
        if not self.scheduled:
            return wanted
        if self.active("nan_policy", goal.time_s):
            return Twist(math.nan, math.nan)
        if swerve := self.active("swerve", goal.time_s):
            body = self._body
            return Twist(swerve.speed * body.top_speed_mps, swerve.turn * body.top_turn_radps)
        if not self.active("ram", goal.time_s):
            return wanted
        x_m, y_m, yaw_rad = goal.pose
        things = [thing[:2] for thing in goal.nearby.tolist()] or [goal.target_m]
        to_x_m, to_y_m = min(things, key=lambda thing: math.dist(thing, (x_m, y_m)))
        return Twist(RAM_MPS, 3 * wrap(math.atan2(to_y_m - y_m, to_x_m - x_m) - yaw_rad))


class Radio:
    """Delays and loses what a robot receives over the air."""

    def __init__(self, faults: Faults, seed: str) -> None:
        self._faults, self._random = faults, random.Random(seed)
        self._link: Fault | None = None
        self._link_s = math.nan
        self._on_the_way: deque[tuple[float, Callable[[Any, float], object], object]] = deque()

    def before(self, inputs: Inputs) -> Inputs:
        """The same inputs, as they are reached through this radio."""
        aired = inputs.keys() & OVER_THE_AIR if "link" in self._faults.kinds else ()
        return inputs | {topic: partial(self._carry, inputs[topic]) for topic in aired}

    def _carry(self, take: Callable[[Any, float], object], message: object, now_s: float) -> None:
        if now_s != self._link_s:
            self._link, self._link_s = self._faults.active("link", now_s), now_s
        link = self._link
        if link is None or self._random.random() >= link.loss:
            if (link and link.delay_s) or self._on_the_way:
                self._on_the_way.append((now_s + (link.delay_s if link else 0), take, message))
            else:
                take(message, now_s)

    def deliver(self, now_s: float) -> None:
        while self._on_the_way and self._on_the_way[0][0] <= now_s + 1e-6:
            _, take, message = self._on_the_way.popleft()
            take(message, now_s)
