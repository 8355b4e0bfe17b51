"""`packhunt train tactics`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from packhunt.cli.output import (
    JsonFlag,
    Seed,
    Setbacks,
    exit_on,
    note_hidden_file,
    progress,
    stderr,
)
from packhunt.cli.teams import Out, check_out, save_team
from packhunt.core.errors import InputError

if TYPE_CHECKING:
    from packhunt.scenario.pursuit import PursuitScenario

TEST_FLOORS = 12


def tactics(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(help="Specialise to these. Without any, it trains on generated floors."),
    ] = None,
    hunts: Annotated[
        int | None,
        typer.Option(min=0, max=10_000_000, help="To train on. Default: 24,000; 0 with a bag."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="A team file, default or untrained. With scenarios or a bag it is default.",
        ),
    ] = None,
    from_bag: Annotated[
        list[Path] | None,
        typer.Option(help="Learn from a recording's hunts first. Give it once for each bag."),
    ] = None,
    games: Annotated[int, typer.Option(min=1, max=1_000_000, help="Fresh hunts to test on.")] = 300,
    seed: Seed = 0,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """Train TD-FALCON to pick each predator's tactic, then test it on fresh hunts.

    Example: packhunt train tactics my_lab.yaml --out team.safetensors
    """
    import numpy as np

    from packhunt.bags.offline_learning import learn_tactics_from_bag
    from packhunt.hunt.evasion import STYLES
    from packhunt.hunt.tactics_team import FORMAT, team_named
    from packhunt.sim.batch.hunts import Match, Plan, play
    from packhunt.study.tactics import cases, training

    setbacks, saved, rng, moves = Setbacks(), None, np.random.default_rng(seed), 0
    hunts = training.HUNTS * (not from_bag) if hunts is None else hunts
    start = start or ("default" if scenarios or from_bag else "untrained")
    with exit_on(InputError, ValueError, OSError):
        check_out(out, FORMAT)
        given, team = list(map(_loaded, scenarios or ())), team_named(start, own=True)
        began_s = time.perf_counter()
        for bag in from_bag or ():
            learned = learn_tactics_from_bag(team, bag)
            moves += learned.moves
            for problem in learned.problems:
                stderr.print(f"warning: {bag} is partial: {problem}")
    with progress() as bar:
        task = bar.add_task("training", total=hunts)
        with setbacks.held():  # What it has learned by a Ctrl-C is saved.
            if hunts:
                floors = given or cases.generated_hunts(rng, min(cases.FLOORS, hunts // 25 + 1))
                prey = [STYLES[one.behaviour] for one in given if one.behaviour in STYLES]
                training.train(team, floors, hunts, rng, prey, lambda n: bar.advance(task, n))
        hunts = int(bar.tasks[0].completed) if setbacks else hunts
        train_s, times_s = time.perf_counter() - began_s, np.zeros(0)
        team.provenance = {"from": Path(start).name, "hunts": hunts, "seed": seed, "moves": moves}
        team.provenance["scenarios"] = [Path(name).name for name in scenarios or ()]
        with setbacks.held():
            saved = save_team(team, out)
        bar.add_task("testing", total=None)
        if not setbacks.interrupted:
            with setbacks.held():
                tests, plan = (
                    given or cases.generated_hunts(rng, min(TEST_FLOORS, games)),
                    Plan.patient(team.table()),
                )
                shares = map(len, np.array_split(np.arange(games), len(tests)))
                matches = (
                    Match(one, STYLES.get(one.behaviour, STYLES["evade"]), plan, seed, share)
                    for one, share in zip(tests, shares, strict=True)
                )
                times_s = np.hstack([one.capture_s for one in play(matches)])
    captures_s = times_s[np.isfinite(times_s)]
    figures = {
        "capture_rate": len(captures_s) / len(times_s) if len(times_s) else None,
        "mean_capture_s": round(float(captures_s.mean()), 1) if len(captures_s) else None,
        "codes": team.codes,
        "train_seconds": round(train_s, 1),
        "hunts": hunts,
        "recorded_moves": moves,
        "games": len(times_s),
        "out": str(saved) if saved else None,
    }
    text = f"Trained on {f'{moves} recorded choices and ' * bool(from_bag)}{hunts} hunts in "
    text += f"{train_s:.1f} s: {team.codes} codes, {f'saved to {saved}' if saved else 'not saved'}."
    if len(times_s):
        text += f"\nCaptured {figures['capture_rate']:.1%} of {games} fresh hunts"
        text += f", in {figures['mean_capture_s']} s on average." if len(captures_s) else "."
    setbacks.report(figures, text, as_json)


def _loaded(name: str) -> "PursuitScenario":
    from packhunt.hunt.capture import WithinReach
    from packhunt.hunt.evasion import STYLES
    from packhunt.scenario.load import load
    from packhunt.scenario.shipped import SHIPPED

    note_hidden_file(name, SHIPPED)
    scenario = load(name)
    if scenario.kind != "pursuit" or not isinstance(scenario.rule, WithinReach):
        raise InputError(f"{name}: tactics need a map, or `capture: {{predators: 2}}`")
    if scenario.behaviour not in STYLES:
        stderr.print(
            f"note: {name} is trained and tested against the `evade` family, not its own prey"
        )
    return scenario
