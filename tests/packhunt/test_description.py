"""Robot types from descriptions as people write them."""

import math

import pytest
from rosbags.highlevel import AnyReader

from packhunt.core.errors import InputError
from packhunt.description import ROBOT_TYPES, robot_type
from packhunt.readings import STOP, Twist
from packhunt.scenario.load import load
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.loop import Loop
from packhunt.sim.world import World

# Its root is on the floor and off the axle, its wheels' frames are turned, and it has a swivel.
MINE = """<robot name="mine" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <packhunt><drive top_speed_mps="0.3"/><lidar link="laser"/></packhunt>
  <link name="base_footprint"/>
  <xacro:macro name="part" params="name parent type xyz rpy axis *shape">
    <link name="${name}">
      <visual><geometry><mesh filename="package://mine/${name}.stl"/></geometry></visual>
      <collision><geometry><xacro:insert_block name="shape"/></geometry></collision>
    </link>
    <joint name="${name}_joint" type="${type}">
      <parent link="${parent}"/><child link="${name}"/>
      <origin xyz="${xyz}" rpy="${rpy}"/><axis xyz="${axis}"/>
    </joint>
  </xacro:macro>
  <xacro:part name="body" parent="base_footprint" type="fixed" xyz="0 0 0.08" rpy="0 0 0"
    axis="0 0 1"><box size="0.2 0.16 0.06"/></xacro:part>
  <xacro:part name="r" parent="body" type="continuous" xyz="0.02 -0.1 -0.03" rpy="${pi/2} 0 0"
    axis="0 0 -1"><cylinder radius="0.05" length="0.02"/></xacro:part>
  <xacro:part name="l" parent="body" type="continuous" xyz="0.02 0.1 -0.03" rpy="${-pi/2} 0 0"
    axis="0 0 1"><cylinder radius="0.05" length="0.02"/></xacro:part>
  <xacro:part name="swivel" parent="body" type="continuous" xyz="-0.07 0 -0.04" rpy="0 0 0"
    axis="0 0 1"><sphere radius="0.01"/></xacro:part>
  <xacro:part name="roller" parent="swivel" type="continuous" xyz="0 0 -0.02" rpy="0 0 0"
    axis="0 1 0"><sphere radius="0.02"/></xacro:part>
  <xacro:part name="laser" parent="body" type="fixed" xyz="0 0 0.06" rpy="${pi} 0 ${pi/2}"
    axis="0 0 1"><cylinder radius="0.03" length="0.04"/></xacro:part>
</robot>"""


def team_of(folder, description):
    (folder / "mine.xacro").write_text(description)
    wolves = ", ".join(f"{{name: wolf{n}, type: mine.xacro}}" for n in range(4))
    (path := folder / "team.yaml").write_text(f"robots: [{wolves}, {{name: r, role: prey}}]")
    return load(path)


def test_a_users_own_description_gives_a_type_that_hunts(tmp_path):
    scenario = team_of(tmp_path, MINE)
    body = scenario.robots[0].body
    assert body.wheel_joints == ("l_joint", "r_joint")
    assert (body.wheel_radius_m, body.track_m, body.top_speed_mps) == pytest.approx(
        (0.05, 0.2, 0.3)
    )
    assert body.radius_m == pytest.approx(math.hypot(0.12, 0.08))  # The body's rear corner.
    assert body.lidar.offset_m == pytest.approx((-0.02, 0, 0.09))
    (result,) = Loop(scenario).results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)


def test_an_upside_down_lidar_puts_a_post_where_it_is(tmp_path):
    post = {"obstacles": [{"at_m": (4.5, 4.3), "radius_m": 0.05}]}
    keys = team_of(tmp_path, MINE).model_dump() | {"arena": post}
    keys["robots"][0] |= {"start_m": (4, 4), "heading_deg": 0}
    keys["robots"][-1]["start_m"] = (1.5, 1.5)
    loop = Loop(PursuitScenario.model_validate(keys))
    loop.tick()
    seen_m = loop.robots[0].supervisor.senses.returns.value[:, :2]
    assert seen_m.mean(axis=0) == pytest.approx((0.5, 0.3), abs=0.05)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('<drive top_speed_mps="0.3"/>', "", "drive: {top_speed_mps: ...}"),
        ('link="laser"/></pack', 'link="lazer"/></pack', "no link 'lazer'"),
        ("top_speed_mps=", "top_speed=", "drive top_speed"),
        ('mps="0.3"', 'mps="nan"', "top_speed_mps"),
        ('<box size="0.2 0.16 0.06"/>', '<mesh filename="a.stl"/>', "outline: {radius_m"),
        ('size="0.2 0.16 0.06"', 'size="0,2 0,16 0,06"', "write 3 numbers"),
        ('"r" parent="body" type="continuous"', '"r" parent="body" type="fixed"', "left: JOINT"),
        ('xyz="0.02 0.1 -0.03"', 'xyz="0.09 0.1 -0.03"', "share an axle"),
        ('"roller" parent="swivel"', '"roller" parent="swivvel"', "'roller'"),
        ("${pi} 0", "${pie} 0", "pie"),
        ("</robot>", "", "mine.xacro"),
    ],
)
def test_a_description_that_lacks_something_says_what_to_add(tmp_path, old, new, words):
    with pytest.raises(InputError, match=r"robots\[0\]\.type") as caught:
        team_of(tmp_path, MINE.replace(old, new))
    assert words in str(caught.value)


def test_robotis_own_description_agrees_with_our_burger(tmp_path, request):
    if not (path := request.config.rootpath.parent / "shared/bags/turtlebot3-real").is_dir():
        pytest.skip(f"the public recordings are not in {path.parent}")
    with AnyReader([path]) as bag:
        wanted = [c for c in bag.connections if c.topic == "/robot_description"]
        ((connection, _, data),) = bag.messages(wanted)
        urdf = bag.deserialize(data, connection.msgtype).data
    added = '<packhunt><drive top_speed_mps="0.21"/><lidar link="base_scan"/></packhunt></robot>'
    theirs = team_of(tmp_path, urdf.replace("</robot>", added)).robots[0].body
    ours = robot_type("burger")
    for key in ("wheel_radius_m", "track_m", "radius_m"):
        assert getattr(theirs, key) == pytest.approx(getattr(ours, key), abs=0.001)
    assert theirs.lidar.offset_m == pytest.approx(ours.lidar.offset_m, abs=0.001)
    assert theirs.mass.kg == pytest.approx(ours.mass.kg, abs=0.01)


@pytest.mark.parametrize("name", ["burger", "waffle", "create2", "create3", "andino"])
@pytest.mark.parametrize("way", [1, -1])
def test_each_shipped_type_reaches_its_speed_and_brakes_as_the_filter_assumes(name, way):
    assert name in ROBOT_TYPES
    robots = [{"name": "wolf", "type": name, "start_m": (2, 2), "heading_deg": 0}]
    world = World(PursuitScenario(robots=[*robots, {"name": "r", "role": "prey"}]), seed=0)
    body, places_m = robot_type(name), []
    for twist in (Twist(way * 9, 0), Twist(way * 9, 0), STOP):
        world.command(0, twist)
        world.step(200)
        places_m.append(way * world.poses[0].x_m)
    top_mps = body.top_speed_mps
    assert places_m[1] - places_m[0] == pytest.approx(top_mps, rel=0.02)
    # The filter also allows 0.25 s for reacting, of which half may go to the base's own lag.
    assert places_m[2] - places_m[1] < top_mps**2 / (2 * body.braking_mps2) + 0.125 * top_mps
