"""Reading a map as Nav2's map server does: a YAML file, and the image that it names."""

import os
import re
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BeforeValidator, ConfigDict, Field

from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.core.sections import KeyProblem, Number, Section, Share
from packhunt.floor.grid import FREE, OCCUPIED, UNKNOWN, Grid
from packhunt.floor.plans import generated
from packhunt.readings import Pose

FOLDER = Path(__file__).parents[1] / "scenarios" / "maps"
SHIPPED_MAPS = {path.stem: path for path in FOLDER.glob("*.yaml")}
GENERATED = re.compile(r"generated-(\d{1,9})")
MAX_PIXELS, MAX_SIDE_M = 25_000_000, 1000.0
# Savers write unknown as grey 205, often beside a `free_thresh` by which that would be free.
UNKNOWN_DARKNESS = 255 - 205
JPEG_SMEAR = 25
Place = Annotated[Number, Field(ge=-1e6, le=1e6)]


class MapFile(Section):
    model_config = ConfigDict(extra="ignore")  # As Nav2 does.

    image: str = Field(min_length=1, max_length=1000)
    resolution: Number = Field(ge=0.001, le=1)
    origin: list[Place] = Field(min_length=3, max_length=3)
    negate: bool = False
    occupied_thresh: Share
    free_thresh: Share
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda m: str(m).strip().lower())
    ] = "trinary"


def locate_map(name: str, folder: Path) -> str:
    """One of ours by its name, or else an absolute path."""
    ours = name in SHIPPED_MAPS or GENERATED.fullmatch(name)
    return name if ours else str((folder / Path(name).expanduser()).absolute())


def read_map(name: str) -> Grid:
    """Raises InputError. The same files give the same object, and so share all that is built."""
    if drawn := GENERATED.fullmatch(name):
        return generated(int(drawn[1]))
    path = SHIPPED_MAPS.get(name, Path(name))
    if not os.path.isfile(path):  # noqa: PTH113 (`is_file` raises on an overlong name)
        raise InputError(f"there is no map {path}; give the YAML file that the map saver wrote")
    if path.suffix.lower() in Image.registered_extensions():
        raise InputError(f"{path} is an image; give the YAML file beside it")
    try:
        header = reading.checked(MapFile, reading.parsed(path, "map"), path.parent)
    except KeyProblem as problem:
        raise InputError(f"{path}: {problem}") from None
    if header.free_thresh >= header.occupied_thresh:
        raise InputError(f"{path}: free_thresh: keep it below occupied_thresh")
    image = _image_of(path, header.image)
    try:
        stat = image.stat()
        return _grid(header.model_dump_json(), image.resolve(), stat.st_mtime_ns, stat.st_size)
    except FileNotFoundError:
        raise InputError(f"{path}: image: there is no file {image}; copy it there") from None
    except Image.DecompressionBombError:
        raise InputError(f"{path}: image: {image} has over {MAX_PIXELS:,} pixels") from None
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three.
        raise InputError(f"{path}: image: {image} cannot be used: {error}") from None


def map_files(name: str | None) -> list[Path]:
    """Of a user's map that has been read."""
    if name is None or name in SHIPPED_MAPS or GENERATED.fullmatch(name):
        return []
    return [path := Path(name), _image_of(path, str(reading.parsed(path, "map")["image"]).strip())]


def _image_of(path: Path, image: str) -> Path:
    return path.parent / Path(image).expanduser()


@lru_cache(maxsize=16)
def _grid(header_json: str, path: Path, *_stamp: int) -> Grid:
    header = MapFile.model_validate_json(header_json)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our limit is lower.
        image = Image.open(path)
    with image:
        (width, height), smear = image.size, JPEG_SMEAR * (image.format == "JPEG")
        if width * height > MAX_PIXELS or max(width, height) * header.resolution > MAX_SIDE_M:
            raise ValueError(
                f"it has {width:,} x {height:,} pixels of {header.resolution:g} m, and the limits "
                f"are {MAX_PIXELS:,} pixels and {MAX_SIDE_M:g} m a side; crop it"
            )
        # `convert` would clip 16 bits.
        shallow = image.point(lambda grey: grey / 257 + 0.5) if image.mode[0] == "I" else image
        grey, alpha = map(np.asarray, shallow.convert("LA").split())
    cells = _occupancies(header, smear)[grey[::-1]]
    cells[alpha[::-1] < 255] = UNKNOWN
    return Grid(cells, header.resolution, Pose(*header.origin))


def _occupancies(header: MapFile, smear: int) -> NDArray[np.int8]:
    """For each grey. What is neither free nor occupied is unknown, in every mode."""
    grey = np.arange(256)
    darkness = grey if header.negate else 255 - grey
    share = np.where(grey <= 100, grey / 100, np.nan) if header.mode == "raw" else darkness / 255
    free = share <= header.free_thresh
    if header.mode == "trinary":
        free &= abs(darkness - UNKNOWN_DARKNESS) > smear
    return np.select([share >= header.occupied_thresh, free], [OCCUPIED, FREE], UNKNOWN).astype(
        "i1"
    )
