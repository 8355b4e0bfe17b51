"""The ROS that people expect: /tf, descriptions, diagnostics, parameters and namespaces."""

import json
import math
from collections import defaultdict
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from packhunt.core.errors import InputError
from packhunt.ros.graph.checks import check_parameters
from packhunt.ros.graph.isolation import Domain, Lab, check_ros


def matrix(transform):
    at, q = transform.translation, transform.rotation
    turn = np.cross(np.eye(3), [q.x, q.y, q.z])
    rotation = np.eye(3) + 2 * q.w * turn + 2 * turn @ turn
    return np.vstack([np.column_stack([rotation, [at.x, at.y, at.z]]), [0, 0, 0, 1]])


def latched(probe, kind, topic):
    from rclpy.qos import DurabilityPolicy, QoSProfile

    qos = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    probe.node.create_subscription(kind, topic, probe.heard[topic].append, qos)
    return probe.heard[topic]


def set_parameter(probe, node, name, value):
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    client = probe.node.create_client(SetParameters, f"{node}/set_parameters")
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    probe.wait_for(client.service_is_ready)
    asked = []  # A service may answer before it has found who asked.
    probe.wait_for(
        lambda: asked.append(client.call_async(request)) or probe.spin(0.5) or asked[-1].done()
    )
    return asked[-1].result().results[0]


