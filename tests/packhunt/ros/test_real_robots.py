"""`packhunt robot`, `arm` and `doctor`, with the test as the robot's own stack or its device."""

import itertools
import json
import math
import os
import signal
import time

import pytest

from packhunt.core.messages import Report, encode
from packhunt.hunt.station import Operator
from packhunt.messages import HuntState
from packhunt.readings import Pose
from packhunt.scenario.load import load
from packhunt_hardware.emulators import EMULATORS

pytestmark = pytest.mark.real_time

OTHERS = [{"name": f"wolf{n}"} for n in (2, 3, 4)]
PREY = {"name": "rabbit", "role": "prey"}
JOINTS = ["thigh_joint", "leg_joint", "foot_joint"]


class Feeder:
    """Keeps messages coming, best effort as sensors do."""

    def __init__(self, probe):
        self._probe, self.messages, self._publishers = probe, {}, {}
        probe.node.create_timer(0.02, self._send)

    def _send(self):
        from rclpy.qos import qos_profile_sensor_data as qos

        for topic, message in self.messages.items():
            message = message() if callable(message) else message
            if topic not in self._publishers:
                self._publishers[topic] = self._probe.node.create_publisher(
                    type(message), topic, qos
                )
            if hasattr(message, "header"):
                message.header.stamp.sec = int(time.time())
                message.header.stamp.nanosec = int(time.time() % 1 * 1e9)
            self._publishers[topic].publish(message)

    def as_station(self, path):
        """Its robots are on their way to a start far along x."""
        from std_msgs.msg import String

        self.operator, self.starts_m = Operator(load(path).fingerprint), ((7.0, 2.0),) * 5
        names = itertools.cycle(robot["name"] for robot in (*OTHERS, PREY))
        self.messages["/team"] = lambda: String(
            data=encode(Report(next(names), 0, "ready", Pose(1, 7, 0)))
        )
        self.messages["/hunt"] = lambda: String(
            data=encode(
                HuntState(0, 0, "placing", starts_m=self.starts_m, arming=self.operator.arming)
            )
        )


def reason_in(probe):
    from packhunt.ros.nodes.topics import NEEDS

    said = probe.listen(NEEDS.of("wolf1"))
    return lambda: said[-1].status[0].message if said else ""


def checkup(lab, probe, line):
    doctor = lab.start(f"doctor {line} --json")
    probe.wait_for(lambda: doctor.poll() is not None)
    figures = json.loads(doctor.stdout.read())
    assert doctor.returncode == (not figures["ok"])
    return [f"{f['subject']}: {f['found']}; {f['fix']}" for f in figures["findings"] if f["fix"]]


def test_a_robot_with_its_own_stack_is_driven_by_scenario_alone(lab, start):
    from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
    from nav_msgs.msg import Odometry
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from sensor_msgs.msg import BatteryState, Joy, LaserScan

    from packhunt.ros.nodes.topics import COMMAND, Topic

    wolf = {"name": "wolf1", "hardware": {"topics": {"cmd_vel": "base/cmd"}}}
    path = lab.write(
        robots=[wolf, *OTHERS, PREY],
        pose={"source": "amcl", "origin_m": [-1, -1]},
        safety={"odometry_timeout_s": 2, "command_timeout_s": 2, "scan_timeout_s": 2},
        gamepad={"deadman_button": 1},
    )
    probe = lab.probe()
    feeder, reason = Feeder(probe), reason_in(probe)
    commands = probe.listen(Topic("/wolf1/base/cmd", Twist))
    odometry, scan = Odometry(), LaserScan(range_max=100.0, angle_increment=math.tau / 260)
    scan.header.frame_id, scan.ranges = "base_scan", [math.nan, 0.0, 3.0, 3.0] * 65
    feeder.messages |= {
        "/wolf1/odom": lambda: (
            setattr(odometry.twist, "twist", (commands or [Twist()])[-1]) or odometry
        ),
        "/wolf1/lidar": scan,
        "/wolf1/battery_state": BatteryState(percentage=0.9),
        "/wolf1/base/cmd": Twist(),
        "/joy": Joy(buttons=[0, 0]),
    }
    # AMCL spoke once, before any of our nodes was there.
    pose = PoseWithCovarianceStamped()
    pose.header.frame_id, pose.pose.pose.position.x, pose.pose.pose.position.y = "map", 1.0, 1.0
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    probe.node.create_publisher(type(pose), "/wolf1/amcl_pose", latched).publish(pose)

    problems = "\n".join(checkup(lab, probe, f"{path} --robot wolf1"))
    assert "probe publishes on /wolf1/base/cmd too" in problems
    assert "reads 0.9, on a scale of 27.8 to 116.7" in problems
    assert "set `scan` to /wolf1/lidar" in problems
    assert "frame" not in problems

    del feeder.messages["/wolf1/base/cmd"]
    feeder.messages |= {"/wolf1/scan": scan, "/wolf1/battery_state": BatteryState(percentage=97.0)}
    feeder.as_station(path)
    robot = lab.start(f"robot {path} wolf1")
    probe.wait_for(lambda: "disarmed" in reason())
    probe.wait_for(lambda: feeder.operator.arm(0.5) or probe.spin(0.3) or "dead-man" in reason())
    assert {(c.linear.x, c.angular.z) for c in commands} == {(0, 0)}
    feeder.messages["/joy"] = Joy(buttons=[0, 1])
    probe.wait_for(lambda: commands[-1].linear.x > 0.1)
    assert max(command.linear.x for command in commands) <= 0.211 / 2

    # It stays armed with nothing to do, while a simulated wolf1 hunts in the same shell.
    feeder.starts_m = ()
    probe.wait_for(lambda: reason().startswith("waiting") and commands[-1].linear.x == 0)
    commands.clear()
    simulation = start("--speed 1")
    inside = lab.probe(simulation.domain_id)
    simulated = inside.listen(COMMAND.of("wolf1"))
    probe.wait_for(lambda: inside.spin(0.01) or sum(c.twist.linear.x != 0 for c in simulated) > 20)
    assert {(c.linear.x, c.angular.z) for c in commands} == {(0, 0)}
    simulation.process.terminate()

    feeder.starts_m = ((7.0, 2.0),) * 5
    probe.wait_for(lambda: feeder.operator.arm(0.5) or probe.spin(0.3) or commands[-1].linear.x > 0)
    for kind in ("supervisor", "predator"):
        os.kill(lab.nodes(robot)[f"{kind} wolf1"], signal.SIGSTOP)
    since = len(commands)
    probe.wait_for(lambda: len(commands) > since + 10)
    assert commands[-1] == Twist()  # From the watchdog, which found the type for itself.


