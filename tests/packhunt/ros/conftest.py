"""Real rclpy, in separate processes, on loopback and in a domain of the test's own."""

import json
import math
import os
import re
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

GIVE_UP_S = 120
BURGER_M = 0.1237
PACKHUNT = [sys.executable, "-c", "from packhunt.cli import main; main()"]
# Far from any that a lab or a simulation is likely to be in.
LAB_DOMAINS = range(215, 232)
ONE_NODE = """
import signal, sys
from packhunt.ros.graph.kinds import node_class
from packhunt.ros.graph.run import NodeProcess, Run
signals, (kind, run) = [], sys.argv[1:]
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda *_: signals.append(True))
run = Run.model_validate_json(run)
from packhunt.ros.nodes.host import host
sys.exit(host(NodeProcess(kind), node_class(kind, False), run, signals.copy))
"""


class Probe:
    """A node of the test's own, that keeps whatever it hears."""

    def __init__(self, domain_id):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self._context = rclpy.Context()
        self._context.init(domain_id=domain_id)
        self.node = rclpy.create_node("probe", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.heard = defaultdict(list)

    def listen(self, topic):
        self.node.create_subscription(topic.type, topic.name, self.heard[topic.name].append, 1000)
        return self.heard[topic.name]

    def spin(self, seconds):
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            self._executor.spin_once(0.01)

    def wait_for(self, condition):
        end_s = time.monotonic() + GIVE_UP_S
        while not condition():
            assert time.monotonic() < end_s, "gave up waiting"
            self._executor.spin_once(0.01)

    def close(self):
        self.node.destroy_node()
        self._context.shutdown()


def nodes_of(process):
    """The live processes that it started, by their arguments."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            words = path.read_text().replace("\0", " ").split()
            if words[:1] == ["packhunt.nodes"] and words[-2:] == ["--parent", str(process.pid)]:
                found[" ".join(words[1:-2])] = int(path.parent.name)
    return found


def end(processes):
    for process in processes:
        process.send_signal(signal.SIGCONT)
        process.terminate()  # Killed nodes leave their shared-memory ports behind.
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        for pid in nodes_of(process).values():
            os.kill(pid, signal.SIGKILL)
        process.kill()
        process.wait()


class Base:
    """A Burger that faces a wall, keeps its last command for good, and reports at 20 Hz."""

    def __init__(self, probe, kind, namespace="", wall_m=0.7):
        from nav_msgs.msg import Odometry
        from rclpy.qos import qos_profile_sensor_data as qos
        from sensor_msgs.msg import LaserScan

        from packhunt.ros.nodes.topics import NEEDS, Topic

        self.x_m, self.wall_m, self.speed_mps, self.least_gap_m = 0.0, wall_m, 0.0, math.inf
        self.scanning, self.wanted, self.spoil = True, {}, None
        self._node, self._namespace, self._senders = probe.node, namespace, {}
        self._odom = probe.node.create_publisher(Odometry, f"{namespace}/odom", qos)
        self._scan = probe.node.create_publisher(LaserScan, f"{namespace}/scan", qos)
        self._stepped_s, self._rng = time.monotonic(), np.random.default_rng(0)
        self.needs = probe.listen(Topic(f"{namespace}/needs", NEEDS.type))
        probe.node.create_subscription(kind, f"{namespace}/cmd_vel", self._obey, 10)
        probe.node.create_timer(0.05, self._step)

    @property
    def reason(self):
        return self.needs[-1].status[0].message if self.needs else ""

    def _obey(self, message):
        self.speed_mps = getattr(message, "twist", message).linear.x

    def _step(self):
        now_s, odom, scan = time.monotonic(), self._odom.msg_type(), self._scan.msg_type()
        self.x_m += self.speed_mps * (now_s - self._stepped_s)
        self._stepped_s = now_s
        self.least_gap_m = min(self.least_gap_m, self.wall_m - self.x_m - BURGER_M)
        odom.pose.pose.position.x, odom.twist.twist.linear.x = self.x_m, self.speed_mps
        scan.angle_increment, scan.range_min, scan.range_max = math.tau / 360, 0.12, 3.5
        cos = np.cos(np.arange(360) * scan.angle_increment)
        ranges_m = (self.wall_m - self.x_m + 0.032) / np.maximum(cos, 1e-9)
        ranges_m += self._rng.normal(0, 0.002, 360)
        scan.ranges = np.where(ranges_m < 3.5, ranges_m, np.inf).tolist()
        if self.spoil:
            self.spoil(scan)
        for message in (odom, scan):
            message.header.stamp = self._node.get_clock().now().to_msg()
        self._odom.publish(odom)
        if self.scanning:
            self._scan.publish(scan)
        for topic, message in self.wanted.items():
            if topic not in self._senders:
                name = f"{self._namespace}/{topic}"
                self._senders[topic] = self._node.create_publisher(type(message), name, 10)
            self._senders[topic].publish(message)


class Lab:
    """Runs the commands for real robots, in a domain of the test's own."""

    nodes, base = staticmethod(nodes_of), Base

    def __init__(self, folder, domain_id, probe_in):
        self.folder, self.processes = folder, []
        self.probe = lambda domain=domain_id: probe_in(domain)

    def write(self, **scenario):
        (path := self.folder / "lab.yaml").write_text(json.dumps(scenario))
        return str(path)

    def start(self, line, before=()):
        return self.spawn([*before, *PACKHUNT, *line.split()])

    def spawn(self, command):
        self.processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return self.processes[-1]


class Graph:
    """A running `packhunt run`."""

    def __init__(self, arguments, folder):
        self.process = subprocess.Popen(
            [*PACKHUNT, "run", *arguments],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        notice = self.process.stderr.readline()
        assert "ROS_DOMAIN_ID" in notice
        self.domain_id = int(re.search(r"=(\d+)", notice)[1])

    def nodes(self):
        return nodes_of(self.process)

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=GIVE_UP_S)
        return self.process.returncode, stdout, stderr


@pytest.fixture
def probe_in(ros, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.delenv("ROS_STATIC_PEERS", raising=False)
    probes = []
    yield lambda domain_id: probes.append(Probe(domain_id)) or probes[-1]
    for probe in probes:
        probe.close()


@pytest.fixture
def one_node():
    """The command that runs one node by itself, after some Python of the test's."""

    def command(kind, run, first=""):
        return [sys.executable, "-c", first + ONE_NODE, kind, run.model_dump_json()]

    return command


@pytest.fixture
def start(ros, tmp_path):
    graphs = []
    yield lambda line: graphs.append(Graph(line.split(), tmp_path)) or graphs[-1]
    end([graph.process for graph in graphs])


@pytest.fixture
def lab(probe_in, tmp_path, monkeypatch):
    domain_id = LAB_DOMAINS[int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 17]
    monkeypatch.setenv("ROS_DOMAIN_ID", str(domain_id))
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # Where an emergency stop is latched.
    made = Lab(tmp_path, domain_id, probe_in)
    yield made
    end(made.processes)
