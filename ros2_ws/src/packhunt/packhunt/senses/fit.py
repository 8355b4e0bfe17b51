"""The pose at which a scan lies best on the map: Gauss-Newton on its distance field."""

import math
from typing import Annotated

from packhunt.core.compiled import Record, Table, Triple, compiled, inlined
from packhunt.floor.clearance import Clearance, clearance_at
from packhunt.floor.sight import FELT_M, sight_m
from packhunt.readings import Floats, Vector, wrap
from packhunt.senses.beams import COS, END_X, END_Y, RANGE, SIN

MOST_USED, MOST_TRACED, FURTHEST_M = 180, 60, 12.0
STEPS, SETTLED_M = 10, 1e-3
# A return counts for a quarter at this distance from a wall. The search starts more lenient.
SCALE_M, SCALE_PER_M = 0.04, 0.006
# Neighbouring beams share the map's errors, so a whole scan counts as so many, each this poor.
INDEPENDENT, LEAST_ERROR_M = 30.0, 0.015
# A mapped wall is rough, which seems to fix a pose along it, and would hold a robot back in a
# corridor whose ends are out of range. A share of the evidence is put down to that, within these:
# the square of the scatter of the returns, over that of the length.
ROUGH_SHARES, ROUGH_M = (0.02, 0.1), 0.06
# A beam that goes this far beyond a wall has passed through it.
THROUGH_M = 0.3


class Fit(Record):
    pose: Annotated[Floats, 3]
    information: Annotated[Floats, (3, 3)]
    """What the scan alone tells of the pose."""
    pull: Annotated[Floats, 3]
    work: Annotated[Floats, (3, 3)]
    error_m: float
    scatter_m: float
    """The mean of the returns' distances before their walls, and its root mean square."""
    returns: float
    hits: float
    """Of the returns that were used, those on a wall."""
    through: float
    """The share of the returns that lie beyond one. Clutter can only shorten a beam."""


@inlined
def invert(m: Floats) -> None:
    """A symmetric 3 x 3, in place."""
    a, b, c, d, e, f = m[0, 0], m[0, 1], m[0, 2], m[1, 1], m[1, 2], m[2, 2]
    per = 1 / (a * (d * f - e * e) + b * (c * e - b * f) + c * (b * e - c * d))
    m[0, 0], m[1, 1], m[2, 2] = (d * f - e * e) * per, (a * f - c * c) * per, (a * d - b * b) * per
    m[0, 1] = m[1, 0] = (c * e - b * f) * per
    m[0, 2] = m[2, 0] = (b * e - c * d) * per
    m[1, 2] = m[2, 1] = (b * c - a * e) * per


@inlined
def spreads(m: Floats) -> tuple[float, float]:
    """The least and the greatest eigenvalue of its part for x and y."""
    mean, half = (m[0, 0] + m[1, 1]) / 2, math.hypot((m[0, 0] - m[1, 1]) / 2, m[0, 1])
    return mean - half, mean + half


@inlined
def on_map(beam: Floats, pose: Vector, at: Vector, cos: float, sin: float) -> tuple[float, ...]:
    """Its end and its way, for a robot that is `at` on the trail. The turn is from that."""
    x_m, y_m = beam[END_X] - at[0], beam[END_Y] - at[1]
    return (
        pose[0] + cos * x_m - sin * y_m,
        pose[1] + sin * x_m + cos * y_m,
        cos * beam[COS] - sin * beam[SIN],
        sin * beam[COS] + cos * beam[SIN],
    )


@inlined
def _facing(field: Clearance, x_m: float, y_m: float, cos: float, sin: float) -> Vector:
    """How far a return lies before the nearest face that its beam could meet, and that's normal.

    It is judged from in front, so that the back of a thin wall does not draw it through.
    """
    half_m = field.cell_m / 2
    for back in range(1, 6):
        u_m, v_m = x_m - back * field.cell_m * cos, y_m - back * field.cell_m * sin
        room_m = clearance_at(field, u_m, v_m)
        if room_m > FELT_M - field.cell_m:
            break
        if room_m > 0.005:
            x = clearance_at(field, u_m + half_m, v_m) - clearance_at(field, u_m - half_m, v_m)
            y = clearance_at(field, u_m, v_m + half_m) - clearance_at(field, u_m, v_m - half_m)
            if x * cos + y * sin < 0:
                per = 1 / math.sqrt(x * x + y * y)
                return room_m + (x * (x_m - u_m) + y * (y_m - v_m)) * per, x * per, y * per
    return math.inf, 0.0, 0.0


