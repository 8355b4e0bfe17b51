"""The hunts that teams are trained on and judged by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from packhunt.hunt.evasion import Style
from packhunt.hunt.features import SCRIPTS
from packhunt.hunt.tactics_team import team_named
from packhunt.scenario.checks import check_pursuit
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batch.hunts import RANK, SPELL, Plan


class Case(NamedTuple):
    predators: int
    prey_speed_ratio: float


HARD = (Case(3, 1.25), Case(3, 1.5), Case(4, 1.5), Case(2, 1.0))
# On easy hunts every tactic works, and nothing is learned.
TRAINING = (*HARD, *HARD, Case(4, 1.25), Case(2, 1.25), Case(4, 1.0), Case(6, 1.75))
FLOORS = 48
# Plans below this are never trained on.
FIRST_PLAN = 1_000_000
# For a pool to start from: the worst replies to some scripts.
FIRST_PREY = (
    Style(3.0, 16.0, 6.5, 1.5, 1.3, 3.3, 1.3),
    Style(6.5, 12.5, 3.0, 1.3, 2.5, 2.0, 1.0),
    Style(7.5, 8.5, 8.0, 1.8, 6.0, 3.0, 2.4),
    Style(0.0, 18.0, 3.5, 0.1, 0.3, 3.8, 2.2),
    Style(2.5, 14.0, 8.5, 1.9, 1.7, 2.6, 1.0),
    Style(8.0, 14.0, 1.2, 2.0, 2.0, 2.0, 1.2),  # It sits tight, and outwaits a pack that holds.
)


def scenario_of(map_name: str, case: Case) -> PursuitScenario:
    """With Burgers. Raises ValueError."""
    robots = [{"name": f"wolf{n + 1}"} for n in range(case.predators)]
    keys = {"arena": {"map": map_name}, "robots": [*robots, {"name": "rabbit", "role": "prey"}]}
    scenario = PursuitScenario.model_validate(keys | {"prey_speed_ratio": case.prey_speed_ratio})
    check_pursuit(scenario)
    return scenario


def generated_hunts(rng: np.random.Generator, floors: int = FLOORS) -> list[PursuitScenario]:
    found: list[PursuitScenario] = []
    while len(found) < floors:
        name = f"generated-{rng.integers(FIRST_PLAN, 10**9)}"
        try:
            found.append(scenario_of(name, TRAINING[len(found) % len(TRAINING)]))
        except ValueError:  # It has no room for that pack.
            continue
    return found


def roles_plan(by_rank: Sequence[int]) -> Plan:
    return Plan(np.array(by_rank, np.int32), RANK)


def plan_named(policy: str) -> Plan:
    """Raises ValueError or OSError."""
    if policy == "random-tactics":
        return roles_plan([0])._replace(exploration=1.0)
    if policy in SCRIPTS:
        return Plan(np.array(SCRIPTS[policy], np.int32), SPELL)
    return Plan.patient(team_named(policy).table())
