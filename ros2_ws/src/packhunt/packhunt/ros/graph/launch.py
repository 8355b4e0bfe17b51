"""The `ros2 launch` descriptions. Each starts one command, which forks the nodes."""

import sys
from collections.abc import Mapping

from launch import LaunchContext, LaunchDescription
from launch.action import Action
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.events.process import ProcessExited

# Longer than the command gives its own nodes to stop their robots.
GRACE_S = "15"
_SCENARIO = "A scenario file, or a shipped name"
_OPTIONS = {
    "backend": ("sim", "Where the robots are: sim, emulated or hardware"),
    "seed": ("0", "Chooses the starts"),
    "view": ("false", "web, rviz, or true for MuJoCo's viewer"),
    "record": ("", "A new folder to write a rosbag2 in"),
    "hunts": ("1", "How many hunts or episodes to run"),
    "speed": ("1", "Times real time; 0 is as fast as the nodes answer"),
}
_ANYWHERE = {
    "namespace": ("", "Of the pack, or of a lone robot; under any that the launch has pushed"),
    "params_file": ("", "ROS parameters for the supervisors"),
}
Arguments = Mapping[str, tuple[str | None, str]]


def describe(scenario: str) -> LaunchDescription:
    return _describe("run", {"scenario": (scenario, _SCENARIO)}, _OPTIONS)


def describe_robot() -> LaunchDescription:
    arguments = {"scenario": ("lab", _SCENARIO), "robot": (None, "This robot's name in it")}
    return _describe("robot", arguments, {})


def describe_supervisor() -> LaunchDescription:
    options = {
        "type": ("", "The robot's type, or its URDF or xacro file"),
    }
    return _describe("supervise", {"config": ("", "A YAML file, if any")}, options)


def _describe(command: str, positional: Arguments, options: Arguments) -> LaunchDescription:
    options = {**options, **_ANYWHERE}

    def start(context: LaunchContext) -> list[Action]:
        values = dict(context.launch_configurations)
        pushed, own = values.get("ros_namespace", "").strip("/"), values["namespace"].strip("/")
        # A launch that pushes its own `namespace` argument hands us both.
        values["namespace"] = (
            pushed if f"/{pushed}".endswith(f"/{own}") else f"{pushed}/{own}".strip("/")
        )
        words = [f"--{name.replace('_', '-')}={values[name]}" for name in options if values[name]]
        words += ["--", *(values[name] for name in positional if values[name])]
        process = ExecuteProcess(
            cmd=[sys.executable, "-m", "packhunt", command, *words],
            name="packhunt",
            output="screen",
            on_exit=_on_exit,
            sigterm_timeout=GRACE_S,
        )
        return [process]

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in {**positional, **options}.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
    if event.returncode in (1, 2) and not context.is_shutdown:  # So that the launch fails too.
        raise RuntimeError("packhunt ended with the error above")
    return []  # Whatever has included it goes on.
