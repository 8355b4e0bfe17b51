"""Descriptions as makers publish them: small ones of our own, with the same traits."""

import json
import math

import numpy as np
import pytest
import trimesh
from typer.testing import CliRunner

from packhunt.cli import app
from packhunt.description import robot_type
from packhunt.needs.supervisor import Supervisor
from packhunt.readings import ORIGIN, STOP, Odometry, Scan, Twist, wrap
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.scenario.supervision import load_supervision
from packhunt.sim.loop import Loop
from packhunt.sim.world import World

XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
BOX = '<box size="0.36 0.2 0.08"/>'
FOUR = [(x_m, y_m) for x_m in (0.12, -0.12) for y_m in (0.14, -0.14)]
CONTROLLER = """
/**:
  base:
    ros__parameters:
      left_wheel_names: [w0]
      right_wheel_names: [w1]
      wheel_separation: 0.28
      linear.x.max_velocity: 0.5
      linear: {x: {min_velocity: -0.4, max_acceleration: 0.8}}
      angular.z.has_velocity_limits: false
      angular.z.max_velocity: 0.1
"""


def part(name, parent, xyz, shape="", kind="fixed", axis="0 1 0", kg=0):
    collision = f'<collision><origin rpy="{math.pi / 2 * (kind == "continuous")} 0 0"/>'
    collision = f"{collision}<geometry>{shape}</geometry></collision>" * bool(shape)
    inertial = f'<inertial><mass value="{kg}"/><inertia ixx=".1" iyy=".1" izz=".1"/></inertial>'
    return (
        f'<link name="{name}">{collision}{inertial * bool(kg)}</link>'
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{name}"/>'
        f'<origin xyz="{xyz}"/><axis xyz="{axis}"/></joint>'
    )


def base(wheels_m=((0, 0.14), (0, -0.14)), shape=BOX, more="", parent="base_link"):
    tyre = '<cylinder radius="0.05" length="0.03"/>'
    wheels = [
        part(f"w{n}", parent, f"{x_m} {y_m} 0", tyre, "continuous")
        for n, (x_m, y_m) in enumerate(wheels_m)
    ]
    body = part("body", "base_link", "0 0 0.03", shape, kg=6)
    return f'<link name="base_link"/>{body}{"".join(wheels)}{more}'


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(path)


def typed(folder, body, **keys):
    keys = {"description": "r.urdf", "drive": {"top_speed_mps": 0.4} | keys.pop("drive", {})} | keys
    return write(folder, {"r.urdf": XACRO.format(body), "r.yaml": json.dumps(keys)})


