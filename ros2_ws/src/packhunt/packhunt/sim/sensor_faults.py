"""What a scenario's faults make of one simulated robot's readings."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from packhunt.readings import CONTROL_PERIOD_S, ORIGIN, Fix, Pose, Scan, wrap
from packhunt.scenario.fleet import Fleet
from packhunt.sim.faults import Faults

Readings = dict[str, Any]
"""What is new, by its topic's usual name. Legs have no `odom`: their controller works it out."""
SENSED = {
    *("pose_dropout", "pose_jump", "pose_freeze", "pose_swap", "pose_flip"),
    *("scan_dropout", "scan_zeros", "scan_repeat", "lidar", "odometry_reset"),
}
# The least range, what stands for no return, and the range that its driver declares.
LIDARS = {"LDS-01": (0.12, 0.0, (0.12, 3.5)), "LDS-02": (0.16, math.nan, (0.0, 100.0))}
SWEEP_TICKS = 4


class SensorFaults:
    def __init__(
        self, faults: Faults, fleet: Fleet, robot: int, cast: Callable[[], Scan] | None
    ) -> None:
        self._faults, self._index, self._robot, self._cast = faults, fleet.index, robot, cast
        self._model = (lidar := fleet.members[robot].lidar) and lidar.model
        self._fix: Fix | None = None
        self._scan: Scan | None = None
        self._swept: list[tuple[Scan, float]] = []
        self._origin, self._resets = ORIGIN, 0

    def spoil(self, readings: Readings, fixes: Sequence[Fix | None], now_s: float) -> None:
        """`fixes` are every robot's, as they should be."""
        if "odom" in readings and "odometry_reset" in self._faults.kinds:
            odometry, resets = (
                readings["odom"],
                len(self._faults.all_active("odometry_reset", now_s)),
            )
            if resets != self._resets:
                self._origin, self._resets = odometry.pose, resets
            readings["odom"] = odometry._replace(pose=ORIGIN.carried(self._origin, odometry.pose))
        if fix := readings.pop("pose", None):
            fix = self._pose(fix, fixes, now_s)
            readings |= {} if self._faults.active("pose_dropout", now_s) else {"pose": fix}
        scan = readings.pop("scan", None)
        fault = self._faults.active("lidar", now_s)
        if self._cast and (model := fault.model if fault else self._model):
            turn_radps = readings["odom"].twist.turn_radps if "odom" in readings else 0.0
            self._swept = [*self._swept[1 - SWEEP_TICKS :], (scan or self._cast(), turn_radps)]
            scan = scan and self._sweep(model, now_s)
        if scan and not self._faults.active("scan_dropout", now_s):
            readings["scan"] = self._ranges(scan, now_s)

    def _pose(self, fix: Fix, fixes: Sequence[Fix | None], now_s: float) -> Fix:
        active = self._faults.active
        if swap := active("pose_swap", now_s):
            pair = self._index[str(swap.robot)], self._index[str(swap.other)]
            fix = fixes[sum(pair) - self._robot] or fix
        x_m, y_m, yaw_rad = fix.pose
        if jump := active("pose_jump", now_s):
            x_m, y_m = x_m + jump.offset_m[0], y_m + jump.offset_m[1]
        if active("pose_flip", now_s):
            yaw_rad = wrap(yaw_rad + math.pi)
        frozen = self._fix if active("pose_freeze", now_s) else None
        self._fix = fix._replace(pose=frozen.pose if frozen else Pose(x_m, y_m, yaw_rad))
        return self._fix

    def _ranges(self, scan: Scan, now_s: float) -> Scan:
        if self._faults.active("scan_zeros", now_s):
            scan = scan._replace(ranges_m=np.zeros_like(scan.ranges_m))
        if self._scan and self._faults.active("scan_repeat", now_s):
            scan = scan._replace(ranges_m=self._scan.ranges_m)
        self._scan = scan
        return scan

    def _sweep(self, model: str, now_s: float) -> Scan:
        """Each beam from the tick that it was cast in, turned back to its own moment."""
        scan, (least_m, no_return, declared_m) = self._swept[-1][0], LIDARS[model]
        beams, ticks = np.arange(len(scan.ranges_m)), len(self._swept)
        step_s = ticks * CONTROL_PERIOD_S / len(beams)
        ago_s = step_s * beams[::-1]
        ticks_ago = (ago_s / CONTROL_PERIOD_S).astype(int)
        turns_radps = np.array([turn_radps for _, turn_radps in self._swept])[-1 - ticks_ago]
        turned = np.rint(turns_radps * (ago_s - ticks_ago * CONTROL_PERIOD_S) / scan.step_rad)
        casts_m = np.array([cast.ranges_m for cast, _ in self._swept])
        ranges_m = casts_m[-1 - ticks_ago, (beams - turned.astype(int)) % len(beams)]
        ranges_m[~(np.isfinite(ranges_m) & (ranges_m >= least_m))] = no_return
        # An LDS-02's driver cuts a turn into as many beams as it happened to measure.
        count = len(beams) + (round(now_s / CONTROL_PERIOD_S) % 5 - 2) * (model == "LDS-02")
        share = len(beams) / count
        ranges_m = ranges_m[np.rint(np.arange(count) * share).astype(int) % len(beams)]
        first_s, step_rad = now_s - ago_s[0], scan.step_rad * share
        return Scan(ranges_m, scan.first_rad, step_rad, *declared_m, first_s, step_s * share)
