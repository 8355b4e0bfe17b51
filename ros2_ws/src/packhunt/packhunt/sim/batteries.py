"""Batteries that drain with the motors' work, and charge at a dock. A prey never tires."""

import math

import numpy as np

from packhunt.core.compiled import Record, Row, Table, compiled
from packhunt.floor.floor import DOCK_RADIUS_M
from packhunt.readings import Battery, Floats
from packhunt.scenario.pursuit import PursuitScenario

MOTOR_EFFICIENCY = 0.4  # A guess, for a small motor behind a 258:1 gearbox.
# A visit to a dock counts as a charge once it has put in this much.
CHARGE_COUNTS_AT = 0.1


class Cell(Record):
    capacity_j: float
    idle_w: float
    w_per_radps: float
    charge_w: float
    drain_factor: float
    charge: float
    docked: bool
    gained: float
    charges: int
    ran_flat: bool


@compiled
def _drain(
    cells: Cell, docks_m: Table, poses: Table, wheels: Table, work_w: Row, seconds: float
) -> tuple[int, int]:
    stranded, fewest_charges = 0, 2**31
    for robot in range(len(cells)):
        cell = cells[robot]
        cell.docked = False
        for dock in range(len(docks_m)):
            dx_m, dy_m = docks_m[dock, 0] - poses[robot, 0], docks_m[dock, 1] - poses[robot, 1]
            cell.docked |= math.hypot(dx_m, dy_m) < DOCK_RADIUS_M
        drain_w = cell.idle_w + cell.w_per_radps * (abs(wheels[robot, 2]) + abs(wheels[robot, 3]))
        drain_w = cell.drain_factor * (drain_w + work_w[robot] / MOTOR_EFFICIENCY)
        step = (cell.docked * cell.charge_w - drain_w) * seconds / cell.capacity_j
        charge = max(0.0, min(cell.charge + step, 1.0))
        gained = (cell.gained + charge - cell.charge) * cell.docked
        cell.charges += cell.gained < CHARGE_COUNTS_AT <= gained
        cell.charge, cell.gained, cell.ran_flat = charge, gained, cell.ran_flat or charge == 0
        stranded += cell.ran_flat
        if cell.capacity_j < math.inf:
            fewest_charges = min(fewest_charges, cell.charges)
    return stranded, fewest_charges


class Batteries:
    def __init__(self, scenario: PursuitScenario) -> None:
        robots, energy = scenario.robots, scenario.energy
        self._start = [robot.start_charge for robot in robots]
        self._docks_m = np.array(scenario.arena.docks_m, float).reshape(-1, 2)
        self._cells = Cell.array(
            len(robots),
            capacity_j=[
                math.inf if r.role == "prey" else energy.capacity_j(r.body) for r in robots
            ],
            idle_w=[robot.body.idle_w for robot in robots],
            w_per_radps=[r.body.drive_w / r.body.wheel_limit_radps / 2 for r in robots],
            charge_w=energy.charge_w,
            drain_factor=1.0,
        )
        self.charge, self.drain_factors = self._cells["charge"], self._cells["drain_factor"]
        self._docked = self._cells["docked"]
        self.stranded = self.fewest_charges = 0
        self.swap()

    def swap(self) -> None:
        self.charge[:] = self._start

    def reading(self, robot: int) -> Battery:
        return Battery(self.charge.item(robot), self._docked.item(robot))

    def step(self, poses: Floats, wheels: Floats, work_w: Floats, seconds: float) -> None:
        """`work_w` is what each robot's motors give; they take nothing back when they brake."""
        tally = _drain(self._cells, self._docks_m, poses, wheels, work_w, seconds)
        self.stranded, self.fewest_charges = tally
