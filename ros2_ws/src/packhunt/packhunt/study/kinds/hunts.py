"""`run: hunts`: hunts in MuJoCo, as `packhunt eval` runs them."""

from pathlib import Path

from pydantic import Field

import bsac_pkg
import falcon_pkg
import packhunt
from packhunt.core.sections import Count, KeyProblem
from packhunt.hunt.learning import save_all
from packhunt.hunt.policies import check_learning
from packhunt.hunt.results import Summary
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.load import locate
from packhunt.scenario.maps import map_files
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.loop import Loop
from packhunt.study.kinds.base import Changes, Kind, NameOrPath, Outcome


class Hunts(Kind):
    scenario: NameOrPath = "pursuit"
    policy: NameOrPath | None = None
    hunts: Count = Field(default=10, ge=1)
    set: Changes = {}
    """In place of what the scenario says."""

    def check(self) -> None:
        check_learning(self._load())

    def sources(self) -> list[Path]:
        scenario = self._load()
        named = [scenario.policy, scenario.strategy, scenario.behaviour, *scenario.needs.features]
        named += sorted({robot.type for robot in scenario.robots})
        packages = (package.__path__[0] for package in (packhunt, falcon_pkg, bsac_pkg))
        maps = map_files(scenario.arena.map) + map_files(scenario.arena.keepout)
        return [Path(path) for path in (*packages, locate(self.scenario), *named, *maps) if path]

    def run(self, seed: int) -> Outcome:
        loop = Loop(self._load(), seed)
        summary = Summary.of(list(loop.results(self.hunts)), 0.0, 0.0)
        save_all(robot.learner for robot in loop.robots)
        figures = {
            "capture_rate": summary.captured / self.hunts,
            "capture_s": summary.mean_capture_s,
            "contacts": summary.contacts,
            "min_gap_m": summary.min_gap_m,
            "stranded": summary.stranded,
        }
        return Outcome(figures=figures, out_of={"capture_rate": self.hunts})

    def _load(self) -> PursuitScenario:
        scenario = load_checked(Run.of(scenario=self.scenario, policy=self.policy), self.set)
        if not isinstance(scenario, PursuitScenario):
            raise KeyProblem("scenario", "this is no pursuit")
        return scenario
