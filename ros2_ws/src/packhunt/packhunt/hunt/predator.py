"""A predator that follows a grid policy on wheels.

Driving each grid move as it comes zigzags away the speed that a hunt needs. So the grid is laid
over the prey and carried along with it, the policy is played a few moves ahead, and the robot
steers straight for the cell where that ends.
"""

from falcon_pkg import Pack, View
from falcon_pkg.grid import Cell
from packhunt.hunt.learning import Learner
from packhunt.hunt.pilot import Course, Pilot
from packhunt.messages import Goal
from packhunt.scenario.pursuit import PursuitScenario, Robot

MOVES_AHEAD = 3


class Predator(Pilot):
    def __init__(
        self, scenario: PursuitScenario, robot: Robot, pack: Pack, learner: Learner | None = None
    ) -> None:
        super().__init__(scenario, robot)
        self.learner, self._pack = learner, pack
        self._mates = scenario.capture.pack_size - 1
        self._rank = scenario.predators.index(robot) % scenario.capture.pack_size
        self._planned_for: tuple[View, int] | None = None
        # Plan once now, so that no control tick waits for the policy's code to compile.
        centre_m = self.arena.centre_m(self.arena.field.centre)
        self._goal = self._play_ahead(self._view(Goal(0.0, target_m=centre_m)))

    def rest(self) -> None:
        if self.learner:
            self.learner.rest()

    def course(self, goal: Goal) -> Course:
        view, learner = self._view(goal), self.learner
        whim = learner.observe(view, goal) if learner else None
        if (key := (view, learner.moves if learner else 0)) != self._planned_for:
            self._planned_for, self._goal = key, self._play_ahead(view)
        (x, y), cell_m = view.after(whim).cell if whim else self._goal, self.arena.cell_m
        prey_x_m, prey_y_m = goal.target_m
        goal_m = prey_x_m + (x - view.prey[0]) * cell_m, prey_y_m + (y - view.prey[1]) * cell_m
        return self.approach(goal_m, goal)

    def _play_ahead(self, view: View) -> Cell:
        for _ in range(MOVES_AHEAD):
            view = view.after(self._pack.choose(view))
        return view.cell

    def _view(self, goal: Goal) -> View:
        points_m = goal.pose[:2], *goal.predators_m[: self._mates]
        prey, (mine, *cells) = self.arena.grid_over(goal.target_m, points_m)
        # A strategy expects a whole pack; a missing one is taken to be here.
        cells += [mine] * (self._mates - len(cells))
        cells.insert(self._rank, mine)
        return View(self._rank, tuple(cells), prey, goal.side, self.arena.field)
