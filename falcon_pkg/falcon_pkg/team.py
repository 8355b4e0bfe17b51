"""Four predators that choose their moves by TD-FALCON."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from falcon_pkg import storage
from falcon_pkg.encoder import Encoder
from falcon_pkg.game import Outcome
from falcon_pkg.grid import MOVES, PACK_SIZE, Move
from falcon_pkg.pack import Pack
from falcon_pkg.rules import Rule, best_of
from falcon_pkg.settings import PRESETS, Settings
from falcon_pkg.strategies import BUILT_IN, find_strategy
from falcon_pkg.strategies.base import Strategy, View
from falcon_pkg.td_falcon import Step, TDFalcon

SHIPPED = {path.stem: path for path in (Path(__file__).parent / "teams").glob("*.safetensors")}
# With the encirclement reward, under which standing still is worth 0.5.
END_VALUES = {"captured": 1.0, "escaped": 0.0, "timeout": 0.0}


class Team(Pack):
    """A new team is untrained: pass it to `train`, or `load` a trained one."""

    def __init__(
        self,
        strategy: Strategy | str | Path = "sides",
        settings: Settings | None = None,
        seed: int | None = None,
    ) -> None:
        self.strategy = find_strategy(strategy)
        self.settings = settings = settings or PRESETS[self.strategy.preset]
        self.encoder, self.routed = Encoder(self.strategy, settings), self.strategy.routed
        self.provenance: dict[str, Any] = {}
        """How the team was made; saved with it."""
        rng = np.random.default_rng(seed)
        self._learners = [
            TDFalcon(
                self.strategy.state_size,
                len(MOVES),
                settings,
                complement_code=self.strategy.complement_code,
                seed=rng,
            )
            for _ in range(1 if settings.shared_memory else PACK_SIZE)
        ]

    @property
    def codes(self) -> int:
        """The number of codes in all of the team's memories."""
        return sum(learner.memory.count for learner in self._learners)

    def choose(self, view: View, exploration: float = 0.0) -> Move:
        state, moves = self.encoder.look(view)
        allowed = [action for action, move in enumerate(moves) if view.allows(move)]
        return moves[self._learner(view).act(state, exploration, allowed)]

    def learn(self, view: View, move: Move, next_view: View | None) -> None:
        """Learn from a move, given the same predator's next turn, or None if it has none."""
        next_state = None if next_view is None else self.encoder.look(next_view)[0]
        self._learner(view).learn(*self._step(view, move), next_state)

    def learn_game(self, turns: Sequence[tuple[View, Move]], outcome: Outcome) -> None:
        """Learn from all of one predator's moves in a game."""
        view, move = turns[-1]
        learner = self._learner(view)
        if self.settings.reward == "encirclement":
            end_value = END_VALUES[outcome]
        else:
            end_value = learner.values(self.encoder.look(view.after(move))[0]).max()
        learner.learn_episode([self._step(*turn) for turn in turns], end_value)

    def rules(self, every_action: bool = False) -> list[Rule]:
        """What it has learned. By default, only the best action that it has tried in each state."""
        strategy, shared = self.strategy, len(self._learners) == 1
        rules = [
            Rule(
                ("" if shared else f"predator {number}, ") + strategy.describe(low, high),
                strategy.describe_action(low, action),
                value,
            )
            for number, learner in enumerate(self._learners, 1)
            for low, high, action, value in learner.codes()
        ]
        return rules if every_action else best_of(rules)

    def save(self, path: str | Path) -> None:
        header = {
            "strategy": self.strategy.name,
            "state_size": self.strategy.state_size,
            "settings": asdict(self.settings),
            "provenance": self.provenance,
        }
        storage.write(Path(path), header, [learner.memory.weights for learner in self._learners])

    @classmethod
    def load(
        cls, path_or_name: str | Path = "default", strategy: Strategy | str | Path | None = None
    ) -> "Team":
        """Open a shipped or saved team. A file never runs code, so name a strategy of your own."""
        path = SHIPPED.get(str(path_or_name), Path(path_or_name))
        if not path.is_file():
            raise ValueError(
                f"no team at '{path}'; use {', '.join(SHIPPED)}, "
                "or make one with `packhunt train pursuit --out FILE`"
            )
        header, memories = storage.read(path)
        trained_on = header["strategy"], header["state_size"]
        if strategy is None and trained_on[0] not in BUILT_IN:
            raise ValueError(
                f"{path} was trained with the strategy '{trained_on[0]}'; "
                "give the path of its .py file as the strategy"
            )
        found = find_strategy(strategy or trained_on[0])
        if (found.name, found.state_size) != trained_on:
            raise ValueError(
                f"{path} was made for the state of '{trained_on[0]}' ({trained_on[1]} values), "
                f"not '{found.name}' ({found.state_size}); name that strategy, or train again"
            )
        try:
            team = cls(found, Settings(**header["settings"]))
            for learner, weights in zip(team._learners, memories, strict=True):
                learner.restore(weights)
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged ({error}); train it again") from error
        team.provenance = header["provenance"]
        return team

    def _step(self, view: View, move: Move) -> Step:
        state, moves = self.encoder.look(view)
        scale = 1 - self.settings.discount if self.settings.scale_rewards else 1.0
        return state, moves.index(move), scale * self.encoder.reward(view, view.after(move))

    def _learner(self, view: View) -> TDFalcon:
        return self._learners[view.me % len(self._learners)]
