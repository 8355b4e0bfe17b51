"""Teaches a team from recorded hunts, by the rule with which a robot learns on the floor.

Q-learning needs only the moves that were made, so any policy may have made them.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from falcon_pkg import Team
from packhunt.bags.manifest import Setting
from packhunt.bags.reader import Bag
from packhunt.bags.replay import manifest_of
from packhunt.core.errors import InputError
from packhunt.core.messages import Report, decode
from packhunt.hunt.learning import Learner
from packhunt.hunt.predator import Predator
from packhunt.hunt.tactics_learning import TacticsLearner
from packhunt.hunt.tactics_team import TacticsTeam
from packhunt.messages import Goal, HuntState
from packhunt.scenario.pursuit import Learning, PursuitScenario


class Learned(NamedTuple):
    moves: int
    problems: list[str]
    """Why the bag was not read in full."""


def learn_from_bag(team: Team, path: str | Path, seed: int = 0) -> Learned:
    """Raises InputError if no predator in the bag made a move."""
    bag = Bag(path)
    setting = manifest_of(bag).setting
    if setting.arena and not setting.arena.has_edge:
        raise InputError(f"--from-bag: {bag.path} is not of the paper's game; use `train tactics`")
    scenario = _stand_in(setting)
    predators = {f"/{r.name}/orders": r for r in setting.robots if r.role == "predator"}
    hunting: dict[str, tuple[Predator, Learner]] = {}
    moves = 0
    for message in bag.messages(predators):
        facts, goal = predators[message.topic], None
        with suppress(ValueError):
            goal = decode(Goal, message.decode().data)
        if goal is None or goal.task != "hunt":
            hunting.pop(facts.name, None)  # No move spans a break.
            continue
        robot = scenario.robot(facts.name)
        if robot.name not in hunting:
            learner = Learner(scenario, robot, team, seed)
            hunting[robot.name] = Predator(scenario, robot, team, learner), learner
        predator, learner = hunting[robot.name]
        # A stay is judged by the time that a step takes, and the stand-in has its own speed.
        goal.time_s *= (facts.top_speed_mps or 0.0) / scenario.speed_limit_mps(robot)
        before = learner.moves
        predator.course(goal)
        moves += learner.moves - before
    if not moves:
        raise InputError(f"--from-bag: no predator in {bag.path} made a move; record a hunt")
    return Learned(moves, bag.contents.problems)


def learn_tactics_from_bag(team: TacticsTeam, path: str | Path) -> Learned:
    """Raises InputError if no predator in the bag chose a tactic."""
    bag, learner = Bag(path), TacticsLearner("", team, Learning())
    manifest_of(bag)
    for message in bag.messages({"/team", "/hunt"}):
        with suppress(ValueError):
            if message.topic == "/team":
                learner.hear(decode(Report, message.decode().data), message.time_ns / 1e9)
            else:
                learner.on_hunt(decode(HuntState, message.decode().data), message.time_ns / 1e9)
    learner.on_hunt(HuntState(0.0, -1, "over"), 0.0)
    learner.catch_up()
    if not learner.moves:
        raise InputError(
            f"--from-bag: no predator in {bag.path} chose a tactic; record a hunt on a map"
        )
    return Learned(learner.moves, bag.contents.problems)


def _stand_in(setting: Setting) -> PursuitScenario:
    """The recorded grid and names. The files that the real scenario named may be gone."""
    assert setting.arena is not None
    return PursuitScenario.model_validate(
        {
            "arena": {"cells": setting.arena.cells, "cell_m": setting.arena.cell_m},
            "robots": [{"name": robot.name, "role": robot.role} for robot in setting.robots],
            "learning": {"pool": False},
        }
    )
