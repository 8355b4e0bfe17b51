"""The grid game as a PettingZoo parallel environment, with a strategy's own state and reward."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from falcon_pkg.encoder import Encoder
from falcon_pkg.game import Game, Layout
from falcon_pkg.grid import MOVES, PACK_SIZE, STANDARD_FIELD, STAY, Field
from falcon_pkg.pack import Turns
from falcon_pkg.prey import Behaviour
from falcon_pkg.settings import PRESETS, Settings
from falcon_pkg.strategies import find_strategy
from falcon_pkg.strategies.base import Strategy, View

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]


class GridEnv(ParallelEnv):
    """All four choose at once. The moves are then made in order, and a blocked one is a stay."""

    metadata = {"name": "packhunt_grid_v0", "render_modes": ["ansi"]}

    def __init__(
        self,
        strategy: Strategy | str | Path = "sides",
        field: Field = STANDARD_FIELD,
        layout: Layout = "random",
        prey: Behaviour = "paper",
        settings: Settings | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.strategy, self.render_mode = find_strategy(strategy), render_mode
        self.encoder = Encoder(self.strategy, settings or PRESETS[self.strategy.preset])
        self._rules, self._rng = (field, layout, prey), np.random.default_rng()
        self.possible_agents = [f"predator_{index}" for index in range(PACK_SIZE)]
        self.agents: list[str] = []
        names, size = self.possible_agents, self.strategy.state_size
        self.observation_spaces = {name: Box(0.0, 1.0, (size,)) for name in names}
        self.action_spaces = {name: Discrete(len(MOVES)) for name in names}

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.game, self.agents = Game(self._rng, *self._rules), list(self.possible_agents)
        return self._observe()

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise RuntimeError("no game is on; call reset")
        for name in self.agents:
            if actions[name] not in range(len(MOVES)):
                raise ValueError(f"{name}: an action lies in 0..4, not {actions[name]}")
        game, rewards = self.game, {}
        for me, name in enumerate(self.agents):
            view = self._turns.view(me, tuple(game.predators))
            move = self._moves[me][int(actions[name])]
            game.move(me, move := move if view.allows(move) else STAY)
            rewards[name] = float(self.encoder.reward(view, view.after(move)))
        game.end_step()
        observations, infos = self._observe()
        ended = dict.fromkeys(self.agents, game.outcome in ("captured", "escaped"))
        timed_out = dict.fromkeys(self.agents, game.outcome == "timeout")
        self.agents = [] if game.outcome else self.agents
        return observations, rewards, ended, timed_out, infos

    def render(self) -> str:
        game, field = self.game, self.game.field
        marks = dict.fromkeys(field.obstacles, "#") | {game.prey: "*"}
        marks |= {cell: str(index) for index, cell in enumerate(game.predators)}
        rows = ((marks.get((x, y), ".") for x in range(field.width)) for y in range(field.height))
        return "\n".join(reversed([" ".join(row) for row in rows]))

    def _observe(self) -> tuple[Observations, Infos]:
        game, cells = self.game, tuple(self.game.predators)
        self._turns = Turns(cells, game.prey, game.field, self.strategy.routed)
        views: list[View] = [self._turns.view(me, cells) for me in range(PACK_SIZE)]
        states, self._moves = zip(*map(self.encoder.look, views), strict=True)
        masks = [
            np.array([*map(v.allows, m)], np.int8) for v, m in zip(views, self._moves, strict=True)
        ]
        return (
            {n: np.array(s, np.float32) for n, s in zip(self.agents, states, strict=True)},
            {
                name: {"action_mask": mask, "outcome": game.outcome}
                for name, mask in zip(self.agents, masks, strict=True)
            },
        )
