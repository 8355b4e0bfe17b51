"""A map's pixels, and the few boxes that cover its walls exactly."""

import math
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from packhunt.core.compiled import Mask, Table, compiled
from packhunt.core.shapes import HALF_X, HALF_Y, X, Y
from packhunt.readings import Floats, Point, Pose

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
# Free pixels that are shut in, and too few for any robot, are speckle.
POCKET_M2 = 0.1
MAX_BOXES = 50_000


@compiled
def _cover(solid: Mask, covered: Mask, boxes: Table) -> int:
    """Grows a box from each pixel that has none yet. Boxes may overlap, which saves many."""
    (rows, columns), count = solid.shape, 0
    for row in range(rows):
        for column in range(columns):
            if covered[row, column] or not solid[row, column]:
                continue
            right, most, best = columns, 0, (column + 1, row + 1)
            for top in range(row, rows):  # Of the boxes with this corner, the one that covers most.
                end = column
                while end < right and solid[top, end]:
                    end += 1
                if end == column:
                    break
                right, gain = end, (end - column) * (top + 1 - row)
                if gain > most:
                    most, best = gain, (end, top + 1)
            left, (right, top), whole = column, best, True
            while whole and left > 0:
                for j in range(row, top):
                    whole &= solid[j, left - 1]
                left -= whole
            for j in range(row, top):
                for i in range(left, right):
                    covered[j, i] = True
            if count == len(boxes):
                return count + 1
            boxes[count, X], boxes[count, HALF_X] = (left + right) / 2, (right - left) / 2
            boxes[count, Y], boxes[count, HALF_Y] = (row + top) / 2, (top - row) / 2
            count += 1
    return count


def label_sizes(labels: NDArray[np.int32], count: int) -> NDArray[np.int64]:
    """Of labels 0 to `count`. By parts, since `bincount` copies them at twice the width."""
    parts = np.array_split(labels, 16)
    return np.sum([np.bincount(part.ravel(), minlength=count + 1) for part in parts], axis=0)


@dataclass(frozen=True, eq=False)
class Grid:
    """As an OccupancyGrid has it: the first row is the lowest, and `origin` its outer corner."""

    cells: NDArray[np.int8]
    resolution_m: float
    origin: Pose

    @cached_property
    def digest(self) -> str:
        place = f"{self.cells.shape}{self.resolution_m}{self.origin}"
        return sha256(place.encode() + self.cells.tobytes()).hexdigest()

    @cached_property
    def corners_m(self) -> tuple[Point, Point]:
        """Of all that is free."""
        return self._walls[1]

    @cached_property
    def walls(self) -> Floats:
        """Boxes over all that is not free, within `corners_m`. Raises ValueError if too many."""
        return self._boxes(self._walls[0], self.corners_m[0])

    @cached_property
    def zones(self) -> Floats:
        """Boxes over what is occupied, as in a keep-out mask."""
        return self._boxes(*self._upright(self.cells == OCCUPIED, outside=False))

    @cached_property
    def _walls(self) -> tuple[NDArray[np.bool_], tuple[Point, Point]]:
        solid, (x_m, y_m) = self._upright(self.cells != FREE, outside=True)
        pieces, count = ndimage.label(~solid)
        sizes = label_sizes(pieces, count)
        solid |= (sizes * self.resolution_m**2 < POCKET_M2)[pieces]
        ((rows, columns),) = ndimage.find_objects((~solid).view(np.uint8)) or [np.s_[0:1, 0:1]]
        pixel_m = self.resolution_m
        low_m = x_m + columns.start * pixel_m, y_m + rows.start * pixel_m
        high_m = x_m + columns.stop * pixel_m, y_m + rows.stop * pixel_m
        return np.ascontiguousarray(solid[rows, columns]), (low_m, high_m)

    def _upright(self, solid: NDArray[np.bool_], outside: bool) -> tuple[NDArray[np.bool_], Point]:
        """Along the frame's axes. A pixel is solid if a turned one lies under any quarter of it."""
        if abs(math.remainder(self.origin.yaw_rad, math.tau)) < 1e-6:
            return solid, self.origin[:2]
        cos, sin = math.cos(self.origin.yaw_rad), math.sin(self.origin.yaw_rad)
        back = np.array([[cos, -sin], [sin, cos]])  # From upright rows and columns to the image's.
        corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * solid.shape @ back
        low = np.floor(corners.min(axis=0) + 1e-2)
        upright = np.zeros(np.ceil(corners.max(axis=0) - 1e-2 - low).astype(int), bool)
        for quarter in ((0.25, 0.25), (0.25, 0.75), (0.75, 0.25), (0.75, 0.75)):
            offset = back @ (low + quarter) - 0.5
            upright |= ndimage.affine_transform(
                solid, back, offset, upright.shape, order=0, mode="grid-constant", cval=outside
            )
        y_m, x_m = (low * self.resolution_m).tolist()
        return upright, (self.origin.x_m + x_m, self.origin.y_m + y_m)

    def _boxes(self, solid: NDArray[np.bool_], corner_m: Point) -> Floats:
        boxes = np.zeros((MAX_BOXES, 5))
        if (count := _cover(solid, np.zeros_like(solid), boxes)) > MAX_BOXES:
            raise ValueError(f"it takes over {MAX_BOXES:,} boxes; clean the speckle off its image")
        return boxes[:count] * self.resolution_m + (*corner_m, 0, 0, 0)
