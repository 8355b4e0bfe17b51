"""Yang's five levels of need ("Hierarchical Needs-driven Agent Learning Systems", eqs. 1 to 6).

A level's need is the sum of its features' utilities times their probabilities, given the level
below:

    N_k = (1 - N_1) ... (1 - N_k-1) min(1, sum_i w_i P_i)

so a need is felt only as far as those under it are met. The paper gives no utilities,
probabilities or thresholds; all of those are ours.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple, get_args

from packhunt.needs.situation import Situation

Level = Literal["safety", "basic", "capability", "teaming", "learning"]
LEVELS: tuple[Level, ...] = get_args(Level)
Action = Literal["stop", "hold", "charge", "stand_down"]

# A level is unmet from the first of these sums, until what made it so has fallen to the second.
UNMET_AT = 0.5
MET_AT = 0.25
MAX_WEIGHT = 100
_NO_NEEDS: dict[str, float] = dict.fromkeys(LEVELS, 0.0)


@dataclass(frozen=True)
class Feature:
    name: str
    level: Level
    probability: Callable[[Situation], float]
    """That this need is there, from 0 to 1."""
    reason: str | Callable[[Situation], str]
    action: Action | None = None
    """What to do while its level is unmet: stop the motors; hold, which is to take no task;
    go and charge; or stand down, which is to work only if nobody else can."""
    weight: float = 1.0

    def __post_init__(self) -> None:
        if self.level not in LEVELS or self.action not in (None, *get_args(Action)):
            raise ValueError(
                f"{self.name}: use a level of {LEVELS}, an action of {get_args(Action)}"
            )
        if not 0 <= self.weight <= MAX_WEIGHT:  # A negative one would cancel the others' stops.
            raise ValueError(f"{self.name}: use a weight from 0 to {MAX_WEIGHT}")


class Ruling(NamedTuple):
    needs: dict[str, float]
    level: str
    """The lowest unmet one, or "none"."""
    reason: str
    action: Action | None
    """From the lowest unmet level that asks for one. A stop at any level comes first."""
    capability: float


class Hierarchy:
    def __init__(self, features: Sequence[Feature], weights: Mapping[str, float]) -> None:
        self._features = [(f, weights.get(f.name, f.weight)) for f in features]
        self._askers = [feature.probability for feature in features]
        self._unmet: dict[str, set[str]] = {}
        """Each unmet level, and the features that made it so."""
        self._last: tuple[list[float], Ruling] | None = None

    def rule(self, situation: Situation) -> Ruling:
        found: list[float] = []
        try:
            for ask in self._askers:
                found.append(float(ask(situation)))  # So a forgotten `return` is no 0.
        except (Exception, SystemExit) as error:  # A user's must not take the supervisor down.
            return _failed(self._features[len(found)][0], repr(error))
        if self._last and not self._unmet and found == self._last[0]:
            return self._last[1]
        pressing: dict[str, list[tuple[Feature, float]]] = {}
        for (feature, weight), probability in compress(
            zip(self._features, found, strict=True), found
        ):
            if not 0 <= probability <= 1:
                return _failed(feature, f"a probability of {probability}")
            pressing.setdefault(feature.level, []).append((feature, weight * probability))
        self._last = found, self._weigh(pressing, situation)
        return self._last[1]

    def _weigh(self, pressing: dict[str, list[tuple[Feature, float]]], s: Situation) -> Ruling:
        needs, capability, met_below = _NO_NEEDS.copy(), 1.0, 1.0
        was_unmet, self._unmet, ruling, reason = self._unmet, {}, "none", ""
        action: Action | None = None
        for level in filter(pressing.__contains__, LEVELS):
            total = min(sum([pressure for _, pressure in pressing[level]]), 1.0)
            capability = 1 - total if level == "capability" else capability
            needs[level] = met_below * total
            met_below -= needs[level]
            if causes := _causes(pressing[level], was_unmet.get(level, ()), total):
                self._unmet[level] = {cause.name for cause, _ in causes}
                feature = _leading(causes)
                if ruling == "none" or (feature.action == "stop" and action != "stop"):
                    try:
                        reason = str(
                            feature.reason(s) if callable(feature.reason) else feature.reason
                        )
                    except (Exception, SystemExit) as error:
                        return _failed(feature, repr(error))
                ruling = level if ruling == "none" else ruling
                action = "stop" if feature.action == "stop" else action or feature.action
        return Ruling(needs, ruling, reason, action, capability)


def _failed(feature: Feature, why: str) -> Ruling:
    return Ruling(_NO_NEEDS | {"safety": 1.0}, "safety", f"{feature.name} failed: {why}", "stop", 0)


def _causes(
    pressing: list[tuple[Feature, float]], earlier: Container[str], total: float
) -> list[tuple[Feature, float]]:
    """Of a level's being unmet, so that a lost link does not send a half-full battery to charge."""
    causes = [
        (f, pressure) for f, pressure in pressing if pressure >= UNMET_AT or f.name in earlier
    ]
    if sum([pressure for _, pressure in causes]) > MET_AT:
        return causes
    return pressing if total >= UNMET_AT else []


def _leading(pressing: list[tuple[Feature, float]]) -> Feature:
    """Among features that alone keep their level unmet: a stop, else the first with an action."""
    strong = [feature for feature, pressure in pressing if pressure > MET_AT and feature.action]
    if strong:
        return min(strong, key=lambda feature: feature.action != "stop")
    return max(pressing, key=lambda pair: pair[1])[0]
