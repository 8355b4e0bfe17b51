"""Batteries that drain with the motors' work, and charge at a dock. A prey never tires."""

import numpy as np

from packhunt.readings import Battery, Floats
from packhunt.scenario.arena import DOCK_RADIUS_M
from packhunt.scenario.pursuit import PursuitScenario

MOTOR_EFFICIENCY = 0.4  # A guess, for a small motor behind a 258:1 gearbox.
# A visit to a dock counts as a charge once it has put in this much.
CHARGE_COUNTS_AT = 0.1


class Batteries:
    def __init__(self, scenario: PursuitScenario) -> None:
        robots = scenario.robots
        self.drain_factors = np.ones(len(robots))
        self._start = np.array([robot.start_charge for robot in robots])
        self._capacity_j = np.array([3600 * scenario.capacity_wh(robot) for robot in robots])
        self._idle_w = np.array([robot.body.idle_w for robot in robots])
        self._w_per_radps = np.array(
            [r.body.drive_w / r.body.wheel_limit_radps / 2 for r in robots]
        )
        self._charge_w = scenario.energy.charge_w
        self._docks_m = np.array(scenario.arena.docks_m).reshape(1, -1, 2)
        self._tires = np.array([robot.role == "predator" for robot in robots])
        self._docked = np.zeros(len(robots), bool)
        self._ran_flat = np.zeros(len(robots), bool)
        self._charges, self._gained = np.zeros(len(robots), int), np.zeros(len(robots))
        self.stranded = self.fewest_charges = 0
        self.swap()

    def swap(self) -> None:
        self.charge: Floats = self._start.copy()

    def reading(self, robot: int) -> Battery:
        return Battery(float(self.charge[robot]), bool(self._docked[robot]))

    def step(self, seconds: float, places_m: Floats, wheels_radps: Floats, work_w: Floats) -> None:
        """`work_w` is what each robot's motors give; they take nothing back when they brake."""
        drain_w = self._idle_w + self._w_per_radps * np.abs(wheels_radps).sum(axis=1)
        drain_w += work_w / MOTOR_EFFICIENCY
        apart_m = np.linalg.norm(places_m[:, None] - self._docks_m, axis=2)
        self._docked = (apart_m < DOCK_RADIUS_M).any(axis=1)
        power_w = self._docked * self._charge_w - drain_w * self.drain_factors
        charge = np.clip(self.charge + self._tires * power_w * seconds / self._capacity_j, 0, 1)
        gained = (self._gained + charge - self.charge) * self._docked
        self._charges += (self._gained < CHARGE_COUNTS_AT) & (gained >= CHARGE_COUNTS_AT)
        self.charge, self._gained = charge, gained
        self._ran_flat |= charge == 0
        self.stranded = int(self._ran_flat.sum())
        self.fewest_charges = int(self._charges[self._tires].min())
