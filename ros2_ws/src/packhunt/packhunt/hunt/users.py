"""Users' own prey and tactics: what they are handed, and calling them without harm."""

import math
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from packhunt.floor.routes import Routes
from packhunt.readings import SANE, Floats, Point


@dataclass(frozen=True)
class PreyView:
    time_s: float
    """Since the hunt began."""
    position_m: Point
    predators_m: list[Point]
    speed_mps: float
    predator_speed_mps: float
    floor: Routes


@dataclass(frozen=True)
class PredatorView:
    time_s: float
    position_m: Point
    predators_m: list[Point]
    """The others of its pack."""
    rank: int
    """How many of them are nearer to the prey."""
    prey_m: Point
    prey_mps: Point
    speed_mps: float
    prey_speed_mps: float
    floor: Routes
    outlook: Floats
    """As TD-FALCON has it, and `BatchEnv` with `tactics=True`."""


class UsersError(Exception):
    """A user's function failed. The robot stands, and reports this."""


def users_names(path: str) -> dict[str, Any]:
    """Each robot runs the file afresh, so it may keep state in it."""
    try:
        return runpy.run_path(path)
    except (Exception, SystemExit) as error:
        raise UsersError(f"{path} does not run: {error!r}") from None


def users_answer(function: Callable[[Any], Any], view: object) -> Any:
    try:
        return function(view)
    except (Exception, SystemExit) as error:
        raise UsersError(f"{name_of(function)}(view) failed: {error!r:.200}") from None


def users_point(function: Callable[[Any], Any], view: PreyView | PredatorView) -> Point:
    """Or the nearest place to it that there is a way to."""
    answer = users_answer(function, view)
    try:
        x_m, y_m = map(float, answer)
    except (TypeError, ValueError):
        x_m = y_m = math.nan
    if not math.hypot(x_m, y_m) < SANE:
        raise UsersError(f"{name_of(function)}(view) gave {answer!r:.60}; return a point (x, y)")
    return view.floor.reachable_m(view.position_m, (x_m, y_m))


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", "tactic"))[:40]
