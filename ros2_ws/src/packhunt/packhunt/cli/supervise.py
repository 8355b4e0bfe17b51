"""`packhunt supervise`."""

from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.output import ParamsFile, exit_on, stderr
from packhunt.core.errors import InputError, RunError


def supervise(
    config: Annotated[
        str | None, typer.Argument(help="A YAML file of command sources, topics and limits.")
    ] = None,
    type_name: Annotated[
        str | None, typer.Option("--type", help="A shipped name, a URDF, a xacro or a type file.")
    ] = None,
    namespace: Annotated[str, typer.Option(help="The robot's ROS namespace.")] = "",
    params_file: ParamsFile = None,
) -> None:
    """Guard one robot, between Nav2 or teleop on cmd_vel_wanted and its base on cmd_vel.

    Example: packhunt supervise --type burger
    """
    from packhunt.core.sections import KeyProblem
    from packhunt.needs.features import load_features
    from packhunt.ros.graph.checks import check_parameters
    from packhunt.ros.graph.isolation import Lab, check_ros
    from packhunt.ros.graph.motors import Motors
    from packhunt.ros.graph.run import NodeProcess, Run
    from packhunt.ros.graph.runner import run_graph
    from packhunt.scenario.hardware import resolved
    from packhunt.scenario.supervision import load_supervision

    namespace = namespace.strip("/")
    with exit_on(InputError):
        found, lab = load_supervision(config, type_name, namespace), Lab()
        try:
            load_features(found.needs)
        except KeyProblem as problem:
            raise InputError(f"{config}: {problem}") from None
        check_ros()
        if params_file:
            check_parameters(Path(params_file), [namespace], shared=True)
    motors = Motors(topic=found.topics.cmd_vel, type=found.command_type, alive="supervisor")
    request = Run(backend="hardware", supervision=found, motors=motors, params_file=params_file)
    nodes = [NodeProcess(kind, (namespace,)) for kind in ("watchdog", "supervisor")]
    sources = ", ".join(resolved(source.topic, namespace) for source in found.sources)
    stderr.print(
        f"Supervising {sources} to {resolved(motors.topic, namespace)}, in ROS domain {lab.id}."
    )
    with exit_on(RunError, status=1):
        run_graph(request, nodes, lab.environment, stderr.print, stderr.print)
