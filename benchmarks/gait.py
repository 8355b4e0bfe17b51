"""Measure how a policy walks, and give the `<gait>` element that the safety filter relies on.

python benchmarks/gait.py [ROBOT] [--policy FILE] [--runs 100] [--varied] [--write]
"""

import argparse
import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, islice, product

import mujoco
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bsac_pkg import Policy
from bsac_pkg.training import FRESH_SEED
from packhunt.description.legged import SPEED_MARGIN, GaitFigures, legged_description
from packhunt.legs.gait import PERIOD_S, Gait
from packhunt.legs.odometry import LegOdometry
from packhunt.readings import Floats
from packhunt.sim.legged import solid_geoms
from packhunt.sim.walking import Walk
from packhunt.sim.walking_variety import random_commands

RUN_S, SETTLE_S, STEADY_S, PARKED_S = 60, 2, 8, 300
# The written bounds are the worst that was seen, times these.
ERROR_MARGIN, REACH_MARGIN = 1.25, 1.03
CORNERS = np.array(list(product((-1, 1), repeat=3)))
STAND = np.zeros(3)


@dataclass
class Trace:
    """A row for each period. Velocities are forward, leftward and turning, in the level frame."""

    commands: Floats
    ramped: Floats
    places_m: Floats
    velocities: Floats
    odometry_mps: Floats
    torques_nm: Floats
    speeds_radps: Floats
    reaches_m: Floats
    fallen: Floats


