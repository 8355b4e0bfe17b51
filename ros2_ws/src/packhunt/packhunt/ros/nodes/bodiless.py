"""The station's nodes for a virtual prey's body, and for a prey that is only tracked."""

from packhunt.core import from_ros
from packhunt.hunt.bodiless import TrackedPrey, VirtualBase
from packhunt.readings import Fix
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.sensors import SensorTopics
from packhunt.ros.nodes.subscriptions import listen_to_pose
from packhunt.senses.frames import is_private, on_field


class VirtualNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        super().__init__("virtual", name, wall_clock=True)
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
        super().__init__("tracked", name, wall_clock=True)
        scenario = load_pursuit(run)
        prey = TrackedPrey(name, scenario.safety.pose_timeout_s)
        send = self.sender(topics.PREY_TEAM if scenario.prey_is_hidden else topics.TEAM)
        member = scenario.fleet(run.timing).member(name)

        def on_fix(fix: Fix) -> None:
            if not is_private(fix.frame):
                prey.on_pose(on_field(fix.pose, member), self.now_s)

        wiring = scenario.robot(name).hardware
        listen_to_pose(self, wiring.topics.pose, wiring.pose_frame, False, on_fix)
        self.follow_clock(lambda: send(convert.json_message(prey.report(self.now_s))))
