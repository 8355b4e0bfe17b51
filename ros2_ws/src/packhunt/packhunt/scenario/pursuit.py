"""A pursuit scenario. `scenarios/pursuit.yaml` shows every key with its default."""

import math
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from falcon_pkg.game import MAX_STEPS, Layout, draw_starts
from falcon_pkg.grid import Cell
from falcon_pkg.prey import Behaviour
from packhunt.core.reading import checked, suggestion
from packhunt.core.sections import FORMAT_VERSION, Count, Name, Number, Section, Share
from packhunt.core.timing import SIMULATED, Timing
from packhunt.description import Lidar, RobotType, robot_type
from packhunt.hunt.capture import FourSides, WithinReach
from packhunt.readings import Floats, Point, Pose
from packhunt.scenario.arena import Arena, Obstacle
from packhunt.scenario.faults import Fault
from packhunt.scenario.fleet import Fleet, Member, PoseSource, TypeName
from packhunt.scenario.ground import Ground
from packhunt.scenario.hardware import Gamepad, HunterWiring, Servo, resolved
from packhunt.scenario.needs import Energy, Needs, Safety

MAX_ROBOTS = 250
START_GAP_M = 0.02
BEHAVIOURS = [*get_args(Behaviour), "evade"]
# A prey that cannot escape wins by lasting while the predators drive this far, or this many times
# the floor's longest route.
LIMIT_M, LIMIT_ROUTES = 60.0, 3


class Robot(Section):
    name: Name
    role: Literal["predator", "prey"] = "predator"
    type: TypeName = "burger"
    presence: Literal["robot", "virtual", "tracked"] = "robot"
    """On a real floor a prey may have no body, or be anything that the tracker follows."""
    start_m: tuple[Number, Number] | None = None
    heading_deg: Number | None = None
    start_charge: Share = 1.0
    hardware: HunterWiring = HunterWiring()

    @property
    def body(self) -> RobotType:
        return robot_type(self.type)

    @property
    def lidar(self) -> Lidar | None:
        return None if self.presence == "virtual" else self.body.lidar

    @property
    def on_station(self) -> bool:
        return self.presence != "robot" or self.hardware.computer == "station"

    @property
    def servos(self) -> list[Servo]:
        """A legged robot's: as its description has them, mid-range at zero, unless wired anew."""
        joints = self.body.legs.joints if self.body.legs else ()
        described = {
            joint.name: Servo(joint=joint.name, id=joint.servo_id, zero_rad=math.pi)
            for joint in joints
            if joint.servo_id is not None
        }
        return list((described | {servo.joint: servo for servo in self.hardware.servos}).values())

    def topic(self, name: str) -> str:
        """The full name that one of `hardware.topics` has for this robot."""
        return resolved(getattr(self.hardware.topics, name), self.name)


class Learning(Section):
    enabled: bool = False
    exploration: Share = 0.0
    exploration_hunts: Count = Field(default=60, ge=1)
    pool: bool = True
    folder: str = "runs/learned"

    def exploration_in(self, hunt: int) -> float:
        return self.enabled * self.exploration * max(0.0, 1 - hunt / self.exploration_hunts)


class Reach(Section):
    predators: Count = Field(default=2, ge=1, le=MAX_ROBOTS)
    within_m: Number = Field(default=0.4, gt=0, le=100)


def _capture(value: object) -> object:
    if isinstance(value, dict):
        return checked(Reach, value, Path())
    if isinstance(value, Reach) or (value := str(value).strip()) == "sides":
        return value
    raise ValueError(f"found {value!r:.60}; write sides, or {{predators: 2, within_m: 0.4}}")


def _behaviour(name: str, info: ValidationInfo) -> str:
    if name.endswith(".py"):
        return str(((info.context or Path()) / Path(name).expanduser()).absolute())
    if name not in BEHAVIOURS:
        raise ValueError(f"found {name!r:.60}; {suggestion(name, [*BEHAVIOURS, 'FILE.py'])}")
    return name


