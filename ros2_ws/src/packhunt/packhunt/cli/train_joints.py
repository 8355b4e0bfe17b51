"""`packhunt train joints`: train a joint controller with BSAC."""

import math
import re
import shlex
import statistics
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from packhunt.cli.output import (
    JsonFlag,
    Seed,
    Setbacks,
    exit_on,
    note_hidden_file,
    pairs,
    progress,
    stderr,
)

if TYPE_CHECKING:
    from bsac_pkg import Policy
    from bsac_pkg.training import BSAC

STEPS, WALKING_STEPS = 100_000, 500_000


def joints(
    task: Annotated[
        str,
        typer.Argument(
            help="hopper, walker, humanoid, or any Gymnasium id. Or a robot to teach to walk: "
            "quad, or a URDF, xacro, MJCF or type file.",
            metavar="TASK",
        ),
    ],
    network: Annotated[
        str | None,
        typer.Option(
            help="A YAML file, sac, hopper-3p, walker-5p, or humanoid-3p, -5p or -9p.",
            show_default="the paper's, or one that follows the body",
        ),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Steps of the task, in all.",
            show_default=f"{STEPS}, or {WALKING_STEPS} for a robot",
        ),
    ] = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="The policy file.", show_default="a new one in runs/")
    ] = None,
    stop_at: Annotated[
        float, typer.Option(help="Stop once an evaluation returns this.", show_default=False)
    ] = math.inf,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run that this command started.")
    ] = False,
    preset: Annotated[
        str | None,
        typer.Option(
            help="default, large, hopper, humanoid, walking or paper.",
            show_default="default, or walking for a robot",
        ),
    ] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    task_args: Annotated[
        list[str] | None,
        typer.Option("--task-arg", metavar="KEY=VALUE", help="Pass to gymnasium.make."),
    ] = None,
    trial_minutes: Annotated[
        int,
        typer.Option(min=1, max=10_000, help="Of random commands, to measure a robot's gait."),
    ] = 100,
    as_json: JsonFlag = False,
) -> None:
    """Train a joint controller with BSAC, and test it on fresh episodes.

    Example: packhunt train joints hopper --steps 60000 --seed 1
    """
    from bsac_pkg import InputError, NonFiniteError
    from bsac_pkg.storage import shipped_files
    from packhunt.sim.training import is_robot, learner_for

    note_hidden_file(network or "", shipped_files("networks", ".yaml"))
    with exit_on(InputError, OSError), exit_on(NonFiniteError, status=1):
        walks = is_robot(task)
        out = out or _default_out(Path(task).name if walks else task, seed, resume)
        settings, kwargs = pairs("--set", changes), pairs("--task-arg", task_args)
        model = learner_for(task, network, preset, settings, kwargs, seed, out, resume)
        if walks and network is None:
            _show_network(model)
        setbacks = Setbacks()
        with setbacks.held():
            _learn(model, steps or (WALKING_STEPS if walks else STEPS), stop_at)
        if setbacks.interrupted and model.run and model.run.checkpoint.exists():
            again = f"--resume --out {shlex.quote(str(out))}"
            stderr.print(f"interrupted; to go on, repeat the command with {again}")
        if setbacks.interrupted or not model.history:
            setbacks.exit_if_any()
        _test(model, trial_minutes if walks else 0, setbacks, as_json)


def _show_network(model: "BSAC") -> None:
    assert model.run is not None
    model.network.save(model.run.network)
    stderr.print("strategy network, from the robot's kinematic tree:")
    for name, node in model.network.nodes.items():
        stderr.print(f"  {' -> '.join([*node.parents, name])}: {', '.join(node.joints)}")
    stderr.print(f"to change it, edit {model.run.network} and give that file to --network")


def _default_out(task: str, seed: int, resume: bool) -> Path:
    """The first name in runs/ that is free, or the last one taken if the run resumes."""
    from bsac_pkg.training.run import Run

    stem = re.sub(r"[^\w.-]", "_", task)

    def numbered(number: int) -> Run:
        return Run(f"runs/{stem}-seed{seed}-{number}.safetensors")

    free = next(n for n in count(1) if not numbered(n).exists())
    return numbered(max(free - 1, 1) if resume else free).policy