class Rig:
    """The robot on the hunts' floor, driven through the class that a real one runs."""

    def __init__(self, robot: str, policy: str, varied: bool, seed: int) -> None:
        self.gait = Gait(Policy.load(policy))
        self.task = Walk(robot, varied, **self.gait.pace.model_dump())
        self.odometry = LegOdometry(legged_description(robot), self.gait.joint_names)
        self.least_leg_gap_m = math.inf
        self._seed = seed
        model = self.task.model
        self._geoms = solid_geoms(model)
        boxes_m = model.geom_aabb[self._geoms, None]
        self._corners_m = boxes_m[..., :3] + boxes_m[..., 3:] * CORNERS
        legs = {geom: _limb(model, model.geom_bodyid[geom]) for geom in self._geoms}
        pairs = combinations([geom for geom in self._geoms if legs[geom]], 2)
        self._leg_pairs = [(a, b) for a, b in pairs if legs[a] != legs[b]]

    def put_down(self, limp_s: float = 0.0) -> None:
        self._seed += 1
        self.task.reset(seed=self._seed, options={"limp_s": limp_s})
        self.gait.reset()

    def hold(self, command: Floats, seconds: float) -> Trace:
        return self.drive([command] * round(seconds / PERIOD_S))

    def drive(self, commands: Iterable[Floats]) -> Trace:
        task, data, rows = self.task, self.task.data, []
        for tick, command in enumerate(commands):
            before = self._pose()
            readings = task.readings()
            task.apply(self.gait.torques_nm(*readings, command))
            after = self._pose()
            turn_rad = math.remainder(after[1] - before[1], math.tau)
            mps = (after[0] - before[0]) * np.exp(-1j * (before[1] + turn_rad / 2)) / PERIOD_S
            rows.append(
                (
                    command,
                    self.gait.observer.shares * self.gait.pace.top,
                    after[0],
                    (mps.real, mps.imag, turn_rad / PERIOD_S),
                    self.odometry.estimate(*readings).velocity_mps[:2],
                    task.robot.torques_nm(data.actuator_force, data.qvel[6:]),
                    data.qvel[6:].copy(),
                    np.linalg.norm(self.outline_m(), axis=1).max(),
                    task.fallen,
                )
            )
            if tick % 7 == 0:
                for a, b in self._leg_pairs:
                    gap_m = mujoco.mj_geomDistance(task.model, data, a, b, 0.05, None)
                    self.least_leg_gap_m = min(self.least_leg_gap_m, gap_m)
        return Trace(*map(np.array, zip(*rows, strict=True)))

    def outline_m(self) -> Floats:
        """The corners of each solid's box, seen from above, from the trunk's centre."""
        data = self.task.data
        turns = data.geom_xmat[self._geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
        corners_m = self._corners_m @ turns + data.geom_xpos[self._geoms, None]
        return (corners_m - data.xpos[1])[..., :2].reshape(-1, 2)

    def _pose(self) -> tuple[complex, float]:
        x_m, y_m, _, w, x, y, z = self.task.data.qpos[:7].tolist()
        return complex(x_m, y_m), math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


def _limb(model: mujoco.MjModel, body: int) -> int:
    """The body at which this one's limb leaves the trunk, or 0 for the trunk."""
    if model.body_weldid[body] == 1:
        return 0
    return _limb(model, model.body_parentid[body]) or body


def steady(rig: Rig) -> dict[str, float]:
    """Top speeds, and the response: how far behind an instant start the robot ends, in time."""
    speeds, lags_s = np.zeros((3, 2)), []
    for axis, way in product(range(3), range(2)):
        command = np.eye(3)[axis] * rig.gait.pace.top * (1, -1)[way]
        rig.put_down()
        rig.hold(STAND, SETTLE_S)
        start, later = (rig.hold(command, s).velocities[:, axis] for s in (SETTLE_S, STEADY_S))
        speeds[axis, way] = later.mean() * (1, -1)[way]
        lags_s.append(SETTLE_S * (1 - start.mean() / later.mean()))
    return {
        "forward_mps": speeds[0, 0],
        "backward_mps": speeds[0, 1],
        "sideways_mps": speeds[1].min(),
        "turn_radps": speeds[2].min(),
        "response_s": max(lags_s),
    }


def stopping(rig: Rig) -> dict[str, float]:
    """From top speed either way, straight or turning, at every phase of the stride."""
    pace, distances_m = rig.gait.pace, []
    for ahead, left, late_s in product((1, -1), (1, 0, -1), np.arange(0, pace.stride_s, PERIOD_S)):
        rig.put_down()
        start_m = rig.hold(pace.top * (ahead, 0, left), SETTLE_S + late_s).places_m[-1]
        distances_m.append(np.abs(rig.hold(STAND, SETTLE_S).places_m - start_m).max())
    return {"stopping_m": max(distances_m)}


def parked(rig: Rig) -> dict[str, float]:
    """On a zero command: after lying limp, and after a walk."""
    rig.put_down()
    length_m = np.ptp(rig.outline_m()[:, 0])
    rig.put_down(limp_s=SETTLE_S)
    rising = rig.hold(STAND, SETTLE_S)
    risen_share = rig.task.data.qpos[2] / rig.task.anatomy.height_m
    traces = [rig.hold(STAND, PARKED_S)]
    rig.hold(rig.gait.pace.top * (1, 0, 1), SETTLE_S)
    rig.hold(STAND, SETTLE_S)
    traces.append(rig.hold(STAND, PARKED_S))
    return {
        "length_m": length_m,
        "risen_share": risen_share,
        "rising_reach_m": (rising.reaches_m + np.abs(rising.places_m - rising.places_m[0])).max(),
        "drift_mps": max(np.abs(t.places_m - t.places_m[0]).max() for t in traces) / PARKED_S,
        "drift_radps": max(abs(t.velocities[:, 2].mean()) for t in traces),
        "parked_torque_change_nm": max(_rms(np.diff(t.torques_nm, axis=0)) for t in traces),
    }


def roaming(rig: Rig, runs: int) -> dict[str, float]:
    """Minute-long runs with the task's random commands."""
    pace, traces = rig.gait.pace, []
    for _ in range(runs):
        rig.put_down()
        commands = random_commands(pace, rig.task.np_random)
        traces.append(rig.drive(islice(commands, round(RUN_S / PERIOD_S))))

    def over_strides(errors: Iterable[Floats]) -> Floats:
        ticks = round(pace.stride_s / PERIOD_S)
        return np.vstack([sliding_window_view(e, ticks, axis=0).mean(axis=-1) for e in errors])

    errors = np.vstack([t.velocities - t.commands for t in traces])
    ramp_errors = over_strides(t.velocities - t.ramped for t in traces)
    stride_errors = over_strides(t.velocities - t.commands for t in traces)
    odometry_mps = [t.odometry_mps - t.velocities[:, :2] for t in traces]
    torques_nm = np.vstack([t.torques_nm for t in traces])
    return {
        "runs": runs,
        "falls": sum(t.fallen.any() for t in traces),
        "mean_error_mps": np.hypot(*errors.T[:2]).mean(),
        "mean_turn_error_radps": np.abs(errors[:, 2]).mean(),
        "mean_stride_error_mps": np.hypot(*stride_errors.T[:2]).mean(),
        "forward_error_mps": np.abs(ramp_errors[:, 0]).max(),
        "sideways_error_mps": np.abs(ramp_errors[:, 1]).max(),
        "reach_m": max(t.reaches_m.max() for t in traces),
        "least_leg_gap_m": rig.least_leg_gap_m,
        "busiest_joint_rms_nm": max(map(_rms, torques_nm.T)),
        "torque_change_nm": _rms(np.diff(torques_nm, axis=0)),
        "top_joint_radps": max(np.abs(t.speeds_radps).max() for t in traces),
        "odometry_error_mps": np.hypot(*np.vstack(odometry_mps).T).mean(),
        "odometry_stride_error_mps": np.hypot(*over_strides(odometry_mps).T).mean(),
    }


def _rms(values: Floats) -> float:
    return math.sqrt(np.square(values).mean())


def gait_element(policy: str, figures: dict[str, float]) -> str:
    margins = dict.fromkeys(("forward_mps", "backward_mps", "turn_radps"), SPEED_MARGIN)
    margins["reach_m"] = REACH_MARGIN
    lines = [f'<gait policy="{policy}"']
    for key in list(GaitFigures.model_fields)[1:]:
        word = f' {key}="{figures[key] * margins.get(key, ERROR_MARGIN):.3g}"'
        if len(lines[-1] + word) > 90:
            lines.append(" " * 9)
        lines[-1] += word
    return "\n".join(lines) + "/>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("robot", nargs="?", default="quad", help="quad, or a URDF or xacro file")
    parser.add_argument("--policy", default="quad")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="none is a seed of training")
    parser.add_argument("--varied", action="store_true", help="as in training, pushes and all")
    parser.add_argument("--write", action="store_true", help="replace the description's <gait>")
    options = parser.parse_args()
    try:
        rig = Rig(options.robot, options.policy, options.varied, FRESH_SEED + options.seed)
    except ValueError as error:
        parser.exit(2, f"error: {error}\n")
    # Pushes would swamp the figures that are measured from a steady state.
    figures = {} if options.varied else steady(rig) | stopping(rig) | parked(rig)
    figures |= roaming(rig, options.runs)
    print(json.dumps({key: float(f"{value:.3g}") for key, value in figures.items()}, indent=1))
    if options.varied:
        return
    element = gait_element(options.policy, figures)
    print(element)
    if options.write:
        path = legged_description(options.robot).path
        text, found = re.subn(r"<gait\s[^>]*/>", lambda _: element, path.read_text())
        if not found:
            parser.exit(2, f"error: {path} has no <gait> yet; paste this one into <packhunt>\n")
        path.write_text(text)


if __name__ == "__main__":
    main()
