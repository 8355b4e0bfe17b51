import math
from pathlib import Path
from xml.etree import ElementTree

import gymnasium
import mujoco
import numpy as np
import pytest

from bsac_pkg import Policy
from packhunt.description.legged import legged_description
from packhunt.sim.anatomy import Anatomy
from packhunt.sim.legged import legged_model, on_floor
from packhunt.sim.motors import Motors

ASSETS = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
QUAD = ElementTree.tostring(legged_description("quad").urdf, "unicode")
FOOT = '<sphere radius="0.012" />'
FREE_RADPS = 46 * math.tau / 60
TETRAHEDRON = (
    "v 0 0 -.012\nv .01 0 0\nv 0 .01 0\nv -.01 -.01 0\nf 1 3 2\nf 1 4 3\nf 1 2 4\nf 2 3 4\n"
)


def edited_quad(folder, old, new):
    assert old in QUAD
    (folder / "robot.urdf").write_text(QUAD.replace(old, new))
    return str(folder / "robot.urdf")


@pytest.mark.parametrize(
    ("wanted_nm", "speed_share", "given_nm"),
    [
        (1, 0, 1),
        (9, 0, 4.1),
        (1, 0.5, 1),
        (4, 0.5, 2.05),
        (4, 1, 0),
        (-3, 1, -3),
        (-4, -0.75, -1.025),
    ],
)
def test_motors_keep_to_the_data_sheets_torque_speed_line(wanted_nm, speed_share, given_nm):
    robot = legged_model("quad")
    model = on_floor(robot)
    data = mujoco.MjData(model)
    data.ctrl[:], data.qvel[6:] = wanted_nm, speed_share * FREE_RADPS
    mujoco.mj_forward(model, data)
    viscous_nm = legged_description("quad").servos.damping_nms_per_rad * data.qvel[6:]
    assert (data.qfrc_actuator + data.qfrc_passive)[6:] + viscous_nm == pytest.approx(given_nm)
    joints = Policy.load("quad").interface.joints
    assert Motors(model, data, joints).torques_nm == pytest.approx(given_nm)


def test_robots_in_one_world_hit_each_other_but_not_themselves():
    world = mujoco.MjSpec()
    for name in ("a/", "b/"):
        world.attach(legged_model("quad").spec, prefix=name, frame=world.worldbody.add_frame())
    model = world.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    owners = model.body_rootid[model.geom_bodyid[data.contact.geom]]
    assert len(owners) and (owners[:, 0] != owners[:, 1]).all()
    assert model.actuator("b/rear_left_knee").trnid[0] == model.joint("b/rear_left_knee").id


def test_the_quad_trots_and_its_hips_choose_before_its_knees():
    anatomy = Anatomy(legged_model("quad"))
    diagonals = np.sign(anatomy.feet_m[:, 0] * anatomy.feet_m[:, 1])
    assert abs(anatomy.beats @ diagonals) == 4
    nodes = anatomy.network().nodes
    assert len(nodes) == 8
    for leg in ("front_left", "front_right", "rear_left", "rear_right"):
        hip, knee = nodes[f"{leg}_hip"], nodes[f"{leg}_knee"]
        assert (hip.joints, hip.parents) == ((f"{leg}_hip_roll", f"{leg}_hip_pitch"), ())
        assert (knee.joints, knee.parents) == ((f"{leg}_knee",), (f"{leg}_hip",))


def test_a_lopsided_robot_has_no_mirror_image(tmp_path):
    path = edited_quad(tmp_path, 'xyz="0.0425 0 -0.0375"', 'xyz="0.0425 0.05 -0.0375"')
    assert Anatomy(legged_model(path)).twins() is None


def test_an_mjcf_keeps_its_torque_limits_and_gets_a_network():
    robot = legged_model(str(ASSETS / "humanoid.xml"))
    # A gear of 200 and a control range of 0.4.
    assert robot.stall_nm[robot.joint_names.index("left_knee")] == pytest.approx(80)
    anatomy = Anatomy(robot)
    assert sorted(anatomy.beats) == [-1, 1]
    nodes = anatomy.network().nodes
    assert nodes["abdomen"].joints == ("abdomen_z", "abdomen_y", "abdomen_x")
    assert nodes["left_hip"].parents == ("abdomen",)
    assert nodes["left_knee"].parents == ("left_hip",)


def test_a_joint_that_cannot_stand_at_zero_stands_midway():
    ant = legged_model(str(ASSETS / "ant.xml"))
    assert np.degrees(ant.stand_rad[:2]) == pytest.approx([0, 50])
    assert len(Anatomy(ant).feet_m) == 4


def test_collision_meshes_are_found_in_their_package(tmp_path):
    for folder in ("meshes", "urdf"):
        (tmp_path / folder).mkdir()
    (tmp_path / "meshes/foot.obj").write_text(TETRAHEDRON)
    path = edited_quad(tmp_path / "urdf", FOOT, '<mesh filename="package://dog/meshes/foot.obj"/>')
    assert len(Anatomy(legged_model(path)).feet_m) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('effort="4.1"', "", "joint 'front_left_hip_roll' lacks limits"),
        ('type="revolute"', 'type="fixed"', "no joint moves"),
        ('type="revolute"', 'type="prismatic"', "make it fixed, or revolute"),
        (FOOT, '<mesh filename="foot.stl"/>', "mesh 'foot.stl' is missing"),
        ("collision", "visual", "give its links collision shapes"),
        ('joint="rear_left_knee"', 'joint="tail"', "no moving joint 'tail'"),
        ('id="12"', 'id="3"', "id 3 is given twice"),
        ('stand_rad="-1.5"', 'stand_rad="46"', "outside its limits"),
        ("armature_kgm2", "armature", "<servos armature>"),
        ("</robot>", "", "no element found"),
    ],
)
def test_a_bad_urdf_is_refused_with_its_name(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=f"robot.urdf: .*{message}"):
        legged_model(edited_quad(tmp_path, old, new))


def test_a_bad_mjcf_is_refused(tmp_path):
    with pytest.raises(ValueError, match="one body with a <freejoint/>"):
        legged_model(str(ASSETS / "hopper.xml"))
    text = (ASSETS / "ant.xml").read_text().replace('ctrllimited="true" ctrlrange="-1.0 1.0"', "")
    (tmp_path / "ant.xml").write_text(text)
    with pytest.raises(ValueError, match="joint 'hip_1' has no torque limit"):
        legged_model(str(tmp_path / "ant.xml"))
