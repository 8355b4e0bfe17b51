"""The state, moves and reward that a strategy gives under some settings, to any learner."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from falcon_pkg.grid import Move, side_offset
from falcon_pkg.settings import Settings
from falcon_pkg.strategies.base import Strategy, View


class Encoder:
    def __init__(self, strategy: Strategy, settings: Settings) -> None:
        self.look = strategy.folded if settings.symmetries else self._unfolded
        """From a view to its state, and the move that each action stands for."""
        self.reward = encirclement if settings.reward == "encirclement" else strategy.reward
        self._strategy = strategy

    def _unfolded(self, view: View) -> tuple[ArrayLike, Sequence[Move]]:
        return self._strategy.state(view), self._strategy.moves(view)


def encirclement(before: View, after: View) -> float:
    """1 for a step towards its side, and 0 for one away."""
    was, now = (sum(map(abs, side_offset(v.cell, v.prey, v.side))) for v in (before, after))
    return 0.5 + 0.5 * (was - now)
