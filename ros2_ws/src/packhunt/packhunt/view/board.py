"""The latest that was heard of a run, as the views show it. It is handed a steady time.

Age goes by arrival, since on hardware each sender stamps by a clock of its own.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from packhunt.core.messages import NO_CLAIM, WORK, Report, Shades
from packhunt.hunt.capture import FourSides
from packhunt.messages import HuntState, Score, Truth
from packhunt.readings import Point, Pose, all_finite
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.view.colours import colour_of
from packhunt.view.legs import Legs
from packhunt.view.solids import (
    UPRIGHT,
    Body,
    Quaternion,
    Solid,
    Vector,
    floor_solids,
    robot_solids,
    standing_solids,
)

SILENT_S, BELIEF_S = 1.0, 5.0
MOST_SCORES = 100


@dataclass(frozen=True)
class Stage:
    """What never moves."""

    size_m: Point | None = None
    """Of the field, if there is one."""
    cell_m: float = 1.0
    floor: Sequence[Solid] = ()
    solids: Sequence[Solid] = ()
    corner_m: Point = (0.0, 0.0)


@dataclass
class Figure:
    """One robot."""

    name: str
    role: str
    colour: str
    obeys: bool = True
    """False for what is only tracked, which no stop can reach."""
    report: Report | None = None
    silent_s: float | None = None
    """For how long, once that is too long for its report to be trusted."""
    body: Body | None = None
    goal_m: Point | None = None
    """The prey or its side, or the dock, that it has claimed."""
    in_reserve: bool = False
    """It is fit to hunt, and the packs are whole without it."""

    @property
    def live(self) -> Report | None:
        return self.report if self.silent_s is None else None

    @property
    def caption(self) -> str:
        if (report := self.live) is None:
            return "silent"
        return report.reason if report.ruling == "none" else f"[{report.ruling}] {report.reason}"


@dataclass
class Frame:
    status: str
    scene: int
    """Changes when the robots are put down somewhere else."""
    figures: list[Figure] = field(default_factory=list)
    belief: Shades | None = None
    clock_s: float | None = None
    scores: Sequence[Score] = ()
    """The latest, oldest first."""


class Board(ABC):
    """One thread may tell it things while others take frames: `on_*` only ever assigns."""

    stage = Stage()
    round_name = "Hunt"

    def __init__(self, cast: Sequence[Figure]) -> None:
        self._cast = {figure.name: figure for figure in cast}
        self._reports: dict[str, tuple[Report, float] | None] = dict.fromkeys(self._cast)
        self._hunt: HuntState | None = None
        self._belief: tuple[Shades | None, float] = None, -math.inf
        self.scores: tuple[Score, ...] = ()

    def on_report(self, report: Report, now_s: float) -> None:
        if report.name in self._reports:
            self._reports[report.name] = report, now_s
            if report.search and report.search.belief:
                self._belief = report.search.belief, now_s

    def on_hunt(self, state: HuntState) -> None:
        self._hunt = state
        if state.score and state.score not in self.scores[-1:]:
            self.scores = (*self.scores, state.score)[-MOST_SCORES:]

    def on_reset(self) -> None:
        """What was reported of a stop no longer holds, and in a pause no newer word comes."""
        for name, heard in self._reports.items():
            if heard and heard[0].emergency_stop:
                words = "reset, and yet to report"
                report = replace(heard[0], emergency_stop=False, reason=words)
                self._reports[name] = report, heard[1]

    def figures(self, now_s: float) -> list[Figure]:
        """Without their bodies."""
        figures = [replace(figure) for figure in self._cast.values()]
        for figure in figures:
            if heard := self._reports[figure.name]:
                figure.report, age_s = heard[0], now_s - heard[1]
                figure.silent_s = age_s if age_s > SILENT_S else None
        return figures

    def frame(self, now_s: float) -> Frame:
        figures, hunt = self.figures(now_s), self._hunt
        self._embody(figures)
        if hunt is None:
            return Frame("Waiting for the referee", -1, figures)
        phase = {"placing": "getting ready"}.get(hunt.phase, hunt.phase)
        captured = hunt.captured if hunt.phase != "placing" else ()
        status = f"{self.round_name} {hunt.number + 1}: {phase}"
        status += f", {', '.join(captured)} captured" if captured else ""
        belief, heard_s = self._belief
        belief = belief if hunt.phase == "running" and now_s - heard_s < BELIEF_S else None
        for figure in figures:
            figure.in_reserve = bool(hunt.loose) and _is_spare(figure)
        scene = 2 * hunt.number + (hunt.phase != "placing")
        clock_s = None if hunt.epoch_s is None else hunt.clock_s
        return Frame(status, scene, figures, belief, clock_s, self.scores)

    @abstractmethod
    def _embody(self, figures: list[Figure]) -> None:
        """Fill in the body and the goal of each whose place is known."""


class PursuitBoard(Board):
    """Shows the simulator's truth where there is one, and otherwise what each robot believes."""

    def __init__(self, scenario: PursuitScenario) -> None:
        super().__init__([_figure(robot, scenario) for robot in scenario.robots])
        self.legs = {robot.name: Legs(robot.body) for robot in scenario.robots if robot.body.legs}
        self._robots, self._arena = scenario.robots, (arena := scenario.arena)
        solids = floor_solids(arena, scenario.is_paper_game), standing_solids(arena)
        self.stage = Stage(arena.size_m, arena.cell_m, *solids, arena.corner_m)
        self._capture = scenario.rule
        self._true_poses: dict[str, Pose] = {}

    def on_truth(self, truth: Truth) -> None:
        self._true_poses = dict(zip(self._cast, truth.poses, strict=False))

    def _embody(self, figures: list[Figure]) -> None:
        poses = {f.name: f.report.pose for f in figures if f.report and f.report.pose}
        poses |= self._true_poses
        for figure, robot in zip(figures, self._robots, strict=True):
            pose = poses.get(figure.name)
            if pose and figure.name in self.legs:
                figure.body = self.legs[figure.name].body(pose, figure.colour)
            elif pose:
                figure.body = Body(
                    (pose.x_m, pose.y_m, robot.body.wheel_radius_m),
                    (0.0, 0.0, math.sin(pose.yaw_rad / 2), math.cos(pose.yaw_rad / 2)),
                    robot_solids(robot.body, figure.colour),
                )
            if report := figure.live:
                figure.goal_m = self._goal_m(report, poses)

    def _goal_m(self, report: Report, poses: Mapping[str, Pose]) -> Point | None:
        claim = report.claim
        if report.search and claim.target:
            return report.search.goal_m
        if claim.role is not None and (prey := poses.get(claim.target or "")):
            rule = self._capture
            return rule.side_m(prey[:2], claim.role) if isinstance(rule, FourSides) else prey[:2]
        if claim.dock is not None and 0 <= claim.dock < len(self._arena.docks_m):
            return self._arena.docks_m[claim.dock]
        return None


