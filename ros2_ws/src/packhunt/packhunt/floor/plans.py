"""Floor plans drawn at random, so that training and stress need nobody's maps."""

from functools import lru_cache
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from packhunt.floor.grid import FREE, OCCUPIED, Grid
from packhunt.readings import ORIGIN

PIXEL_M, HALL_SHARE = 0.05, 0.4
# From here on, lengths are in pixels.
WALL, LEAST_ROOM, DOORS, CORRIDORS, AISLE = 2, 44, (15, 28), (20, 32), 14
Room = tuple[int, int, int, int]


@lru_cache(maxsize=128)
def generated(seed: int) -> Grid:
    """From a wide hall to a dozen cluttered rooms, with corridors, and doors that close loops."""
    rng = Random(seed)
    width, height = round(rng.triangular(100, 360, 180)), round(rng.triangular(100, 240, 160))
    scale = rng.uniform(1.6, 3.0) if rng.random() < HALL_SHARE else 1.0
    width, height = round(scale * width), round(scale * height)
    depth = rng.choice((0, 1, 2, 2, 3, 4) if scale == 1 else (0, 0, 0, 1))
    image = Image.new("L", (width, height), FREE)
    pen, doors = ImageDraw.Draw(image), list[Room]()
    for room in _divide(rng, pen, (0, 0, width, height), depth, doors):
        if scale > 1 and rng.random() < 0.5:
            _shelve(rng, pen, room)
        else:
            _furnish(rng, pen, room, scale)
    for door in doors:
        pen.rectangle(door, FREE)
    return Grid(np.asarray(image).astype(np.int8), PIXEL_M, ORIGIN)


def _divide(
    rng: Random, pen: ImageDraw.ImageDraw, room: Room, depth: int, doors: list[Room]
) -> list[Room]:
    x0, y0, x1, y1 = room
    upright = x1 - x0 > (y1 - y0) * rng.uniform(0.7, 1.4)
    low, high, first, last = (x0, x1, y0, y1) if upright else (y0, y1, x0, x1)
    corridor = rng.randint(*CORRIDORS) * (depth > 1 and rng.random() < 0.4)
    if not depth or high - low < 2 * LEAST_ROOM + corridor:
        return [room]

    def box(across: tuple[int, int], along: tuple[int, int]) -> Room:
        (a, c), (b, d) = (across, along) if upright else (along, across)
        return a, b, c, d

    at = rng.randint(low + LEAST_ROOM, high - LEAST_ROOM - corridor)
    for wall in sorted({at, at + corridor}):
        pen.rectangle(box((wall, wall + WALL - 1), (first, last)), OCCUPIED)
        count = rng.choice((1, 2)) if last - first > 2 * LEAST_ROOM else 1
        for start in range(first, last - count, share := (last - first) // count):
            side = rng.randint(*DOORS)
            start += rng.randint(WALL, share - side - WALL)
            doors.append(box((wall - AISLE, wall + WALL + AISLE), (start, start + side)))
    halves = (low, at), (at + corridor + WALL, high)
    return [
        r for half in halves for r in _divide(rng, pen, box(half, (first, last)), depth - 1, doors)
    ]


def _furnish(rng: Random, pen: ImageDraw.ImageDraw, room: Room, scale: float) -> None:
    """Each piece stands against a wall, or leaves an aisle all round."""
    (x0, y0, x1, y1), largest, pieces = (
        room,
        round(scale * rng.choice((6, 10, 25, 45))),
        list[Room](),
    )
    for _ in range(round((x1 - x0) * (y1 - y0) / (scale**2 * rng.uniform(400, 2500)))):
        wide, deep = (rng.randint(4, min(largest, side // 2)) for side in (x1 - x0, y1 - y0))
        x, y = _stand(rng, x0, x1 - wide), _stand(rng, y0, y1 - deep)
        piece = x, y, x + wide, y + deep
        if any(max(a - x - wide, x - c, b - y - deep, y - d) < AISLE for a, b, c, d in pieces):
            continue
        pieces.append(piece)
        kind = rng.choice(("box", "box", "box", "round", "table"))
        if kind == "table":
            pen.point([(u, v) for u in piece[::2] for v in piece[1::2]], OCCUPIED)
        else:
            (pen.rectangle if kind == "box" else pen.ellipse)(piece, OCCUPIED)


def _shelve(rng: Random, pen: ImageDraw.ImageDraw, room: Room) -> None:
    """Long rows with aisles between, so that the way round is far."""
    (x0, y0, x1, y1), upright, aisle = room, rng.random() < 0.5, rng.randint(30, 110)
    low, high, first, last = (x0, x1, y0, y1) if upright else (y0, y1, x0, x1)
    deep = rng.randint(6, 30)
    for at in range(low + aisle, high - aisle // 2 - deep, aisle + deep):
        start, end = (round(rng.uniform(0.08, 0.35) * (last - first)) for _ in range(2))
        row = at, first + start, at + deep, last - end
        pen.rectangle(row if upright else (row[1], row[0], row[3], row[2]), OCCUPIED)


def _stand(rng: Random, low: int, high: int) -> int:
    at = rng.randint(low, high)
    return low if at - low < AISLE else high if high - at < AISLE else at
