"""Maps as Nav2's map_io.cpp reads them, and the boxes that stand for their pixels."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from packhunt.core.errors import InputError
from packhunt.core.shapes import distance
from packhunt.floor.grid import Grid
from packhunt.readings import Pose
from packhunt.scenario.arena import Arena
from packhunt.scenario.maps import read_map

GREY = np.random.default_rng(0).choice([0, 205, 254], (6, 8)).repeat(8, 0).repeat(8, 1).astype("u1")
CELLS = np.select([GREY == 0, GREY == 254], [100, 0], -1)[::-1]


def saved(map_of, image, suffix, **keys):
    path = Path(map_of((1, 1), image=f"again{suffix}", **keys))
    if isinstance(image, str):
        path.with_name(f"again{suffix}").write_text(image)
    else:
        image.save(path.with_name(f"again{suffix}"))
    return read_map(str(path)).cells


@pytest.mark.parametrize(
    "kind",
    [
        "L.pgm",
        "L.png",
        "L.bmp",
        "L.tif",
        "L.gif",
        "L.jpg",
        "RGB.png",
        "RGB.ppm",
        "RGB.bmp",
        "RGBA.png",
        "LA.png",
        "P.png",
        "P.bmp",
    ],
)
def test_a_map_saved_again_gives_the_same_floor(map_of, kind):
    image = Image.fromarray(GREY).convert(Path(kind).stem)
    assert (saved(map_of, image, Path(kind).suffix) == CELLS).all()


@pytest.mark.parametrize("suffix", [".png", ".pgm", ".tif"])
def test_sixteen_bits_give_the_same_floor(map_of, suffix):
    assert (saved(map_of, Image.fromarray(GREY.astype("u2") * 257), suffix) == CELLS).all()


def test_text_negated_raw_and_scale_maps_give_the_same_floor(map_of):
    text = "P2\n# CREATOR: an editor\n64 48\n255\n" + "\n".join(map(str, GREY.ravel()))
    assert (saved(map_of, text, ".pgm") == CELLS).all()
    assert (saved(map_of, Image.fromarray(255 - GREY), ".bmp", negate=True) == CELLS).all()
    assert (
        saved(map_of, Image.fromarray(CELLS[::-1].astype("u1")), ".png", mode="raw") == CELLS
    ).all()
    clear = np.dstack([GREY, np.where(GREY == 205, 254, 255).astype("u1")])
    assert (saved(map_of, Image.fromarray(clear), ".tif", mode="Scale") == CELLS).all()


@settings(max_examples=30)
@given(arrays(bool, (7, 9)), st.sampled_from([0, math.pi / 2, 0.4, -2.0]))
def test_boxes_cover_what_is_not_free_and_little_else(solid, yaw_rad):
    grid = Grid((100 * solid.repeat(4, 0).repeat(4, 1)).astype("i1"), 0.1, Pose(3.0, -2.0, yaw_rad))
    (x0_m, y0_m), (x1_m, y1_m) = grid.corners_m
    for (row, column), wall in np.ndenumerate(solid):
        x_m, y_m = grid.origin.to_world(0.4 * column + 0.2, 0.4 * row + 0.2)
        free = x0_m < x_m < x1_m and y0_m < y_m < y1_m and distance(grid.walls, x_m, y_m) > 0
        assert free != wall or (yaw_rad in (0.4, -2.0) and not wall)  # A lone one may be filled in.


@pytest.mark.parametrize(
    ("name", "room_m2"),
    [
        ("tb3_sandbox/tb3_sandbox", 14.4),
        ("depot/depot", 391),
        ("warehouse/warehouse", 1183),
        ("small_house/map", 131),
        ("kobuki_lab/lab", 56),
    ],
)
def test_public_maps_have_the_room_that_is_published(shared, name, room_m2):
    arena = Arena(map=str(shared("maps") / f"{name}.yaml"))
    routes = arena.floor.routes(0.15)
    assert np.bincount(routes.roadmap.regions, routes.areas_m2).max() == pytest.approx(
        room_m2, rel=0.05
    )
    assert len(arena.solids) < 1500


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"image": "lost.pgm"}, "there is no file .*lost.pgm"),
        ({"image": "plan.yaml"}, "plan.yaml cannot be used"),
        ({"resolution": 0}, "resolution"),
        ({"origin": [0, 0]}, "origin"),
        ({"free_thresh": 0.7}, "below occupied_thresh"),
        ({"mode": "binary"}, "trinary"),
        ({"negate": 1}, "no free floor"),
    ],
)
def test_a_bad_map_is_named(map_of, hunt_on, keys, words):
    with pytest.raises(InputError, match=f"arena.map: .*plan.yaml.*{words}|{words}"):
        hunt_on(map_of((5, 5), **keys))


def test_a_cut_image_and_a_vast_one_are_refused(map_of, tmp_path):
    path, image = map_of((5, 5)), tmp_path / "plan.pgm"
    image.write_bytes(image.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be used"):
        read_map(path)
    for side in (5001, 10_000, 100_000):
        image.write_text(f"P5\n{side} {side}\n255\n")
        with pytest.raises(InputError, match="25,000,000 pixels"):
            read_map(path)


def test_computers_agree_by_a_maps_pixels_and_not_its_path(map_of, hunt_on):
    walls = [(), (), [(1, 1, 1.05, 1.05)]]
    first, moved, edited = (
        hunt_on(map_of((5, 5), wall, f"plan{n}")).fingerprint for n, wall in enumerate(walls)
    )
    assert first == moved != edited
