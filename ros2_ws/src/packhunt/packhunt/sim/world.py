"""Robots move by their motors alone. Wheels keep their last command, as real ones do."""

import math
from typing import Any

import mujoco
import numpy as np

from packhunt.core import shapes
from packhunt.core.compiled import Column, Record, Row, Table, bound, compiled
from packhunt.messages import HuntState, Truth
from packhunt.readings import CONTROL_PERIOD_S, STOP, Pose, Twist, all_finite, pose_of
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batteries import Batteries
from packhunt.sim.faults import Faults
from packhunt.sim.limbs import Limbs
from packhunt.sim.model import build_model
from packhunt.sim.physics import FLOOR_GEOM, PHYSICS_STEP_S
from packhunt.sim.tally import Tally

STEPS_PER_TICK = round(CONTROL_PERIOD_S / PHYSICS_STEP_S)
BATTERY_TICKS = 5
BODILY = {"weak_motor", "wheel_slip", "topple", "battery_sag"}
WHEELS = {"left": [0], "right": [1], "both": [0, 1]}


class Base(Record):
    """Where a robot lies in MuJoCo's arrays. Legs have no wheels, and their `left_motor` is -1."""

    place_at: int
    left_motor: int
    pairs: int
    """The next motors are the right wheel's, and then those of the pairs behind."""
    left_angle_at: int
    left_speed_at: int
    top_radps: float
    radius_m: float
    track_m: float


@compiled
def _power(bases: Base, asked: Table, strengths: Table, controls: Row, charges: Column) -> None:
    for robot in range(len(bases)):
        base, live = (
            bases[robot],
            charges[robot] > 0 and math.isfinite(asked[robot, 0] + asked[robot, 1]),
        )
        for motor in range(2 * base.pairs):
            wheel = motor % 2
            rim_mps = asked[robot, 0] + (wheel - 0.5) * base.track_m * asked[robot, 1]
            speed_radps = max(-base.top_radps, min(rim_mps / base.radius_m, base.top_radps))
            controls[base.left_motor + motor] = speed_radps * strengths[robot, wheel] if live else 0


@compiled
def _read(
    bases: Base,
    qpos: Row,
    qvel: Row,
    speeds: Row,
    forces: Row,
    poses: Table,
    wheels: Table,
    work_w: Row,
    seconds: float,
) -> None:
    for robot in range(len(bases)):
        base = bases[robot]
        at = base.place_at
        w, x, y, z = qpos[at + 3], qpos[at + 4], qpos[at + 5], qpos[at + 6]
        poses[robot, 0], poses[robot, 1] = qpos[at], qpos[at + 1]
        poses[robot, 2] = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        work_w[robot] = 0.0
        for wheel in range(2 if base.pairs else 0):
            was_radps, wheels[robot, 2 + wheel] = wheels[robot, 2 + wheel], 0.0
            for motor in range(base.left_motor + wheel, base.left_motor + 2 * base.pairs, 2):
                wheels[robot, 2 + wheel] += speeds[motor] / base.pairs
                work_w[robot] += max(speeds[motor] * forces[motor], 0.0)
            if base.pairs == 1:
                wheels[robot, wheel] = qpos[base.left_angle_at + wheel]
                wheels[robot, 2 + wheel] = qvel[base.left_speed_at + wheel]
            else:  # A mecanum wheel has no angle in MuJoCo.
                wheels[robot, wheel] += seconds * (was_radps + wheels[robot, 2 + wheel]) / 2


