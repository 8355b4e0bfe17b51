"""Where today's predators and supervisors would act differently from those in a recording."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from packhunt.bags.manifest import RECORD_NAME, Manifest
from packhunt.bags.reader import Bag
from packhunt.bags.replay_robot import ReplayedRobot
from packhunt.bags.replay_turns import Turn, Turns
from packhunt.core.errors import InputError
from packhunt.description import RobotType
from packhunt.readings import CONTROL_PERIOD_S, Twist
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.pursuit import PursuitScenario

Aspect = Literal["need", "task", "wanted", "sent"]
"""From cause to effect: the ruling need, the claim, the pilot's command and the motors'."""

# A supervisor had heard things before the recorder did, and today's has to catch up.
WARM_UP_S = 1.0
# Commands are the same while neither wheel differs by this share of its top speed.
TOLERANCE = 0.1
# A message can reach the recorder and a robot on either side of a tick, which is no difference.
LEAST_TICKS = 4
BRIDGED_S = 0.5
MOST_KEPT, MOST_PRINTED = 200, 12


@dataclass
class Difference:
    robot: str
    aspect: Aspect
    """The earliest in the chain that differed as it began."""
    start_s: float
    end_s: float
    """From the bag's first message."""
    recorded: str
    today: str
    ticks: int = 0

    def __str__(self) -> str:
        return (
            f"{self.start_s:7.2f} to {self.end_s:.2f} s  {self.robot} ({self.aspect})\n"
            f"        recorded: {self.recorded}\n        today:    {self.today}"
        )


@dataclass
class Tally:
    ticks: int = 0
    differing_ticks: int = 0
    differences: int = 0
    """Stretches of `LEAST_TICKS` or more."""


@dataclass
class Replay:
    scenario: str
    robots: dict[str, Tally]
    differences: list[Difference] = field(default_factory=list)
    """The longest, in the order of time."""
    problems: list[str] = field(default_factory=list)
    partial: bool = False

    def __str__(self) -> str:
        count = sum(tally.differences for tally in self.robots.values())
        lines = [f"Replayed through {self.scenario}. Lasting differences: {count or 'none'}."]
        lines += [f"Partial: {problem}" for problem in self.problems]
        lines += [
            f"  {name}: {tally.differing_ticks} of {tally.ticks} ticks differ"
            for name, tally in self.robots.items()
        ]
        if count > MOST_PRINTED:
            lines.append(f"The {MOST_PRINTED} longest:")
        return "\n".join([*lines, *map(str, _longest(self.differences, MOST_PRINTED))])


def replay(bag_path: str | Path, scenario_name: str | Path) -> Replay:
    """Raises InputError unless the bag holds a hunt by the scenario's robots."""
    bag = Bag(bag_path)
    run = Run.of(scenario=str(scenario_name), backend=manifest_of(bag).backend)
    scenario = load_checked(run)
    if not isinstance(scenario, PursuitScenario):
        raise InputError(f"--replay: {scenario_name} has no predators; give a pursuit scenario")
    recorded = [robot.name for robot in manifest_of(bag).setting.robots]
    if sorted(recorded) != sorted(robot.name for robot in scenario.robots):
        raise InputError(
            f"--replay: {bag.path} holds {', '.join(recorded)}; give a scenario with those robots"
        )
    robots = [robot for robot in scenario.robots if robot.presence != "tracked"]
    fleet, seed = scenario.fleet(run.timing), manifest_of(bag).seed
    replayed = {robot.name: ReplayedRobot(scenario, fleet, robot, seed) for robot in robots}
    comparisons = {robot.name: _Comparison(robot.body) for robot in robots}
    result = Replay(run.scenario, {name: c.tally for name, c in comparisons.items()})
    origin_s = next((message.time_ns * 1e-9 for message in bag.messages()), 0.0)
    for turn in (turns := Turns(bag, scenario, robots, run.timing.clocks_agree)):
        today = replayed[turn.report.name].take(turn)
        result.differences += comparisons[turn.report.name].add(turn, today, origin_s)
        if len(result.differences) > 2 * MOST_KEPT:
            result.differences = _longest(result.differences, MOST_KEPT)
    result.differences += [found for c in comparisons.values() for found in c.end_stretch()]
    result.differences = _longest(result.differences, MOST_KEPT)
    if not any(tally.ticks for tally in result.robots.values()):
        raise InputError(f"--replay: {bag.path} ends before any robot has acted")
    result.problems = list(bag.contents.problems)
    if turns.undecodable:
        result.problems.append(f"{turns.undecodable} messages could not be decoded")
    if turns.misplaced:
        result.problems.append("the recorder fell behind, and differences there may be its own")
    result.partial = bool(result.problems)
    return result


