"""`packhunt run` and `packhunt eval`: the same hunts, on the ROS graph and without it."""

import gc
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from packhunt.cli.output import (
    JsonFlag,
    Namespace,
    ParamsFile,
    Seed,
    Setbacks,
    exit_on,
    note_hidden_file,
    progress,
    stderr,
)
from packhunt.core.errors import InputError
from packhunt.core.files import check_folder
from packhunt.scenario.shipped import SHIPPED

if TYPE_CHECKING:
    from packhunt.ros.graph.run import NodeProcess
    from packhunt.scenario.load import Scenario as AnyScenario


def noted(name: str | None) -> str | None:
    note_hidden_file(name or "", SHIPPED)
    return name


Scenario = Annotated[
    str, typer.Argument(help="A scenario file, or a shipped name.", callback=noted)
]
Hunts = Annotated[int, typer.Option(min=1, max=1_000_000, help="How many hunts, or episodes.")]
Policy = Annotated[
    str | None,
    typer.Option(
        help="In place of the scenario's: a team file, a .py file, default, untrained, "
        "chase, best-script, scripted-sides, pure-pursuit or constant-bearing."
    ),
]
Pictures = Annotated[
    Path | None, typer.Option(help="Draw the last hunt in this folder: tracks.png and hunt.gif.")
]


def run(
    scenario: Scenario = "pursuit",
    backend: Annotated[
        str, typer.Option(help="sim, hardware, or emulated, which is a rehearsal for it.")
    ] = "sim",
    hunts: Hunts = 1,
    seed: Seed = 0,
    speed: Annotated[
        float | None,
        typer.Option(help="Times real time. Default: 1 with --view, else 0, which is flat out."),
    ] = None,
    record: Annotated[str | None, typer.Option(help="Write a rosbag2 in this new folder.")] = None,
    view: Annotated[
        str, typer.Option(help="web, rviz, or mujoco, which a bare --view opens too.")
    ] = "none",
    policy: Policy = None,
    pictures: Pictures = None,
    namespace: Namespace = "",
    params_file: ParamsFile = None,
    as_json: JsonFlag = False,
) -> None:
    """Hunt on the ROS graph. Ctrl-C stops every robot.

    Example: packhunt run pursuit --hunts 3 --pictures runs/first
    """
    from rich.console import Group
    from rich.live import Live

    from packhunt.cli.live import needs_table
    from packhunt.core.messages import decode
    from packhunt.ros.graph.events import Event
    from packhunt.ros.graph.isolation import network_for
    from packhunt.ros.graph.loading import load_run
    from packhunt.ros.graph.plan import plan
    from packhunt.ros.graph.run import Run
    from packhunt.ros.graph.runner import run_graph

    with exit_on(InputError):
        request = Run.of(
            scenario=scenario,
            backend=backend,
            policy=policy,
            hunts=hunts,
            seed=seed,
            speed=float(view != "none") if speed is None else speed,
            view=view,
            record=record,
            tracks=pictures is not None,
            events=True,
            namespace=namespace,
            params_file=params_file,
        )
        nodes, loaded, network = plan(request), load_run(request), network_for(request)
        check_outputs(loaded, nodes, pictures, record)
    stderr.print(network.notice)
    print_notes(loaded)
    results: list[Any] = []
    elapsed_s, said = (0.0, 0.0), ""
    bar, setbacks = progress(), Setbacks()
    task = bar.add_task("starting the nodes", total=hunts)
    with setbacks.held(), Live(bar, console=stderr, transient=True) as live:

        def on_event(line: str) -> None:
            nonlocal elapsed_s, said
            event = decode(Event, line)
            bar.update(task, description=event.status, advance=event.result is not None)
            if event.result is None:
                live.update(Group(bar, needs_table(event.reports)))
                unseen = not (request.simulated or stderr.is_terminal or event.status == said)
                if unseen and event.status.startswith("waiting"):
                    stderr.print(said := event.status)
            else:
                _keep(results, event.result)
                elapsed_s = event.sim_s, event.wall_s
                stderr.print(event.status)

        run_graph(request, nodes, network.environment, on_event, stderr.print)
    setbacks.interrupted |= len(results) < hunts and not setbacks.errors
    _finish(loaded, results, elapsed_s, setbacks, pictures, as_json)


