"""A hunt from above: a picture of the tracks, and an animation. Needs no display."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import AutoMinorLocator, MaxNLocator
from numpy.typing import NDArray
from PIL import Image

from packhunt.core.files import replacing
from packhunt.core.messages import Search
from packhunt.hunt.capture import FourSides
from packhunt.hunt.results import HuntResult
from packhunt.readings import Floats, Point
from packhunt.scenario.arena import Arena
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.view.colours import PREY_COLOUR, colour_of

SHADE = 0.04
"""The opacity of each level of a belief."""
MAX_FRAMES = 100
FRAME_MS = 60
LAST_FRAME_MS = 1500


def draw(scenario: PursuitScenario, result: HuntResult, folder: Path) -> list[Path]:
    """Write `tracks.png` and `hunt.gif`, and return their paths."""
    paths = [folder / "tracks.png", folder / "hunt.gif"]
    scene = _Scene(scenario, result, dpi=150)
    with replacing(paths[0]) as draft:
        scene.frame(len(result.track) - 1).save(draft)
    scene = _Scene(scenario, result, dpi=72)
    steps = np.linspace(0, len(result.track) - 1, min(len(result.track), MAX_FRAMES))
    last = scene.frame(len(result.track) - 1)
    white, orange = (Image.new("RGB", (9, 9), colour) for colour in ("white", PREY_COLOUR))
    for level in range(10 * bool(result.searches)):  # By then the belief has few of its shades.
        shade = Image.blend(white, orange, level * SHADE)
        last.paste(shade, (9 * level, 0))
    palette = last.quantize(128 if result.searches else 64, Image.Quantize.MAXCOVERAGE)
    frames = [
        scene.frame(round(step)).quantize(palette=palette, dither=Image.Dither.NONE)
        for step in steps
    ]
    durations_ms = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    with replacing(paths[1]) as draft:
        frames[0].save(
            draft, save_all=True, append_images=frames[1:], duration=durations_ms, loop=0
        )
    return paths


def draw_map(scenario: PursuitScenario, path: Path) -> None:
    """To read starts and docks from. Where every robot can drive is green."""
    figure, ground = (
        Figure(figsize=_inches(scenario.arena, 11), layout="constrained"),
        scenario.ground,
    )
    _draw_arena(axes := figure.add_subplot(), scenario)
    roadmap = ground.routes.roadmap
    (metres, (x_m, y_m), cell_m), step = roadmap.clearance, max(roadmap.node_of.shape) // 1500 + 1
    inside = np.isin(roadmap.node_of[::step, ::step], ground.nodes).T
    extent = x_m, x_m + len(metres) * cell_m, y_m, y_m + metres.shape[1] * cell_m
    paint = np.multiply.outer(inside, (0.2, 0.7, 0.3, 0.25))
    axes.imshow(paint, origin="lower", extent=tuple(np.subtract(extent, cell_m / 2)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(20, steps=[1, 2, 5, 10]))
        axis.set_minor_locator(AutoMinorLocator(2))
    axes.grid(which="both", color="#0072b2", alpha=0.25, lw=0.5, zorder=5)
    axes.set(title="Every robot can drive on the green", axisbelow=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130)


def _inches(arena: Arena, longest: float) -> tuple[float, float]:
    width, height = np.maximum(np.divide(arena.size_m, max(arena.size_m)), 0.4) * (longest - 1) + 1
    return width, height


def snapshot(scenario: PursuitScenario, result: HuntResult) -> NDArray[np.uint8]:
    """Of a hunt that may not be over, in rows of RGB."""
    return np.asarray(_Scene(scenario, result, dpi=100).frame(len(result.track) - 1, ended=False))


class _Scene:
    """Draws the arena once, and only the robots for each frame."""

    def __init__(self, scenario: PursuitScenario, result: HuntResult, dpi: int) -> None:
        self._scenario, self._result = scenario, result
        self._poses = np.array([poses for _, poses in result.track])
        width, height = _inches(scenario.arena, 7.5 if scenario.arena.map else 5.7)
        self._canvas = FigureCanvasAgg(Figure(figsize=(width, height), dpi=dpi))
        box = 0.65 / width, 0.5 / height, 1 - 0.8 / width, 1 - 0.85 / height
        self._axes = self._canvas.figure.add_axes(box)
        _draw_arena(self._axes, scenario)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self._canvas.figure.bbox)

    def frame(self, step: int, ended: bool = True) -> Image.Image:
        axes, result = self._axes, self._result
        before = set(axes.get_children())
        if result.searches:
            _draw_search(axes, result.searches[step])
        for index, robot in enumerate(self._scenario.robots):
            xs, ys, yaws = self._poses[: step + 1, index].T
            x, y, radius_m = xs[-1], ys[-1], robot.body.radius_m
            before_it = self._scenario.robots[:index]
            colour = colour_of(robot.role, sum(other.role == robot.role for other in before_it))
            for ring in _rings(self._scenario, (x, y), radius_m) if robot.role == "prey" else ():
                axes.add_patch(Circle(*ring, fill=False, color=colour, ls=":"))
            axes.plot(xs, ys, color=colour, marker="o", markevery=[0], ms=4, mfc="white")
            axes.add_patch(Circle((x, y), radius_m, color=colour, zorder=3))
            nose = [x, x + radius_m * math.cos(yaws[-1])], [y, y + radius_m * math.sin(yaws[-1])]
            axes.plot(*nose, color="white", lw=1.2, zorder=4)
            label = robot.name, (xs[0], ys[0]), (5, 5)
            axes.annotate(*label, textcoords="offset points", color=colour, size=9)
        title = f"{result.track[step][0]:.1f} s"
        if ended and step == len(result.track) - 1:
            title = f"{result.outcome.capitalize()} after {title}, {result.contacts} contacts"
        axes.text(0.5, 1.02, title, transform=axes.transAxes, ha="center", size=12)
        self._canvas.restore_region(self._background)
        added = [artist for artist in axes.get_children() if artist not in before]
        for artist in sorted(added, key=lambda artist: artist.get_zorder()):
            axes.draw_artist(artist)
            artist.remove()
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def _draw_search(axes: Axes, search: Search) -> None:
    """The belief, and a ring for each track: dashed until it has been seen to move."""
    if search.belief and search.belief.levels:
        corner_m, side_m, columns, digits = search.belief
        levels = np.array(list(digits), int)
        rows_and_columns = np.transpose(np.divmod(np.arange(len(levels)), columns))
        middles_m = corner_m + (rows_and_columns[:, ::-1] + 0.5) * side_m
        squares = _corners_m(np.hstack([middles_m, np.full_like(middles_m, side_m / 2)]))
        shades = PolyCollection(squares, facecolors=PREY_COLOUR, alpha=levels * SHADE, lw=0)
        axes.add_collection(shades, False)
    for seen in search.seen:
        style = "-" if seen.moved else "--"
        axes.add_patch(Circle(seen.at_m, 0.12 + 2 * seen.doubt_m, fill=False, ls=style, zorder=5))


def _rings(scenario: PursuitScenario, prey_m: Point, radius_m: float) -> list[tuple[Point, float]]:
    """Where predators must be."""
    if isinstance(rule := scenario.rule, FourSides):
        return [(rule.side_m(prey_m, side), rule.cell_m / 2) for side in range(rule.pack_size)]
    return [(prey_m, radius_m + rule.within_m)]


def _corners_m(boxes: Floats) -> list[Floats]:
    return list(boxes[:, None, :2] + boxes[:, None, 2:4] * [(-1, -1), (1, -1), (1, 1), (-1, 1)])


def _draw_boxes(axes: Axes, boxes: Floats, colour: str) -> None:
    axes.add_collection(PolyCollection(_corners_m(boxes), color=colour, lw=0.3, zorder=1.5), False)


def _draw_field(axes: Axes, arena: Arena) -> None:
    (width_m, height_m), cell_m = arena.size_m, arena.cell_m
    axes.set(xlabel="x (m); the prey escapes into the shaded cells")
    axes.add_patch(Rectangle((0, 0), width_m, height_m, color="#fbe9dc", lw=0))
    inner_m = width_m - 2 * cell_m, height_m - 2 * cell_m
    axes.add_patch(Rectangle((cell_m, cell_m), *inner_m, color="white", lw=0))
    grid = {"colors": "0.88", "linewidths": 0.6, "zorder": 1}
    axes.vlines(np.arange(arena.cells[0] + 1) * cell_m, 0, height_m, **grid)  # type: ignore[arg-type]
    axes.hlines(np.arange(arena.cells[1] + 1) * cell_m, 0, width_m, **grid)  # type: ignore[arg-type]


def _draw_arena(axes: Axes, scenario: PursuitScenario) -> None:
    arena = scenario.arena
    xlim, ylim = zip(*arena.corners_m, strict=True)
    axes.set(xlim=xlim, ylim=ylim, aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.spines[:].set(linewidth=3, color="0.3")
    if scenario.is_paper_game:
        _draw_field(axes, arena)
    _draw_boxes(axes, arena.zones, "#f4c7c3")
    _draw_boxes(axes, arena.walls()[4:], "0.3")
    for dock_m in arena.docks_m:
        axes.plot(*dock_m, marker="P", color="#e6b800", ms=11, zorder=2)
    for obstacle in arena.obstacles:
        x, y, half_x, half_y, radius_m = obstacle.shape
        box = Rectangle((x - half_x, y - half_y), 2 * half_x, 2 * half_y)
        patch = Circle((x, y), radius_m) if radius_m else box
        patch.set(color="0.3" if obstacle.mapped else "0.65", zorder=2)
        axes.add_patch(patch)
