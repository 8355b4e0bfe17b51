"""`run: grid`: train a team in the paper's game, and test it there or in another."""

from dataclasses import asdict, fields
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field as Limits
from pydantic import TypeAdapter, ValidationError

import falcon_pkg
from falcon_pkg import PRESETS, Field, Game, Pack, ScriptedSides, Settings, Team, evaluate, train
from falcon_pkg.game import Layout
from falcon_pkg.grid import MAX_FIELD_CELLS
from falcon_pkg.prey import Behaviour
from falcon_pkg.strategies import find_strategy
from packhunt.core.reading import suggestion
from packhunt.core.sections import Count, KeyProblem, Number
from packhunt.study.kinds.base import Kind, NameOrPath, Outcome

CURVE_POINTS = 15
Cells = Annotated[Count, Limits(ge=5, le=MAX_FIELD_CELLS)]


class Grid(Kind):
    strategy: NameOrPath | None = None
    preset: Literal["default", "coarse", "paper"] | None = None
    learning: dict[str, Any] = {}
    trials: Annotated[Count, Limits(ge=0)] | None = None
    policy: NameOrPath | None = None
    """Test this, and train nothing."""
    layout: Layout = "random"
    games: Count = Limits(default=1000, ge=1)
    prey: Behaviour = "paper"
    cells: tuple[Cells, Cells] = (16, 16)
    obstacle_share: Number = Limits(default=0.0, ge=0, le=0.5)

    def check(self) -> None:
        if self.policy and (self.preset or self.learning or self.trials):
            raise KeyProblem("policy", "it is tested as it is; remove preset, learning and trials")
        self._pack(0)

    def sources(self) -> list[Path]:
        named = (Path(name) for name in (self.strategy, self.policy) if name)
        return [Path(falcon_pkg.__file__).parent, Path(__file__), *named]

    def run(self, seed: int) -> Outcome:
        pack = self._pack(seed)
        curves = self._train(pack, seed) if isinstance(pack, Team) and not self.policy else {}
        score = evaluate(pack, self.games, seed, self._field(seed), self.layout, prey=self.prey)
        figures = {"capture_rate": score.capture_rate, "steps": score.mean_steps}
        figures |= {"codes": pack.codes} if isinstance(pack, Team) else {}
        return Outcome(figures=figures, out_of={"capture_rate": self.games}, curves=curves)

    def _pack(self, seed: int) -> Pack:
        if self.policy == "scripted-sides":
            return ScriptedSides()
        if self.policy:
            return Team.load(self.policy, self.strategy)
        strategy, names = (
            find_strategy(self.strategy or "sides"),
            [f.name for f in fields(Settings)],
        )
        for key in self.learning.keys() - names:
            raise KeyProblem(f"learning.{key}", f"unknown key; {suggestion(key, names)}")
        try:
            values = asdict(PRESETS[self.preset or strategy.preset]) | self.learning
            return Team(strategy, TypeAdapter(Settings).validate_python(values), seed)
        except ValidationError as error:
            first = error.errors()[0]
            raise KeyProblem(
                ".".join(["learning", *map(str, first["loc"])]), first["msg"]
            ) from None

    def _train(self, team: Team, seed: int) -> dict[str, list[float | None]]:
        """The curves are of the training games themselves, exploration included."""
        trials = team.strategy.trials if self.trials is None else self.trials
        ends = {round(trials * point / CURVE_POINTS) for point in range(1, CURVE_POINTS + 1)}
        points: list[tuple[float | None, ...]] = []
        window: list[int | None] = []
        played = 0

        def note(game: Game) -> None:
            nonlocal played
            played += 1
            window.append(game.steps if game.outcome == "captured" else None)
            if played in ends:
                steps = [count for count in window if count is not None]
                mean_steps = fmean(steps) if steps else None
                points.append((played, len(steps) / len(window), mean_steps, team.codes))
                window.clear()

        train(team, trials, seed, layout=self.layout, on_game=note)
        columns = map(list, zip(*points, strict=True))
        return dict(zip(("trials", "capture_rate", "steps", "codes"), columns, strict=False))

    def _field(self, seed: int) -> Field:
        """Each seed scatters obstacles of its own."""
        blocked = np.random.default_rng(seed).random(self.cells) < self.obstacle_share
        blocked[Field(*self.cells).centre] = False
        return Field(*self.cells, [(x, y) for x, y in np.argwhere(blocked).tolist()])