def _learn(model: "BSAC", steps: int, stop_at: float) -> None:
    with progress() as bar:
        name = model.interface.task
        row = bar.add_task(name, total=steps, completed=model.steps)

        def show(_: "BSAC") -> None:
            latest = f", return {model.history[-1].mean:.0f}" if model.history else ""
            bar.update(row, completed=model.steps, description=name + latest)

        model.learn(steps - model.steps, stop_at=stop_at, callback=show)


def _measure(policy: "Policy", minutes: int, path: Path) -> tuple[dict[str, float], str]:
    """The gait's figures, and what to say of them. Its bounds go into the policy's file."""
    from bsac_pkg.training import FRESH_SEED
    from packhunt.sim.gait_trials import Rig, bounds_of, measure
    from packhunt.sim.training import store_bounds

    rig = Rig(policy.interface.task_kwargs["robot"], policy, FRESH_SEED)
    with progress() as bar:
        row = bar.add_task("measuring the gait", total=minutes)
        found = measure(rig, minutes, lambda: bar.advance(row))
    if not (bounds := bounds_of(found)):
        why = "it fell in its trials" if found["falls"] else "it does not walk yet"
        return found, f"\n{why}, so it cannot hunt; go on with --resume and more --steps"
    store_bounds(policy, bounds, path)
    top_mps, error_mps = found["forward_mps"], found["mean_stride_error_mps"]
    return found, (
        f"\ngait: {top_mps:.2f} m/s and {found['turn_radps']:.2f} rad/s; a stride's mean error is "
        f"{error_mps / top_mps:.1%} of that speed; no fall in {minutes} minutes\n"
        f"its bounds are in the policy; to hunt, write `legs: {{policy: {path}}}` in a type file"
    )


def _test(model: "BSAC", trial_minutes: int, setbacks: Setbacks, as_json: bool) -> None:
    from bsac_pkg import Policy
    from bsac_pkg.training import FRESH_SEED
    from packhunt.sim.training import fresh_returns

    run, name = model.run, model.interface.task
    assert run is not None
    saved = run.policy.exists()
    policy = Policy.load(run.policy) if saved else model.policy
    try:
        returns = fresh_returns(policy, model)
    except KeyboardInterrupt:
        if saved:
            stderr.print(f"interrupted while testing; the policy is in {run.policy}")
        raise
    gait, verdict = None, ""
    if trial_minutes and not setbacks:
        with setbacks.held():
            gait, verdict = _measure(policy, trial_minutes, run.policy)
    plotted = animated = False
    if not setbacks:
        with setbacks.held():
            from bsac_pkg.training.pictures import animate, plot_returns

            plot_returns(model.history, f"{name}, seed {model.seed}", run.plot)
            plotted = True
            animated = animate(policy, model.env, FRESH_SEED, run.animation)

    mean, spread = statistics.fmean(returns), statistics.stdev(returns)
    seconds = model.history[-1].seconds
    figures = {
        "task": name,
        "return": mean,
        "return_std": spread,
        "steps": model.steps,
        "best_at_steps": policy.origin.steps,
        "train_seconds": seconds,
        "steps_per_second": model.steps / seconds,
        "policy": str(run.policy) if saved else None,
        "plot": str(run.plot) if plotted else None,
        "animation": str(run.animation) if animated else None,
    } | ({"gait": gait} if trial_minutes else {})
    text = (
        f"{name}: return {mean:.0f} +/- {spread:.0f} over {len(returns)} fresh episodes\n"
        f"{model.steps} steps in {seconds:.0f} s, {model.steps / seconds:.0f} a second\n"
        f"policy from step {policy.origin.steps}: {run.policy if saved else 'not saved'}\n"
        f"checkpoint, TensorBoard curves and pictures: {run.folder}{verdict}"
    )
    setbacks.report(figures, text, as_json)
