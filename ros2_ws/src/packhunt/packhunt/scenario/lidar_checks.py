"""Whether the lidars can do what a scenario leaves to them."""

from packhunt.core.sections import KeyProblem
from packhunt.description.sight import plane_m, section_of, sure_range_m
from packhunt.hunt.capture import WithinReach
from packhunt.scenario.pursuit import PursuitScenario

TOLD = "or set `prey_sensing: told`"
LEAST_RANGE_M = 0.7


def check_lidars(scenario: PursuitScenario) -> None:
    if scenario.pose.source == "lidar":
        _poses(scenario)
    if scenario.prey_sensing == "lidar":
        _prey(scenario)
    elif scenario.search != "belief":
        raise KeyProblem("search", "a prey that is told of needs none; add `prey_sensing: lidar`")


def _poses(scenario: PursuitScenario) -> None:
    source = scenario.pose
    if not scenario.arena.map:
        raise KeyProblem("pose.source", "scans are matched to a map; give one as arena.map")
    if any(source.origin_m) or source.origin_deg:
        key = "pose.origin_m" if any(source.origin_m) else "pose.origin_deg"
        raise KeyProblem(key, "with `source: lidar` poses are in the map's own frame; remove it")
    for index, robot in enumerate(scenario.robots):
        if robot.presence == "robot" and not robot.lidar:
            advice = f"{robot.name} has no lidar to find its pose by; use a type that has one"
            raise KeyProblem(f"robots[{index}].type", f"{advice}, or another pose.source")


def _prey(scenario: PursuitScenario) -> None:
    prey, *others = scenario.prey
    if not isinstance(scenario.rule, WithinReach):
        advice = "it needs a map, or `capture: {predators: 2}` in place of the four sides"
        raise KeyProblem("prey_sensing", advice)
    if others:
        raise KeyProblem("prey_sensing", f"lidars cannot tell two prey apart; keep one, {TOLD}")
    key = f"robots[{scenario.robots.index(prey)}]"
    if prey.presence == "virtual":
        raise KeyProblem(f"{key}.presence", f"no lidar sees a virtual prey; give it a body, {TOLD}")
    for robot in scenario.predators:
        own = f"robots[{scenario.robots.index(robot)}].type"
        if not (robot.lidar and robot.lidar.sees_all_round):
            advice = (
                f"{robot.name} has no lidar that sees all round, and could drive into {prey.name}"
            )
            raise KeyProblem(own, f"{advice}; use a type that has one, {TOLD}")
        if not section_of(robot.body, prey.body):
            low_m, high_m = plane_m(robot.body)
            raise KeyProblem(
                f"{key}.type",
                f"{robot.name}'s beams pass {low_m:.2f} to {high_m:.2f} m up, and miss "
                f"{prey.name}, which is {prey.body.height_m:.2f} m tall; give it a mast that "
                f"reaches {high_m + 0.02:.2f} m, in its description too, use a taller type, {TOLD}",
            )
        if (range_m := sure_range_m(robot.body, prey.body)) < LEAST_RANGE_M:
            raise KeyProblem(
                f"{key}.type",
                f"{prey.name} is so thin where {robot.name}'s beams cut it that they would find it "
                f"only within {range_m:.2f} m; give it a wider mast, {TOLD}",
            )