def package(name):
    return f"<package><name>{name}</name></package>"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Two packages whose folders have other names. One installs a folder from deeper down."""
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    drum = trimesh.creation.cylinder(radius=200, height=60, sections=64).export(file_type="stl")
    mesh = '<mesh filename="package://parts/meshes/drum.stl" scale=".001 .001 .001"/>'
    sensor = """<gazebo reference="eye"><sensor type="gpu_ray"><update_rate>10</update_rate><ray>
        <scan><horizontal><samples>500</samples><min_angle>-3.14</min_angle>
        <max_angle>3.14</max_angle></horizontal></scan><range><min>0.2</min><max>8</max></range>
        </ray></sensor></gazebo>"""
    more = part("eye", "body", "0 0 $(arg mast)") + sensor
    top = '<xacro:arg name="mast" default="0.1"/><xacro:include filename="$(find bot)/urdf/core"/>'
    return write(
        tmp_path / "clone",
        {
            "README.md": "",
            "common/package.xml": package("parts"),
            "common/meshes/drum.stl": drum,
            "common/config/controllers.yaml": CONTROLLER,
            "one/package.xml": package("bot"),
            "one/description/urdf/core": XACRO.format(base(shape=mesh, more=more)),
            "one/description/bot.xacro": XACRO.format(top),
        },
    )


def test_a_plain_clone_loads_with_nothing_beside_it(clone):
    body = robot_type(clone)
    assert body.radius_m == pytest.approx(0.2, abs=0.003)
    assert (body.top_speed_mps, body.braking_mps2, body.turn_limit_radps) == (0.4, 0.8, math.inf)
    lidar = body.lidar
    assert (lidar.link, lidar.beams, lidar.rate_hz, lidar.min_m) == ("eye", 500, 10, 0.2)
    assert "package://" not in body.frames.urdf and "/common/meshes/drum.stl" in body.frames.urdf


def test_a_type_file_comes_first_and_gives_arguments(clone, tmp_path):
    keys = {"description": clone, "args": {"mast": 0.3}, "drive": {"top_speed_mps": 0.25}}
    body = robot_type(write(tmp_path, {"mine.yaml": json.dumps(keys | {"controllers": "none"})}))
    assert (body.top_speed_mps, body.lidar.offset_m[2]) == pytest.approx((0.25, 0.33))
    assert body.ramps[0] == math.inf


def test_describe_sorts_what_it_knows_and_draws_it(clone, tmp_path):
    picture = tmp_path / "bot.png"
    result = CliRunner().invoke(app, ["describe", clone, "--picture", str(picture), "--json"])
    facts = {k: {f["key"]: f["source"] for f in v} for k, v in json.loads(result.stdout).items()}
    assert (result.exit_code, facts["missing"]) == (0, {}) and picture.stat().st_size > 10_000
    assert facts["read"]["drive.top_speed_mps"] == "controllers.yaml"
    assert "drive.response_s" in facts["assumed"]
    bare = write(tmp_path, {"bare.urdf": XACRO.format(base(FOUR))})
    result = CliRunner().invoke(app, ["describe", bare, "--json"])
    missing = [fact["key"] for fact in json.loads(result.stdout)["missing"]]
    assert (result.exit_code, missing) == (1, ["drive.kind", "drive.top_speed_mps"])


def test_a_collada_mesh_is_read_in_its_own_unit(tmp_path):
    text = trimesh.creation.box((40, 30, 5)).export(file_type="dae")
    write(tmp_path, {"a.dae": text.replace(b"<asset>", b'<asset><unit name="cm" meter="0.01"/>')})
    body = robot_type(typed(tmp_path, base(shape='<mesh filename="a.dae"/>')))
    assert body.radius_m == pytest.approx(0.25)


STEERED = part("pivot", "base_link", "0.2 0 0", kind="revolute", axis="0 0 1")
STEERED += part("front", "pivot", "0 0 0", '<sphere radius="0.05"/>', "continuous")
KIWI = "".join(
    part(
        f"o{n}",
        "base_link",
        f"{math.cos(n * 2.1) / 8} {math.sin(n * 2.1) / 8} 0",
        "",
        "continuous",
        f"{math.cos(n * 2.1)} {math.sin(n * 2.1)} 0",
    )
    for n in range(3)
)


@pytest.mark.parametrize(
    ("body", "keys", "why"),
    [
        (base(more=STEERED), {}, r"tricycle \(pivot steers\)"),
        (base(more=STEERED + STEERED.replace("pivot", "p2").replace("front", "f2")), {}, "Ackerm"),
        (base((), more=KIWI), {}, "omni"),
        (base(), {"drive": {"kind": "Ackermann"}}, "Ackermann, which packhunt cannot model"),
        (base(FOUR), {}, "may be plain or mecanum"),
        (base(FOUR), {"drive": {"left": "w0", "right": "w1"}}, "may be plain or mecanum"),
        (base(FOUR), {"drive": {"kind": "differential"}}, "cannot have 4 wheels"),
        (base(), {"drive": {"left": "w1", "right": "w0"}}, r"left must name the wheel at \+y"),
        ('<xacro:include filename="$(find gone)/a"/>', {}, "needs the package 'gone'"),
        (base(more=part("a", "body", "0 0 $(arg z)")), {}, "needs the argument 'z'"),
        (base(shape='<mesh filename="r.urdf"/>'), {}, "mesh of 'body' cannot be read"),
        (base(more=part("laser_a", "body", "0 0 1") + part("laser_b", "body", "0 0 2")), {}, "all"),
        (base(), {"drive": {"top_sped_mps": 1}}, "did you mean 'top_speed_mps'"),
        (base(), {"controllers": "r.yaml"}, "no drive controller"),
        (base(), {"description": "gone.urdf"}, "gone.urdf"),
    ],
    ids=range(15),
)
def test_what_cannot_be_modelled_or_known_is_refused_by_name(tmp_path, body, keys, why):
    with pytest.raises(ValueError, match=why):
        robot_type(typed(tmp_path, body, **keys))


def test_wheels_on_a_suspension_are_wheels(tmp_path):
    drop = part("drop", "base_link", "0 0 0", kind="prismatic", axis="0 0 1")
    assert robot_type(typed(tmp_path, base(more=drop, parent="drop"))).wheel_joints == ("w0", "w1")


def test_a_head_that_pans_and_tilts_is_no_steered_wheel(tmp_path):
    head = part("pan", "base_link", "0 0 0.4", kind="revolute", axis="0 0 1")
    head += part("tilt", "pan", "0 0 0.05", '<sphere radius="0.03"/>', "continuous")
    assert robot_type(typed(tmp_path, base(more=head))).wheel_joints == ("w0", "w1")


def world_of(name):
    robots = [{"name": "a", "type": name, "start_m": (3, 3), "heading_deg": 0}]
    return World(PursuitScenario(robots=[*robots, {"name": "r", "role": "prey"}]), 0)


def motion(world):
    world.step(300)
    before = world.places[0].copy()
    world.step(40)
    x_m, y_m, turn_rad = world.places[0] - before
    return x_m / 0.2, y_m / 0.2, wrap(turn_rad) / 0.2


# A mecanum base turns by (half its length + half its width); one that skids as if wider still.
@pytest.mark.parametrize(("kind", "track_m"), [("mecanum", 0.52), ("skid", 0.486)])
def test_four_wheels_turn_as_their_kind_does_and_hunt(tmp_path, kind, track_m):
    name = typed(tmp_path, base(FOUR), drive={"kind": kind})
    assert robot_type(name).track_m == pytest.approx(track_m, abs=0.001)
    (world := world_of(name)).drive(0, (-4.0, 4.0))
    assert motion(world)[2] == pytest.approx(2 * 4 * 0.05 / track_m, rel=0.15)
    robots = [{"name": f"w{n}", "type": name} for n in range(4)] + [{"name": "r", "role": "prey"}]
    (result,) = Loop(PursuitScenario(robots=robots, arena={"cell_m": 0.6})).results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)


def test_mecanum_wheels_that_turn_against_their_neighbours_go_sideways(tmp_path):
    world = world_of(typed(tmp_path, base(FOUR), drive={"kind": "mecanum"}))
    world._power = lambda _: None
    world.data.ctrl[:4] = -4, 4, 4, -4
    assert motion(world) == pytest.approx((0, 0.2, 0), abs=0.01)


def test_a_controllers_ramp_holds_in_simulation(clone):
    (world := world_of(clone)).command(0, Twist(0.4, 0))
    speeds_mps = [world.step() or 0.05 * world.wheels[0, 2] for _ in range(30)]
    assert np.diff(speeds_mps).max() / 0.05 == pytest.approx(0.8, rel=0.1)


def answer(name, ranges_m, wanted, left_mps=0.0, first_rad=0.0):
    supervisor = Supervisor(load_supervision(None, name, "").fleet("r"), "r")
    supervisor.inputs["odom"](Odometry(ORIGIN, STOP), 0.0)
    scan = Scan(np.array(ranges_m, np.float32), first_rad, math.radians(1), 0.1, 8.0)
    supervisor.inputs["scan"](scan, 0.0)
    supervisor.inputs["watchdog"](True, 0.0)
    supervisor.tick(0.0)
    return *supervisor.on_wanted(wanted, 0.0, left_mps), supervisor.left_mps


def test_a_sideways_command_is_filtered_along_its_own_way(tmp_path):
    body = base(FOUR, more=part("laser", "body", "0 0 0.1"))
    name = typed(tmp_path, body, drive={"kind": "mecanum"})
    post_on_the_left = [3.0] * 85 + [0.24] * 10 + [3.0] * 265
    assert answer(name, post_on_the_left, STOP, 0.3) == (0, 0, 0)
    assert answer(name, post_on_the_left, STOP, -0.3) == pytest.approx((0, 0, -0.3))
    ahead_mps, _, left_mps = answer(name, [3.0] * 360, Twist(-0.4, 0), 0.4)
    assert (ahead_mps, left_mps) == pytest.approx((-0.2, 0.2))
    assert answer("burger", [3.0] * 360, Twist(0.1, 0), 0.3) == (0.1, 0, 0)


def test_a_robot_alone_does_not_drive_where_its_lidar_cannot_look():
    ahead, back = (answer("burger", [3.0] * 180, Twist(v, 0), 0, -math.pi / 2) for v in (0.1, -0.1))
    assert (ahead[0], back[0]) == (0.1, 0)


def test_an_lds_02_is_simulated_as_its_driver_reports(tmp_path):
    name = write(tmp_path, {"b.yaml": "description: burger\nlidar: {model: LDS-02}"})
    robots = [{"name": f"w{n}", "type": name} for n in range(4)] + [{"name": "r", "role": "prey"}]
    loop, scans = Loop(PursuitScenario(robots=robots)), []
    take = loop.robots[0]._inputs["scan"]
    loop.robots[0]._inputs["scan"] = lambda scan, now_s: scans.append(scan) or take(scan, now_s)
    (result,) = loop.results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)
    assert {len(scan.ranges_m) for scan in scans} == set(range(258, 263))
    assert {(scan.min_m, scan.max_m) for scan in scans} == {(0, 100)}
    assert not any(np.isinf(scan.ranges_m).any() for scan in scans)
