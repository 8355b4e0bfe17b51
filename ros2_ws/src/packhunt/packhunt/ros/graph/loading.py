"""The scenario of a run, with the files that it names found."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from bsac_pkg.storage import shipped_files
from falcon_pkg.strategies import BUILT_IN
from packhunt.core.errors import InputError
from packhunt.core.messages import Claim, Report
from packhunt.core.sections import KeyProblem
from packhunt.description.legged import legged_description
from packhunt.description.source import Source
from packhunt.hunt.minds import evader_for, stalker_for
from packhunt.hunt.mission import Hunt
from packhunt.hunt.policies import NAMED_POLICIES, make_pilot
from packhunt.hunt.users import UsersError
from packhunt.legs.controller import load_policy
from packhunt.legs.walker import Walker
from packhunt.needs.features import load_features
from packhunt.ros.graph.run import Run
from packhunt.scenario.hardware import HunterWiring, JointWiring, is_tf
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.load import Scenario, load, locate
from packhunt.scenario.pursuit import PursuitScenario, Robot

S = TypeVar("S", PursuitScenario, JointsScenario)
JOINT_POLICIES = list(shipped_files("policies", ".safetensors"))


def load_checked(run: Run, changes: Mapping[str, Any] | None = None) -> Scenario:
    """Loads the policy too, so that nothing starts with either at fault."""
    scenario = load_run(run, changes)
    try:
        if isinstance(scenario, JointsScenario):
            _check_joints(scenario, load_policy(scenario).interface.joint_names)
        else:
            make_pilot(scenario, scenario.predators[0], run.seed)
            make_pilot(scenario, scenario.prey[0], run.seed)
            _check_minds(scenario)
            load_features(scenario.needs, Hunt.features)
            _check_gaits(scenario)
    except KeyProblem as problem:
        where = "--" if run.policy and problem.key == "policy" else f"{run.scenario}: "
        raise InputError(f"{where}{problem}") from None
    return scenario


@cache  # One process may hold many nodes.
def load_pursuit(run: Run) -> PursuitScenario:
    return _of_kind(run, PursuitScenario)


def load_joints(run: Run) -> JointsScenario:
    return _of_kind(run, JointsScenario)


def robots_of(scenario: Scenario) -> list[Robot] | list[JointsScenario]:
    return [scenario] if isinstance(scenario, JointsScenario) else scenario.robots


def _of_kind(run: Run, kind: type[S]) -> S:
    scenario = load_run(run)
    if not isinstance(scenario, kind):
        raise InputError(f"{run.scenario}: kind: this node has no part in a {scenario.kind} run")
    return scenario


def load_run(run: Run, changes: Mapping[str, Any] | None = None) -> Scenario:
    path = locate(run.scenario)
    scenario = load(path, changes)
    named = JOINT_POLICIES if isinstance(scenario, JointsScenario) else NAMED_POLICIES
    policy, folder = (run.policy, Path()) if run.policy else (scenario.policy, path.parent)
    update: dict[str, Any] = {"policy": _found(policy, named, folder)}
    if isinstance(scenario, PursuitScenario):
        features = [_found(name, (), path.parent) for name in scenario.needs.features]
        update["needs"] = scenario.needs.model_copy(update={"features": features})
        if scenario.strategy:
            update["strategy"] = _found(scenario.strategy, BUILT_IN, path.parent)
        if scenario.as_hardware and not (run.real or run.events):  # The graph has `emulated`.
            run = run.model_copy(update={"as_hardware": True})
        update["as_hardware"] = run.as_hardware
        update["robots"] = [_as_run(robot, run) for robot in scenario.robots]
        if run.timing.needs_arming:  # Nobody places real robots.
            update["drive_back"] = not scenario.schedule_s
        if run.real:  # No fault is ever staged on them.
            update["faults"] = []
    elif run.as_hardware:
        raise InputError("--as-hardware: only hunts can be run so")
    elif not run.real:
        update["hardware"] = JointWiring()
    # Not `model_copy`, which would keep what was worked out from the old values.
    fields = {key: getattr(scenario, key) for key in type(scenario).model_fields}
    return scenario.model_construct(**fields | update)


def _as_run(robot: Robot, run: Run) -> Robot:
    """Where MuJoCo plays the bodies, a robot plays a prey that would only be tracked."""
    if not run.simulated:
        return robot
    wiring = robot.hardware if run.as_hardware else HunterWiring(command_type="TwistStamped")
    if run.emulated_ports:
        port = robot.hardware.driver and f"{run.emulated_ports}/{robot.name}"
        wiring = robot.hardware.model_copy(update={"computer": "station", "port": port})
        if is_tf(wiring.topics.pose):  # The emulated tracker has only a topic of its own.
            plain = wiring.topics.model_copy(update={"pose": "pose"})
            wiring = wiring.model_copy(update={"topics": plain, "pose_frame": None})
    presence = robot.presence.replace("tracked", "robot")
    return robot.model_copy(update={"hardware": wiring, "presence": presence})


def _check_minds(scenario: PursuitScenario) -> None:
    """Each is asked once, at the first hunt's starts."""
    starts = zip(scenario.robots, scenario.starts(0, 0), strict=True)
    claim = Claim(scenario.prey[0].name)
    reports = {r.name: Report(r.name, 0.0, "ready", pose, claim=claim) for r, pose in starts}
    prey, pack = reports[scenario.prey[0].name], [reports[r.name] for r in scenario.predators]
    key = "policy"
    try:
        if stalker := stalker_for(scenario, scenario.predators[0], 0):
            stalker.target_m(pack[0], prey, pack[1:], 0.0)
        key = "prey_behaviour"
        if evader := evader_for(scenario, scenario.prey[0], 0):
            evader.target_m(prey, pack, 0.0)
    except UsersError as error:
        raise KeyProblem(key, str(error)) from None


def _check_gaits(scenario: PursuitScenario) -> None:
    legged = {r.body.legs: index for index, r in enumerate(scenario.robots) if r.body.legs}
    for legs, index in legged.items():
        try:
            Walker(legs)
        except ValueError as error:
            raise KeyProblem(f"robots[{index}].type", str(error)) from None


def _check_joints(scenario: JointsScenario, joints: list[str]) -> None:
    if scenario.type:
        _check_type(scenario.type, joints)
    wired = scenario.hardware.joints
    if wired and set(wired) != set(joints):
        key = "hardware.servos" if scenario.hardware.driver else "hardware.controller_joints"
        raise KeyProblem(key, f"list the policy's joints: {', '.join(joints)}")


def _check_type(name: str, joints: list[str]) -> None:
    """Only the simulator can read an MJCF, and it checks that itself."""
    try:
        if not Source(name).is_mjcf and set(joints) != {
            joint.name for joint in legged_description(name).joints
        }:
            raise ValueError(f"the policy was trained on other joints than {name} has")
    except ValueError as error:
        raise KeyProblem("type", str(error)) from None


def _found(value: str, names: Collection[str], folder: Path) -> str:
    return value if value in names else str((folder / Path(value).expanduser()).absolute())