def test_a_robot_stops_for_a_false_pose_or_a_failed_lidar_and_drives_on_after(lab):
    from geometry_msgs.msg import PoseStamped, TwistStamped
    from sensor_msgs.msg import BatteryState

    path, probe = lab.write(robots=[{"name": "wolf1"}, *OTHERS, PREY]), lab.probe()
    feeder, base = Feeder(probe), lab.base(probe, TwistStamped, "/wolf1", wall_m=3.0)
    pose, frozen = PoseStamped(), []
    pose.pose.position.y = 2.0

    def tracked():
        pose.pose.position.x = 1 + (frozen[0] if frozen else base.x_m)
        return pose

    def drives():
        probe.wait_for(lambda: base.speed_mps > 0.15)

    def stops(saying):
        probe.wait_for(lambda: base.speed_mps == 0 and saying in base.reason)

    feeder.messages["/wolf1/pose"] = tracked
    feeder.messages["/wolf1/battery_state"] = BatteryState(percentage=97.0)
    feeder.as_station(path)
    pose.pose.position.z = 2.0
    lab.start(f"robot {path} wolf1")
    stops("above the floor")
    pose.pose.position.z = 0.2
    probe.wait_for(lambda: feeder.operator.arm(1.0) or probe.spin(0.3) or base.speed_mps > 0.15)
    frozen.append(base.x_m)
    stops("stands still while its wheels turn")
    assert base.x_m - frozen.pop() < 0.4
    drives()
    pose.pose.orientation.z, pose.pose.orientation.w = 1.0, 0.0
    stops("jumped or flipped")
    pose.pose.orientation.z, pose.pose.orientation.w = 0.0, 1.0
    drives()
    base.spoil = lambda scan: setattr(scan, "ranges", [0.0] * 360)
    stops("sees nothing")
    base.spoil = None
    drives()


def test_a_create2_is_checked_driven_and_stopped_when_its_driver_is_killed(lab):
    from geometry_msgs.msg import PoseStamped

    from packhunt.ros.nodes.topics import ODOM

    with EMULATORS["create2"]() as create2:
        wiring = {"driver": "create2", "port": create2.port}
        path = lab.write(
            robots=[{"name": "wolf1", "type": "create2", "hardware": wiring}, *OTHERS, PREY],
            safety={"odometry_timeout_s": 2, "command_timeout_s": 2},
            pose={"noise_m": 0.02},
        )
        probe = lab.probe()
        feeder, reason, odometry = Feeder(probe), reason_in(probe), probe.listen(ODOM.of("wolf1"))

        def tracked():
            pose = PoseStamped()
            pose.pose.position.y = 2.0
            pose.pose.position.x = 1 + (odometry[-1].pose.pose.position.x if odometry else 0.0)
            return pose

        feeder.messages["/wolf1/pose"] = tracked
        assert not [p for p in checkup(lab, probe, f"{path} --robot wolf1") if "gap" not in p]
        feeder.as_station(path)
        robot = lab.start(f"robot {path} wolf1")
        probe.wait_for(lambda: "disarmed" in reason())
        assert create2.speeds_radps == (0, 0)
        probe.wait_for(
            lambda: feeder.operator.arm(0.3) or probe.spin(0.3) or all(create2.speeds_radps)
        )
        driver = lab.nodes(robot)["driver wolf1"]
        robot.send_signal(signal.SIGSTOP)  # Or it would start another, which would stop it too.
        os.kill(driver, signal.SIGKILL)
        probe.wait_for(lambda: create2.speeds_radps == (0, 0))
        robot.send_signal(signal.SIGCONT)
        probe.wait_for(lambda: all(create2.speeds_radps))


