"""The commands for a real floor: `robot`, `doctor`, `arm` and `disarm`."""

from dataclasses import asdict
from typing import Annotated

import typer

from packhunt.cli.hunts import Policy, Scenario, check_outputs
from packhunt.cli.output import JsonFlag, Namespace, ParamsFile, exit_on, report, stderr
from packhunt.core.errors import InputError, RunError

FIRST_SHARE = 0.5


def robot(
    scenario: Scenario,
    name: Annotated[str, typer.Argument(help="This robot's name in the scenario.")],
    policy: Policy = None,
    namespace: Namespace = "",
    params_file: ParamsFile = None,
) -> None:
    """Start one real robot's nodes on its own computer, disarmed. Ctrl-C stops it.

    Example: packhunt robot my_lab.yaml wolf1
    """
    from packhunt.ros.graph.isolation import Lab
    from packhunt.ros.graph.loading import load_run
    from packhunt.ros.graph.plan import plan
    from packhunt.ros.graph.run import Run
    from packhunt.ros.graph.runner import run_graph

    with exit_on(InputError):
        request = Run.of(
            scenario=scenario,
            backend="hardware",
            robot=name,
            policy=policy,
            namespace=namespace,
            params_file=params_file,
        )
        nodes, lab = plan(request), Lab()
        check_outputs(load_run(request), nodes)
    stderr.print(lab.notice)
    with exit_on(RunError, status=1):
        run_graph(request, nodes, lab.environment, stderr.print, stderr.print)


def doctor(
    scenario: Scenario,
    name: Annotated[
        str | None, typer.Option("--robot", help="Only this robot, on its own computer: ports too.")
    ] = None,
    namespace: Namespace = "",
    as_json: JsonFlag = False,
) -> None:
    """Check ports, topics, types, QoS, rates, frames and batteries. It moves nothing.

    Example: packhunt doctor my_lab.yaml --robot wolf1
    """
    from packhunt.core.messages import decode
    from packhunt.doctor.findings import Checkup
    from packhunt.ros.graph.checks import check_run
    from packhunt.ros.graph.isolation import Lab
    from packhunt.ros.graph.loading import load_checked
    from packhunt.ros.graph.run import Run
    from packhunt.ros.graph.runner import ask

    with exit_on(InputError):
        request, lab = (
            Run.of(scenario=scenario, backend="hardware", robot=name, namespace=namespace),
            Lab(),
        )
        check_run(request, load_checked(request))
    with exit_on(RunError, status=1), stderr.status(f"listening in ROS domain {lab.id}"):
        checkup = decode(Checkup, ask("doctor", request, lab.environment))
    findings = [{"ok": not finding.fix, **asdict(finding)} for finding in checkup.findings]
    report({"ok": checkup.ok, "findings": findings}, str(checkup), as_json)
    raise typer.Exit(not checkup.ok)


def arm(
    speed: Annotated[
        float, typer.Option(min=0.1, max=1, help="The share of top speed, or of a joint's torque.")
    ] = FIRST_SHARE,
    on_marks: Annotated[
        bool,
        typer.Option("--on-marks", help="Each robot stands on its start_m, facing heading_deg."),
    ] = False,
    namespace: Namespace = "",
    as_json: JsonFlag = False,
) -> None:
    """Let the real robots move, at half speed unless told otherwise.

    Example: packhunt arm --speed 1
    """
    _tell_station(speed, on_marks, namespace, as_json)


def disarm(namespace: Namespace = "", as_json: JsonFlag = False) -> None:
    """Stop the real robots until they are armed again. It takes seconds: no emergency stop.

    Example: packhunt disarm
    """
    _tell_station(0.0, False, namespace, as_json)


def _tell_station(share: float, on_marks: bool, namespace: str, as_json: bool) -> None:
    import os

    from packhunt.core.messages import decode
    from packhunt.ros.graph.events import Event
    from packhunt.ros.graph.isolation import check_ros
    from packhunt.ros.graph.run import Run
    from packhunt.ros.graph.runner import ask

    with exit_on(InputError):
        check_ros()
        request = Run.of(
            backend="hardware", arm_share=share, on_marks=on_marks, namespace=namespace
        )
    with exit_on(RunError, status=1):
        reports = decode(Event, ask("arm", request, os.environ)).reports
    robots = {r.name: {"armed": r.armed, "reason": r.reason} for r in reports}
    lines = [f"{r.name}: {'armed' if r.armed else 'not armed'} ({r.reason})" for r in reports]
    report({"speed": share, "robots": robots}, "\n".join(lines) or "No robot answered.", as_json)
    raise typer.Exit(share > 0 and not (reports and all(r.armed for r in reports)))