@inlined
def _weigh(
    f: Fit, field: Clearance, beams: Table, at: Vector, depth_m: float, slack: tuple[float, float]
) -> None:
    """The normal equations at `f.pose`."""
    pose = f.pose[0], f.pose[1], f.pose[2]
    cos, sin = math.cos(pose[2] - at[2]), math.sin(pose[2] - at[2])
    h, total, sum_m, sum_m2 = f.information, 1e-9, 0.0, 0.0
    for i in range(3):
        f.pull[i] = h[i, 0] = h[i, 1] = h[i, 2] = 0.0
    f.returns = f.hits = 0.0
    for row in range(0, len(beams), (len(beams) - 1) // MOST_USED + 1):
        if not beams[row, RANGE] < FURTHEST_M:
            continue
        x_m, y_m, way_x, way_y = on_map(beams[row], pose, at, cos, sin)
        off_m, normal_x, normal_y = _facing(field, x_m, y_m, way_x, way_y)
        off_m, scale_m = off_m + depth_m, SCALE_M + SCALE_PER_M * beams[row, RANGE]
        f.returns, f.hits = f.returns + 1, f.hits + (abs(off_m) < 1.5 * scale_m)
        if off_m == math.inf:
            continue
        scale_m += slack[0] + slack[1] * beams[row, RANGE]
        weight = 1 / (1 + (off_m / scale_m) ** 2) ** 2  # Geman and McClure's.
        slopes = normal_x, normal_y, normal_y * (x_m - pose[0]) - normal_x * (y_m - pose[1])
        total, sum_m, sum_m2 = total + weight, sum_m + weight * off_m, sum_m2 + weight * off_m**2
        for i in range(3):
            f.pull[i] -= weight * slopes[i] * off_m
            for j in range(3):
                h[i, j] += weight * slopes[i] * slopes[j]
    f.error_m, f.scatter_m = sum_m / total, math.sqrt(sum_m2 / total)
    worth = min(1.0, INDEPENDENT / total) / (LEAST_ERROR_M**2 + f.scatter_m**2)
    weakest = spreads(h)[0]
    rough = min(max((f.scatter_m / ROUGH_M) ** 2, ROUGH_SHARES[0]), ROUGH_SHARES[1])
    lost = 1 - math.sqrt(max(0.0, 1 - rough * total / max(weakest, 1e-9)))
    way_rad = math.atan2(-2 * h[0, 1], h[1, 1] - h[0, 0]) / 2
    cos, sin = math.cos(way_rad), math.sin(way_rad)
    for i in range(3):
        _shrink(h[i], cos, sin, lost, worth)
    for i in range(3):
        _shrink(h[:, i], cos, sin, lost, 1.0)
    _shrink(f.pull, cos, sin, lost, worth)


@inlined
def _shrink(row: Floats, cos: float, sin: float, lost: float, worth: float) -> None:
    """Takes a share off its part along a way, and scales it."""
    along = lost * (row[0] * cos + row[1] * sin)
    row[0], row[1] = worth * (row[0] - along * cos), worth * (row[1] - along * sin)
    row[2] *= worth


@inlined
def _through(field: Clearance, beams: Table, pose: Vector, at: Vector) -> float:
    cos, sin, traced, passed = math.cos(pose[2] - at[2]), math.sin(pose[2] - at[2]), 0, 0
    for row in range(0, len(beams), (len(beams) - 1) // MOST_TRACED + 1):
        range_m = beams[row, RANGE]
        if range_m < FURTHEST_M:
            x_m, y_m, way_x, way_y = on_map(beams[row], pose, at, cos, sin)
            from_m, short_m = (x_m - range_m * way_x, y_m - range_m * way_y), range_m - THROUGH_M
            traced += 1
            # One that ends on a wall may have grazed a corner, or crossed a chair that has gone.
            if abs(_facing(field, x_m, y_m, way_x, way_y)[0]) > 3 * SCALE_M:
                passed += sight_m(field, from_m, way_x, way_y, short_m) < short_m
    return passed / max(traced, MOST_TRACED / 6)


@compiled
def fit_scan(
    fit: Fit,
    field: Clearance,
    beams: Table,
    at: Triple,
    guess: Triple,
    depth_m: float,
    slack_m: float,
    slack_rad: float,
) -> None:
    """`guess` is within about the slack. Returns lie `depth_m` behind the faces on the map."""
    f, firmness = fit[0], (slack_m**-2, slack_m**-2, slack_rad**-2)
    f.pose[0], f.pose[1], f.pose[2] = guess
    lenience = 1.0
    for _ in range(STEPS):
        _weigh(f, field, beams, at, depth_m, (lenience * slack_m, lenience * slack_rad))
        for i in range(3):
            f.pull[i] += firmness[i] * (guess[i] - f.pose[i])
            for j in range(3):
                f.work[i, j] = f.information[i, j] + firmness[i] * (i == j)
        invert(f.work)
        moved_m = 0.0
        for i in range(3):
            step = f.work[i, 0] * f.pull[0] + f.work[i, 1] * f.pull[1] + f.work[i, 2] * f.pull[2]
            f.pose[i], moved_m = f.pose[i] + step, moved_m + abs(step)
        if moved_m < SETTLED_M * 3 and not lenience:
            break
        lenience = lenience / 2 if moved_m > SCALE_M / 2 and lenience > 0.1 else 0.0
    f.pose[2] = wrap(f.pose[2])
    f.through = _through(field, beams, (f.pose[0], f.pose[1], f.pose[2]), at)
