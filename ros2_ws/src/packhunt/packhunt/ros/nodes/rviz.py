"""The run as markers for RViz. All are in the shared frame, so none needs /tf."""

import shlex
import sys
from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import Point
from matplotlib.colors import to_rgba
from visualization_msgs.msg import Marker, MarkerArray

from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.topics import Topic
from packhunt.ros.nodes.web import WatchingNode
from packhunt.view import RVIZ_LAYOUT
from packhunt.view.board import Figure
from packhunt.view.solids import Solid

MARKERS = Topic(topics.MARKERS_NAME, MarkerArray)
ROBOTS_PERIOD_S, STAGE_PERIOD_S = 0.1, 1.0
# What is no longer sent disappears, so that RViz never shows a dead run as a live one.
ROBOTS_LIFETIME_S = 1
SHAPES = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER, "sphere": Marker.SPHERE}
TEXT_M, LABEL_ABOVE_M, LINE_M = 0.12, 0.4, 0.01


class RvizNode(WatchingNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("rviz_markers", run)
        self._send = self.sender(MARKERS)
        solids = [*self.board.stage.floor, *self.board.stage.solids]
        stage = MarkerArray(markers=[_solid("arena", *pair) for pair in enumerate(solids)])
        self.every(STAGE_PERIOD_S, lambda: self._send(stage))
        self.every(ROBOTS_PERIOD_S, self._send_robots)
        command = f"rviz2 -d {shlex.quote(str(RVIZ_LAYOUT))}"
        if self.pack:
            command += f" --ros-args -r {MARKERS.name}:={self.named(MARKERS.name)}"
        print(f"Watch, from the run's ROS domain, with: {command}", file=sys.stderr, flush=True)

    def _send_robots(self) -> None:
        if not self.count_subscribers(self.named(MARKERS.name)):  # Markers are slow to make.
            return
        markers = [m for f in self.board.frame(self.watch.now_s).figures for m in _robot(f)]
        for marker in markers:
            marker.lifetime.sec = ROBOTS_LIFETIME_S
        self._send(MarkerArray(markers=markers))


def _robot(figure: Figure) -> Iterator[Any]:
    if (body := figure.body) is None:
        return
    for index, solid in enumerate(body.solids):
        yield _solid(f"{figure.name}/body", index, solid.placed(body.at_m, body.orientation))
    x_m, y_m, z_m = body.at_m
    label = _marker(f"{figure.name}/need", 0, Marker.TEXT_VIEW_FACING, figure.colour)
    label.text = f"{figure.name}\n{figure.caption}"
    label.pose.position = Point(x=x_m, y=y_m, z=z_m + LABEL_ABOVE_M)
    label.scale.x, label.scale.z = TEXT_M / 3, TEXT_M  # A space's width, and a capital's height.
    yield label
    if figure.goal_m:
        line = _marker(f"{figure.name}/claim", 0, Marker.LINE_STRIP, figure.colour)
        line.points = [Point(x=x, y=y, z=LINE_M) for x, y in ((x_m, y_m), figure.goal_m)]
        line.scale.x = LINE_M
        yield line


def _solid(namespace: str, index: int, solid: Solid) -> Any:
    marker = _marker(namespace, index, SHAPES[solid.shape], solid.colour)
    at, q, scale = marker.pose.position, marker.pose.orientation, marker.scale
    at.x, at.y, at.z = map(float, solid.at_m)
    q.x, q.y, q.z, q.w = solid.orientation
    scale.x, scale.y, scale.z = map(float, solid.size_m)
    return marker


def _marker(namespace: str, index: int, shape: int, colour: str) -> Any:
    marker = convert.framed(Marker, convert.MAP_FRAME)
    marker.ns, marker.id, marker.type = namespace, index, shape
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = to_rgba(colour)
    return marker
