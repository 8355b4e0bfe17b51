"""The checks for a robot that is driven by torque."""

from collections.abc import Iterator

from packhunt.doctor.findings import Finding, Sight
from packhunt.doctor.ports import check_port
from packhunt.doctor.topics import check_input, check_output
from packhunt.legs.body import Body
from packhunt.legs.controller import load_policy
from packhunt.ros.graph.devices import open_servos
from packhunt.scenario.hardware import resolved
from packhunt.scenario.joints import JointsScenario


def check_jointed(scenario: JointsScenario, sight: Sight, only: str | None) -> Iterator[Finding]:
    name, wiring = scenario.name, scenario.hardware
    body = Body(load_policy(scenario).interface, scenario.guard.timeout_periods)
    inputs = {"imu": "Imu", "odom": "Odometry", "joint_states": "JointState"}
    if scenario.type and not scenario.guard.fall_height_m:
        del inputs["odom"]
    if wiring.driver:
        said, here = sight.topics[resolved("fault", name)], bool(only) or wiring.computer != "own"
        yield check_port(name, said, here, lambda: open_servos(scenario))
        if said.value != "":
            del inputs["joint_states"]
    elif topic := scenario.commands_topic:
        yield check_output(sight, name, "controller", topic, ["Float64MultiArray"])
        yield _order(scenario, sight.controller_joints)
    else:
        yield check_output(sight, name, "effort", resolved("effort", name), ["JointState"])
    for key, kind in inputs.items():
        yield check_input(sight, name, key, scenario.topic(key), [kind], body.timeout_s)
    named = sight.topics[scenario.topic("joint_states")].value
    if named is not None and (missing := [joint for joint in body.names if joint not in named]):
        fix = "name the robot's joints as the policy does, and publish position and velocity"
        yield Finding(name, "joint_states", f"it lacks {', '.join(missing)}", fix)


def _order(scenario: JointsScenario, joints: list[str] | None) -> Finding:
    """Its commands carry no names, so a wrong order would drive the wrong joints."""
    if joints is None:
        fix = "load and activate the controller"
        return Finding(scenario.name, "controller", "its `joints` parameter cannot be read", fix)
    same = tuple(joints) == scenario.hardware.controller_joints
    fix = "" if same else "set hardware.controller_joints to that, in that order"
    return Finding(scenario.name, "controller", f"its joints are {', '.join(joints)}", fix)
