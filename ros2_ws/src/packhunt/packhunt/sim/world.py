"""The physics. Robots move by their wheels alone and, like real bases, keep their last command."""

import math

import mujoco
import numpy as np
from numba import njit
from numpy.typing import NDArray

from packhunt import shapes
from packhunt.faults import Faults
from packhunt.messages import HuntState, Truth
from packhunt.readings import CONTROL_PERIOD_S, Pose, Twist, all_finite
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batteries import Batteries
from packhunt.sim.model import FLOOR_GEOM, PHYSICS_STEP_S, build_model

STEPS_PER_TICK = round(CONTROL_PERIOD_S / PHYSICS_STEP_S)
BATTERY_TICKS = 5


@njit("b1(i4[:, :])", cache=True)
def _any_bump(geom_pairs: NDArray[np.int32]) -> bool:
    for pair in geom_pairs:  # noqa: SIM110 (numba compiles no generator expressions)
        if min(pair[0], pair[1]) != FLOOR_GEOM:
            return True
    return False


class World:
    """Robots are indexed in the scenario's order."""

    def __init__(self, scenario: PursuitScenario, seed: int) -> None:
        self.model = build_model(scenario)
        self.data = mujoco.MjData(self.model)
        self.steps = 0
        self.poses: list[Pose] = []
        self.placed_for = -1
        self._scenario, self._seed = scenario, seed
        self._names = [robot.name for robot in scenario.robots]
        self._bodies = [robot.body for robot in scenario.robots]
        self._radii_m = np.array([body.radius_m for body in self._bodies])
        # Each robot has a free joint, then its left and right wheel.
        self._qpos = self.data.qpos.reshape(len(self._bodies), -1)
        self._qvel = self.data.qvel.reshape(len(self._bodies), -1)
        self._ctrl = self.data.ctrl.reshape(len(self._bodies), 2)
        self._torques_nm = self.data.actuator_force.reshape(len(self._bodies), 2)
        self._asked_radps, self._strengths = np.zeros_like(self._ctrl), np.ones_like(self._ctrl)
        self._limits_radps = np.array([[body.wheel_limit_radps] for body in self._bodies])
        self._top_radps = self._limits_radps
        self._roots = [self.model.body(f"{r.name}/base_link").id for r in scenario.robots]
        self.batteries = Batteries(scenario)
        self.faults = [Faults(scenario, robot.name) for robot in scenario.robots]
        self._contacts = self._drained_ticks = 0
        self._touching: set[frozenset[int]] = set()
        self.place(0)

    @property
    def time_s(self) -> float:
        return self.steps / STEPS_PER_TICK * CONTROL_PERIOD_S

    @property
    def ticks(self) -> int:
        return self.steps // STEPS_PER_TICK

    @property
    def wheels(self) -> list[list[float]]:
        """For each robot: its left and right wheel's angle in rad, then their speeds in rad/s."""
        return np.hstack([self._qpos[:, -2:], self._qvel[:, -2:]]).tolist()

    def is_touching(self, robot: int) -> bool:
        return any(self._roots[robot] in pair for pair in self._touching)

    def on_hunt(self, state: HuntState) -> None:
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
        self._read_poses()

    def put(self, robot: int, pose: Pose) -> None:
        cos, sin = math.cos(pose.yaw_rad / 2), math.sin(pose.yaw_rad / 2)
        self._qpos[robot, :7] = *pose[:2], self._bodies[robot].wheel_radius_m, cos, 0, 0, sin
        self._qvel[robot] = 0

    def command(self, robot: int, twist: Twist) -> None:
        self.drive(robot, self._bodies[robot].wheel_speeds_radps(twist))

    def drive(self, robot: int, speeds_radps: tuple[float, float]) -> None:
        self._asked_radps[robot] = speeds_radps if all_finite(*speeds_radps) else 0.0

    def step(self, steps: int = STEPS_PER_TICK) -> None:
        """Advance one control period, or less. The contacts are read after every physics step."""
        model, data, contact = self.model, self.data, self.data.contact
        touching: set[frozenset[int]] = set()
        if self._scenario.faults:
            self._apply_faults()
        if self.ticks >= self._drained_ticks:
            self._drained_ticks += BATTERY_TICKS
            self.batteries.step(
                BATTERY_TICKS * CONTROL_PERIOD_S,
                self._qpos[:, :2],
                self._qvel[:, -2:],
                self._torques_nm,
            )
            self._top_radps = self._limits_radps * (self.batteries.charge > 0)[:, None]
        asked_radps = np.minimum(np.maximum(self._asked_radps, -self._top_radps), self._top_radps)
        self._ctrl[:] = asked_radps * self._strengths
        for _ in range(steps):
            mujoco.mj_step(model, data)
            if _any_bump(contact.geom):
                pairs = (pair for pair in contact.geom.tolist() if FLOOR_GEOM not in pair)
                touching.update(frozenset(map(self._owner, pair)) for pair in pairs)
        self._contacts += len(touching - self._touching)
        self._touching = touching
        self.steps += steps
        self._read_poses()

    def truth(self) -> Truth:
        gap_m = shapes.least_gap_m(self._qpos, self._radii_m, self._scenario.arena.solids)
        return Truth(
            self.time_s,
            self.placed_for,
            self.poses,
            self._contacts,
            gap_m,
            self.batteries.stranded,
            self.batteries.fewest_charges,
        )

    def _apply_faults(self) -> None:
        self._strengths[:] = 1.0
        for index, faults in enumerate(self.faults):
            for weak in faults.all_active("weak_motor", self.time_s):
                self._strengths[index, int(weak.wheel == "right")] = weak.strength
            sag = faults.active("battery_sag", self.time_s)
            self.batteries.drain_factors[index] = sag.drain_factor if sag else 1.0

    def _owner(self, geom: int) -> int:
        """One number for a whole robot, and one for each wall or obstacle."""
        return int(self.model.body_rootid[self.model.geom_bodyid[geom]]) or -geom

    def _read_poses(self) -> None:
        self.poses = [
            Pose(x_m, y_m, math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
            for x_m, y_m, _, w, x, y, z in self._qpos[:, :7].tolist()
        ]
