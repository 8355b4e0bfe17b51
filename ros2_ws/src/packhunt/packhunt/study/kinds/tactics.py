"""`run: tactics`: a team in the batched world, against the prey that is worst for it."""

import re
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

import falcon_pkg
import packhunt
from packhunt.core.sections import Count, Number
from packhunt.hunt.features import TACTICS
from packhunt.hunt.tactics_team import TacticsTeam
from packhunt.scenario.maps import map_files
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.batch.hunts import Match, Plan, play
from packhunt.study.kinds.base import Kind, NameOrPath, Outcome
from packhunt.study.tactics import cases, training
from packhunt.study.tactics.replies import worst_style
from packhunt.study.tactics.roles import best_roles

Hunts = Annotated[Count, Field(ge=1, le=10_000_000)]


class Tactics(Kind):
    policy: NameOrPath = "default"
    """Or `learned` or `searched-roles`, which are made for each seed on generated floors."""
    maps: list[NameOrPath] = Field(default=["house"], min_length=1, max_length=40)
    packs: list[tuple[Count, Number]] = Field(
        default=list(cases.HARD), min_length=1, max_length=100
    )
    """Predators, and the prey's speed ratio."""
    hunts: Hunts = 50
    """For each map and pack."""
    training_hunts: Hunts = training.HUNTS
    prey_hunts: Hunts = 1500
    """To search for its worst prey."""

    def check(self) -> None:
        self._scenarios()
        if self.policy not in ("learned", "searched-roles"):
            cases.plan_named(self.policy)

    def sources(self) -> list[Path]:
        packages = (package.__path__[0] for package in (packhunt, falcon_pkg))
        images = (path for name in self.maps for path in map_files(name))
        return [*map(Path, (*packages, self.policy)), *images]

    def run(self, seed: int) -> Outcome:
        (plan, said), scenarios = self._plan(seed), self._scenarios()
        style = worst_style(
            scenarios, plan, self.prey_hunts, np.random.default_rng([seed, 1]), cases.FIRST_PREY
        )
        played = play(Match(scenario, style, plan, seed, self.hunts) for scenario in scenarios)
        times_s = np.array([one.capture_s for one in played])
        limits_s = np.array([scenario.limit_s for scenario in scenarios])[:, None]
        figures = {
            "miss_rate": np.isinf(times_s).mean(),
            "hunt_s": np.minimum(times_s, limits_s).mean(),
        }
        out_of = {"miss_rate": times_s.size}
        for number, own_s in enumerate(times_s.reshape(len(self.maps), -1)):
            name = re.sub(
                r"\W", "_", f"on_{number + 1}_{Path(self.maps[number]).stem}", flags=re.A
            )[:40]
            figures[name], out_of[name] = np.isinf(own_s).mean(), len(own_s)
        return Outcome(figures=figures, out_of=out_of, texts=[said, repr(style)])

    def _scenarios(self) -> list[PursuitScenario]:
        return [
            cases.scenario_of(name, cases.Case(*pack)) for name in self.maps for pack in self.packs
        ]

    def _plan(self, seed: int) -> tuple[Plan, str]:
        rng = np.random.default_rng(seed)  # As `packhunt train tactics --seed` does.
        if self.policy == "learned":
            training.train(
                team := TacticsTeam(), cases.generated_hunts(rng), self.training_hunts, rng
            )
            return Plan.patient(team.table()), f"{team.codes} codes"
        if self.policy == "searched-roles":
            roles = best_roles(cases.generated_hunts(rng), self.training_hunts, rng)
            return cases.roles_plan(roles), ", ".join(TACTICS[tactic] for tactic in roles)
        return cases.plan_named(self.policy), self.policy