def test_tf_leads_from_the_map_to_each_laser_of_a_pack_in_a_namespace(start, probe_in, tmp_path):
    from std_msgs.msg import String
    from tf2_msgs.msg import TFMessage

    from packhunt.bags.analysis import analyse
    from packhunt.ros.nodes.topics import COMMAND, DIAGNOSTICS, JOINTS, TRUTH, Topic

    robots = [{"name": "a"}, {"name": "b", "type": "andino"}, {"name": "c", "role": "prey"}]
    scenario = {"robots": robots, "arena": {"map": "house"}, "pose": {"source": "lidar"}}
    (tmp_path / "s.yaml").write_text(json.dumps(scenario | {"time_limit_s": 20}))
    (tmp_path / "p.yaml").write_text("/**/a/supervisor: {ros__parameters: {max_speed_mps: 0.15}}")
    graph = start("s.yaml --namespace lab/one --speed 2 --record bag --params-file p.yaml")
    probe = probe_in(graph.domain_id)
    moving, fixed = probe.listen(Topic("/tf", TFMessage)), latched(probe, TFMessage, "/tf_static")
    truths = probe.listen(TRUTH._replace(name="/lab/one/truth"))
    said, joints = probe.listen(DIAGNOSTICS), probe.listen(JOINTS.of("lab/one/a"))
    description = latched(probe, String, "/lab/one/a/robot_description")
    commands = probe.listen(COMMAND.of("lab/one/a"))
    probe.wait_for(lambda: sum(abs(c.twist.linear.x) > 0.1 for c in commands) > 80)
    assert max(abs(c.twist.linear.x) for c in commands) == pytest.approx(0.15)

    def stamp_s(transform):
        return round(transform.header.stamp.sec + transform.header.stamp.nanosec / 1e9, 3)

    def heard_whole():
        """The truths for whose tick the probe, which may lag, has every robot's /tf."""
        above, below = defaultdict(set), defaultdict(set)
        for one in (one for m in moving for one in m.transforms):
            above[one.child_frame_id].add(stamp_s(one))
            below[one.header.frame_id].add(stamp_s(one))

        def is_whole(time_s, odom):
            corrected = any(0 <= time_s - then_s < 0.6 for then_s in above[odom])
            return corrected and time_s in below[odom]

        found = [json.loads(message.data) for message in truths[40:]]
        odoms = [f"lab/one/{name}/odom" for name in "abc"]
        return [t for t in found if all(is_whole(round(t["time_s"], 3), odom) for odom in odoms)]

    def at(time_s, frame):
        links = {one.child_frame_id: one for m in fixed for one in m.transforms}
        for one in (one for m in moving for one in m.transforms):
            if stamp_s(one) <= time_s + 1e-3:
                links[one.child_frame_id] = one
        found = np.eye(4)
        while frame != "map":
            found, frame = matrix(links[frame].transform) @ found, links[frame].header.frame_id
        return found

    # Where ROBOTIS and Ekumen put their lidars: ahead of the axle, up, and turned.
    mounts = {"a": (-0.032, 0.182, 0), "b": (0, 0.145, math.pi), "c": (-0.032, 0.182, 0)}
    probe.wait_for(lambda: probe.spin(0.1) or len(heard_whole()) >= 50)
    for truth in heard_whole()[10:50:10]:
        for (name, (ahead_m, up_m, turn_rad)), pose in zip(
            mounts.items(), truth["poses"], strict=True
        ):
            laser, (x_m, y_m, yaw_rad) = at(truth["time_s"], f"lab/one/{name}/base_scan"), pose
            true_m = x_m + ahead_m * math.cos(yaw_rad), y_m + ahead_m * math.sin(yaw_rad), up_m
            assert laser[:3, 3] == pytest.approx(true_m, abs=0.04)
            facing = math.cos(yaw_rad + turn_rad), math.sin(yaw_rad + turn_rad)
            assert laser[:2, 0] == pytest.approx(facing, abs=0.05)
    for link in (
        *(e.get("name") for e in fromstring(description[0].data).findall("link")),
        "base_footprint",
    ):
        assert at(math.inf, f"lab/one/a/{link}")[2, 3] >= -1e-9
    assert joints[-1].name == ["wheel_left_joint", "wheel_right_joint"] and any(joints[-1].position)
    assert {m.status[0].name for m in said} == {f"lab/one/{name}: needs" for name in "abc"}

    refused = set_parameter(probe, "/lab/one/a/supervisor", "clearance_m", 0.01)
    assert not refused.successful and "from 0.04" in refused.reason
    assert set_parameter(probe, "/lab/one/a/supervisor", "max_speed_mps", 0).successful
    probe.wait_for(lambda: not any(c.twist.linear.x for c in commands[-10:]))
    outside = {
        name for name, _ in probe.node.get_topic_names_and_types() if "/lab/one/" not in name
    }
    assert outside <= {
        "/clock",
        "/tf",
        "/tf_static",
        "/diagnostics",
        "/rosout",
        "/parameter_events",
    }
    assert graph.finish()[0] == 0
    assert set(analyse(tmp_path / "bag").summary.robots) == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("/**: {ros__parameters: {max_speed: 0.1}}", "did you mean 'max_speed_mps'"),
        ("max_speed_mps: 0.1", "sets nothing"),
        ("/wolf1/supervisor: {ros__parameters: {clearance_m: 1}}", "write /red/wolf1/supervisor"),
        ("/**: {superviser: {ros__parameters: {clearance_m: 1}}}", "superviser is no supervisor"),
        # ROS lets a heading come twice, and ROBOTIS's own files have it so.
        ("/**: {ros__parameters: {fast: 1}}\n/**: {ros__parameters: {clearance_m: 1}}", "fast: un"),
    ],
)
def test_a_parameter_that_would_be_ignored_is_refused(tmp_path, text, why):
    (path := tmp_path / "p.yaml").write_text(text)
    with pytest.raises(InputError, match=why):
        check_parameters(path, ["red/wolf1"])


def test_other_middlewares_and_distributions(monkeypatch, ros):
    monkeypatch.setenv("CYCLONEDDS_URI", "file:///lab.xml")
    assert Lab().environment["CYCLONEDDS_URI"].endswith("</CycloneDDS>,file:///lab.xml")
    found = fromstring(Domain().environment["CYCLONEDDS_URI"])
    assert int(found.findtext("Domain/Discovery/MaxAutoParticipantIndex")) > 32
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    with pytest.raises(InputError, match="cannot keep a simulation on this host"):
        Domain()
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setattr(np, "__version__", "2.1.0")
    with pytest.raises(InputError, match="numpy<2"):
        check_ros()