class PursuitScenario(Section):
    version: Count = FORMAT_VERSION
    kind: Literal["pursuit"] = "pursuit"
    arena: Arena = Arena()
    robots: list[Robot] = Field(max_length=MAX_ROBOTS)
    layout: Layout = "random"
    policy: str = "default"
    strategy: str | None = None
    prey_speed_ratio: Number = Field(default=0.5, gt=0, le=2)
    prey_behaviour: Annotated[str, AfterValidator(_behaviour)] | None = None
    prey_sensing: Literal["told", "lidar"] = "told"
    search: Literal["belief", "patrol"] = "belief"
    capture: Annotated[Literal["sides"] | Reach, BeforeValidator(_capture)] | None = None
    time_limit_s: Annotated[Number, Field(ge=1, le=1e6)] | None = None
    pose: PoseSource = PoseSource()
    schedule_s: Annotated[Number, Field(ge=5)] | None = None
    """A hunt starts this often, ready or not, and nobody places the robots in between."""
    drive_back: bool = False
    """Between hunts the robots drive to their starts, as real ones must, and are not placed."""
    as_hardware: bool = False
    """`eval` runs it with real robots' estimators, timeouts and arming."""
    gamepad: Gamepad = Gamepad()
    safety: Safety = Safety()
    energy: Energy = Energy()
    needs: Needs = Needs()
    learning: Learning = Learning()
    faults: list[Fault] = Field(default=[], max_length=1000)

    @cached_property
    def predators(self) -> list[Robot]:
        return [robot for robot in self.robots if robot.role == "predator"]

    @cached_property
    def prey(self) -> list[Robot]:
        return [robot for robot in self.robots if robot.role == "prey"]

    @cached_property
    def predator_speed_mps(self) -> float:
        """The slowest one's limit."""
        return min(map(self.speed_limit_mps, self.predators))

    @cached_property
    def predator_pace(self) -> float:
        """The share of their top speeds that lets every prey be `prey_speed_ratio` as fast."""
        if self.is_paper_game and self.prey_speed_ratio <= 1:
            return 1.0
        slowest_mps = min(robot.body.top_speed_mps for robot in self.predators)
        prey_mps = min(robot.body.top_speed_mps for robot in self.prey)
        return min(1.0, prey_mps / (self.prey_speed_ratio * slowest_mps))

    @cached_property
    def outside_topics(self) -> list[str]:
        """The full names of the topics that real robots and the gamepad use."""
        names = [robot.topic(name) for robot in self.robots for name, _ in robot.hardware.topics]
        return [*names, self.gamepad.full_topic]

    @cached_property
    def fingerprint(self) -> str:
        """Of all that two computers must agree on. Each has its own paths, ports and policy."""
        robots: list[object] = [
            (r.name, r.role, r.presence, r.start_m, r.heading_deg, r.body.digest)
            for r in self.robots
        ]
        shared = {"arena", "pose", "prey_speed_ratio", "schedule_s", "safety", "gamepad", "energy"}
        robots.append(sorted(self.needs.weights.items()))
        robots += [grid.digest for grid in (self.arena.grid, self.arena.mask) if grid]
        robots += [self.prey_sensing] * self.prey_is_hidden
        keys = self.model_dump_json(include=shared, exclude={"arena": {"map", "keepout"}})
        return sha256(f"{robots}{keys}{self.capture or ''}".encode()).hexdigest()[:12]

    def robot(self, name: str) -> Robot:
        return next(robot for robot in self.robots if robot.name == name)

    @cached_property
    def rule(self) -> FourSides | WithinReach:
        arena = self.arena
        if isinstance(reach := self.capture or (arena.map and Reach()), Reach):
            return WithinReach(reach.predators, reach.within_m, arena.solids)
        return FourSides(arena.field.size, arena.cell_m, has_edge=not arena.map)

    @cached_property
    def is_paper_game(self) -> bool:
        return isinstance(self.rule, FourSides) and self.rule.has_edge

    @cached_property
    def behaviour(self) -> str:
        """The prey's."""
        return self.prey_behaviour or ("paper" if self.is_paper_game else "evade")

    @property
    def prey_is_hidden(self) -> bool:
        return self.prey_sensing == "lidar"

    def has_node(self, robot: Robot) -> bool:
        """Otherwise someone drives it by hand, and no tracker follows it."""
        return robot.presence != "tracked" or self.pose.source == "tracker"

    @property
    def prey_goes_by_routes(self) -> bool:
        return not self.is_paper_game or self.behaviour not in get_args(Behaviour)

    @cached_property
    def ground(self) -> Ground:
        routes = self.arena.floor.routes(max(map(self.room_m, self.robots)))
        spots_m = list(self.fixed_starts_m.values())
        return Ground(routes, spots_m if len(spots_m) == len(self.robots) else ())

    @cached_property
    def limit_s(self) -> float:
        """Of one hunt."""
        way_m = MAX_STEPS * self.arena.cell_m
        if not self.is_paper_game:
            way_m = max(LIMIT_M, LIMIT_ROUTES * self.ground.longest_m) * (1 + self.prey_is_hidden)
        limit_s = self.time_limit_s or way_m / self.predator_speed_mps
        return min(limit_s, self.schedule_s or math.inf)

    def room_m(self, robot: Robot) -> float:
        return self.safety.room_m(robot.body, self.pose.noise_m)

    @cached_property
    def dead(self) -> set[str | None]:
        return {fault.robot for fault in self.faults if fault.kind == "dead"}

    @cached_property
    def standing(self) -> list[Obstacle]:
        """The arena's obstacles, and those that its faults leave lying about."""
        low = [fault for fault in self.faults if fault.kind == "low_obstacle"]
        keys = {"at_m", "radius_m", "height_m"}
        return self.arena.obstacles + [
            Obstacle(**f.model_dump(include=keys), mapped=False) for f in low
        ]

    @property
    def robots_hear_alike(self) -> bool:
        """Whether they could all share one view of the team."""
        loses = any(fault.kind in ("link", "kill", "freeze", "dead") for fault in self.faults)
        return not (loses or self.prey_is_hidden or self.pose.source == "lidar")

    def fleet(self, timing: Timing = SIMULATED) -> Fleet:
        across_m = math.hypot(*self.arena.size_m)
        return Fleet(
            [self._member(robot, timing.as_wired) for robot in self.robots],
            timing,
            self.safety,
            self.energy,
            self.needs,
            self.arena.floor,
            self.drive_back * (self.ground.longest_m if self.arena.map else across_m),
            self.fingerprint,
            self.gamepad.deadman_button,
        )

    def _member(self, robot: Robot, as_wired: bool) -> Member:
        body, wiring, solid = robot.body, robot.hardware, robot.presence != "virtual"
        matches = self.pose.source == "lidar" and solid
        start = None
        if robot.start_m and (robot.heading_deg is not None or self.pose.source == "marks"):
            start = Pose(*robot.start_m, math.radians(robot.heading_deg or 0.0))
        plain = Member(
            robot.name,
            body,
            robot.lidar,
            self.speed_limit_mps(robot),
            gauge=(0.0, 1.0),
            pose=self.pose if matches else self.pose.model_copy(update={"source": "tracker"}),
            works=robot.role == "predator",
            supervised=robot.presence != "tracked",
            solid=solid,
            hidden=self.prey_is_hidden and robot.role == "prey",
            start=start if matches else None,
        )
        if not as_wired:
            return plain
        if not solid:  # It is always known, and on the field itself.
            return replace(plain, gauge=None)
        measures = body.gauge and wiring.driver != "arduino" and robot.presence == "robot"
        return replace(
            plain,
            gauge=(plain.gauge if wiring.driver else body.gauge) if measures else None,
            pose=self.pose,
            origin=Pose(*self.pose.origin_m, math.radians(self.pose.origin_deg)),
            marker=Pose(*wiring.marker_m, math.radians(wiring.marker_deg)),
            mark=start if self.pose.source in ("marks", "lidar") else None,
        )

    def speed_limit_mps(self, robot: Robot) -> float:
        if robot.role == "prey":
            return min(self.prey_speed_ratio * self.predator_speed_mps, robot.body.top_speed_mps)
        return self.predator_pace * robot.body.top_speed_mps

    def starts(self, seed: int, hunt: int) -> list[Pose]:
        """Where each robot begins a hunt: as the file says, or else drawn."""
        rng = np.random.default_rng([seed, hunt])
        spots = dict(self.fixed_starts_m)
        others = [robot.name for robot in self.robots if robot.name not in spots]
        if self.is_paper_game:
            cells = draw_starts(
                self.arena.field, self.layout, rng, len(others), self._crowded_cells
            )
            spots.update(zip(others, map(self.arena.centre_m, cells), strict=True))
        elif others:
            is_prey = {robot.name: robot.role == "prey" for robot in self.robots}
            unmapped = [one.shape for one in self.standing if not one.mapped]
            spots = self.ground.draw_starts(rng, is_prey, spots, np.reshape(unmapped, (-1, 5)))
        headings_deg = [
            rng.uniform(-180, 180) if robot.heading_deg is None else robot.heading_deg
            for robot in self.robots
        ]
        return [
            Pose(*spots[robot.name], math.radians(heading_deg))
            for robot, heading_deg in zip(self.robots, headings_deg, strict=True)
        ]

    @cached_property
    def fixed_starts_m(self) -> dict[str, Point]:
        centre = {self.prey[0].name: self.arena.centre_m(self.arena.field.centre)}
        given = {r.name: r.start_m for r in self.robots if r.start_m is not None}
        return centre | given if self.is_paper_game else given

    @cached_property
    def widest_m(self) -> float:
        return max(robot.body.radius_m for robot in self.robots)

    @cached_property
    def no_go(self) -> Floats:
        return np.vstack([self.arena.solids, self.arena.floor.fence])

    @cached_property
    def _crowded_cells(self) -> set[Cell]:
        robots = [[*spot, 0, 0, self.widest_m] for spot in self.fixed_starts_m.values()]
        solids = np.vstack([self.no_go, robots])
        return self.arena.cells_near(solids, self.widest_m + START_GAP_M)
