"""`run: joints`: train BSAC, as `packhunt train joints` does."""

from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from pydantic import Field

import bsac_pkg
import packhunt
from packhunt.core.sections import Count
from packhunt.sim.training import fresh_returns, is_robot, learner_for
from packhunt.study.kinds.base import Kind, NameOrPath, Outcome

if TYPE_CHECKING:
    from bsac_pkg.training import BSAC


class Joints(Kind):
    task: NameOrPath
    network: NameOrPath | None = None
    steps: Count = Field(default=100_000, ge=1)
    preset: str | None = None
    set: dict[str, Any] = {}
    task_args: dict[str, Any] = {}

    def check(self) -> None:
        self._learner(0)

    def sources(self) -> list[Path]:
        packages = [bsac_pkg, packhunt] if is_robot(self.task) else [bsac_pkg]
        return [
            *(Path(p.__path__[0]) for p in packages),
            Path(self.task),
            Path(self.network or "-"),
        ]

    def run(self, seed: int) -> Outcome:
        learner = self._learner(seed).learn(self.steps)
        returns = [evaluation.mean for evaluation in learner.history]
        return Outcome(
            figures={
                "return": fmean(fresh_returns(learner.policy, learner)),
                "return_while_learning": fmean(returns),
            },
            curves={"steps": [e.steps for e in learner.history], "return": list(returns)},
        )

    def _learner(self, seed: int) -> "BSAC":
        return learner_for(self.task, self.network, self.preset, self.set, self.task_args, seed)
