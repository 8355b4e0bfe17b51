"""A serial base on the graph. The driver keeps its own thread, and ages commands itself."""

from diagnostic_msgs.msg import DiagnosticStatus

from packhunt.core import from_ros
from packhunt.readings import Battery, Odometry, Pose, Twist
from packhunt.ros.graph.devices import open_base
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.diagnostics import Diagnostics
from packhunt.ros.nodes.sensors import SensorTopics
from packhunt_hardware import BaseReading

BATTERY_TICKS = 10
# A fault is logged once it has lasted longer than a device takes to start.
CONNECTING_S = 3.0


class FaultPublisher:
    """Once a tick, whatever the device does, so it is also the driver's sign of life."""

    def __init__(self, node: BaseNode) -> None:
        self._node, self._send = node, node.sender(topics.FAULT)
        self._diagnostics = Diagnostics(node)
        self._fault, self._since_s, self._logged = "", 0.0, "nothing"

    def update(self, fault: str, identity: str) -> None:
        self._send(topics.FAULT.type(data=fault))
        name = self._node.frame(self._node.robot, "").rstrip("/")
        level = DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK
        self._diagnostics.send(
            DiagnosticStatus(
                level=level, name=f"{name}: driver", hardware_id=name, message=fault or identity
            )
        )
        if fault != self._fault:
            self._fault, self._since_s = fault, self._node.now_s
        if fault == self._logged:
            return
        if not fault:
            self._logged = fault
            self._node.get_logger().info(f"found {identity}")
        elif self._node.now_s - self._since_s > CONNECTING_S:
            self._logged = fault
            self._node.get_logger().warning(fault)


class DriverNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        super().__init__("driver", name, wall_clock=True)
        robot = load_pursuit(run).robot(name)
        self._sensors, self._faults = SensorTopics(self, robot), FaultPublisher(self)
        self._sensors.offer(topics.ODOM, topics.BUMPER, topics.JOINTS, topics.BATTERY)
        self._latest: tuple[BaseReading, float] | None = None
        self._last: BaseReading | None = None
        self._ticks = 0
        self._base = open_base(robot, self._on_reading)
        commands = topics.Topic(robot.topic("cmd_vel"), topics.COMMAND.type)
        self.listen(commands, lambda message: self._base.command(*from_ros.twist(message.twist)))
        self.follow_clock(self._tick)

    def close(self) -> None:
        self._base.close()

    def _on_reading(self, reading: BaseReading) -> None:
        """On the driver's thread."""
        self._latest = reading, self.now_s

    def _tick(self) -> None:
        self._faults.update(self._base.fault, self._base.identity)
        if (latest := self._latest) is None or latest[0] is self._last:
            return
        (reading, read_s), self._last, sensors = latest, latest[0], self._sensors
        pose, twist = Pose(*reading[:3]), Twist(reading.speed_mps, reading.turn_radps)
        sensors.send_wheels(reading.wheels_rad)
        sensors.send_odometry(Odometry(pose, twist), self.now_s - read_s)
        sensors.send_bumper(reading.bumped)
        if self._ticks % BATTERY_TICKS == 0:
            sensors.send_battery(Battery(reading.charge, reading.charging), reading.battery_v)
        self._ticks += 1
