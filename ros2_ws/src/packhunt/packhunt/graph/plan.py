"""From a run to the processes that make it up. The launch files and `packhunt run` start these."""

import os
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from packhunt.errors import InputError
from packhunt.graph.loading import load_checked
from packhunt.graph.run import Run
from packhunt.scenario.joints import JointsScenario

# Discovery on the local host finds only 32 processes, so a large fleet's nodes share them.
MAX_ROBOTS_APART = 7
SHARED_PROCESSES = 2
# A robot's node that ends is started again, this many times.
RESTARTS = 5
RESTART_DELAY_S = 1.0


@dataclass(frozen=True)
class NodeProcess:
    kind: str
    robots: tuple[str, ...] = ()
    """It holds one node for each of these, in that robot's namespace."""
    judges: bool = False
    """It prints the results, and ends when the run has."""

    @property
    def name(self) -> str:
        return ".".join((*self.robots[:1], self.kind))

    def command(self, run: Run) -> list[str]:
        settings = run.model_dump_json(exclude_defaults=True)
        return [
            *(sys.executable, "-m", "packhunt.nodes", self.kind, *self.robots),
            *("--run", settings, "--parent", str(os.getpid())),
        ]


def plan(run: Run) -> list[NodeProcess]:
    """Raises InputError, before anything has started, if the run cannot be made."""
    scenario = load_checked(run)
    _check_machine(run)
    recorder = [NodeProcess("recorder")] if run.record else []
    recorder += [NodeProcess(run.view)] if run.view in ("web", "rviz") else []
    if isinstance(scenario, JointsScenario):
        on_robot = [NodeProcess(k, (scenario.name,)) for k in ("guard", "watchdog", "controller")]
        return [NodeProcess("gym_simulator", judges=True), *recorder, *on_robot]
    # Fill numba's cache here, once, rather than in a dozen processes at the same time.
    for module in ("packhunt.needs.supervisor", "packhunt.sim.world"):
        import_module(module)
    everyone = [robot.name for robot in scenario.robots]
    most = len(everyone) if len(everyone) <= MAX_ROBOTS_APART else SHARED_PROCESSES
    return [
        NodeProcess("simulator"),
        NodeProcess("referee", judges=True),
        *recorder,
        *_spread("supervisor", everyone, most),
        *_spread("watchdog", everyone, most),
        *_spread("predator", [robot.name for robot in scenario.predators], most),
        *_spread("prey", [robot.name for robot in scenario.prey], most),
    ]


def _spread(kind: str, robots: list[str], most: int) -> list[NodeProcess]:
    count = min(len(robots), most)
    return [NodeProcess(kind, tuple(robots[first::count])) for first in range(count)]


def _check_machine(run: Run) -> None:
    if run.backend == "hardware":
        raise InputError("backend: this release has no drivers for real robots; use sim")
    if find_spec("rclpy") is None:
        raise InputError(
            "rclpy is not installed. Source your ROS 2 install; without one, install packhunt "
            "with its `ros` extra. `packhunt eval` hunts without ROS"
        )
    if run.view == "mujoco" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("view: there is no display; leave it out, and use --pictures instead")
    if run.record:
        folder = Path(run.record).absolute()
        if os.path.lexists(folder):
            raise InputError(f"record: {run.record} exists; name a new folder")
        home = next(parent for parent in folder.parents if parent.exists())
        if not (home.is_dir() and os.access(home, os.W_OK)):
            raise InputError(f"record: cannot write in {home}; name another folder")
