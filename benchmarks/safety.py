"""The safety filter, beside the same constraints as one QP in cvxopt, as the Robotarium has it."""

import math
from collections.abc import Iterator

import cvxopt
import numpy as np
from table import Row, fleet, microseconds

from packhunt.core.messages import Report
from packhunt.readings import CONTROL_PERIOD_S, ORIGIN, STOP, Fix, Odometry, Pose, Twist
from packhunt.safety.barrier import TURN_WEIGHT
from packhunt.safety.filter import HEADING_DOUBT_RAD, SafetyFilter
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.senses.senses import Senses
from packhunt.team.neighbours import Neighbours

ROBOTARIUM = {"show_progress": False, "reltol": 1e-2, "feastol": 1e-2, "maxiters": 50}
SPACING_M = 0.45  # So close that the filter holds back about half of the commands.


class Crowd:
    """Robots on a shaken lattice, each wanting to drive on and turn."""

    def __init__(self, count: int) -> None:
        rng, across = np.random.default_rng(count), math.ceil(count**0.5)
        self.scenario = scenario = PursuitScenario.model_validate(fleet(count))
        places_m = np.array([divmod(i, across) for i in range(count)]) * SPACING_M
        self.places_m = places_m + rng.uniform(-0.07, 0.07, (count, 2))
        self.yaws_rad = rng.uniform(-math.pi, math.pi, count)
        self.tops_mps = np.array([scenario.speed_limit_mps(r) for r in scenario.robots])
        speeds = rng.uniform(0.5, 1, count) * self.tops_mps
        self.wanted = list(map(Twist, speeds.tolist(), rng.uniform(-1, 1, count).tolist()))
        team = scenario.fleet()
        neighbours, self.filters = Neighbours(team), []
        for robot, place_m, yaw_rad in zip(
            scenario.robots, self.places_m, self.yaws_rad, strict=True
        ):
            pose, senses = (
                Pose(*place_m.tolist(), float(yaw_rad)),
                Senses(team, team.member(robot.name)),
            )
            neighbours.hear(Report(robot.name, 0.0, "ready", pose), 0.0)
            senses.on_odometry(Odometry(ORIGIN, STOP), 0.0)
            senses.on_fix(Fix(pose, 0.0), 0.0)
            self.filters.append(SafetyFilter(team, team.member(robot.name), senses, neighbours))

    def ours(self) -> list[Twist]:
        return [f.filter(w, 0.0).command for f, w in zip(self.filters, self.wanted, strict=True)]

    def one_qp(self, options: dict) -> np.ndarray:
        """Over every robot's speed and rim speed. Rows that cannot bind are left out."""
        scenario, count, body = self.scenario, len(self.wanted), self.scenario.robots[0].body
        speeds, turns = np.array(self.wanted).T
        noise_m, limits = 3 * scenario.pose.noise_m, scenario.safety
        margin_m = body.radius_m + limits.clearance_m + noise_m
        apart = self.places_m[None] - self.places_m[:, None]
        gaps_m = np.linalg.norm(apart, axis=2) - body.radius_m - noise_m - margin_m
        cell_m, size_m = scenario.arena.cell_m, np.array(scenario.arena.size_m)
        walls_m = np.hstack([size_m + cell_m - self.places_m, self.places_m + cell_m]) - margin_m
        room_m = np.maximum(np.hstack([gaps_m / 2, walls_m]), 0)
        ways = np.hstack(
            [
                np.arctan2(apart[..., 1], apart[..., 0]),
                np.tile(np.arange(4) * np.pi / 2, (count, 1)),
            ]
        )
        doubt = HEADING_DOUBT_RAD + 3 * scenario.pose.noise_rad + np.abs(turns) * CONTROL_PERIOD_S
        off = np.arccos(np.cos(ways - self.yaws_rad[:, None]))
        closing = np.cos(np.maximum(off - doubt[:, None], 0)) * ~np.eye(
            count, count + 4, dtype=bool
        )
        slack = body.braking_mps2 * limits.reaction_s
        safe_mps = np.sqrt(slack**2 + 2 * body.braking_mps2 * room_m) - slack
        robots, hazards = np.nonzero(closing > 0)
        barrier = np.zeros((len(robots), 2 * count))
        barrier[np.arange(len(robots)), 2 * robots] = closing[robots, hazards]
        own = np.kron(np.eye(count), [[1, 1], [1, -1], [-1, 1], [-1, -1], [1, 0], [-1, 0]])
        tops = np.column_stack([*[np.full(count, body.top_speed_mps)] * 4, speeds, 0 * speeds])
        weights = np.tile([1, TURN_WEIGHT], count)
        target = np.column_stack([speeds, turns * body.track_m / 2]).ravel()
        answer = cvxopt.solvers.qp(
            cvxopt.sparse(cvxopt.matrix(np.diag(weights))),
            cvxopt.matrix(-weights * target),
            cvxopt.matrix(np.vstack([barrier, own])),
            cvxopt.matrix(np.concatenate([safe_mps[robots, hazards], tops.ravel()])),
            options=options,
        )
        return np.reshape(answer["x"], (-1, 2)) / [1, body.track_m / 2]


def rows(quick: bool) -> Iterator[Row]:
    small, large = Crowd(20), Crowd(25 if quick else 200)
    exact = small.one_qp({"show_progress": False, "abstol": 1e-12, "reltol": 1e-10})
    np.testing.assert_allclose(small.ours(), exact, atol=1e-4)
    ours_us, peer_us = microseconds(small.ours), microseconds(lambda: small.one_qp(ROBOTARIUM))
    yield Row("Safety filter, 20 robots", ours_us, peer_us, "µs", "One QP in `cvxopt`", 5)
    count = len(large.filters)
    each_us = microseconds(large.ours) / count
    yield Row(f"The same for one robot of {count}", each_us, ours_us / 20, "µs", "One of 20", 1)
