"""`prey_sensing: lidar` in MuJoCo."""

import math

import numpy as np
import pytest

from packhunt.core.errors import InputError
from packhunt.core.messages import Report, Search, Seen, decode, encode
from packhunt.hunt.belief import Belief
from packhunt.hunt.quarry import Quarry
from packhunt.hunt.station import Survey
from packhunt.readings import Pose
from packhunt.scenario.load import load
from packhunt.sim.loop import Loop
from packhunt.team.neighbours import Neighbours, Team
from packhunt.view.pictures import draw

SEARCH = {"prey_sensing": "lidar", "pose": {"source": "lidar"}, "prey_speed_ratio": 1.0}
# Two rooms, with a door at the far end.
ROOMS = [(0, 0, 9, 0.1), (0, 4.9, 9, 5), (0, 0, 0.1, 5), (8.9, 0, 9, 5), (5, 0, 5.1, 4)]
PACK = (1.0, 1.0), (2.0, 0.7), (1.0, 2.4)


@pytest.fixture
def rooms(map_of, hunt_on, tmp_path):
    def make(prey, goal=None, pack=PACK, **keys):
        if goal:
            (path := tmp_path / "prey.py").write_text(f"def goal(view):\n    return {goal}")
            keys["prey_behaviour"] = str(path)
        return hunt_on(map_of((9, 5), ROOMS), (*pack, prey), **SEARCH | keys)

    return make


def sightings_m(loop, seconds):
    """Of whatever a predator takes to have moved, each with how far that is from the prey."""
    for _ in range(round(20 * seconds)):
        loop.tick()
        for report in loop.reports:
            for seen in report.search.seen if report.search else ():
                if seen.moved:
                    yield math.dist(seen.at_m, loop.world.places[-1, :2])


def test_the_shipped_search_ends_in_a_capture_that_the_tracks_would_call_too(tmp_path):
    scenario = load("search")
    loop, called_s = Loop(scenario, 3, keep_tracks=True), []
    survey, radius_m = Survey(scenario, loop._neighbours), scenario.widest_m
    while not (result := loop.tick()):
        for report in loop.reports:
            survey.hear(report)
        truth = survey.truth(loop.time_s, True, True)
        *pack, prey = [(pose[:2], radius_m) for pose in truth.poses]
        if not truth.hidden and scenario.rule.is_captured(prey, pack):
            called_s.append(loop.time_s)
            assert math.dist(prey[0], loop.world.places[-1, :2]) < 0.15
    assert (result.outcome, result.contacts) == ("captured", 0)
    assert result.duration_s - 3 < called_s[0] < loop.time_s
    assert len({search.belief for search in result.searches}) > 5
    assert all(path.stat().st_size for path in draw(scenario, result, tmp_path))


def test_a_prey_that_no_lidar_reaches_changes_no_predators_command(rooms):
    def commands(prey_m):
        loop, found = Loop(rooms(prey_m), 1), []
        for _ in range(160):
            loop.tick()
            found.append([robot.supervisor.senses.wheels.sent for robot in loop.robots[:-1]])
        return np.array(found)

    here, there = (commands(prey_m) for prey_m in ((6.0, 0.8), (8.2, 3.0)))
    assert np.abs(here).max() > 0.15
    assert here == pytest.approx(there, abs=1e-4)  # The robots share MuJoCo's solver.
    assert np.abs(here - commands((3.2, 2.0))).max() > 0.05, "one in sight does"


def test_boxes_and_posts_that_are_on_no_map_are_not_the_prey(rooms):
    things = [{"at_m": (x_m, 3.2), "radius_m": 0.035} for x_m in (1.8, 2.2, 2.6, 3.4)]
    things += [{"at_m": (3.4, 1.6), "size_m": (0.4, 0.3)}, {"at_m": (4, 2.4), "size_m": (0.1, 0.1)}]
    arena = {"obstacles": [thing | {"mapped": False} for thing in things]}
    loop = Loop(rooms((6.0, 0.6), "view.position_m", arena=arena))
    assert list(sightings_m(loop, 20)) == []
    assert loop.world.places[:-1, 0].max() > 3.5 and loop.world.tally.contacts == 0


def test_a_teammate_that_falls_silent_and_drives_on_is_not_the_prey(rooms, monkeypatch):
    circling = {"kind": "swerve", "robot": "wolf1", "speed": 0.8, "turn": 0.1}
    pack = {"start_m": (2.5, 1.5), "heading_deg": 0}, (0.6, 0.6), (0.6, 1.5)
    loop = Loop(rooms((6.0, 0.6), "view.position_m", pack, faults=[circling]))
    list(sightings_m(loop, 3))
    mute, start_m = loop.robots[0], loop.world.places[0, :2].copy()
    tick = mute.tick
    mute.tick = lambda *given: (None, tick(*given)[1])
    monkeypatch.setattr(Team, "is_isolated", lambda *_: False)  # Or it would stand.
    assert list(sightings_m(loop, 6)) == []
    assert math.dist(start_m, loop.world.places[0, :2]) > 0.5


