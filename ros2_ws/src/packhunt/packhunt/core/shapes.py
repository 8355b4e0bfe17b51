"""Walls, obstacles, robots and lidar returns as one kind of shape: a box with rounded corners.

A shape is a row of five numbers. A disc has no half sizes, and a plain box no radius.
"""

import math

from packhunt.core.compiled import Pair, Row, Table, compiled, inlined
from packhunt.readings import Point

X, Y, HALF_X, HALF_Y, RADIUS = range(5)


@inlined
def nearest(shapes: Table, index: int, x_m: float, y_m: float) -> tuple[float, float, float]:
    """The distance from a point to a shape (negative inside), and the unit vector inwards."""
    dx, dy = shapes[index, X] - x_m, shapes[index, Y] - y_m
    out_x, out_y = abs(dx) - shapes[index, HALF_X], abs(dy) - shapes[index, HALF_Y]
    if out_x > 1e-9 and out_y > 1e-9:
        distance_m = math.sqrt(out_x * out_x + out_y * out_y)
        toward_x, toward_y = out_x / distance_m, out_y / distance_m
    elif out_x > out_y:
        distance_m, toward_x, toward_y = out_x, 1.0, 0.0
    else:
        distance_m, toward_x, toward_y = out_y, 0.0, 1.0
    return (
        distance_m - shapes[index, RADIUS],
        math.copysign(toward_x, dx),
        math.copysign(toward_y, dy),
    )


@inlined
def is_beyond(shapes: Table, index: int, x_m: float, y_m: float, reach_m: float) -> bool:
    """A quick test, which may miss a shape that is only just out of reach."""
    out_x = abs(shapes[index, X] - x_m) - shapes[index, HALF_X]
    out_y = abs(shapes[index, Y] - y_m) - shapes[index, HALF_Y]
    return bool(max(out_x, out_y) - shapes[index, RADIUS] > reach_m)


@compiled
def distance(shapes: Table, x_m: float, y_m: float) -> float:
    """From a point to the nearest of the shapes."""
    least_m = math.inf
    for index in range(len(shapes)):
        if not is_beyond(shapes, index, x_m, y_m, least_m):
            least_m = min(least_m, nearest(shapes, index, x_m, y_m)[0])
    return least_m


@compiled
def distances(shapes: Table, points_m: Table, found_m: Row) -> None:
    for row in range(len(points_m)):
        found_m[row] = distance(shapes, points_m[row, 0], points_m[row, 1])


@compiled
def gather(shapes: Table, x_m: float, y_m: float, reach_m: float, found: Table) -> int:
    """Copies those within reach, and some that are only just beyond it. Returns how many."""
    count = 0
    for index in range(len(shapes)):
        if not is_beyond(shapes, index, x_m, y_m, reach_m):
            for column in range(5):
                found[count, column] = shapes[index, column]
            count += 1
    return count


@inlined
def to_disc_m(x_m: float, y_m: float, radius_m: float, cos: float, sin: float) -> float:
    """Along a ray from the origin, which is outside the disc. inf if it misses."""
    along_m = x_m * cos + y_m * sin
    depth_m2 = radius_m * radius_m - (x_m * sin - y_m * cos) ** 2
    return along_m - math.sqrt(depth_m2) if along_m > 0 and depth_m2 > 0 else math.inf


@inlined
def inverse(part: float) -> float:
    return 1 / (part + math.copysign(1e-12, part))


@inlined
def to_box_m(
    x_m: float, y_m: float, half_x_m: float, half_y_m: float, per_x: float, per_y: float
) -> float:
    """Likewise, for a ray with those inverses of its cosine and sine. 0 from inside."""
    across_x_m, across_y_m = half_x_m * abs(per_x), half_y_m * abs(per_y)
    in_x_m, in_y_m = x_m * per_x - across_x_m, y_m * per_y - across_y_m
    enters_m = in_x_m if in_x_m > in_y_m else in_y_m
    enters_m = enters_m if enters_m > 0 else 0.0
    hits = (enters_m <= x_m * per_x + across_x_m) & (enters_m <= y_m * per_y + across_y_m)
    return enters_m if hits else math.inf


@inlined
def to_shape_m(
    shapes: Table, index: int, from_m: Point, cos: float, sin: float, margin_m: float
) -> float:
    """Along a ray, until it comes within the margin. inf if it never does."""
    x_m, y_m = shapes[index, X] - from_m[0], shapes[index, Y] - from_m[1]
    half_x_m, half_y_m = shapes[index, HALF_X], shapes[index, HALF_Y]
    round_m = shapes[index, RADIUS] + margin_m
    outer_m = half_x_m + round_m, half_y_m + round_m
    enters_m = to_box_m(x_m, y_m, outer_m[0], outer_m[1], inverse(cos), inverse(sin))
    if enters_m == math.inf:
        return math.inf
    off_x_m, off_y_m = enters_m * cos - x_m, enters_m * sin - y_m
    if round_m == 0 or abs(off_x_m) <= half_x_m or abs(off_y_m) <= half_y_m:
        return enters_m
    x_m, y_m = x_m + math.copysign(half_x_m, off_x_m), y_m + math.copysign(half_y_m, off_y_m)
    return to_disc_m(x_m, y_m, round_m, cos, sin)


@compiled
def is_hidden(shapes: Table, from_m: Pair, to_m: Pair) -> bool:
    """Whether any shape lies on the line between two points. Pixels that only touch do."""
    dx_m, dy_m = to_m[0] - from_m[0], to_m[1] - from_m[1]
    length_m = math.sqrt(dx_m * dx_m + dy_m * dy_m) + 1e-12
    for index in range(len(shapes)):
        if is_beyond(shapes, index, from_m[0], from_m[1], length_m):
            continue
        if to_shape_m(shapes, index, from_m, dx_m / length_m, dy_m / length_m, 1e-3) < length_m:
            return True
    return False


@compiled
def least_gap_m(places_m: Table, radii_m: Row, solids: Table) -> float:
    """Between any two discs, or a disc and a shape. Each row of `places_m` starts with x and y."""
    least_m = math.inf
    for i in range(len(places_m)):
        x_m, y_m = places_m[i, 0], places_m[i, 1]
        least_m = min(least_m, distance(solids, x_m, y_m) - radii_m[i])
        for j in range(i):
            apart_m = math.sqrt((x_m - places_m[j, 0]) ** 2 + (y_m - places_m[j, 1]) ** 2)
            least_m = min(least_m, apart_m - radii_m[i] - radii_m[j])
    return least_m
