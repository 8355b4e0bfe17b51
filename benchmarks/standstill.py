"""How long each emulated device drives on after things go wrong under `packhunt robot`.

python benchmarks/standstill.py [DEVICE ...]

This process is the device, its tracker, its lidar and the station. The time runs until the device
tells its motors to stop; braking comes on top.
"""

import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, LaserScan
from std_msgs.msg import String

from packhunt.core.messages import Report, encode
from packhunt.hunt.station import Operator
from packhunt.messages import HuntState
from packhunt.readings import Pose
from packhunt.scenario.load import load
from packhunt_hardware.emulators import EMULATORS

ROUNDS = 2
DOMAIN_ID = "214"
DRIVES_ON_S = 5.0
GIVE_UP_S = 90.0
WHEELED = {
    "opencr": ("burger", "opencr", {}),
    "arduino": ("andino", "arduino", {"ticks_per_turn": 585}),
    "andino": ("andino", "arduino", {}),
    "create2": ("create2", "create2", {}),
}
EVENTS = ("frozen policy", "SIGINT", "SIGTERM", "SIGKILL driver", "SIGKILL all", "unplug")
JOINTS = ("thigh_joint", "leg_joint", "foot_joint")


class HeldShafts:
    """A leg in a vice, so that the policy never stops pushing."""

    def __init__(self) -> None:
        self.torques_nm = [0.0] * len(JOINTS)

    def push(self, index: int, torque_nm: float) -> None:
        self.torques_nm[index] = torque_nm

    def state(self, index: int) -> tuple[float, float]:
        return -0.1, 0.0


class Bench:
    def __init__(self, device: str, folder: Path) -> None:
        if device == "dynamixel":
            self.emulator = EMULATORS[device](HeldShafts(), ids=[1, 2, 3], baud=3_000_000)
            servos = [{"joint": joint, "id": id} for id, joint in enumerate(JOINTS, 1)]
            wiring = {"driver": device, "baud": 3_000_000, "servos": servos}
            robot = scenario = {"kind": "joints", "name": "wolf1", "policy": "hopper"}
            scenario["guard"] = {"timeout_periods": 10}
        else:
            kind, driver, settings = WHEELED[device]
            self.emulator, wiring = EMULATORS[device](**settings), {"driver": driver}
            robot, others = {"name": "wolf1", "type": kind}, [{"name": f"w{n}"} for n in range(3)]
            robots = [robot, *others, {"name": "rabbit", "role": "prey"}]
            scenario = {"arena": {"cells": [200, 20]}, "robots": robots}
        robot["hardware"] = wiring | {"port": self.emulator.port}
        self.path = folder / "bench.yaml"
        self.path.write_text(json.dumps(scenario))
        self.operator = Operator(load(self.path).fingerprint)
        self.node, self.publishers, self.x_m = rclpy.create_node("bench"), {}, 0.0
        self.node.create_timer(0.02, lambda: self.feed(device == "dynamixel"))
        if device != "dynamixel":
            self.node.create_subscription(Odometry, "/wolf1/odom", self.on_odometry, 1)

    def on_odometry(self, message: Odometry) -> None:
        self.x_m = message.pose.pose.position.x

    def feed(self, jointed: bool) -> None:
        state = HuntState(0, 0, "placing", starts_m=((90.0, 5.0),) * 5, arming=self.operator.arming)
        messages = {"/hunt": String(data=encode(state))}
        if jointed:
            messages |= {"/wolf1/imu": Imu(), "/wolf1/odom": (trunk := Odometry())}
            trunk.pose.pose.position.z = 1.25
        else:
            messages["/wolf1/pose"] = tracked = PoseStamped()
            tracked.pose.position.x, tracked.pose.position.y = 1 + self.x_m, 5.0
            messages["/wolf1/scan"] = LaserScan(range_max=3.5, ranges=[math.inf] * 36)
            messages["/team"] = String(data=encode(Report("w0", 0, "ready", Pose(1, 1, 0))))
        for topic, message in messages.items():
            if topic not in self.publishers:
                self.publishers[topic] = self.node.create_publisher(type(message), topic, 1)
            self.publishers[topic].publish(message)

    def moving(self) -> bool:
        return any(getattr(self.emulator.body, "torques_nm", None) or self.emulator.speeds_radps)

    def until(self, condition: Callable[[], bool], most_s: float) -> float:
        began_s = time.monotonic()
        while not condition():
            if time.monotonic() - began_s > most_s:
                return math.inf
            rclpy.spin_once(self.node, timeout_sec=0.002)
        return time.monotonic() - began_s

    def get_going(self) -> None:
        """Armed, and under way for a second on end."""
        end_s = time.monotonic() + GIVE_UP_S
        while time.monotonic() < end_s:
            self.operator.arm(1.0)
            if self.until(self.moving, 0.5) < math.inf and self.until_still(1.0) == math.inf:
                return
        raise SystemExit("the robot did not get going")

    def until_still(self, most_s: float) -> float:
        return self.until(lambda: not self.moving(), most_s)

    def measure(self) -> dict[str, list[float]]:
        launcher = [sys.executable, "-c", "from packhunt.cli import main; main()"]
        times_s: dict[str, list[float]] = {event: [] for event in EVENTS}
        robot = None
        for event in EVENTS * ROUNDS:
            if robot is None or robot.poll() is not None:
                command = [*launcher, "robot", str(self.path), "wolf1"]
                robot = subprocess.Popen(command, stderr=subprocess.DEVNULL)
                self.until_still(GIVE_UP_S)  # A Create 2 may still be driving from last time.
            self.get_going()
            undo = self.cause(event, robot)
            times_s[event].append(self.until_still(DRIVES_ON_S))
            undo()
        robot.terminate()
        robot.wait()
        return times_s

    def cause(self, event: str, robot: subprocess.Popen) -> Callable[[], object]:
        def pids(pattern: str) -> list[int]:
            found = subprocess.check_output(["pgrep", "-P", str(robot.pid), "-f", pattern])
            return list(map(int, found.split()))

        if event == "unplug":
            self.emulator.unplug()
            return self.emulator.plug
        if event == "frozen policy":
            os.kill(pilot := pids("nodes (predator|controller)")[0], signal.SIGSTOP)
            return lambda: os.kill(pilot, signal.SIGCONT)
        if event == "SIGKILL driver":
            os.kill(pids("nodes (driver|servos)")[0], signal.SIGKILL)
            return lambda: None
        for pid in (robot.pid, *(pids("nodes") if event == "SIGKILL all" else ())):
            os.kill(pid, signal.Signals[event.split()[0]])
        return robot.wait


def main() -> None:
    os.environ |= {"ROS_DOMAIN_ID": DOMAIN_ID, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    rclpy.init()
    print(f"| Device | {' | '.join(EVENTS)} |")
    for device in sys.argv[1:] or [*WHEELED, "dynamixel"]:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(device, Path(folder))
            with bench.emulator:
                worst_s = map(max, bench.measure().values())
            bench.node.destroy_node()
        cells = (f"{s:.2f} s" if s < math.inf else "drives on" for s in worst_s)
        print(f"| `{device}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
