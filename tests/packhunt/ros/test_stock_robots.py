"""A Create 3 and a TurtleBot3 with an LDS-02, under their makers' stacks, by default settings."""

import json
import math
import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from packhunt.core import from_ros
from packhunt.description import robot_type

pytestmark = pytest.mark.real_time

stock = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("stock.py"))))
HUNT_S = float(os.environ.get("PACKHUNT_SOAK_S", "12"))


def findings(lab, probe, line):
    doctor = lab.start(f"doctor {line} --json")
    probe.wait_for(lambda: doctor.poll() is not None)
    return json.loads(doctor.stdout.read())["findings"]


def armed(lab, probe, path, pack):
    """Returns the pack's reports, as they come."""
    from packhunt.ros.nodes.topics import ARM, TEAM

    lab.start(f"run {path} --backend hardware --hunts 1000 --namespace {pack}")
    reports = []
    probe.node.create_subscription(
        TEAM.type, f"/{pack}/team", lambda m: reports.append(json.loads(m.data)), 100
    )
    arm = probe.node.create_publisher(ARM.type, f"/{pack}/arm", 1)

    def ready():
        return {r["name"] for r in reports[-6:] if r["state"] == "ready"} == {
            *stock.STARTS,
            "rabbit",
        }

    probe.wait_for(lambda: ready() or arm.publish(ARM.type(data=1.0)) or probe.spin(1))
    return reports


def test_doctor_finds_nothing_and_they_hunt_with_no_needless_stop(lab):
    from tf2_msgs.msg import TFMessage

    from packhunt.ros.nodes.topics import Topic

    probe, path = lab.probe(), stock.write_files(lab.folder, pose_topic="/tf")
    create, turtle = stock.Create3(probe, "one", True), stock.TurtleBot3(probe, "one", True)
    found = findings(lab, probe, f"{path} --namespace one")
    assert [one for one in found if one["fix"]] == []
    assert any("past its supervisor: bump, panic" in one["found"] for one in found)

    own_tf = probe.listen(Topic("/one/create/tf", TFMessage))
    reports = armed(lab, probe, path, "one")
    reports.clear()
    probe.spin(HUNT_S)
    assert {r["reason"] for r in reports if r["state"] != "ready" or r["intent"] != "hunt"} == set()
    assert min(create.driven_m, turtle.driven_m) > 0.04 * HUNT_S and turtle.refused == 0
    assert own_tf == [], "the tracker has linked it to the world already"


def test_doctor_finds_a_create3_that_will_not_reverse_and_a_lidar_that_is_turned(lab):
    probe, path = lab.probe(), stock.write_files(lab.folder)
    stock.Create3(probe, override="none")
    stock.TurtleBot3(probe, facing_rad=math.pi / 2)
    fixes = {one["subject"]: one["found"] for one in findings(lab, probe, path) if one["fix"]}
    assert set(fixes) == {"create3", "lidar"} and "facing 90 deg" in fixes["lidar"]


def test_an_emergency_stop_of_one_pack_leaves_the_other_going(lab):
    from tf2_msgs.msg import TFMessage

    from packhunt.ros.nodes.topics import ESTOP_ALL, Topic

    probe, path = lab.probe(), stock.write_files(lab.folder)
    # Two packs and their mocks share two cores, and this is not about their timing.
    slack = {f"{name}_timeout_s": 2 for name in ("command", "pose", "odometry", "scan", "peer")}
    Path(path).write_text(json.dumps(stock.scenario("pose") | {"safety": slack}))
    packs = {pack: (stock.Create3(probe, pack), stock.TurtleBot3(probe, pack)) for pack in "ab"}
    shared, own = (probe.listen(Topic(name, TFMessage)) for name in ("/tf", "/a/create/tf"))
    reports = {pack: armed(lab, probe, path, pack) for pack in packs}
    stop = probe.node.create_publisher(ESTOP_ALL.type, "/a/estop", 1)
    probe.wait_for(
        lambda: (
            stop.publish(ESTOP_ALL.type(data=True))
            or probe.spin(0.2)
            or all(report["emergency_stop"] for report in reports["a"][-9:])
        )
    )
    going_m = sum(robot.driven_m for robot in packs["b"])
    probe.wait_for(lambda: sum(robot.driven_m for robot in packs["b"]) > going_m + 0.5)
    assert not any(robot.wanted.any() for robot in packs["a"])
    assert not any(report["emergency_stop"] for report in reports["b"])
    children = [
        {link.child_frame_id for m in heard for link in m.transforms} for heard in (shared, own)
    ]
    assert {"a/turtle/odom", "b/turtle/odom"} <= children[0] and "odom" in children[1] - children[0]


def test_a_create3_is_seen_to_charge_by_its_current(ros):
    from sensor_msgs.msg import BatteryState

    states = [
        BatteryState(current=a, power_supply_status=s)
        for a, s in ((1.2, 0), (-0.4, 0), (0.0, 0), (1.2, 2))
    ]
    assert [from_ros.battery(state).charging for state in states] == [True, False, False, False]


def test_calibrate_recovers_what_was_planted_in_an_emulated_robot(lab):
    planted = {"top_speed_mps": 0.17, "response_s": 0.25, "acceleration_mps2": 0.3}
    planted |= {"wheel_radius_m": 0.0317, "track_m": 0.169}
    (lab.folder / "true.yaml").write_text(json.dumps({"description": "burger", "drive": planted}))
    wiring = {"driver": "opencr", "port": "/dev/ttyACM0"}
    wolf = {"name": "wolf", "start_m": [3, 3], "hardware": wiring}
    rest = [{"name": "b", "start_m": [7, 1]}, {"name": "c", "role": "prey", "start_m": [7, 7]}]
    told = lab.write(robots=[wolf, *rest], capture={"predators": 2})
    wolf |= {
        "type": "true.yaml",
        "hardware": wiring | {"marker_m": [-0.04, 0.05], "marker_deg": -6},
    }
    truth = {"robots": [wolf, *rest], "capture": {"predators": 2}, "pose": {"delay_s": 0.2}}
    (lab.folder / "truth.yaml").write_text(json.dumps(truth))
    out = lab.folder / "new" / "wolf.yaml"
    process = lab.start(
        f"calibrate {told} wolf --emulate {lab.folder}/truth.yaml --out {out} --json"
    )
    found = json.loads(process.communicate(timeout=200)[0])
    planted |= {"braking_mps2": 0.3, "tracker_delay_s": 0.2, "marker_deg": -6}
    assert {key: found[key] for key in planted} == pytest.approx(planted, rel=0.1)
    assert found["marker_m"] == pytest.approx([-0.04, 0.05], abs=0.003)
    body = robot_type(str(out))
    assert (body.wheel_radius_m, body.track_m) == pytest.approx((0.0317, 0.169), rel=0.012)
