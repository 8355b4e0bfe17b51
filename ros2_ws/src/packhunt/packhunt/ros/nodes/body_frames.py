"""What robot_state_publisher would give of one robot, with its odometry's link."""

from collections.abc import Mapping

from packhunt.description import RobotType
from packhunt.readings import Pose
from packhunt.ros.nodes import tf, topics
from packhunt.ros.nodes.base import LATCHED, BaseNode


class BodyFrames:
    def __init__(self, node: BaseNode, out: tf.TfOut, robot: str, body: RobotType) -> None:
        self._out, self._frames, self._prefix = out, body.frames, node.frame(robot, "")
        self._moving = [link for link in body.frames.links if link.joint]
        out.fix([tf.linked(self._prefix, link) for link in body.frames.links if not link.joint])
        publisher = node.publisher(topics.DESCRIPTION.of(robot), LATCHED)
        publisher.publish(topics.DESCRIPTION.type(data=body.frames.urdf))

    def send(self, odometry: Pose, angles_rad: Mapping[str, float], stamp_s: float) -> None:
        """A joint that nobody measures, such as a caster's, is at 0."""
        if self._out.is_heard:
            (x_m, y_m, z_m), prefix = self._frames.root_m, self._prefix
            root = Pose(*odometry.to_world(x_m, y_m), odometry.yaw_rad)
            links = [tf.planar(f"{prefix}odom", prefix + self._frames.root, root, z_m)]
            links += [tf.linked(prefix, k, angles_rad.get(k.joint, 0.0)) for k in self._moving]
            self._out.send(links, stamp_s)
