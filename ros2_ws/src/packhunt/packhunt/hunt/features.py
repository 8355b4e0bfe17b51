"""The tactics by name, and the features of a predator's outlook. None is tied to one map."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from packhunt.readings import Floats

TACTICS = ("chase", "cover", "intercept", "ambush", "hold")
ACTIONS = len(TACTICS)
CHASE, COVER, INTERCEPT, AMBUSH, HOLD = range(len(TACTICS))
CHOICE_PERIOD_S, AIM_PERIOD_S = 3.0, 0.5
# A script has a tactic for each equal spell of the time allowed.
SCRIPTS: dict[str, tuple[int, ...]] = {name: (tactic,) for tactic, name in enumerate(TACTICS)}
# A prey that breaks out of the one is run down by the other. `study tactics` has found none better.
SCRIPTS["best-script"] = (COVER, CHASE, COVER, CHASE)

FEATURES = {
    "rank": ("I am nearest", "I am second", "I am further back"),
    "distance": (
        "within 1.2 m",
        "1.2 to 2.5 m off",
        "2.5 to 6 m off",
        "6 to 14 m off",
        "further off",
    ),
    "way": ("on a way of my own", "behind a teammate"),
    "course": (
        "the prey runs from me",
        "the prey crosses",
        "the prey comes my way",
        "the prey rests",
    ),
    "room": ("it has under 4 m2", "it has 4 to 16 m2", "it has 16 to 64 m2", "it has more"),
    "share": ("I hem it in little", "I hem it in some", "I hem it in much"),
    "mate": (
        "a teammate is within 1.2 m",
        "one is within 3 m",
        "one is within 8 m",
        "none is within 8 m",
    ),
    "pack": ("we are two", "we are three", "we are more"),
    "floor": ("among walls", "on open floor"),
    "pace": ("it is no faster", "it is faster"),
}
SIZES = tuple(map(len, FEATURES.values()))
STATES = math.prod(SIZES)
_FIRST = np.cumsum([0, *SIZES[:-1]])


def one_hot(outlooks: ArrayLike) -> Floats:
    columns = np.stack(np.unravel_index(np.asarray(outlooks, int), SIZES), axis=-1) + _FIRST
    found = np.zeros((*columns.shape[:-1], sum(SIZES)))
    np.put_along_axis(found, columns, 1.0, axis=-1)
    return found


def in_words(outlook: int, features: Collection[str] = FEATURES) -> str:
    values = zip(FEATURES.items(), np.unravel_index(outlook, SIZES), strict=True)
    return ", ".join(words[value] for (name, words), value in values if name in features)


def is_due(last_s: float, hunt_s: float, period_s: float) -> bool:
    """Also when a new hunt has set the time back."""
    return not 0 <= hunt_s - last_s < period_s - 1e-6
