"""The team's plan, from reports alone."""

import pytest

from packhunt.core.messages import Claim, Report, decode, encode
from packhunt.hunt.mission import negotiation_for
from packhunt.readings import Pose

SPOTS = {"wolf1": (4, 6), "wolf2": (6, 4), "wolf3": (4, 2), "wolf4": (2, 4), "rabbit": (4, 4)}
SPOTS |= {"wolf5": (4, 6.3), "wolf6": (7, 1)}
NORTH = Claim("rabbit", 0)


@pytest.fixture
def plan(scenario_with):
    """`changes` maps a robot's name to what its report says, beyond being fresh and idle."""

    def make(loose=("rabbit",), rule="hierarchy", **changes):
        spots = SPOTS | {
            name: change.pop("at") for name, change in changes.items() if "at" in change
        }
        at = {name: (*spot, 0) for name, spot in spots.items()}
        arena = {"docks_m": [(0.25, 0.25)]}
        scenario = scenario_with(at, arena=arena, energy={"rule": rule})
        negotiation = negotiation_for(scenario, scenario.fleet())
        for name, spot in spots.items():
            fields = {"time_s": 10.0, "state": "ready", "pose": Pose(*spot, 0)}
            report = Report(name, **fields | changes.get(name, {}))
            negotiation.neighbours.hear(decode(Report, encode(report)), report.time_s)
        return negotiation.plan(10.0, loose)

    return make


def test_the_four_best_placed_hunt_and_the_rest_wait(plan):
    assert plan() == {f"wolf{side + 1}": Claim("rabbit", side) for side in range(4)}


@pytest.mark.parametrize(
    "unfit", [{"time_s": 9.0}, {"state": "stopped"}, {"capability": 0.6}, {"charge": 0.5}]
)
def test_a_fitter_reserve_takes_the_side(plan, unfit):
    assert plan(wolf1=unfit)["wolf5"] == NORTH


def test_a_tiring_hunter_guards_its_side_until_its_relief_is_near(plan):
    tiring = {"intent": "stand_down", "claim": NORTH}
    far = plan(wolf1=tiring)
    assert (far["wolf5"], far["wolf1"]) == (NORTH, NORTH._replace(covering=True))
    assert "wolf1" not in plan(wolf1=tiring, wolf5={"at": (4.4, 5)})


def test_two_claims_on_one_side_or_dock_leave_one(plan):
    assert list(plan(wolf1={"claim": NORTH}, wolf5={"claim": NORTH}).values()).count(NORTH) == 1
    docked = {"claim": Claim(dock=0), "charge": 0.2, "intent": "charge"}
    settled = plan(wolf5=docked, wolf6=docked | {"charging": True})
    assert (settled["wolf6"].dock, "wolf5" in settled) == (0, False)


def test_the_emptiest_battery_gets_the_dock(plan):
    low = {name: {"intent": "charge", "charge": c} for name, c in (("wolf2", 0.2), ("wolf3", 0.1))}
    assert [name for name, claim in plan(**low).items() if claim.dock == 0] == ["wolf3"]


def test_a_robot_with_enough_yields_its_dock_to_one_in_need(plan):
    holder = {"claim": Claim(dock=0), "charging": True, "charge": 0.7}
    needy = {"intent": "charge", "charge": 0.2}
    assert plan(wolf6=holder)["wolf6"].dock == 0
    assert plan(wolf6=holder, wolf2=needy)["wolf2"].dock == 0


def test_only_a_spare_robot_tops_up_and_the_plain_rule_never_does(plan):
    assert plan(wolf6={"charge": 0.7})["wolf6"].dock == 0
    short = {name: {"state": "stopped"} for name in ("wolf1", "wolf2")}
    assert plan(wolf6={"charge": 0.7}, **short)["wolf6"].dock is None
    assert "wolf6" not in plan(rule="threshold", wolf6={"charge": 0.7})


def test_with_too_few_for_two_packs_one_prey_gets_a_whole_one(plan):
    claims = plan(loose=("rabbit", "rabbit2"), rabbit2={"at": (7, 2)}).values()
    assert len(claims) == 4
    assert len({claim.target for claim in claims}) == 1


def test_nobody_hunts_a_prey_that_is_no_longer_heard(plan):
    assert plan(rabbit={"time_s": 9.0}) == {}


@pytest.mark.parametrize(
    "change", [('"version":1', '"version":2'), ("[4.0,", "[NaN,"), ('"name"', '"nom"')]
)
def test_a_report_that_cannot_be_trusted_is_refused(change):
    text = encode(Report("wolf1", 0.0, "ready", Pose(4.0, 1.0, 0.0)))
    assert change[0] in text
    with pytest.raises(ValueError, match="validation error"):
        decode(Report, text.replace(*change))