@pytest.fixture
def standing(lab):
    """What a hopper's own stack says of its trunk."""
    from nav_msgs.msg import Odometry
    from sensor_msgs.msg import Imu

    probe = lab.probe()
    feeder, odometry = Feeder(probe), Odometry()
    odometry.pose.pose.position.z = 1.25
    feeder.messages |= {"/hopper/odom": odometry, "/hopper/imu": Imu()}
    return probe, feeder


def hopper(lab, **wiring):
    keys = {"guard": {"timeout_periods": 50}, "hardware": {"computer": "station", **wiring}}
    return lab.write(kind="joints", name="hopper", policy="hopper", **keys)


def arm(lab, probe, line):
    asked = lab.start(line)
    probe.wait_for(lambda: asked.poll() is not None)
    return asked.returncode == 0


def test_efforts_reach_a_forward_command_controller_in_its_own_order(lab, standing):
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64MultiArray

    from packhunt.ros.nodes.topics import EFFORT, Topic

    (probe, feeder), order = standing, ["foot_joint", "thigh_joint", "leg_joint"]
    feeder.messages["/hopper/joint_states"] = JointState(
        name=JOINTS[::-1], position=[-0.1] * 3, velocity=[0.0] * 3
    )
    commands = probe.listen(Topic("/probe/commands", Float64MultiArray))
    named = probe.listen(EFFORT.of("hopper"))
    probe.node.declare_parameter("joints", JOINTS)
    path = hopper(lab, controller="/probe", controller_joints=order)
    assert any("in that order" in problem for problem in checkup(lab, probe, path))
    station = lab.start(f"run {path} --backend hardware")
    probe.wait_for(lambda: len(commands) > 50)
    assert not any(any(command.data) for command in commands)
    probe.wait_for(lambda: arm(lab, probe, "arm --speed 0.1"))
    probe.wait_for(lambda: all(commands[-1].data) and all(named[-1].effort))
    efforts_nm = dict(zip(named[-1].name, named[-1].effort, strict=True))
    assert list(commands[-1].data) == [efforts_nm[joint] for joint in order]
    assert max(map(abs, commands[-1].data)) <= 0.1 * 200
    station.send_signal(signal.SIGINT)
    probe.wait_for(lambda: station.poll() is not None)
    probe.spin(0.3)
    assert list(commands[-1].data) == [0, 0, 0]


def test_efforts_reach_dynamixels_only_while_armed(lab, standing):
    from packhunt.ros.nodes.topics import JOINTS as STATES

    probe, _ = standing
    states = probe.listen(STATES.of("hopper"))
    servos = [{"joint": joint, "id": n} for n, joint in enumerate(JOINTS, 1)]
    with EMULATORS["dynamixel"](ids=[1, 2, 3], baud=3_000_000) as bus:
        path = hopper(lab, driver="dynamixel", port=bus.port, baud=3_000_000, servos=servos)
        lab.start(f"run {path} --backend hardware")
        probe.wait_for(lambda: len(states) > 50)
        assert (states[-1].name, any(any(s.effort) for s in states)) == (JOINTS, False)
        probe.wait_for(lambda: arm(lab, probe, "arm"))
        probe.wait_for(lambda: any(any(s.effort) and any(s.velocity) for s in states))
        print(
            "{",
            [(list(s.position), list(s.effort)) for s in states[-1:]],
            sum(any(s.effort) for s in states),
            len(states),
        )
        assert arm(lab, probe, "disarm")
        probe.wait_for(lambda: not any(any(s.effort) for s in states[-20:]))


def test_anything_tracked_can_be_the_prey(lab):
    from geometry_msgs.msg import TransformStamped

    from packhunt.ros.nodes.topics import TRUTH

    ball = {**PREY, "presence": "tracked", "hardware": {"topics": {"pose": "/vicon/ball"}}}
    path = lab.write(robots=[{"name": "wolf1"}, *OTHERS, ball], pose={"origin_m": [-4, -4]})
    probe, seen = lab.probe(), TransformStamped()
    seen.transform.translation.x = 1.5
    Feeder(probe).messages["/vicon/ball"] = seen
    truths = probe.listen(TRUTH)
    lab.start(f"run {path} --backend hardware")
    probe.wait_for(lambda: truths and json.loads(truths[-1].data)["poses"][4][:2] == [5.5, 4])
