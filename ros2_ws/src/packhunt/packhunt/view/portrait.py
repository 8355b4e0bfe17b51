"""A robot type from above and from its side, as packhunt has understood it."""

import math
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from scipy.spatial import ConvexHull

from packhunt.core.files import replacing
from packhunt.description import RobotType
from packhunt.description.tree import Solid
from packhunt.readings import Floats
from packhunt.view.colours import PREDATOR_COLOURS, PREY_COLOUR

_RING = [(math.cos(n * math.tau / 32), math.sin(n * math.tau / 32)) for n in range(32)]
_SURFACES: dict[str, list[tuple[float, ...]]] = {
    "box": list(product((-1, 1), repeat=3)),
    "cylinder": [(x, y, z) for x, y in _RING for z in (-1, 1)],
    "sphere": [(x * r, y * r, z) for x, y in _RING for r, z in _RING],
}


def draw_type(body: RobotType, title: str, path: Path) -> None:
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    above, aside = figure.subplots(1, 2, subplot_kw={"aspect": "equal"})
    axle_m, blue = body.wheel_radius_m, PREDATOR_COLOURS[0]
    for solid in body.solids:
        points_m = _surface_m(solid) + np.array([0, 0, axle_m])
        for axes, flat_m in ((above, points_m[:, :2]), (aside, points_m[:, ::2])):
            hull_m = flat_m[ConvexHull(flat_m, qhull_options="QJ").vertices]
            axes.add_patch(Polygon(hull_m, facecolor=f"{blue}30", edgecolor=blue, lw=0.7))
    above.add_patch(Circle((0, 0), body.radius_m, fill=False, ls="--", label="kept clear"))
    if body.wheels_m:
        above.plot(*np.transpose(body.wheels_m), "ks", label=f"wheels ({body.drive})")
    if lidar := body.lidar:
        (x_m, y_m, z_m), arrow_m = lidar.offset_m, body.radius_m / 3
        way_m = arrow_m * math.cos(lidar.facing_rad), arrow_m * math.sin(lidar.facing_rad)
        above.arrow(x_m, y_m, *way_m, color=PREY_COLOUR, width=arrow_m / 15, label="lidar's 0 deg")
        aside.axhline(z_m + axle_m, color=PREY_COLOUR, ls=":", label="lidar's beams")
    aside.axhline(0, color="0.3", label="floor")
    for axes, view, up in ((above, "From above", "y (m)"), (aside, "From its right", "z (m)")):
        axes.set(title=view, xlabel="x (m), forwards", ylabel=up)
        axes.autoscale_view()
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3, frameon=False)
    figure.suptitle(title, parse_math=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=100, format="png")


def _surface_m(solid: Solid) -> Floats:
    points_m = np.multiply(_SURFACES[solid.kind], solid.half_m)
    return points_m @ solid.frame[:3, :3].T + solid.frame[:3, 3]
