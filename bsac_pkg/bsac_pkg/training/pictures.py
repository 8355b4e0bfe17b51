"""A plot of a run and an animation of its policy. Neither needs a display or OpenGL."""

from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from bsac_pkg.policy import Policy
from bsac_pkg.storage import Array, replacing
from bsac_pkg.training.run import Evaluation
from bsac_pkg.training.tasks import Env, rollout

WIDTH_PX, HEIGHT_PX = 480, 320
FRAME_S, MAX_FRAMES = 0.04, 200
_OVERSAMPLING = 2
_ELEVATION_RAD = 0.25
_NEAR_RGB, _FAR_RGB = np.array([235, 130, 40]), np.array([140, 75, 30])
_BOX_CORNERS = np.array(list(product((-1, 1), repeat=3)))


def plot_returns(history: Sequence[Evaluation], title: str, path: Path) -> None:
    steps = [evaluation.steps for evaluation in history]
    best = max(history, key=lambda evaluation: evaluation.mean)
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(steps, [evaluation.mean for evaluation in history], marker=".", label="mean")
    axes.fill_between(
        steps,
        [min(evaluation.returns) for evaluation in history],
        [max(evaluation.returns) for evaluation in history],
        alpha=0.2,
        label="worst to best episode",
    )
    axes.plot(best.steps, best.mean, "*", markersize=14, label="saved policy")
    axes.set(title=title, xlabel="steps", ylabel="return in evaluation", xlim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)


def animate(policy: Policy, env: Env, seed: int, path: Path) -> bool:
    """Write a GIF of an episode's start. False, and no file, unless the task runs in MuJoCo."""
    model, data = (getattr(env.unwrapped, name, None) for name in ("model", "data"))
    if not (isinstance(model, mujoco.MjModel) and isinstance(data, mujoco.MjData)):
        return False
    period_s = 1 / (policy.interface.control_rate_hz or 1 / FRAME_S)
    stride = max(1, round(FRAME_S / period_s))
    shown = islice(rollout(policy, env, seed), 0, stride * MAX_FRAMES, stride)
    span_m = _span_m(model)
    frames = [_draw(model, data, span_m) for _ in shown]
    with replacing(path) as scratch:
        duration_ms = 1000 * stride * period_s
        frames[0].save(
            scratch, "GIF", save_all=True, append_images=frames[1:], duration=duration_ms, loop=0
        )
    return True


def _span_m(model: Any) -> float:
    """The robot's height or length in its rest pose, whichever is greater."""
    rest = mujoco.MjData(model)
    mujoco.mj_kinematics(model, rest)
    geoms = np.flatnonzero(model.geom_bodyid)
    (x, _, z), radius = rest.geom_xpos[geoms].T, model.geom_rbound[geoms]
    return max((abs(z) + radius).max(), (x + radius).max() - (x - radius).min())


def _draw(model: Any, data: Any, span_m: float) -> Image.Image:
    """The moving bodies from the side and a little above, over a grid of 1 m or 0.1 m."""
    size = np.array([WIDTH_PX, HEIGHT_PX]) * _OVERSAMPLING
    geoms = np.flatnonzero(model.geom_bodyid)
    centre = np.array([*data.geom_xpos[geoms, :2].mean(axis=0), 0])
    px_per_m = 0.65 * size[1] / span_m
    view = px_per_m * np.array([[1, 0, 0], [0, -np.sin(_ELEVATION_RAD), -np.cos(_ELEVATION_RAD)]])

    def project(points: Array) -> Array:
        return (points - centre) @ view.T + size * (0.5, 0.8)

    image = Image.new("RGB", tuple(size), "white")
    draw = ImageDraw.Draw(image)
    cell_m = 1.0 if span_m > 0.5 else 0.1
    x, y, _ = np.round(centre / cell_m)
    for i in range(-6, 7):
        for line in ([x + i, y - 2, 0], [x + i, y + 2, 0]), ([x - 6, y + i, 0], [x + 6, y + i, 0]):
            if abs(line[0][1] - y) <= 2:
                ends = project(cell_m * np.array(line))
                draw.line(ends.ravel().tolist(), "lightgray", _OVERSAMPLING)
    far_to_near = sorted(geoms.tolist(), key=lambda geom: -data.geom_xpos[geom, 1])
    for rank, geom in enumerate(far_to_near):
        colour = _FAR_RGB + (_NEAR_RGB - _FAR_RGB) * rank // len(geoms)
        outline = _outline(model, data, geom, project, px_per_m)
        draw.polygon(outline.ravel().tolist(), tuple(colour), "black")
    caption = f"{data.time:4.1f} s   {centre[0]:.1f} m"
    draw.text((20, 16), caption, "black", font_size=14 * _OVERSAMPLING)
    return image.reduce(_OVERSAMPLING).quantize(32, Image.Quantize.FASTOCTREE)


def _outline(model: Any, data: Any, geom: int, project: Any, px_per_m: float) -> Array:
    """A geom's outline in pixels. Any shape but a sphere or a capsule is drawn as its box."""
    kind, (radius_m, half_length_m, _) = model.geom_type[geom], model.geom_size[geom]
    if kind == mujoco.mjtGeom.mjGEOM_SPHERE:
        local = np.zeros((1, 3))
    elif kind == mujoco.mjtGeom.mjGEOM_CAPSULE:
        local = np.array([[0, 0, -half_length_m], [0, 0, half_length_m]])
    else:
        local, radius_m = model.geom_aabb[geom, :3] + model.geom_aabb[geom, 3:] * _BOX_CORNERS, 1e-3
    corners = project(data.geom_xpos[geom] + local @ data.geom_xmat[geom].reshape(3, 3).T)
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ring = radius_m * px_per_m * np.column_stack([np.cos(angles), np.sin(angles)])
    points = (corners[:, None] + ring).reshape(-1, 2)
    return points[ConvexHull(points).vertices]
