"""Which robots think in their supervisor, by routes. Only for those is any of it compiled."""

from typing import TYPE_CHECKING

from packhunt.hunt.capture import FourSides
from packhunt.scenario.pursuit import PursuitScenario, Robot

if TYPE_CHECKING:
    from packhunt.hunt.evader import Evader
    from packhunt.hunt.stalker import Stalker


def stalker_for(scenario: PursuitScenario, robot: Robot, seed: int) -> "Stalker | None":
    if robot.role != "predator" or isinstance(scenario.rule, FourSides):
        return None
    from packhunt.hunt.stalker import Stalker

    return Stalker(scenario, robot, seed)


def evader_for(scenario: PursuitScenario, robot: Robot, seed: int) -> "Evader | None":
    if robot.role != "prey" or not scenario.prey_goes_by_routes:
        return None
    from packhunt.hunt.evader import Evader

    return Evader(scenario, robot, seed)
