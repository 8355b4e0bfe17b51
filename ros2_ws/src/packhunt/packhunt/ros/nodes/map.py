"""The scenario's map as an OccupancyGrid, for RViz, Nav2 and the bag."""

import math
from array import array

from packhunt.floor.grid import Grid
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import LATCHED, BaseNode

DISCOVERY_S = 3.0


def offer_map(node: BaseNode, grid: Grid) -> None:
    """On a real floor, only if no map server does: a second map would restart each AMCL."""

    def publish() -> None:
        message = convert.framed(topics.MAP.type, convert.MAP_FRAME)
        info, (x_m, y_m, yaw_rad) = message.info, grid.origin
        info.resolution, (info.height, info.width) = float(grid.resolution_m), grid.cells.shape
        at, turn = info.origin.position, info.origin.orientation
        at.x, at.y, turn.z, turn.w = x_m, y_m, math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)
        convert.fill_time(message.header.stamp, node.stamp_s)
        message.data = array("b", grid.cells.tobytes())
        node.publisher(topics.MAP, LATCHED).publish(message)

    def unless_served() -> None:
        timer.cancel()
        if not node.count_publishers(node.named(topics.MAP.name)):
            publish()

    if node.wall_clock:
        timer = node.every(DISCOVERY_S, unless_served)
    else:
        publish()