def manifest_of(bag: Bag) -> Manifest:
    """Raises InputError unless the bag is our own recording of a hunt."""
    if (record := bag.contents.metadata.get(RECORD_NAME)) is None:
        raise InputError(f"{bag.path} does not say how it was made; record with `--record`")
    try:
        manifest = Manifest.from_record(record)
    except ValueError:
        raise InputError(f"{bag.path}: its manifest is damaged, or of a later release") from None
    if manifest.setting.kind != "pursuit":
        raise InputError(f"{bag.path} holds no hunt, but a {manifest.setting.kind} run")
    return manifest


class _Comparison:
    """Gathers one robot's differing ticks into stretches."""

    def __init__(self, body: RobotType) -> None:
        self.tally, self._body = Tally(), body
        self._first_s: float | None = None
        self._stretch: Difference | None = None

    def add(self, recorded: Turn, today: Turn, origin_s: float) -> Iterator[Difference]:
        time_s = round(recorded.logged_s - origin_s, 3)
        self._first_s = time_s if self._first_s is None else self._first_s
        if time_s - self._first_s < WARM_UP_S:
            return
        self.tally.ticks += 1
        if self._stretch and time_s - self._stretch.end_s > BRIDGED_S:
            yield from self.end_stretch()
        if aspect := self._aspect(recorded, today):
            self.tally.differing_ticks += 1
            words = _words(recorded), _words(today)
            stretch = self._stretch or Difference(today.report.name, aspect, time_s, 0.0, *words)
            stretch.end_s, stretch.ticks = round(time_s + CONTROL_PERIOD_S, 3), stretch.ticks + 1
            self._stretch = stretch

    def end_stretch(self) -> Iterator[Difference]:
        stretch, self._stretch = self._stretch, None
        if stretch and stretch.ticks >= LEAST_TICKS:
            self.tally.differences += 1
            yield stretch

    def _aspect(self, recorded: Turn, today: Turn) -> Aspect | None:
        then, now = recorded.report, today.report
        if (then.ruling, then.state) != (now.ruling, now.state):
            return "need"
        if (then.intent, then.claim) != (now.intent, now.claim):
            return "task"
        if self._differ(recorded.wanted, today.wanted):
            return "wanted"
        return "sent" if self._differ(recorded.sent, today.sent) else None

    def _differ(self, one: Twist | None, other: Twist | None) -> bool:
        if one is None or other is None:
            return False
        body, gap = self._body, Twist(one[0] - other[0], one[1] - other[1])
        share = abs(gap.speed_mps) / body.top_speed_mps + abs(gap.turn_radps) / body.top_turn_radps
        return share > TOLERANCE


def _words(turn: Turn) -> str:
    ruling = "" if turn.report.ruling == "none" else f"[{turn.report.ruling}] "
    commands = [
        f"; {verb} {command.speed_mps:.2f} m/s, {command.turn_radps:.2f} rad/s"
        for verb, command in (("wants", turn.wanted), ("sends", turn.sent))
        if command is not None
    ]
    return ruling + turn.report.reason + "".join(commands)


def _longest(differences: list[Difference], count: int) -> list[Difference]:
    longest = heapq.nlargest(count, differences, key=lambda difference: difference.ticks)
    return sorted(longest, key=lambda difference: difference.start_s)
