"""`packhunt supervise` on the graph, with the test as the base and as whatever commands it."""

import os
import signal
import time

import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from packhunt.bags.analysis import analyse

pytestmark = pytest.mark.real_time


def going(kind, speed_mps):
    message = kind()
    getattr(message, "twist", message).linear.x = speed_mps
    return message


def test_a_base_stops_short_of_a_wall_backs_away_and_stops_when_anything_dies(lab, tmp_path):
    from geometry_msgs.msg import Twist, TwistStamped
    from rclpy.qos import qos_profile_sensor_data as qos
    from rclpy.serialization import serialize_message

    probe, logged = lab.probe(), []
    base, process = lab.base(probe, TwistStamped), lab.start("supervise --type burger")
    probe.wait_for(lambda: base.reason.startswith("idle"))
    for topic, (type_name, *_) in probe.node.get_topic_names_and_types():
        if topic in ("/odom", "/cmd_vel", "/needs"):
            kind = {"/odom": base._odom.msg_type, "/needs": type(base.needs[0])}.get(topic)

            def log(message, key=(topic, type_name)):
                logged.append((key, time.time_ns(), serialize_message(message)))

            probe.node.create_subscription(kind or TwistStamped, topic, log, qos)

    base.wanted = {"cmd_vel_wanted": going(Twist, 5.0)}
    probe.wait_for(lambda: base.x_m > 0.4 and base.speed_mps < 0.005)
    probe.spin(1.5)
    assert 0.02 < base.least_gap_m < 0.08
    assert base.reason == "following cmd_vel_wanted: held back by a lidar return"

    def backs_away():
        base.wanted, base.scanning, base.spoil = {"cmd_vel_wanted": going(Twist, -0.1)}, True, None
        probe.wait_for(lambda: base.speed_mps == -0.1)

    backs_away()
    base.wanted = {}
    probe.wait_for(lambda: base.speed_mps == 0 and "no command for over" in base.reason)
    backs_away()
    base.scanning = False
    probe.wait_for(lambda: base.speed_mps == 0 and "stopped: no scan" in base.reason)
    probe.spin(1.5)
    for spoil, said in (
        (lambda scan: setattr(scan, "ranges", [0.0] * 360), "sees nothing"),
        (
            lambda scan, kept=[]: setattr(scan, "ranges", (kept.append(scan) or kept[0]).ranges),
            "repeats",
        ),
    ):
        backs_away()
        base.spoil = spoil
        probe.wait_for(lambda said=said: base.speed_mps == 0 and said in base.reason)
    backs_away()
    process.send_signal(signal.SIGSTOP)  # Or it would start another.
    os.kill(lab.nodes(process)["supervisor"], signal.SIGKILL)
    probe.wait_for(lambda: base.speed_mps == 0)

    # As `ros2 bag record` would have it.
    with Writer(tmp_path / "bag", version=8) as bag:
        store = get_typestore(Stores.LATEST)
        ends = {k: bag.add_connection(*k, typestore=store) for k in {key for key, *_ in logged}}
        for key, time_ns, cdr in logged:
            bag.write(ends[key], time_ns, cdr)
    stops = analyse(tmp_path / "bag").summary.robots["robot"].stops
    reasons = {stop.reason for stop in stops if stop.cause == "overridden"}
    assert {"held back by a lidar return", "no scan for over 0.5 s"} <= reasons


def test_a_gamepad_overrides_navigation_and_a_low_battery_only_shows(lab, tmp_path):
    from geometry_msgs.msg import Twist, TwistStamped
    from sensor_msgs.msg import BatteryState
    from std_msgs.msg import Bool

    (config := tmp_path / "robot.yaml").write_text(
        "type: burger\nsources:\n"
        "  - {topic: cmd_vel_nav, priority: 10}\n  - {topic: cmd_vel_joy, priority: 100}\n"
    )
    probe = lab.probe()
    base = lab.base(probe, Twist, "/floor2/tb3", wall_m=3.0)
    process = lab.start(line := f"supervise {config} --namespace /floor2/tb3")
    base.wanted = {"cmd_vel_nav": going(TwistStamped, 0.05)}
    probe.wait_for(lambda: base.speed_mps == 0.05)
    base.wanted["cmd_vel_joy"] = going(Twist, -0.08)
    probe.wait_for(lambda: base.reason == "following cmd_vel_joy")
    speeds_mps = {probe.spin(0.02) or base.speed_mps for _ in range(50)}
    assert -0.08 in speeds_mps and 0.05 not in speeds_mps
    del base.wanted["cmd_vel_joy"]
    base.wanted["battery_state"] = BatteryState(percentage=32.0)  # 11.1 V.
    probe.wait_for(lambda: base.reason == "following cmd_vel_nav: the battery is low")
    probe.wait_for(lambda: base.speed_mps == 0.05)

    second = probe.node.create_publisher(TwistStamped, "/floor2/tb3/cmd_vel_nav", 1)
    probe.wait_for(lambda: "both publish on /floor2/tb3/cmd_vel_nav" in base.reason)
    probe.node.destroy_publisher(second)
    base.wanted["cmd_vel"] = going(Twist, 0.01)
    probe.wait_for(lambda: "probe publishes on /floor2/tb3/cmd_vel, past" in base.reason)
    del base.wanted["cmd_vel"]

    # Nobody arms it, so only the latch keeps it from driving off when it is started again.
    base.wanted["estop"] = Bool(data=True)
    probe.wait_for(lambda: "emergency stop" in base.reason)
    del base.wanted["estop"]
    process.terminate()
    process.wait()
    probe.spin(0.3)
    base.needs.clear()
    lab.start(line)
    probe.wait_for(lambda: base.needs)
    assert "emergency stop" in base.reason
