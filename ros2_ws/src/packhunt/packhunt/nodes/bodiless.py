"""The station's nodes for a virtual prey's body, and for a prey that is only tracked."""

from packhunt import from_ros
from packhunt.graph.loading import load_pursuit
from packhunt.graph.run import Run
from packhunt.hunt.bodiless import Quarry, VirtualBase
from packhunt.nodes import convert, topics
from packhunt.nodes.base import BaseNode
from packhunt.nodes.poses import PoseListener
from packhunt.nodes.sensors import SensorTopics


class VirtualNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        super().__init__("virtual", name, real=True)
        scenario = load_pursuit(run)
        robot = scenario.robot(name)
        start = scenario.starts(run.seed, hunt=0)[scenario.robots.index(robot)]
        base, sensors = VirtualBase(robot.body, start), SensorTopics(self, robot)

        def tick() -> None:
            odometry = base.step(self.now_s)
            sensors.send_odometry(odometry)
            sensors.send_pose(odometry.pose)

        commands = topics.Topic(robot.topic("cmd_vel"), topics.COMMAND.type)
        self.listen(commands, lambda m: base.command(from_ros.twist(m.twist), self.now_s))
        self.follow_clock(tick)


class TrackedNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        super().__init__("tracked", name, real=True)
        scenario = load_pursuit(run)
        quarry, send = Quarry(name, scenario.safety.pose_timeout_s), self.sender(topics.TEAM)
        PoseListener(
            self,
            scenario.pose,
            scenario.robot(name),
            lambda pose, late_s: quarry.on_pose(pose, self.now_s),
        )
        self.follow_clock(lambda: send(convert.json_message(quarry.report(self.now_s))))
