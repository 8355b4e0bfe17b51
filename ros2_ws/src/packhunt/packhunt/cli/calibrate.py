"""`packhunt calibrate`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.hunts import Scenario
from packhunt.cli.output import INTERRUPTED, JsonFlag, Namespace, Setbacks, exit_on, stderr
from packhunt.core.errors import InputError, RunError
from packhunt.core.files import check_folder, write_text


def calibrate(
    scenario: Scenario,
    name: Annotated[str, typer.Argument(help="This robot's name in the scenario.")],
    out: Annotated[
        Path | None, typer.Option(help="The new type file. Default: NAME.measured.yaml.")
    ] = None,
    emulate: Annotated[
        str | None,
        typer.Option(metavar="TRUTH", help="Rehearse, on the robot as this scenario has it."),
    ] = None,
    namespace: Namespace = "",
    as_json: JsonFlag = False,
) -> None:
    """Measure a robot's speed, braking, wheels and marker. Run it in place of `packhunt robot`.

    Example: packhunt calibrate my_lab.yaml wolf1
    """
    from packhunt.calibration.figures import as_type_file, measure
    from packhunt.calibration.routine import Log, Routine, alone
    from packhunt.core.messages import decode
    from packhunt.ros.graph.isolation import network_for
    from packhunt.ros.graph.loading import load_pursuit
    from packhunt.ros.graph.plan import plan_calibration
    from packhunt.ros.graph.run import Run
    from packhunt.ros.graph.runner import run_graph

    out, backend = out or Path(f"{name}.measured.yaml"), "emulated" if emulate else "hardware"
    with exit_on(InputError):
        run = Run.of(
            scenario=scenario, backend=backend, robot=name, truth=emulate, namespace=namespace
        )
        nodes, loaded, network = plan_calibration(run), load_pursuit(run), network_for(run)
        if os.path.lexists(out) or out.suffix not in (".yaml", ".yml"):
            raise InputError(f"--out: {out} exists, or is no .yaml file; name another")
        check_folder(out.parent)
    room_m, lines = Routine(alone(loaded.fleet(run.timing), name)).room_m, list[str]()
    stderr.print(f"{network.notice}\n{name} needs {room_m:.1f} m clear before and behind it.")
    with exit_on(RunError, status=1):
        run_graph(run, nodes, network.environment, lines.append, stderr.print)
        if not lines:
            raise typer.Exit(INTERRUPTED)
        found, setbacks = measure(decode(Log, lines[-1]), loaded, loaded.robot(name)), Setbacks()
    text = as_type_file(found, loaded.robot(name), loaded.safety, out)
    with setbacks.held():
        write_text(out, text)
    figures = asdict(found)
    table = "".join(f"{key:20}{value}\n" for key, value in figures.items() if value is not None)
    written = "It would hold" if setbacks else f"Wrote {out}"
    setbacks.report(figures | {"out": str(out)}, f"{table}\n{written}:\n{text}", as_json)
