"""`packhunt stress`."""

import os
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from packhunt.cli.hunts import noted
from packhunt.cli.output import JsonFlag, Seed, Setbacks, exit_on, progress
from packhunt.core.errors import InputError, RunError
from packhunt.core.files import check_folder, write_text

if TYPE_CHECKING:
    from packhunt.study.jobs import Job

SUMMED = ("trials", "contacts", "stranded", "fence_breaches", "driven_m", "sim_seconds")
MOST_TOLD = 10


def stress(
    scenario: Annotated[
        str | None,
        typer.Argument(
            help="A file or a shipped name. Without one, fleets are drawn.", callback=noted
        ),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, max=10_000_000, help="How many to run.")] = 1000,
    seed: Seed = 0,
    out: Annotated[Path, typer.Option(help="Each failure is written here.")] = Path("runs/stress"),
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Default: every core.")
    ] = None,
    ray: Annotated[str | None, typer.Option(help="The address of a Ray cluster, or auto.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Look for a run that breaks the safety promise. Exits with 1 if it finds one.

    Example: packhunt stress my_lab.yaml --trials 2000
    """
    from packhunt.study.workers import locally, on_ray

    with exit_on(InputError):
        jobs = _jobs(scenario, trials, seed)
        check_folder(out)
    figures: dict[str, Any] = dict.fromkeys(SUMMED, 0) | {"min_gap_m": None, "failures": []}
    told, setbacks = [], Setbacks()
    with exit_on(InputError), setbacks.held(), progress() as bar:
        task = bar.add_task("no failure", total=trials)
        for record in (
            on_ray(jobs, ray) if ray else locally(jobs, workers or len(os.sched_getaffinity(0)))
        ):
            if record.outcome is None:
                cause = str(record.error).splitlines()[-1]
                setbacks.errors.append(RunError(f"some trials did not run: {cause}"))
                continue
            found: dict[str, Any] = record.outcome.figures
            figures |= {name: figures[name] + found[name] for name in SUMMED}
            least_m, gap_m = figures["min_gap_m"], round(found["min_gap_m"], 4)
            figures["min_gap_m"] = gap_m if least_m is None else min(least_m, gap_m)
            for text in record.outcome.texts:
                path = out / f"failure-{sha256(text.encode()).hexdigest()[:8]}.yaml"
                told.append(f"UNSAFE: {text.partition(chr(10))[0][2:]}: {path}")
                try:
                    write_text(path, text)
                    figures["failures"].append(str(path))
                except RunError as error:
                    setbacks.errors.append(RunError(f"{error}. It would hold:\n{text}"))
            bar.update(task, advance=found["trials"], description=f"{len(told)} failures")
    figures |= {name: round(figures[name]) for name in SUMMED}
    figures["failures"].sort()
    more = [f"{len(told) - MOST_TOLD} more are in {out}."] * (len(told) > MOST_TOLD)
    tally = (
        "{trials} trials: {contacts} contacts, {fence_breaches} fence breaches, "
        "{stranded} stranded.\n"
        "The robots drove {driven_m} m in {sim_seconds} s, and the least gap was {min_gap_m} m."
    )
    del setbacks.errors[MOST_TOLD:]
    setbacks.interrupted &= not told  # A failure decides the exit status.
    lines = [*told[:MOST_TOLD], *more, tally.format(**figures)]
    setbacks.report(figures, "\n".join(lines), as_json)
    raise typer.Exit(1 if told else 0)


def _jobs(scenario: str | None, trials: int, seed: int) -> list["Job"]:
    from packhunt.ros.graph.loading import load_checked
    from packhunt.ros.graph.run import Run
    from packhunt.scenario.load import load
    from packhunt.study.jobs import Job, digest
    from packhunt.study.kinds.trials import Trials

    base = None
    if scenario is not None:
        if (kind := load(scenario).kind) != "pursuit":
            raise InputError(f"{scenario} is a {kind} scenario; stress tries fleets that hunt")
        loaded = load_checked(Run.of(scenario=scenario, as_hardware=True))
        base = loaded.model_dump(mode="json", exclude_defaults=True)
    size, first = 25 if trials <= 1000 else 100, Trials(base=base, trials=1, batch=0)
    first.check()
    sizes, sources = [min(size, trials - done) for done in range(0, trials, size)], digest(first)
    batches = (Trials(base=base, trials=count, batch=batch) for batch, count in enumerate(sizes))
    return [Job("trials", kind.model_dump_json(), seed, sources) for kind in batches]
