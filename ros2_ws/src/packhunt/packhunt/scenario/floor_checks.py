"""Whether every robot can get to where a scenario needs it. Each message names the place."""

import numpy as np

from packhunt.core.sections import KeyProblem
from packhunt.floor.routes import SPARE_M, Routes
from packhunt.readings import Point
from packhunt.scenario.pursuit import PursuitScenario, Robot

# A hunt needs a square for each robot, of this many times its room a side.
ROOMS_EACH = 4
WORTH_A_NOTE_M2, MOST_NOTES = 1.0, 3


def check_room(scenario: PursuitScenario) -> None:
    ground, widest = scenario.ground, max(scenario.robots, key=scenario.room_m)
    needed_m2 = len(scenario.robots) * (ROOMS_EACH * ground.routes.room_m) ** 2
    if (largest_m2 := ground.areas_m2.max()) < needed_m2:
        found = f"{_called(widest)} fits nowhere on it"
        if largest_m2:
            where = place(ground.middle_m(int(ground.areas_m2.argmax())))
            found = f"{_called(widest)} can drive at most {largest_m2:.1f} m2 of it, round {where}"
        raise KeyProblem(
            "arena.map" if scenario.arena.map else "arena.cells",
            f"there is no room for a hunt: {found}, and {len(scenario.robots)} robots need "
            f"{needed_m2:.1f} m2; map more of the building, or use fewer or smaller robots",
        )


def check_way(scenario: PursuitScenario, key: str, spot_m: Point, users: list[Robot]) -> None:
    """From a start or a dock to the rest: for its users, and for any other if it is in a room."""
    ground, shared = scenario.ground, scenario.ground.routes
    region = shared.roadmap.regions[shared.node(spot_m)]
    if region != ground.region and ground.areas_m2[region] >= WORTH_A_NOTE_M2:
        users = scenario.robots
    middle_m = ground.middle_m(ground.region)
    for robot in {scenario.room_m(robot): robot for robot in reversed(users)}.values():
        routes = scenario.arena.floor.routes(scenario.room_m(robot))
        if routes.route(spot_m, middle_m) is None:
            why = _too_narrow(routes, robot, spot_m, middle_m) or "no way leads from there"
            raise KeyProblem(
                key,
                f"{place(spot_m)} is cut off from the rest of the floor, as at {place(middle_m)}: "
                f"{why}; move it",
            )


def notes(scenario: PursuitScenario) -> list[str]:
    """What the run does that its user may not expect."""
    found = []
    if scenario.predator_pace < 1:
        found.append(
            f"the prey cannot go {scenario.prey_speed_ratio:g} times as fast as the predators, "
            f"so they are slowed to {scenario.predator_speed_mps:.3f} m/s"
        )
    if scenario.is_paper_game:
        return found
    ground, widest = scenario.ground, max(scenario.robots, key=scenario.room_m)
    middle_m, areas_m2 = ground.middle_m(ground.region), ground.areas_m2
    for region in np.argsort(-areas_m2)[: MOST_NOTES + 1].tolist():
        left_out = region != ground.region and areas_m2[region] >= WORTH_A_NOTE_M2
        if why := left_out and _too_narrow(
            ground.routes, widest, ground.middle_m(region), middle_m
        ):
            found.append(f"{why}, so the {areas_m2[region]:.0f} m2 beyond it are left out")
        elif left_out and areas_m2[region] > areas_m2[ground.region] / 4:
            found.append(
                f"no way leads from {place(middle_m)}, where the hunt is, to the "
                f"{areas_m2[region]:.0f} m2 round {place(ground.middle_m(region))}; "
                "to hunt there instead, give a robot a start_m in it"
            )
    return found


def place(at_m: Point) -> str:
    return "({:g}, {:g})".format(*(round(part_m, 2) + 0.0 for part_m in at_m))


def _too_narrow(routes: Routes, robot: Robot, from_m: Point, to_m: Point) -> str | None:
    if gap := routes.narrowest(from_m, to_m):
        needed_m = 2 * (routes.room_m + SPARE_M) + routes.roadmap.clearance.cell_m
        return (
            f"the gap at {place(gap.at_m)} is {gap.width_m:.2f} m wide, "
            f"and {_called(robot)} needs {needed_m:.2f} m"
        )
    return None


def _called(robot: Robot) -> str:
    return f"{robot.name} ({robot.type.rpartition('/')[2]})"