class World:
    """Robots are indexed in the scenario's order."""

    def __init__(self, scenario: PursuitScenario, seed: int) -> None:
        self.model = build_model(scenario)
        self.data = mujoco.MjData(self.model)
        self.steps = 0
        self.places = np.zeros((len(scenario.robots), 3))
        """Each robot's true pose."""
        self.wheels = np.zeros((len(scenario.robots), 4))
        """Each robot's left and right wheel's angle in rad, then their speeds in rad/s."""
        self.placed_for, self.has_begun = -1, False
        self._scenario, self._seed = scenario, seed
        self._names = [robot.name for robot in scenario.robots]
        self._bodies = [robot.body for robot in scenario.robots]
        self._radii_m = np.array([body.radius_m for body in self._bodies])
        self._roots = [self.model.body(f"{name}/base_link").id for name in self._names]
        roots = self.model.body_jntadr[self._roots]
        self._qpos_at, self._qvel_at = self.model.jnt_qposadr[roots], self.model.jnt_dofadr[roots]
        self._freedoms = np.diff([*self._qvel_at, self.model.nv])
        self._ramped = {
            n: STOP for n, body in enumerate(self._bodies) if min(body.ramps) < math.inf
        }
        """For each base whose controller ramps its commands, the last of those."""
        self.limbs = {
            index: Limbs(self.model, self.data, robot)
            for index, robot in enumerate(scenario.robots)
            if robot.body.legs
        }
        lefts = [
            -1 if body.legs else self.model.actuator(f"{name}/{body.wheel_joints[0]}").id
            for name, body in zip(self._names, self._bodies, strict=True)
        ]
        self._bases = Base.array(
            len(lefts),
            place_at=self._qpos_at,
            left_motor=lefts,
            pairs=[len(body.wheel_joints) // 2 for body in self._bodies],
            left_angle_at=self._qpos_at + 7,
            left_speed_at=self._qvel_at + 6,
            radius_m=[body.wheel_radius_m for body in self._bodies],
            track_m=[body.track_m for body in self._bodies],
            top_radps=[body.wheel_limit_radps for body in self._bodies],
        )
        self._work_w, asked = np.zeros(len(lefts)), np.zeros((len(lefts), 2))
        self._asked: Any = asked.data
        self._strengths = np.ones_like(asked)
        self._power = bound(_power, self._bases, asked, self._strengths, self.data.ctrl)
        state = (
            self.data.qpos,
            self.data.qvel,
            self.data.actuator_velocity,
            self.data.actuator_force,
        )
        self._read = bound(_read, self._bases, *state, self.places, self.wheels, self._work_w)
        solids = np.vstack([scenario.arena.walls(), *(one.shape for one in scenario.standing)])
        self._gap_m = bound(shapes.least_gap_m, self.places, self._radii_m, solids)
        # Legs can fall out of the circle that holds them.
        self._closing_mps = (
            math.inf if self.limbs else 4 * max(b.top_speed_mps for b in self._bodies)
        )
        self.batteries = Batteries(scenario)
        self.faults = [Faults(scenario, robot.name) for robot in scenario.robots]
        self._bodily = any(fault.kind in BODILY for fault in scenario.faults)
        self.tally, self._drained_ticks = Tally(scenario), 0
        self.slips = np.ones_like(asked)
        """The share of each wheel's turning that moves the robot."""
        self._touching: set[tuple[int, int]] = set()
        self.place(0)

    @property
    def time_s(self) -> float:
        return self.steps / STEPS_PER_TICK * CONTROL_PERIOD_S

    @property
    def ticks(self) -> int:
        return self.steps // STEPS_PER_TICK

    @property
    def poses(self) -> list[Pose]:
        return list(map(pose_of, self.places.tolist()))

    def is_touching(self, robot: int) -> bool:
        return bool(self._touching) and any(robot in pair for pair in self._touching)

    def on_hunt(self, state: HuntState) -> None:
        self.has_begun = state.epoch_s is not None
        if state.phase == "placing" and not self._scenario.drive_back:
            self.place(state.number)
        for name in state.parked:  # As a person would.
            self.batteries.charge[self._names.index(name)] = 1.0
        if self._scenario.faults:
            for faults in self.faults:
                faults.on_hunt(state)

    def place(self, hunt: int) -> None:
        """Stand the robots at a hunt's starts with fresh batteries, as a person would."""
        if hunt == self.placed_for:
            return
        self.placed_for = hunt
        for robot, start in enumerate(self._scenario.starts(self._seed, hunt)):
            self.put(robot, start)
        self.batteries.swap()
        mujoco.mj_forward(self.model, self.data)
        self._look()

    def put(self, robot: int, pose: Pose) -> None:
        cos, sin = math.cos(pose.yaw_rad / 2), math.sin(pose.yaw_rad / 2)
        height_m, qvel_at = self._bodies[robot].wheel_radius_m, self._qvel_at[robot]
        self.data.qpos[self._qpos_at[robot] :][:7] = *pose[:2], height_m, cos, 0, 0, sin
        self.data.qvel[qvel_at:][: self._freedoms[robot]] = 0
        if robot in self.limbs:
            self.limbs[robot].stand()
        self._gap_is_stale = True

    def command(self, robot: int, twist: Twist) -> None:
        if robot in self._ramped:
            self._ramped[robot] = twist if all_finite(*twist) else STOP
        else:
            self._asked[robot, 0], self._asked[robot, 1] = twist

    def drive(self, robot: int, speeds_radps: tuple[float, float]) -> None:
        self.command(robot, self._bodies[robot].twist(*speeds_radps))

    def step(self, steps: int = STEPS_PER_TICK) -> None:
        """Advance one control period, or less."""
        model, data, seconds = self.model, self.data, steps * PHYSICS_STEP_S
        touching: set[tuple[int, int]] = set()
        if self._bodily:
            self._apply_faults()
        if self.ticks >= self._drained_ticks:
            self._drained_ticks += BATTERY_TICKS
            self._drain(BATTERY_TICKS * CONTROL_PERIOD_S)
        for robot, wanted in self._ramped.items():
            was = Twist(self._asked[robot, 0], self._asked[robot, 1])
            ramped = self._bodies[robot].ramped(was, wanted, seconds)
            self._asked[robot, 0], self._asked[robot, 1] = ramped
        self._power(self.batteries.charge)
        for robot, limbs in self.limbs.items():
            limbs.apply(seconds, powered=self.batteries.charge[robot] > 0)
        if self.gap_m > self._closing_mps * seconds and not self._gap_is_stale:
            mujoco.mj_step(model, data, steps)
        else:  # Something could touch, if only for one step.
            for _ in range(steps):
                mujoco.mj_step(model, data)
                pairs = (pair for pair in data.contact.geom.tolist() if FLOOR_GEOM not in pair)
                touching.update(self._pair(*pair) for pair in pairs)
        self._touching = touching
        self.steps += steps
        self._look(seconds)
        if touching:
            self.tally.on_touching(touching, self.time_s)

    def truth(self) -> Truth:
        return Truth(
            self.time_s,
            self.placed_for,
            self.poses,
            self.tally.contacts,
            self.gap_m,
            self.batteries.stranded,
            self.batteries.fewest_charges,
            incidents=self.tally.take(),
        )

    def _drain(self, seconds: float) -> None:
        for robot, limbs in self.limbs.items():
            self._work_w[robot], limbs.work_j = limbs.work_j / seconds, 0.0
        self.batteries.step(self.places, self.wheels, self._work_w, seconds)
        self.tally.on_state(self.places, self.batteries.charge, self.time_s)

    def _apply_faults(self) -> None:
        self.slips[:] = self._strengths[:] = 1.0
        for index, faults in enumerate(self.faults):
            if not faults.kinds & BODILY:
                continue
            for weak in faults.all_active("weak_motor", self.time_s):
                self._strengths[index, WHEELS[weak.wheel]] = weak.strength
            for slip in faults.all_active("wheel_slip", self.time_s):
                self.slips[index, WHEELS[slip.wheel]] = slip.strength
            if index in self.limbs:
                self.limbs[index].topple(faults.active("topple", self.time_s) is not None)
            self._strengths[index] *= self.slips[index]
            sag = faults.active("battery_sag", self.time_s)
            self.batteries.drain_factors[index] = sag.drain_factor if sag else 1.0

    def _pair(self, *geoms: int) -> tuple[int, int]:
        """A robot's index, then another's, or less than 0 for each wall or obstacle."""
        roots = self.model.body_rootid[self.model.geom_bodyid[list(geoms)]].tolist()
        owners = [self._roots.index(r) if r else -g for r, g in zip(roots, geoms, strict=True)]
        return max(owners), min(owners)

    def _look(self, seconds: float = 0.0) -> None:
        self._read(seconds)
        self.gap_m, self._gap_is_stale = self._gap_m(), False
