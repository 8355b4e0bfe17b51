"""The solids that hold a whole robot: its collision shapes, its meshes, and what only shows."""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from packhunt.description.extras import Outline
from packhunt.description.ledger import Ledger, advice
from packhunt.description.packages import Packages
from packhunt.description.tree import Solid, Tree, numbers, origin_of
from packhunt.readings import Floats

MAX_BYTES = 100_000_000
SLICE_M, MOST_SLICES = 0.04, 8
# What only shows counts if it stands this far out from what collides.
PROUD_M, LARGEST_M = 0.01, 5.0


def outline_of(
    tree: Tree, packages: Packages, wheels: list[str], given: Outline | None, ledger: Ledger
) -> list[Solid]:
    """Without the drum that `given` stands for."""
    solids = list(tree.solids())
    if given:
        return solids
    meshes = [list(_meshes(tree, packages, tag, ledger)) for tag in ("collision", "visual")]
    reaches_m = [np.hypot(t[..., 0], t[..., 1]).max() for found in meshes for _, t in found]
    most_m = max([0.0, *reaches_m, *(solid.reach_m for solid in solids)]) + PROUD_M / 2
    sliced = [[s for link, t in found for s in _sliced(link, t, most_m)] for found in meshes]
    solids, shown = solids + sliced[0], [*tree.solids("visual"), *sliced[1]]
    colliding = {solid.link for solid in solids}
    reach_m = max((solid.reach_m for solid in solids), default=0.0) + PROUD_M
    solids += [s for s in shown if s.link not in colliding or s.reach_m > reach_m]
    if all(solid.link in wheels for solid in solids):
        _lacks("the body has no shape that can be read", ledger)
    elif (widest := max(solids, key=lambda solid: solid.reach_m)).reach_m > LARGEST_M:
        _lacks(f"'{widest.link}' reaches {widest.reach_m:.0f} m, as if in millimetres", ledger)
    return solids


def drum_of(outline: Outline, axle_m: float) -> Solid:
    frame = np.eye(4)
    frame[2, 3] = outline.height_m / 2 - axle_m
    return Solid("", "cylinder", (outline.radius_m, outline.radius_m, outline.height_m / 2), frame)


def _lacks(cause: str, ledger: Ledger) -> None:
    why = advice(cause, "outline.radius_m", "..., height_m: ...")
    ledger.need("outline", None, why=why, meanwhile=0)


def _meshes(
    tree: Tree, packages: Packages, tag: str, ledger: Ledger
) -> Iterator[tuple[str, Floats]]:
    for link, element in tree.links.items():
        for part in element.findall(tag):
            for mesh in part.findall("geometry/mesh"):
                try:
                    frame = tree.frames[link] @ origin_of(part)
                    yield link, _triangles(mesh, packages) @ frame[:3, :3].T + frame[:3, 3]
                except ValueError as error:
                    cause = f"the mesh of '{link}' cannot be read: {error}"
                    if tag == "collision":
                        _lacks(cause, ledger)
                    else:
                        ledger.note("outline", f"{cause}; it only shows, and is left out")


def _triangles(mesh: Element, packages: Packages) -> Floats:
    import trimesh  # It takes half a second, and most descriptions need none.

    path: Path = packages.file(mesh.get("filename", ""))
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is missing, or over {MAX_BYTES // 10**6} MB")
    try:
        scene = trimesh.load_scene(path, process=False, skip_materials=True)
        scene = scene.convert_units("meters") if scene.units else scene
        triangles = np.array(scene.triangles if scene.geometry else (), float).reshape(-1, 3, 3)
    except Exception as error:  # Each format's reader has its own.
        raise ValueError(f"{path}: {error!r:.80}") from None
    if not (len(triangles) and np.isfinite(triangles).all()):
        raise ValueError(f"{path} holds no surface; a Git LFS pointer needs `git lfs pull`")
    return triangles * numbers(mesh, "scale", 3, "1 1 1")


def _sliced(link: str, triangles: Floats, most_m: float) -> Iterator[Solid]:
    """Level slices, each in the box or drum that covers least floor, within the robot's reach."""
    lows_m, highs_m = triangles[..., 2].min(axis=1), triangles[..., 2].max(axis=1)
    count = min(math.ceil((highs_m.max() - lows_m.min()) / SLICE_M + 1e-9), MOST_SLICES)
    levels_m = np.linspace(lows_m.min(), highs_m.max(), count + 1).tolist()
    for low_m, high_m in pairwise(levels_m):
        within = (highs_m >= low_m + 1e-6 * (count > 1)) & (lows_m <= high_m - 1e-6 * (count > 1))
        if not within.any():
            continue
        points_m, frame = triangles[within].reshape(-1, 3)[:, :2], np.eye(4)
        half_x_m, half_y_m = np.maximum(np.ptp(points_m, axis=0) / 2, 1e-3).tolist()
        frame[:3, 3] = *(points_m.min(axis=0) + points_m.max(axis=0)) / 2, (low_m + high_m) / 2
        radius_m = max(float(np.hypot(*(points_m - frame[:2, 3]).T).max()), 1e-3)
        half_z_m = max((high_m - low_m) / 2, 1e-3)
        about_middle = np.eye(4)
        about_middle[2, 3], reach_m = frame[2, 3], max(float(np.hypot(*points_m.T).max()), 1e-3)
        choices = (
            Solid(link, "box", (half_x_m, half_y_m, half_z_m), frame),
            Solid(link, "cylinder", (radius_m, radius_m, half_z_m), frame),
            Solid(link, "cylinder", (reach_m, reach_m, half_z_m), about_middle),
        )
        yield min(choices, key=lambda solid: (solid.reach_m > most_m, _floor_m2(solid)))


def _floor_m2(solid: Solid) -> float:
    return solid.half_m[0] * solid.half_m[1] * (4 if solid.kind == "box" else math.pi)
