"""A predator takes the tactic that is worth most, until that has too often led back to here.

Training explores, so it never meets the stand-offs and circles in which a fixed choice would stay.
"""

import math

from packhunt.core.compiled import Row, Strided, compiled
from packhunt.hunt.features import ACTIONS

# Each try in one outlook and hunt, beyond so many, takes this off what a tactic is worth there.
PATIENCE, WEARINESS = 5, 0.003
REMEMBERED = 500


@compiled
def patient_choice(values: Row, outlook: int, earlier: Strided) -> int:
    """`earlier` has this hunt's choices, each as its outlook times `ACTIONS` plus its tactic."""
    best, most = 0, -math.inf
    for tactic in range(ACTIONS):
        tries = 0
        for choice in earlier[-REMEMBERED:]:
            tries += choice == outlook * ACTIONS + tactic
        worth = values[tactic] - WEARINESS * max(0, tries - PATIENCE)
        if worth > most:
            best, most = tactic, worth
    return best
