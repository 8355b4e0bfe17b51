"""Whether this computer can make a run, so that nothing starts if it cannot."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from packhunt.core import reading, ros_parameters
from packhunt.core.errors import InputError
from packhunt.ros.graph.isolation import check_ros
from packhunt.ros.graph.loading import robots_of
from packhunt.ros.graph.run import Run
from packhunt.scenario.hardware import is_tf
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.load import Scenario

# With its driver, each has four processes, and discovery on the local host finds only 32.
# A legged one has five.
MAX_EMULATED_ROBOTS = 6
PARAMETERS = ["max_speed_mps", "max_turn_radps", "clearance_m"]


def check_run(run: Run, scenario: Scenario) -> None:
    check_ros()
    if run.simulated and find_spec("mujoco") is None:
        raise InputError("backend: MuJoCo is not installed; on a robot, use `packhunt robot`")
    if run.params_file:
        names = [f"{run.namespace}/{robot.name}" for robot in robots_of(scenario)]
        check_parameters(Path(run.params_file), names)
    if run.real:
        _check_real(run, scenario)
    if run.view == "mujoco" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise InputError("view: there is no display; use `--view web`, or --pictures")
    if run.record:
        folder = Path(run.record).absolute()
        if os.path.lexists(folder):
            raise InputError(f"record: {run.record} exists; name a new folder")
        home = next(parent for parent in folder.parents if parent.exists())
        if not (home.is_dir() and os.access(home, os.W_OK)):
            raise InputError(f"record: cannot write in {home}; name another folder")


def check_parameters(path: Path, namespaces: Sequence[str], shared: bool = False) -> None:
    """ROS passes over a name that it does not know, and the robot would then go at full speed.

    A `shared` file may also have sections for robots that are not among these.
    """
    sections = ros_parameters.read(path)
    names = [name for section in sections for name in section.parameters]
    for name in map(str, names):
        if name not in PARAMETERS:
            raise InputError(
                f"{path}: {name}: unknown parameter; {reading.suggestion(name, PARAMETERS)}"
            )
    if not names:
        raise InputError(
            f"{path} sets nothing; start with `/**/supervisor: {{ros__parameters: ...}}`"
        )
    nodes = [str(PurePosixPath("/", space.strip("/"), "supervisor")) for space in namespaces]
    astray = [section.node for section in sections if not any(map(section.reaches, nodes))]
    if astray and (len(astray) == len(sections) or not shared):
        raise InputError(
            f"{path}: {astray[0]} is no supervisor; write {nodes[0]} or /**/supervisor"
        )


def with_own_computer(scenario: Scenario) -> list[str]:
    if isinstance(scenario, JointsScenario):
        return [scenario.name] * (scenario.hardware.computer == "own")
    return [robot.name for robot in scenario.robots if not robot.on_station]


def _check_real(run: Run, scenario: Scenario) -> None:
    own = with_own_computer(scenario)
    if run.robot is not None and run.robot not in own:
        advice = f"use {', '.join(own)}" if own else "the station runs every robot's nodes"
        raise InputError(f"robot: no robot '{run.robot}' has a computer of its own; {advice}")
    if run.policy and own and not run.robot:
        raise InputError(f"policy: {own[0]} loads its own; give --policy to `packhunt robot`")
    if run.speed not in (0, 1):
        raise InputError("speed: real robots keep real time; slow them with `packhunt arm --speed`")
    if run.view == "mujoco":
        raise InputError("view: MuJoCo's viewer shows simulations only; use `--view web`")
    if run.simulated and isinstance(scenario, JointsScenario):
        raise InputError("backend: only hunts can be emulated; use sim")
    robots = getattr(scenario, "robots", ())
    by_tf = [r.name for r in robots if is_tf(r.hardware.topics.pose)]
    if by_tf and find_spec("tf2_msgs") is None:
        raise InputError(f"{by_tf[0]} reads /tf, and tf2_msgs is missing; source a ROS install")
    if unwired := [r.name for r in robots if r.body.legs and not r.hardware.driver]:
        raise InputError(f"backend: {unwired[0]} has legs; give it `driver: dynamixel` and a port")
    if run.simulated and sum(1.25 if r.body.legs else 1 for r in robots) > MAX_EMULATED_ROBOTS:
        raise InputError(
            f"backend: at most {MAX_EMULATED_ROBOTS} wheeled robots can be emulated; use sim"
        )
