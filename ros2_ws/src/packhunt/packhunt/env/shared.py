"""What the two environments agree on."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from packhunt.core.errors import InputError
from packhunt.readings import Floats
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.load import load
from packhunt.scenario.pursuit import PursuitScenario

PROGRESS_REWARD = 0.1
"""For each metre gained on the prey, or cell gained on one's side."""
END_REWARDS = {None: 0.0, "captured": 1.0, "escaped": -1.0, "timeout": 0.0}


def loaded_hunt(scenario: str | Path, changes: Mapping[str, Any] | None) -> PursuitScenario:
    """Its own policy gives way to one that drives the wheels, as the agents will."""
    if (loaded := load(scenario, changes)).kind == "pursuit":
        loaded = load_checked(Run.of(scenario=str(scenario), policy="pure-pursuit"), changes)
    if not isinstance(loaded, PursuitScenario):
        raise InputError(f"{scenario}: kind: this is no pursuit")
    return loaded


def state_space(robots: int) -> Box:
    return Box(-np.inf, np.inf, (5 * robots + 1,))


def global_state(columns: Iterable[Floats], time_share: Floats) -> NDArray[np.float32]:
    """`columns` are x, y, yaw and speed, each with the robots along its last axis."""
    x_m, y_m, yaw_rad, speed_mps = columns
    robots = np.stack([x_m, y_m, np.cos(yaw_rad), np.sin(yaw_rad), speed_mps], axis=-1)
    return np.concatenate(
        [robots.reshape(*time_share.shape, -1), time_share[..., None]], -1, dtype="f4"
    )