def test_a_robot_that_is_lost_does_not_take_its_teammates_for_the_prey(rooms):
    loop = Loop(rooms((6.0, 0.6), "view.position_m", ((3.0, 1.6), (1.6, 1.0), (2.0, 2.6))))
    list(sightings_m(loop, 1))
    senses = loop.robots[0].supervisor.senses
    x_m, y_m, yaw_rad = senses.localiser.pose
    senses.matcher.place(Pose(x_m - 0.2, y_m + 1.3, yaw_rad + 0.7), None, vouched=False)
    assert list(sightings_m(loop, 12)) == []
    assert "lost" in loop.reports[0].reason


def test_a_prey_in_view_is_tracked_over_a_poor_link(rooms):
    link = {"kind": "link", "delay_s": 0.2, "loss": 0.2}
    errors_m = list(sightings_m(Loop(rooms((3.5, 2.0), faults=[link])), 8))
    assert len(errors_m) > 100 and np.percentile(errors_m, 95) < 0.15


def test_a_prey_that_never_stirs_is_caught_in_the_end(rooms):
    (result,) = Loop(rooms((3.8, 0.6), "view.position_m", time_limit_s=100)).results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)


@pytest.mark.parametrize("heading_deg", [0, 90, 180])
def test_a_predator_that_rams_stops_short_of_the_prey_whichever_way_that_faces(rooms, heading_deg):
    faults = [{"kind": "swerve", "robot": "wolf1", "speed": 1}]
    pack = {"start_m": (1, 1), "heading_deg": 0}, (4.0, 4.0), (1.0, 4.0)
    prey = {"start_m": (1.9, 1.0), "heading_deg": heading_deg}
    loop, gaps_m = Loop(rooms(prey, "view.position_m", pack, faults=faults)), []
    for _ in range(140):
        loop.tick()
        gaps_m.append(loop.world.gap_m)
    assert 0.04 < min(gaps_m) < 0.25


def test_tracks_fuse_by_their_age_and_a_post_where_the_prey_never_was_is_left_out(rooms):
    neighbours = Neighbours(rooms((6.0, 0.6)).fleet())
    quarry = Quarry(neighbours, 0.2)

    def tell(name, now_s, *seen):
        report = Report(name, now_s, "ready", Pose(0, 0, 0), search=Search(seen))
        neighbours.hear(decode(Report, encode(report)), now_s)

    post = Seen((2.3, 1.0), (0, 0), 0.03, 0.0, False)
    tell("wolf1", 10.0, Seen((1.92, 1.02), (0.2, 0), 0.03, 0.4, True), post)
    tell("wolf2", 10.0, Seen((2.0, 0.98), (0.2, 0), 0.03, 0.0, True))
    quarry.update(10.0)
    x_m, y_m = quarry.seen_m(10.0)
    assert x_m == pytest.approx(2.0) and 0.98 < y_m < 1.0
    tell("wolf1", 12.0, post)
    quarry.update(12.0)
    assert quarry.seen_m(12.0) is None and quarry.standing == [post.at_m]
    tell("wolf1", 13.0, post._replace(at_m=(2.03, 1.0)))
    quarry.update(13.0)
    assert quarry.seen_m(13.0) == (2.03, 1.0)


def test_belief_keeps_to_the_preys_speed_and_is_cleared_where_they_look(rooms):
    scenario = rooms((6.0, 0.6))
    belief, routes = Belief(scenario), scenario.ground.routes
    belief.find((6.0, 0.6))
    for _ in range(10):
        belief.advance(0.5, [(1.0, 1.0)], [False])
    ways_m = routes.table_m[belief.node((6.0, 0.6))]
    assert belief.chances.sum() == pytest.approx(1)
    assert belief.chances[ways_m < 1.5 * 5 * 0.21].sum() > 0.95 > belief.chances[ways_m < 0.3].sum()
    belief.forget()
    belief.advance(2.0, [(4.5, 1.0)], [False])
    seen, behind_wall = (belief.chances[belief.node(at_m)] for at_m in ((3.5, 1.0), (5.6, 1.0)))
    assert seen < behind_wall / 10


@pytest.mark.parametrize(
    ("robots", "keys", "why"),
    [
        ([None, None, {"type": "waffle"}], {}, r"beams pass 0.17 to 0.19 m up.*give it a mast"),
        ([None, {"type": "create3"}, None], {"pose": {}}, "wolf2 has no lidar"),
        ([None, None, {"presence": "virtual"}], {}, "no lidar sees a virtual prey"),
        ([None, None, {"role": "prey"}, None], {}, "cannot tell two prey apart"),
        ([None] * 5, {"capture": "sides"}, "in place of the four sides"),
        ([None] * 3, {"prey_sensing": "told", "search": "patrol"}, "needs none"),
    ],
)
def test_what_lidars_cannot_do_is_refused_with_the_fix(hunt_on, robots, keys, why):
    with pytest.raises(InputError, match=why):
        hunt_on("house", robots, **SEARCH | keys)
