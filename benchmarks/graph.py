"""The ROS graph: a pose's way to the motors beside two bare relays, and whole runs."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import rclpy
from rclpy.experimental import EventsExecutor
from table import Row, figures_of, fleet_file

from packhunt.core import from_ros
from packhunt.core.messages import Report
from packhunt.messages import HuntState
from packhunt.readings import CONTROL_PERIOD_S, STOP, Battery, Odometry, Pose, Scan
from packhunt.ros.graph.forking import fork_node
from packhunt.ros.graph.isolation import Domain
from packhunt.ros.graph.run import NodeProcess, Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.sensors import SensorTopics
from packhunt.scenario.load import load

RELAY = """
import sys, rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.qos import qos_profile_sensor_data as qos
rclpy.init()
node = rclpy.create_node(sys.argv[1], namespace="bare")
if sys.argv[1] == "first":
    send, twist = node.create_publisher(TwistStamped, "cmd_vel_wanted", 10).publish, TwistStamped()
    twist.twist.linear.x = 0.1
    node.create_subscription(PoseStamped, "pose", lambda _: send(twist), qos)
else:
    send = node.create_publisher(TwistStamped, "cmd_vel", 10).publish
    node.create_subscription(TwistStamped, "cmd_vel_wanted", send, qos)
rclpy.spin(node)
"""
GAP_S = 0.005
FLEETS = (30, 40, 50, 60, 80, 100)


class Bench(BaseNode):
    """Plays the world for one hunting predator, and times it and the relays in turn."""

    def __init__(self) -> None:
        super().__init__("bench")
        self.scenario, self.heard_s, self.moving = load("pursuit"), {}, STOP
        self.pose, self.rng = Pose(1.0, 1.0, 0.8), np.random.default_rng(0)
        self.sensors = SensorTopics(self, self.scenario.robots[0])
        self.send = {t: self.sender(t) for t in (topics.CLOCK, topics.TEAM, topics.HUNT)}
        self.beat = self.sender(topics.HEARTBEAT.of("wolf1"))
        self.bare_pose = self.sender(topics.POSE.of("bare"))
        for name in ("wolf1", "bare"):
            self.listen(topics.COMMAND.of(name), lambda m, name=name: self.on_command(name, m))
        self.spinner = EventsExecutor()
        self.spinner.add_node(self)

    def on_command(self, name: str, message) -> None:
        if name == "wolf1":
            self.moving = from_ros.twist(message.twist)
        if message.twist.linear.x:
            self.heard_s.setdefault(name, time.perf_counter())

    def wait(self, name: str, began_s: float) -> float:
        while name not in self.heard_s and time.perf_counter() < began_s + 0.1:
            self.spinner.spin_once(0.01)
        time.sleep(GAP_S)
        return self.heard_s.pop(name, np.inf) - began_s

    def tick(self) -> tuple[float, float]:
        self.now_s += CONTROL_PERIOD_S
        now_s, clock, pose = self.now_s, topics.CLOCK.type(), topics.POSE.type()
        convert.fill_time(clock.clock, now_s)
        self.send[topics.HUNT](convert.json_message(HuntState(now_s, 0, "running", ("rabbit",))))
        for index, robot in enumerate(self.scenario.robots[1:]):
            report = Report(robot.name, now_s, "ready", Pose(7 - index, 7 - index, 0))
            self.send[topics.TEAM](convert.json_message(report))
        self.sensors.send_battery(Battery(1.0, False))
        self.beat(topics.HEARTBEAT.type())
        if round(now_s / CONTROL_PERIOD_S) % 4 == 0:
            ranges_m = self.rng.normal(1.0, 0.005, 360).astype(np.float32)  # A repeat is a fault.
            self.sensors.send_scan(Scan(ranges_m, 0.0, np.pi / 180, 0.1, 3.5))
        # It drives on the spot: with still wheels the supervisor would take them for stuck.
        self.sensors.send_odometry(Odometry(self.pose, self.moving))
        time.sleep(GAP_S)
        began_s = time.perf_counter()
        self.sensors.send_pose(self.pose)
        self.send[topics.CLOCK](clock)
        ours_s, began_s = self.wait("wolf1", began_s), time.perf_counter()
        self.bare_pose(pose)
        return ours_s, self.wait("bare", began_s)


def latencies_s(count: int) -> np.ndarray:
    domain = Domain()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with ExitStack() as stack:
        for kind in ("supervisor", "predator"):
            node = fork_node(NodeProcess(kind, ("wolf1",)), Run(), domain.environment)
            stack.callback(node.terminate)
        for command in ([sys.executable, "-c", RELAY, name] for name in ("first", "second")):
            process = subprocess.Popen(command, env=domain.environment, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.terminate)
        rclpy.init(domain_id=domain.id)
        stack.callback(rclpy.shutdown)
        bench = Bench()
        if not any(np.isfinite(bench.tick()).all() for _ in range(300)):
            raise RuntimeError("the predator never drove")
        return np.array([bench.tick() for _ in range(100 + count)][100:])


def real_time_share(scenario: str, hunts: int) -> float:
    figures = figures_of("run", scenario, "--hunts", hunts, "--seed", 3)
    return figures["wall_seconds"] / figures["sim_seconds"]


def rows(quick: bool) -> Iterator[Row]:
    times_ms = 1000 * latencies_s(20 if quick else 2000)
    for name, share in (("median", 0.5), ("99th percentile", 0.99)):
        ours_ms, peer_ms = np.quantile(times_ms, share, axis=0, method="higher")
        yield Row(f"Pose to safe command, {name}", ours_ms, peer_ms, "ms", "Two bare relays", 1)

    def row(name: str, share: float, target: float) -> Row:
        return Row(f"`packhunt run`, a second of {name}", share, 1, "s", "The wall clock", target)

    yield row("`pursuit`", real_time_share("pursuit", 1 if quick else 5), 5)
    if quick:
        return
    yield row("`swarm`", real_time_share("swarm", 1), 2.5)
    for count in FLEETS:
        with fleet_file(count, schedule_s=15) as scenario:
            yield row(f"{count} robots", share := real_time_share(scenario, 1), 1)
        if share > 1:
            return
