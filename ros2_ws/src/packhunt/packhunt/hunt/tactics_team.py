"""A pack's one TD-FALCON memory: for each outlook that it has met, the value of each tactic.

An outlook is one-hot in each feature. It has a code for each tactic, and one that has none is
answered by the codes that ART's choice function finds most like it.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from falcon_pkg import Settings, TDFalcon, storage
from falcon_pkg.rules import Rule
from falcon_pkg.td_falcon import UNKNOWN
from packhunt.hunt.features import ACTIONS, FEATURES, SIZES, STATES, TACTICS, in_words, one_hot
from packhunt.readings import Floats

SHIPPED = Path(__file__).with_name("teams") / "default.safetensors"
FORMAT = storage.Format(
    "falcon_tactics",
    {"features": list, "provenance": dict},
    "team of tactics; make one with `packhunt train tactics`",
)
# For each choice, 3 s apart. The reward leaves room, since the bounded Q rule stalls near 1.
SETTINGS, CAPTURE_REWARD = Settings(learning_rate=1.0, discount=0.99, trace=0.8), 0.5


class TacticsTeam:
    def __init__(self) -> None:
        self.provenance: dict[str, Any] = {}
        self.visits: dict[int, Floats] = {}
        """For each outlook that has codes, in their order: how often each tactic was tried."""
        self._falcon = TDFalcon(sum(SIZES), ACTIONS, SETTINGS, complement_code=False)

    @property
    def codes(self) -> int:
        return self._falcon.memory.count

    def values(self, outlook: int) -> Floats:
        vigilance = None if outlook in self.visits else 0.0
        return self._falcon.values(one_hot(outlook), vigilance)

    def meet(self, outlook: int, values: Floats) -> None:
        """Gives it codes, unless it has them."""
        if outlook not in self.visits:
            self.visits[outlook], values = np.zeros(ACTIONS), values.clip(0, 1)
            states = np.tile(one_hot(outlook), (ACTIONS, 1))
            self._falcon.restore(np.column_stack([states, np.eye(ACTIONS), values, 1 - values]))

    def teach(self, outlook: int, targets: Floats, rates: Floats | float = 1.0) -> None:
        """Each tactic's value moves towards its target by the bounded Q rule."""
        state = one_hot(outlook)
        for tactic, (target, rate) in enumerate(np.broadcast(targets, rates)):
            self._falcon.teach(state, tactic, target, rate)

    def table(self) -> Floats:
        """`values` for every outlook at once."""
        if not self.visits:
            return np.full((STATES, ACTIONS), UNKNOWN)
        known = one_hot(np.array(list(self.visits))).astype(np.float32).T
        parts = np.array_split(one_hot(np.arange(STATES)).astype(np.float32), 32)
        return self._stored()[np.hstack([(part @ known).argmax(axis=1) for part in parts])]

    def rules(self, every_action: bool = False) -> list[Rule]:
        """The commonest outlooks first."""
        rows = sorted(
            zip(self.visits, self._stored(), strict=True),
            key=lambda row: -self.visits[row[0]].sum(),
        )
        return [
            Rule(in_words(outlook), TACTICS[tactic], float(values[tactic]))
            for outlook, values in rows
            for tactic in (range(ACTIONS) if every_action else [values.argmax()])
        ]

    def save(self, path: Path) -> None:
        visits = np.reshape(list(self.visits.values()), (-1, ACTIONS))
        rows = np.column_stack([list(self.visits), self._stored(), visits]).astype(np.float32)
        header = {"features": _features(), "provenance": self.provenance}
        storage.write(path, header, [rows[np.argsort(-visits.sum(axis=1), kind="stable")]], FORMAT)

    @classmethod
    def load(cls, path: str | Path) -> "TacticsTeam":
        """Raises ValueError or OSError."""
        (header, arrays), team = storage.read(Path(path), FORMAT), cls()
        rows: Any = arrays[0].astype(float) if len(arrays) == 1 else np.empty(0)
        whole = rows.ndim == 2 and rows.shape[1] == 1 + 2 * ACTIONS and np.isfinite(rows).all()
        if not (
            whole
            and header["features"] == _features()
            and (rows >= 0).all()
            and (rows[:, 0] < STATES).all()
        ):
            raise ValueError(f"{path} is not a whole {FORMAT.words}")
        for row in rows:
            team.meet(int(row[0]), row[1 : 1 + ACTIONS])
            team.visits[int(row[0])] = row[1 + ACTIONS :]
        team.provenance = header["provenance"]
        return team

    def _stored(self) -> NDArray[np.float64]:
        return self._falcon.memory.weights[:, -2].reshape(-1, ACTIONS)


def team_named(name: str, own: bool = False) -> TacticsTeam:
    """default, untrained or a file. Unless it is the caller's `own` to teach, it is shared."""
    if name == "untrained":
        return TacticsTeam()
    path = SHIPPED if name == "default" else Path(name)
    return TacticsTeam.load(path) if own else _shared(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _shared(path: Path, _stamp: int) -> TacticsTeam:
    return TacticsTeam.load(path)


def _features() -> list[list[object]]:
    return [[name, len(words)] for name, words in FEATURES.items()]
