"""What predator and prey share: goal in, a wanted command out."""

from packhunt.hunt.learning import Learner
from packhunt.hunt.steering import Course, Steering, approach
from packhunt.messages import Goal
from packhunt.readings import STOP, Point, Twist
from packhunt.scenario.pursuit import PursuitScenario, Robot


class Pilot:
    learner: Learner | None = None

    def __init__(self, scenario: PursuitScenario, robot: Robot) -> None:
        self.arena, self.speed_limit_mps = scenario.arena, scenario.speed_limit_mps(robot)
        self._steering = Steering(scenario, robot)

    def on_goal(self, goal: Goal) -> Twist:
        if goal.task in ("hunt", "flee"):
            velocity_mps, distance_m = self.course(goal)
            return self._steering.twist(velocity_mps, distance_m, goal)
        self.rest()
        if goal.task == "wait":
            return STOP
        return self._steering.twist(*self.approach(goal.target_m, goal), goal)

    def course(self, goal: Goal) -> Course:
        """While it hunts or flees. This one follows the route that its supervisor gives."""
        return approach(goal.pose, goal.via_m or goal.pose[:2], (0.0, 0.0), self.speed_limit_mps)

    def rest(self) -> None:
        """Called while it does neither."""

    def approach(self, goal_m: Point, goal: Goal) -> Course:
        """Close on a point that moves with the goal's target."""
        return approach(goal.pose, goal_m, goal.target_mps, self.speed_limit_mps)
