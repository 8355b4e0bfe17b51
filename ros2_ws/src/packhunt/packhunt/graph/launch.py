"""The plan as a `ros2 launch` description."""

from collections.abc import Mapping
from functools import partial

from launch import LaunchContext, LaunchDescription
from launch.action import Action
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited

from packhunt.errors import COULD_NOT_START
from packhunt.graph.isolation import network_for
from packhunt.graph.plan import RESTART_DELAY_S, NodeProcess, plan
from packhunt.graph.run import Run

_SCENARIO = "A scenario file, or a shipped name"
_ARGUMENTS = {
    "backend": ("sim", "Where the robots are: sim, emulated or hardware"),
    "seed": ("0", "Chooses the starts"),
    "view": ("false", "web, rviz, or true for MuJoCo's viewer"),
    "record": ("", "A new folder to write a rosbag2 in"),
    "hunts": ("1", "How many hunts or episodes to run"),
    "speed": ("1", "Times real time; 0 is as fast as the nodes answer"),
}


def describe(scenario: str) -> LaunchDescription:
    return _describe({"scenario": (scenario, _SCENARIO), **_ARGUMENTS})


def describe_robot() -> LaunchDescription:
    arguments = {"scenario": ("lab", _SCENARIO), "robot": (None, "This robot's name in it")}
    return _describe(arguments, backend="hardware")


def _describe(arguments: Mapping[str, tuple[str | None, str]], **fixed: str) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Action]:
        values = context.launch_configurations
        run = Run.of(**{name: values[name] for name in arguments if values[name]}, **fixed)
        nodes, network = plan(run), network_for(run)
        context.extend_globals({"packhunt_network": network})  # Held until the launch ends.
        return [
            LogInfo(msg=network.notice),
            *(
                ExecuteProcess(
                    cmd=node.command(run),
                    name=node.name,
                    env=network.environment,
                    output="screen",
                    on_exit=None if node.robots else partial(_on_exit, node),
                    respawn=bool(node.robots),
                    respawn_delay=RESTART_DELAY_S,
                )
                for node in nodes
            ),
        ]

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _on_exit(node: NodeProcess, event: ProcessExited, _: LaunchContext) -> list[Action]:
    goes_on = node.watches and event.returncode != COULD_NOT_START
    return [] if goes_on else [Shutdown(reason=f"{node.name} ended")]
