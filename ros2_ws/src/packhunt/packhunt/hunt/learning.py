"""TD-FALCON on the robot: it learns from the moves that it is seen to make.

A move is a step from one cell of the grid over the prey to the next, whatever the policy meant,
or a stay for as long as such a step takes. Q-learning needs no more than that.
"""

import logging
import random
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, Protocol, cast

from falcon_pkg import TDFalcon, Team, View
from falcon_pkg.grid import MOVES, Move
from packhunt.core.files import WriteError
from packhunt.messages import Experience, Goal
from packhunt.scenario.pursuit import Learning, PursuitScenario, Robot

# A step is given this many times as long as it takes flat out: there may be turning to do.
PATIENCE = 1.5


class Savable(Protocol):
    provenance: dict[str, Any]

    def save(self, path: Path) -> None: ...


class Saver:
    """Keeps what a robot has learned in a file of its own."""

    def __init__(self, name: str, team: Savable, settings: Learning) -> None:
        self.moves = 0
        self.path: Path | None = None
        """Where it has saved what it learned."""
        self._name, self._saved, self._settings = name, team, settings
        self._tried_moves, self._unsaved = 0, False

    def rest(self) -> None:
        """A hunt is over, or has been left: save what is new."""
        if self.moves == self._tried_moves:
            return
        warned = self._unsaved
        try:
            self.save()
        except WriteError as error:  # It is still in memory, and the next hunt's end tries again.
            if not warned:
                logging.getLogger(__name__).warning("warning: %s; the hunts go on", error)

    def save(self) -> None:
        """Raises WriteError if it has learned something that it cannot save."""
        if self.moves == self._tried_moves and not self._unsaved:
            return
        self._tried_moves, self._unsaved = self.moves, True
        self._saved.provenance["moves_on_robots"] = self.moves
        try:
            self.path = self.path or self._unused_path()
            self._saved.save(self.path)
        except OSError as error:
            what = f"what {self._name} learned in {self._settings.folder}"
            raise WriteError(what, error) from None
        self._unsaved = False

    def _unused_path(self) -> Path:
        """Never the policy that it started from, nor what an earlier run learned."""
        paths = (Path(self._settings.folder, f"{self._name}-{n}.safetensors") for n in count(1))
        return next(path for path in paths if not path.exists())


class Learner(Saver):
    def __init__(self, scenario: PursuitScenario, robot: Robot, team: Team, seed: int) -> None:
        super().__init__(robot.name, team, scenario.learning)
        self.outbox: list[Experience] = []
        """For the teammates, if the team pools what it learns. The caller empties it."""
        self._team = team
        self._field, self._random = scenario.arena.field, random.Random(f"{seed} {robot.name}")
        self._step_s = PATIENCE * scenario.arena.cell_m / scenario.speed_limit_mps(robot)
        self._last: tuple[View, float] | None = None
        self._whim: Move | None = None
        TDFalcon(1, 1).learn([0.0], 0, 0.0, None)  # So that no control tick waits for the compiler.

    def observe(self, view: View, goal: Goal) -> Move | None:
        """Call on every tick of a hunt. Returns a random move to try, or None."""
        if self._last is not None and self._last[0].side == view.side:
            before, since_s = self._last
            (x0, y0), (x1, y1) = (_offset(v) for v in (before, view))
            move = x1 - x0, y1 - y0
            if move == (0, 0) and goal.time_s - since_s < self._step_s:
                return self._whim if goal.exploration else None
            if move in MOVES:
                self._remember(before, move, view)
        self._last = view, goal.time_s
        explores = self._random.random() < goal.exploration
        self._whim = self._random.choice(list(filter(view.allows, MOVES))) if explores else None
        return self._whim

    def hear(self, experience: Experience) -> None:
        """Learn from a teammate's move."""
        if experience.name != self._name and experience.move in MOVES:
            self._learn(experience)

    def rest(self) -> None:
        self._last = None
        super().rest()

    def _remember(self, before: View, move: Move, after: View) -> None:
        fields = before.me, before.side, move, *((*v.predators, v.prey) for v in (before, after))
        experience = Experience(self._name, *cast(Any, fields))
        self._learn(experience)
        if self._settings.pool:
            self.outbox.append(experience)

    def _learn(self, experience: Experience) -> None:
        before, after = (
            View(experience.me, cells[:4], cells[4], experience.side, self._field)
            for cells in (experience.before, experience.after)
        )
        cells = *experience.before, *experience.after, before.after(experience.move).cell
        if all(map(self._field.is_open, cells)):
            self._team.learn(before, experience.move, after)
            self.moves += 1


def save_all(learners: Iterable[Saver | None]) -> None:
    """The last try, as a run ends. Raises the first WriteError once each has had its own."""
    errors = []
    for learner in filter(None, learners):
        try:
            learner.save()
        except WriteError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def _offset(view: View) -> tuple[int, int]:
    return view.cell[0] - view.prey[0], view.cell[1] - view.prey[1]
