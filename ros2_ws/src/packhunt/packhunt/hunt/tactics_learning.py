"""TD-FALCON on the robot, under the rule of reach: it learns from the choices that it hears of.

Each predator reports its choices anyway, so pooling them needs no topic of its own.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from falcon_pkg import TDFalcon
from packhunt.core.messages import Report
from packhunt.hunt.features import ACTIONS, CHOICE_PERIOD_S, STATES
from packhunt.hunt.learning import Saver
from packhunt.hunt.tactics_team import CAPTURE_REWARD, SETTINGS, TacticsTeam
from packhunt.messages import HuntState
from packhunt.scenario.pursuit import Learning

# A floor that is easier or harder than those of training says nothing of which tactic is best. So
# all of an outlook's values follow quickly together, and only the one that was tried drifts apart.
LEVEL_RATE, LEAST_VISITS = 0.1, 20
STEPS_PER_TICK = 3


@dataclass
class Episode:
    prey: str
    heard_s: float
    turn: int = -1
    steps: list[tuple[int, int]] = field(default_factory=list)


class TacticsLearner(Saver):
    def __init__(self, name: str, team: TacticsTeam, settings: Learning) -> None:
        super().__init__(name, team, settings)
        self._memory, self._episodes = team, dict[str, Episode]()
        self._backlog, self._hunt = deque[Iterator[bool]](), -1
        TDFalcon(1, 1).teach([0.0], 0, 0.0)  # So that no control tick waits for the compiler.

    def hear(self, report: Report, now_s: float) -> None:
        if not (report.choice and report.claim.target):
            return
        turn, outlook, tactic = report.choice
        ours = self._settings.pool or report.name == self._name
        if not (ours and 0 <= outlook < STATES and 0 <= tactic < ACTIONS):
            return
        episode = self._episodes.get(report.name)
        if episode and (episode.prey != report.claim.target or _is_stale(episode, now_s)):
            self._end(report.name, captured=False)
        episode = self._episodes.setdefault(report.name, Episode(report.claim.target, now_s))
        if turn != episode.turn:
            episode.steps.append((outlook, tactic))
        episode.turn, episode.heard_s = turn, now_s

    def on_hunt(self, state: HuntState, now_s: float) -> None:
        for name, episode in list(self._episodes.items()):
            if episode.prey not in state.loose or state.number != self._hunt:
                self._end(name, episode.prey in state.captured and not _is_stale(episode, now_s))
        self._hunt = state.number

    def study(self) -> None:
        """Call once a tick. It learns a little at a time, so that no command is late."""
        if self._backlog:
            self._learn(STEPS_PER_TICK)
            if not self._backlog:
                self.rest()

    def catch_up(self) -> None:
        while self._backlog:
            self._learn(STEPS_PER_TICK)

    def save(self) -> None:
        self.catch_up()
        super().save()

    def _learn(self, steps: int) -> None:
        for _ in range(steps):
            if self._backlog and not next(self._backlog[0], False):
                self._backlog.popleft()

    def _end(self, name: str, captured: bool) -> None:
        steps = self._episodes.pop(name).steps
        if len(steps) > 1:  # One alone is a report that crossed the referee's word.
            self._backlog.append(self._replay(steps, captured))

    def _replay(self, steps: list[tuple[int, int]], captured: bool) -> Iterator[bool]:
        """Each step's lambda-return, from the last. A time-out is no end."""
        team, trace = self._memory, SETTINGS.trace or 0.0
        future = CAPTURE_REWARD if captured else team.values(steps.pop()[0]).max()
        for outlook, tactic in reversed(steps):
            target, values = SETTINGS.discount * future, team.values(outlook)
            team.meet(outlook, values)
            team.visits[outlook][tactic] += 1
            rates = np.full(ACTIONS, LEVEL_RATE)
            rates[tactic] += 1 / (team.visits[outlook][tactic] + LEAST_VISITS)
            team.teach(outlook, values + target - values[tactic], rates)
            future = trace * target + (1 - trace) * values.max()
            self.moves += 1
            yield True


def _is_stale(episode: Episode, now_s: float) -> bool:
    return abs(now_s - episode.heard_s) > CHOICE_PERIOD_S