def evaluate(
    scenario: Scenario = "pursuit",
    hunts: Hunts = 10,
    seed: Seed = 0,
    policy: Policy = None,
    pictures: Pictures = None,
    as_hardware: Annotated[
        bool,
        typer.Option("--as-hardware", help="With real robots' estimators, timeouts and arming."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Hunt in MuJoCo with the nodes' own logic, in one process and without ROS.

    Example: packhunt eval pursuit --hunts 100 --policy scripted-sides
    """
    from packhunt.hunt.learning import save_all
    from packhunt.ros.graph.loading import load_checked
    from packhunt.ros.graph.run import Run
    from packhunt.sim.loop import Loop, loop_for

    with exit_on(InputError):
        request = Run.of(scenario=scenario, policy=policy, as_hardware=as_hardware)
        loaded = load_checked(request)
        check_outputs(loaded, None, pictures)
        loop = loop_for(loaded, seed, pictures is not None)
    print_notes(loaded)
    results: list[Any] = []
    gc.freeze()
    gc.set_threshold(100_000)  # A tick makes many objects and no cycles.
    began_s, setbacks = time.perf_counter(), Setbacks()
    with setbacks.held(), progress() as bar:
        for result in bar.track(loop.results(hunts), hunts, description="simulating"):
            _keep(results, result)
    elapsed_s = loop.time_s, time.perf_counter() - began_s
    if isinstance(loop, Loop):
        with setbacks.held():
            save_all(robot.learner for robot in loop.robots)
    _finish(loaded, results, elapsed_s, setbacks, pictures, as_json)


def print_notes(scenario: "AnyScenario") -> None:
    from packhunt.scenario.floor_checks import notes

    for note in notes(scenario) if scenario.kind == "pursuit" else ():
        stderr.print(f"note: {note}")


def check_outputs(
    scenario: "AnyScenario",
    nodes: "list[NodeProcess] | None",
    pictures: Path | None = None,
    record: str | None = None,
) -> None:
    """`nodes` are those of this computer, or None if the whole hunt runs in this process."""
    from packhunt.hunt.policies import check_learning

    if pictures is not None and scenario.kind != "pursuit":
        raise InputError("--pictures: only hunts are drawn; `packhunt train joints` animates legs")
    for folder in (pictures, record):
        if folder:
            check_folder(Path(folder))
    if scenario.kind == "pursuit" and (nodes is None or any(n.kind == "predator" for n in nodes)):
        check_learning(scenario)


def _keep(results: list[Any], result: Any) -> None:
    if results and hasattr(result, "track"):
        results[-1].track = []  # Only the last hunt is drawn.
    results.append(result)


def _finish(
    scenario: "AnyScenario",
    results: list[Any],
    elapsed_s: tuple[float, float],
    setbacks: Setbacks,
    pictures: Path | None,
    as_json: bool,
) -> None:
    from packhunt.hunt.results import Summary
    from packhunt.legs.results import EpisodeSummary

    if setbacks.errors and not results:
        setbacks.exit_if_any()
    summary = (Summary if scenario.kind == "pursuit" else EpisodeSummary).of(results, *elapsed_s)
    lines = ["Interrupted; every robot was stopped."] * setbacks.interrupted
    lines += [str(summary)] * bool(results)
    if pictures is not None and results and scenario.kind == "pursuit":
        with setbacks.held():
            from packhunt.view.pictures import draw

            lines.append("Pictures: " + ", ".join(map(str, draw(scenario, results[-1], pictures))))
    setbacks.report(asdict(summary), "\n".join(lines), as_json)
    if isinstance(summary, Summary) and summary.unsafe:
        raise typer.Exit(1)
