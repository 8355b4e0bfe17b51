from types import SimpleNamespace

import pytest

from packhunt.needs.hierarchy import LEVELS, Feature, Hierarchy
from packhunt.team.ranking import relative_needs_entropy

ACTIONS = {"basic": "charge", "capability": "stand_down"}
FEATURES = [
    Feature(level, level, lambda s, level=level: getattr(s, level, 0), level, ACTIONS.get(level))
    for level in LEVELS
]


def rule(hierarchy=None, **probabilities):
    return (hierarchy or Hierarchy(FEATURES, {})).rule(SimpleNamespace(**probabilities))


def test_a_need_is_utilities_times_probabilities_given_the_levels_below():
    extra = Feature("extra", "basic", lambda s: 0.5, "extra", weight=0.2)
    ruling = rule(Hierarchy([*FEATURES, extra], {"basic": 0.5}), safety=0.2, basic=0.6, teaming=1)
    # Basic: 0.8 x (0.5 x 0.6 + 0.2 x 0.5).  Teaming: what is left, 0.8 - 0.32.
    assert list(ruling.needs.values()) == pytest.approx([0.2, 0.32, 0, 0.48, 0])


def test_the_lowest_unmet_level_rules():
    assert rule().level == "none"
    for index, level in enumerate(LEVELS):
        assert rule(**dict.fromkeys(LEVELS[index:], 0.9)).level == level


def test_a_robot_that_safety_slows_is_still_on_its_way_to_charge():
    assert rule(safety=1, basic=1, capability=1)[1:4] == ("safety", "safety", "charge")


def test_a_level_rules_until_its_need_has_halved():
    hierarchy = Hierarchy(FEATURES, {})
    levels = [rule(hierarchy, basic=p).level for p in (0.45, 0.5, 0.3, 0.25, 0.45)]
    assert levels == ["none", "basic", "basic", "none", "none"]


def test_a_lost_link_does_not_send_a_half_full_battery_to_charge():
    link = Feature("link", "basic", lambda s: s.link, "cut off", "hold")
    hierarchy = Hierarchy([*FEATURES, link], {})
    moments = (0.4, 1), (0.4, 0), (0.5, 0), (0.4, 1), (0.4, 0)
    actions = [rule(hierarchy, basic=energy, link=cut).action for energy, cut in moments]
    assert actions == ["hold", None, "charge", "charge", "charge"]


@pytest.mark.parametrize(
    "broken",
    [
        lambda s: 1 / 0,
        lambda s: float("nan"),
        lambda s: 7,
        lambda s: None,
        lambda s: "x",
        lambda s: exit(),
    ],
)
def test_a_feature_that_fails_stops_the_robot_and_is_named(broken):
    ruling = rule(Hierarchy([Feature("mine", "learning", broken, "")], {}))
    assert ruling.action == "stop"
    assert "mine failed" in ruling.reason


def test_a_reason_that_fails_stops_the_robot_too():
    ruling = rule(Hierarchy([Feature("mine", "learning", lambda s: 1, lambda s: 1 / 0)], {}))
    assert (ruling.action, "mine failed" in ruling.reason) == ("stop", True)


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf")])
def test_no_weight_can_cancel_a_stop(weight):
    with pytest.raises(ValueError, match="weight"):
        Feature("mine", "safety", lambda s: 1, "", weight=weight)


@pytest.mark.parametrize(
    ("b", "forward", "back"),
    [([20, 30, 10], 0.003725, 0.004018), ([80, 115, 25], 0.000504, 0.000491), ([8.6, 12, 3], 0, 0)],
)
def test_relative_needs_entropy(b, forward, back):
    assert relative_needs_entropy([86, 120, 30], b) == pytest.approx(forward, abs=1e-6)
    assert relative_needs_entropy(b, [86, 120, 30]) == pytest.approx(back, abs=1e-6)
