"""The built-in features of each level, and those that a scenario adds from Python files."""

import runpy
from collections.abc import Sequence

from packhunt.core.reading import suggestion
from packhunt.core.sections import KeyProblem
from packhunt.needs.hierarchy import Feature
from packhunt.needs.situation import Situation
from packhunt.scenario.needs import Needs
from packhunt.senses.wheels import STUCK, WHOLE


def _weak_wheel(s: Situation) -> float:
    strength = s.senses.wheels.strength
    return 0.0 if strength >= WHOLE else min(1.0, 1.2 * (1 - strength))


def _lost_sensor(s: Situation) -> float:
    """Healthy lidars drop about a tenth of their beams."""
    senses = s.senses
    if s.stale and (senses.returns.fault(s.now_s) or senses.shared_pose.fault(s.now_s)):
        return 1.0
    doubt, bad = 0.2 * senses.localiser.doubted, (senses.returns.bad_beams - 0.15) / 0.2
    return doubt if doubt > bad else min(bad, 1.0)


# No weight can turn these off: each stops the robot whatever the scenario says.
FIXED = [
    Feature("emergency_stop", "safety", lambda s: s.emergency_stop, "emergency stop", "stop"),
    Feature(
        "base_fault",
        "safety",
        lambda s: s.senses.base_fault != "",
        lambda s: f"the base reports: {s.senses.base_fault}",
        "stop",
    ),
    Feature("stale_input", "safety", lambda s: s.stale is not None, lambda s: str(s.stale), "stop"),
    Feature(
        "no_permit", "safety", lambda s: s.refusal is not None, lambda s: str(s.refusal), "stop"
    ),
    Feature(
        "unplaced_robot",
        "safety",
        lambda s: s.unplaced != "",
        lambda s: f"waiting to hear where {s.unplaced} is, since no lidar of its own would show it",
        "stop",
    ),
    Feature("fall", "capability", lambda s: s.senses.fallen, "it has fallen", "stop"),
]
WEIGHTED = [
    Feature(
        "collision_risk",
        "safety",
        lambda s: s.verdict.risk,
        lambda s: f"held back by {s.verdict.hazard}",
    ),
    Feature("bumper", "safety", lambda s: s.senses.bumped_way != 0, "the bumper is pressed"),
    Feature("geofence", "safety", lambda s: s.outside_fence, "outside the geofence"),
    Feature("deadlock", "safety", lambda s: s.stuck, "deadlocked"),
    Feature("energy", "basic", lambda s: s.energy_need, "the battery is low", "charge"),
    Feature("link", "basic", lambda s: s.cut_off, "cut off from the team", "hold"),
    Feature(
        "stuck_wheel",
        "capability",
        lambda s: s.senses.wheels.strength < STUCK,
        "a wheel is stuck",
        "stop",
    ),
    Feature("weak_wheel", "capability", _weak_wheel, "a wheel is weak", "stand_down"),
    Feature("lost_sensor", "capability", _lost_sensor, "a sensor is failing", "stand_down"),
]


def load_features(needs: Needs, of_mission: Sequence[Feature] = ()) -> list[Feature]:
    features = [*FIXED, *WEIGHTED, *of_mission]
    for index, path in enumerate(needs.features):
        key = f"needs.features[{index}]"
        try:
            found = [v for v in runpy.run_path(path).values() if isinstance(v, Feature)]
        except Exception as error:
            raise KeyProblem(key, f"{path} does not run: {error!r}; mend it") from None
        if not found:
            raise KeyProblem(key, f"assign a packhunt.needs.hierarchy.Feature to a name in {path}")
        for feature in found:
            if any(feature.name == other.name for other in features):
                raise KeyProblem(key, f"there already is a feature '{feature.name}'; rename it")
            features.append(feature)
    names = [feature.name for feature in features[len(FIXED) :]]
    for name in needs.weights.keys() - names:
        advice = suggestion(name, names)
        raise KeyProblem(f"needs.weights.{name}", f"no feature of that name has a weight; {advice}")
    return features
