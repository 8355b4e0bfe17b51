"""Whole hunts by tactics, against the refuge-seeking prey, on every core."""

import math
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from packhunt.core.compiled import Indices, Labels, Row, Table, bound, compiled, inlined
from packhunt.hunt.evasion import Style, flee
from packhunt.hunt.features import ACTIONS, AIM_PERIOD_S, CHOICE_PERIOD_S, HOLD
from packhunt.hunt.outlook import outlook
from packhunt.hunt.patience import patient_choice
from packhunt.hunt.race import NEVER, NOBODY, PREY, Race, prey_side, rank_of, way_m
from packhunt.hunt.tactics import aim
from packhunt.readings import Floats
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batch.motion import follow_route, head_for, is_within_reach, move, report, stand
from packhunt.sim.batch.stage import STEP_S, Body, Stage, cast_of, shared_stage, stage_for

STEPS_PER_AIM, STEPS_PER_CHOICE = math.ceil(AIM_PERIOD_S / STEP_S), round(CHOICE_PERIOD_S / STEP_S)
STANDING, SPELL_TURNS = 8, 8
OUTLOOK, RANK, SPELL = range(3)


class Plan(NamedTuple):
    """How each predator picks its tactic."""

    tactics: Indices
    by: int = OUTLOOK
    """What they are listed by: that, rank, or equal spells of the time allowed."""
    exploration: float = 0.0
    """The chance of any tactic instead."""
    spells: float = 0.0
    """The chance, at each turn, that the whole pack takes up one tactic for a while."""
    values: Table = np.zeros((0, ACTIONS))
    """Of each tactic by outlook. With them, a predator loses patience as a robot does."""

    @classmethod
    def greedy(cls, values: Floats) -> "Plan":
        return cls(values.argmax(axis=1).astype(np.int32))

    @classmethod
    def patient(cls, values: Floats) -> "Plan":
        return cls.greedy(values)._replace(values=np.ascontiguousarray(values))


class Match(NamedTuple):
    scenario: PursuitScenario
    style: Style
    plan: Plan
    seed: int
    hunts: int


class Played(NamedTuple):
    capture_s: Floats
    """Of each hunt; inf for a miss."""
    choices: list[NDArray[np.int32]]
    """Of each hunt, by turn and predator: its outlook times `ACTIONS`, plus its tactic."""
    standings: list[Floats]
    """Of each hunt, by turn."""


@inlined
def evade(stage: Stage, bodies: Body, style: Style) -> None:
    to_m, bodies[PREY].plan = flee(stage.race, style, bodies[PREY].plan)
    head_for(stage, bodies, PREY, to_m)


@inlined
def _note_standing(race: Race, row: Row) -> None:
    """How the hunt stands for the whole team, just after the prey has looked for a refuge."""
    prey, safe_m2, side_m2, lead_s = race.nodes[PREY], 0.0, 0.0, race.soonest[race.nodes[PREY]]
    for node in range(len(race.arrival)):
        safe_m2 += race.areas_m2[node] * (race.arrival[node] < NEVER)
    for at in range(prey_side(race, NOBODY)):
        side_m2 += race.areas_m2[race.room[at]]
    row[0], row[1], row[2], row[3] = safe_m2, side_m2, max(lead_s + 3, 0.0), race.openness[prey]
    row[4] = row[5] = row[6] = row[7] = 0.0
    for robot in range(1, len(race.nodes)):
        for rank in range(rank_of(race, robot), 3):
            row[4 + rank] = max(row[4 + rank], way_m(race, robot, prey))
        for mate in range(1, robot):  # Up to 1, with two that come from opposite ways.
            both_m = way_m(race, robot, prey) + way_m(race, mate, prey) + 0.3
            row[7] = max(row[7], way_m(race, robot, race.nodes[mate]) / both_m)


@compiled
def _hunt(
    stage: Stage,
    bodies: Body,
    style: Style,
    plan: Plan,
    starts: Table,
    choices: Labels,
    standings: Table,
    seed: int,
) -> float:
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, one to a thread)
    stand(bodies, starts)
    race, shared, spell = stage.race, 0, 0
    for step in range(int(stage.limit_s / STEP_S)):
        if step % STEPS_PER_AIM == 0:
            report(stage, bodies)
            evade(stage, bodies, style)
        if step % STEPS_PER_CHOICE == 0 and plan.by == OUTLOOK:
            _note_standing(race, standings[step // STEPS_PER_CHOICE])
            spell -= 1
            if plan.spells and spell <= 0 and np.random.random() < plan.spells:  # noqa: NPY002
                shared, spell = np.random.randint(HOLD), SPELL_TURNS  # noqa: NPY002
        for robot in range(1, len(bodies)):
            if step % STEPS_PER_CHOICE == 0:
                state = int(step * STEP_S / stage.limit_s * len(plan.tactics))
                if plan.by != SPELL:
                    state = rank_of(race, robot) if plan.by == RANK else outlook(race, robot)
                tactic = shared if spell > 0 else plan.tactics[state % len(plan.tactics)]
                if len(plan.values):
                    earlier = choices[: step // STEPS_PER_CHOICE, robot - 1]
                    tactic = patient_choice(plan.values[state], state, earlier)
                if np.random.random() < plan.exploration:  # noqa: NPY002
                    tactic = np.random.randint(ACTIONS)  # noqa: NPY002
                bodies[robot].plan = tactic
                choices[step // STEPS_PER_CHOICE, robot - 1] = state * ACTIONS + tactic
            if step % STEPS_PER_AIM == 0:
                head_for(stage, bodies, robot, aim(race, robot, bodies[robot].plan))
        for robot in range(len(bodies)):
            follow_route(stage, bodies, robot)
        move(stage, bodies)
        if is_within_reach(stage, bodies):
            return (step + 1) * STEP_S
    return math.inf


def starts_of(scenario: PursuitScenario, seed: int, hunt: int) -> Floats:
    """Those of `packhunt eval`, in the stage's order."""
    starts = dict(zip((r.name for r in scenario.robots), scenario.starts(seed, hunt), strict=True))
    return np.array([starts[robot.name] for robot in cast_of(scenario)])


def play(matches: Iterable[Match]) -> list[Played]:
    ready = list(matches)
    for scenario in {id(match.scenario): match.scenario for match in ready}.values():
        shared_stage(scenario)  # Here, or two threads would each build it.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        return list(threads.map(_play, ready))


def _play(match: Match) -> Played:
    stage = stage_for(match.scenario)
    robots, played = len(stage.limits), Played(np.empty(match.hunts), [], [])
    hunt = bound(_hunt, stage, Body.array(robots), match.style, match.plan)
    for number in range(match.hunts):
        choices = np.full((int(stage.limit_s / CHOICE_PERIOD_S) + 1, robots - 1), -1, np.int32)
        standings = np.empty((len(choices), STANDING))
        starts = starts_of(match.scenario, match.seed, number)
        played.capture_s[number] = hunt(
            starts, choices, standings, hash((match.seed, number)) % 2**32
        )
        turns = np.count_nonzero(choices[:, 0] >= 0)
        played.choices.append(choices[:turns])
        played.standings.append(standings[:turns])
    return played