def _is_spare(figure: Figure) -> bool:
    if (report := figure.live) is None or not figure.role.endswith("predator"):
        return False
    fit = report.state == "ready" and report.intent in (WORK, "stand_down")
    return fit and report.claim == NO_CLAIM


def _figure(robot: Robot, scenario: PursuitScenario) -> Figure:
    kin = scenario.prey if robot.role == "prey" else scenario.predators
    colour = colour_of(robot.role, kin.index(robot))
    role = robot.role if robot.presence == "robot" else f"{robot.presence} {robot.role}"
    return Figure(robot.name, role, colour, robot.presence != "tracked")


class JointsBoard(Board):
    """`limbs` gives the solids for joint positions by name, and a colour."""

    round_name = "Episode"

    def __init__(
        self, name: str, limbs: Callable[[Mapping[str, float], str], Sequence[Solid]]
    ) -> None:
        super().__init__([Figure(name, "jointed", colour_of("predator", 0))])
        self._limbs = limbs
        self._positions_rad: Mapping[str, float] = {}
        self._trunk: tuple[Vector, Quaternion] | None = None

    def on_joints(self, positions_rad: Mapping[str, float]) -> None:
        self._positions_rad = positions_rad

    def on_trunk(self, at_m: Vector, orientation: Quaternion) -> None:
        if all_finite(*at_m, *orientation):
            self._trunk = at_m, orientation if any(orientation) else UPRIGHT

    def _embody(self, figures: list[Figure]) -> None:
        if trunk := self._trunk:
            figures[0].body = Body(*trunk, self._limbs(self._positions_rad, figures[0].colour))
