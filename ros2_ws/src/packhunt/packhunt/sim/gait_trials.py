"""Trials of a walking policy, and the bounds on its gait that the safety filter relies on."""

from collections.abc import Callable, Iterable
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bsac_pkg import Policy
from packhunt.description.legged import SPEED_MARGIN, GaitFigures
from packhunt.legs.gait import PERIOD_S, Gait
from packhunt.readings import Floats
from packhunt.sim.legged import solid_geoms
from packhunt.sim.walking import Walk
from packhunt.sim.walking_variety import random_commands

RUN_S, SETTLE_S, STEADY_S = 60, 2, 8
# The bounds are the worst that was seen, times these.
ERROR_MARGIN, REACH_MARGIN = 1.25, 1.03
# Under this share of its commands' speeds, it does not walk yet.
WALKING_SHARE = 0.5
CORNERS = np.array(list(product((-1, 1), repeat=3)))
STAND = np.zeros(3)
Figures = dict[str, float]


class Trace(NamedTuple):
    """A row for each period. Velocities are forward, leftward and turning, in the level frame."""

    commands: Floats
    ramped: Floats
    moved_m: Floats
    """From where it began."""
    velocities: Floats
    reaches_m: Floats


class Rig:
    """The robot on the hunts' floor, driven through the class that a real one runs."""

    def __init__(self, robot: str, policy: Policy, seed: int, varied: bool = False) -> None:
        self.gait = gait = Gait(policy)
        actions = "torque" if gait.targets_rad is None else "position"
        self.task = Walk(robot, varied, None, actions, **gait.pace.model_dump())
        self.falls, self._seed, self._fallen = 0, seed, False
        self._geoms = np.array(solid_geoms(self.task.model))
        boxes_m = self.task.model.geom_aabb[self._geoms, None]
        self._corners_m = boxes_m[..., :3] + boxes_m[..., 3:] * CORNERS

    def put_down(self, limp_s: float = 0.0) -> None:
        self._seed, self._fallen = self._seed + 1, False
        self.task.reset(seed=self._seed, options={"limp_s": limp_s})
        self.gait.reset()

    def hold(self, command: Floats, seconds: float) -> Trace:
        return self.drive([command] * round(seconds / PERIOD_S))

    def drive(self, commands: Iterable[Floats]) -> Trace:
        task, gait, data = self.task, self.gait, self.task.data
        poses, rows = [data.qpos[:7].copy()], []
        for command in commands:
            gait.torques_nm(*task.readings(), command)
            task.apply(gait.observer.last_action)
            if task.fallen and not self._fallen:
                self.falls, self._fallen = self.falls + 1, True
            poses.append(data.qpos[:7].copy())
            solids = data.geom_xpos - data.xpos[1], data.geom_xmat.copy()
            rows.append((command, gait.observer.shares, *solids))
        wanted, shares, centres_m, axes = map(np.array, zip(*rows, strict=True))
        turns = axes[:, self._geoms, :6].reshape(len(rows), -1, 2, 3).swapaxes(2, 3)
        outlines_m = self._corners_m @ turns + centres_m[:, self._geoms, None, :2]
        x_m, y_m, _, w, x, y, z = np.array(poses).T
        yaws_rad = np.unwrap(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
        places_m, turns_rad = x_m + 1j * y_m, np.diff(yaws_rad)
        steps_m = np.diff(places_m) * np.exp(-1j * (yaws_rad[:-1] + turns_rad / 2))
        return Trace(
            wanted,
            shares * gait.pace.top,
            np.abs(places_m[1:] - places_m[0]),
            np.column_stack([steps_m.real, steps_m.imag, turns_rad]) / PERIOD_S,
            np.sqrt(np.square(outlines_m).sum(axis=-1).max(axis=(1, 2))),
        )


def measure(rig: Rig, runs: int, after_run: Callable[[], None] = lambda: None) -> Figures:
    """All the trials, or only the first if the policy cannot walk."""
    figures = steady(rig)
    if figures["least_share"] >= WALKING_SHARE and not rig.falls:
        figures |= stopping(rig) | parked(rig) | roaming(rig, runs, after_run)
    return figures | {"falls": rig.falls}


def bounds_of(figures: Figures) -> Figures | None:
    """With their margins. None for a gait that fell, or does not walk."""
    if figures["falls"] or figures["least_share"] < WALKING_SHARE:
        return None
    margins = dict.fromkeys(("forward_mps", "backward_mps", "turn_radps"), SPEED_MARGIN)
    margins["reach_m"] = REACH_MARGIN
    keys = (key for key in GaitFigures.model_fields if key != "policy")
    return {key: float(f"{figures[key] * margins.get(key, ERROR_MARGIN):.3g}") for key in keys}


def steady(rig: Rig) -> Figures:
    """Top speeds, and the response: how far behind an instant start the robot ends, in time."""
    speeds, lags_s, top = np.zeros((3, 2)), [PERIOD_S], rig.gait.pace.top
    for axis, (way, sign) in product(range(3), enumerate((1, -1))):
        command = np.eye(3)[axis] * top * sign
        rig.put_down()
        rig.hold(STAND, SETTLE_S)
        start, later = (rig.hold(command, s).velocities[:, axis] for s in (SETTLE_S, STEADY_S))
        speeds[axis, way] = later.mean() * sign
        lags_s.append(SETTLE_S * (1 - start.mean() / later.mean()) if later.mean() else SETTLE_S)
    return {
        "forward_mps": speeds[0, 0],
        "backward_mps": speeds[0, 1],
        "sideways_mps": speeds[1].min(),
        "turn_radps": speeds[2].min(),
        "least_share": (speeds / top[:, None])[::2].min(),
        "response_s": max(lags_s),
    }


def stopping(rig: Rig) -> Figures:
    """From top speed either way, straight or turning, at every phase of the stride."""
    pace, distances_m = rig.gait.pace, []
    for ahead, left, late_s in product((1, -1), (1, 0, -1), np.arange(0, pace.stride_s, PERIOD_S)):
        rig.put_down()
        rig.hold(pace.top * (ahead, 0, left), SETTLE_S + float(late_s))
        distances_m.append(rig.hold(STAND, SETTLE_S).moved_m.max())
    return {"stopping_m": max(distances_m)}


def parked(rig: Rig) -> Figures:
    """On a zero command: after lying limp, and after a walk."""
    rig.put_down()
    rig.hold(rig.gait.pace.top * (1, 0, 1), SETTLE_S)
    rig.hold(STAND, SETTLE_S)
    traces = [rig.hold(STAND, RUN_S)]
    rig.put_down(limp_s=SETTLE_S)
    falls, toppled = rig.falls, rig.task.fallen
    rising = rig.hold(STAND, SETTLE_S)
    if toppled:  # Some robots roll over when they are limp, which is no fault of the gait.
        rig.falls = falls
    else:
        traces.append(rig.hold(STAND, RUN_S))
    return {
        "risen_share": rig.task.data.qpos[2] / rig.task.anatomy.height_m,
        "rising_reach_m": (rising.reaches_m + rising.moved_m).max(),
        "drift_mps": max(trace.moved_m.max() for trace in traces) / RUN_S,
        "drift_radps": max(abs(trace.velocities[:, 2].mean()) for trace in traces),
    }


def roaming(rig: Rig, runs: int, after_run: Callable[[], None] = lambda: None) -> Figures:
    """Minute-long runs with the task's random commands."""
    pace, traces = rig.gait.pace, []
    for _ in range(runs):
        rig.put_down()
        commands = random_commands(pace, rig.task.np_random)
        traces.append(rig.drive(islice(commands, round(RUN_S / PERIOD_S))))
        after_run()

    def over_strides(errors: Iterable[Floats]) -> Floats:
        ticks = round(pace.stride_s / PERIOD_S)
        return np.vstack([sliding_window_view(e, ticks, axis=0).mean(axis=-1) for e in errors])

    errors = [trace.velocities - trace.commands for trace in traces]
    ramp_errors = over_strides(trace.velocities - trace.ramped for trace in traces)
    return {
        "minutes": runs * RUN_S / 60,
        "mean_error_mps": np.hypot(*np.vstack(errors).T[:2]).mean(),
        "mean_turn_error_radps": np.abs(np.vstack(errors)[:, 2]).mean(),
        "mean_stride_error_mps": np.hypot(*over_strides(errors).T[:2]).mean(),
        "forward_error_mps": np.abs(ramp_errors[:, 0]).max(),
        "sideways_error_mps": np.abs(ramp_errors[:, 1]).max(),
        "reach_m": max(trace.reaches_m.max() for trace in traces),
    }
