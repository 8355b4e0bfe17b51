"""A predator that follows a grid policy on wheels.

Driving each grid move as it comes zigzags away the speed that a hunt needs. So the grid is laid
over the prey and carried along with it, the policy is played a few moves ahead, and the robot
steers straight for the cell where that ends.
"""

from falcon_pkg import Pack, View
from falcon_pkg.grid import STAY, Cell
from packhunt.hunt.learning import Learner
from packhunt.hunt.pilot import Pilot
from packhunt.hunt.steering import Course
from packhunt.messages import Goal
from packhunt.scenario.pursuit import PursuitScenario, Robot

MOVES_AHEAD = 3


class Predator(Pilot):
    def __init__(
        self, scenario: PursuitScenario, robot: Robot, pack: Pack, learner: Learner | None = None
    ) -> None:
        super().__init__(scenario, robot)
        self.learner, self._pack = learner, pack
        self._mates = scenario.rule.pack_size - 1
        self._rank = scenario.predators.index(robot) % scenario.rule.pack_size
        self._planned_for: object = None
        # Plan once now, so that no control tick waits for the policy's code to compile.
        centre_m = self.arena.centre_m(self.arena.field.centre)
        self._seen = self._view(Goal(0.0, target_m=centre_m))
        self._ahead = self._play_ahead(self._seen)

    def rest(self) -> None:
        if self.learner:
            self.learner.rest()

    def course(self, goal: Goal) -> Course:
        (prey_x_m, prey_y_m), cell_m, learner = goal.target_m, self.arena.cell_m, self.learner
        places: list[object] = [
            goal.side,
            prey_x_m // cell_m,
            prey_y_m // cell_m,
            learner and learner.moves,
        ]
        for x_m, y_m in goal.pose[:2], *goal.predators_m:
            places += (
                (x_m - prey_x_m + cell_m / 2) // cell_m,
                (y_m - prey_y_m + cell_m / 2) // cell_m,
            )
        if places != self._planned_for:  # Most ticks, nobody has changed cells.
            self._planned_for, self._seen = places, self._view(goal)
            self._ahead = self._play_ahead(self._seen)
        view = self._seen
        whim = learner.observe(view, goal) if learner else None
        x, y = view.after(whim).cell if whim else self._ahead
        point_m = prey_x_m + (x - view.prey[0]) * cell_m, prey_y_m + (y - view.prey[1]) * cell_m
        return self.approach(point_m, goal)

    def _play_ahead(self, view: View) -> Cell:
        for _ in range(MOVES_AHEAD):
            if (move := self._pack.choose(view)) == STAY:
                break
            view = view.after(move)
        return view.cell

    def _view(self, goal: Goal) -> View:
        points_m = goal.pose[:2], *goal.predators_m[: self._mates]
        prey, (mine, *cells) = self.arena.grid_over(goal.target_m, points_m)
        # A strategy expects a whole pack; a missing one is taken to be here.
        cells += [mine] * (self._mates - len(cells))
        cells.insert(self._rank, mine)
        return View(self._rank, tuple(cells), prey, goal.side, self.arena.field)
