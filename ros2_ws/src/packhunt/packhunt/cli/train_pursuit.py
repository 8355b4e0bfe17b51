"""`packhunt train pursuit`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from packhunt.cli.output import JsonFlag, Seed, Setbacks, exit_on, progress, stderr
from packhunt.cli.teams import Out, check_out, save_team
from packhunt.core.errors import InputError

if TYPE_CHECKING:
    from falcon_pkg import Team

PAPER_TRIALS = 1500


def pursuit(
    strategy: Annotated[
        str, typer.Option(help="sides, solo, all-bearing, cat, or a .py file of your own.")
    ] = "sides",
    preset: Annotated[
        Literal["default", "coarse", "paper"] | None,
        typer.Option(help="The rules of learning. Default: coarse for the paper's strategies."),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(min=0, help="Training games. Default: 30 for sides, else 1500; 0 with a bag."),
    ] = None,
    from_bag: Annotated[
        list[Path] | None,
        typer.Option(help="Learn from a recording's hunts first. Give it once for each bag."),
    ] = None,
    games: Annotated[int, typer.Option(min=1, help="Fresh games to test on.")] = 2000,
    layout: Annotated[
        Literal["random", "typical"], typer.Option(help="Starts: anywhere, or one on each edge.")
    ] = "random",
    prey: Annotated[
        Literal["paper", "random", "flee", "search"],
        typer.Option(help="The prey to test on. Training is on the paper's."),
    ] = "paper",
    seed: Seed = 0,
    out: Out = None,
    as_json: JsonFlag = False,
) -> None:
    """Train a team of TD-FALCON predators on the grid, then test it on fresh games.

    Example: packhunt train pursuit --seed 1 --out team.safetensors
    """
    from falcon_pkg import PRESETS, Team, evaluate, storage, train

    setbacks, saved, score = Setbacks(), None, None
    with exit_on(InputError, ValueError, OSError), progress() as bar:
        check_out(out, storage.TEAM)
        team = Team(strategy, preset and PRESETS[preset], seed)
        rules = preset or team.strategy.preset
        if trials is None:
            trials = 0 if from_bag else PAPER_TRIALS if rules == "paper" else team.strategy.trials
        task = bar.add_task("training", total=trials)
        began_s = time.perf_counter()
        moves = sum(_learn(team, path, seed) for path in from_bag or ())
        train(team, trials, seed, layout=layout, on_game=lambda _: bar.advance(task))
        train_s = time.perf_counter() - began_s
        team.provenance = {"trials": trials, "seed": seed, "preset": rules, "layout": layout}
        if from_bag:
            team.provenance |= {"bags": list(map(str, from_bag)), "recorded_moves": moves}
        with setbacks.held():
            saved = save_team(team, out)
        task = bar.add_task("testing", total=games)
        if not setbacks.interrupted:
            with setbacks.held():
                score = evaluate(
                    team, games, seed, layout=layout, on_game=lambda _: bar.advance(task), prey=prey
                )
    figures = {
        "capture_rate": score.capture_rate if score else None,
        "mean_steps": score.mean_steps if score else None,
        "codes": team.codes,
        "train_seconds": round(train_s, 3),
        "trials": trials,
        "recorded_moves": moves,
        "games": games if score else 0,
        "out": str(saved) if saved else None,
    }
    learned = f"on {moves} recorded moves and " if from_bag else ""
    where = f"saved to {saved}" if saved else "not saved"
    text = f"Trained {learned}{trials} trials in {train_s:.1f} s: {team.codes} codes, {where}."
    if score:
        steps = f", in {score.mean_steps:.1f} steps on average" if score.mean_steps else ""
        text += f"\nCaptured {score.capture_rate:.1%} of {games} fresh games{steps}."
    setbacks.report(figures, text, as_json)


def _learn(team: "Team", bag: Path, seed: int) -> int:
    from packhunt.bags.offline_learning import learn_from_bag

    moves, problems = learn_from_bag(team, bag, seed)
    for problem in problems:
        stderr.print(f"warning: {bag} is partial: {problem}")
    return moves
