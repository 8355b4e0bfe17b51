"""A legged robot as a plain URDF, which its policy carries.

Whatever the maker's file was, the robot then needs no MuJoCo and no mesh to know its own feet.
"""

from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from packhunt.readings import Floats
from packhunt.sim.anatomy import Anatomy
from packhunt.sim.legged import LeggedModel, on_floor, solid_geoms
from packhunt.sim.stance import joint_above, parent_joint

# A URDF wants a number for each of these, where an MJCF may have none.
NO_STOP_RAD, NO_LIMIT_RADPS = 100.0, 1000.0


def skeleton_of(robot: LeggedModel, anatomy: Anatomy) -> str:
    """A link for each joint, with a box for each solid and a sphere for each foot.

    With the joints at zero, all links' axes are the trunk's.
    """
    model = on_floor(robot)
    data = mujoco.MjData(model)
    data.qpos[:] = 0, 0, 0, 1, *np.zeros(model.nq - 4)
    mujoco.mj_kinematics(model, data)
    urdf = Element("robot", name="skeleton")
    poses, origins_m = SubElement(urdf, "packhunt"), data.xanchor
    names = ["base_link", *(f"{name}_link" for name in robot.joint_names)]
    links = [SubElement(urdf, "link", name=name) for name in names]
    for index, name in enumerate(robot.joint_names):
        joint, parent = index + 1, parent_joint(model, index + 1)
        offset_m = origins_m[joint] - origins_m[parent]
        hinge = _joint(urdf, name, "revolute", names[parent], names[joint], offset_m)
        stops_rad = model.jnt_range[joint] if model.jnt_limited[joint] else None
        low_rad, high_rad = (-NO_STOP_RAD, NO_STOP_RAD) if stops_rad is None else stops_rad
        stall_nm, slope = robot.stall_nm[index], robot.back_emf_nms_per_rad[index]
        free_radps = stall_nm / slope if slope else NO_LIMIT_RADPS
        _add(hinge, "axis", xyz=data.xaxis[joint])
        _add(hinge, "limit", lower=low_rad, upper=high_rad, effort=stall_nm, velocity=free_radps)
        _add(poses, "servo", stand_rad=robot.stand_rad[index]).set("joint", name)
    for joint, link in enumerate(links):
        bodies = [body for body in range(1, model.nbody) if joint_above(model, body) == joint]
        if kg := model.body_mass[bodies].sum():
            inertial = SubElement(link, "inertial")
            centre_m = model.body_mass[bodies] @ data.xipos[bodies] / kg
            _add(inertial, "origin", xyz=centre_m - origins_m[joint])
            _add(inertial, "mass", value=kg)

    feet = dict(zip(anatomy.foot_geoms.tolist(), anatomy.soles_m, strict=True))
    for geom in solid_geoms(model):
        joint = joint_above(model, model.geom_bodyid[geom])
        axes, at_m = data.geom_xmat[geom].reshape(3, 3), data.geom_xpos[geom] - origins_m[joint]
        centre_m, half_m = model.geom_aabb[geom].reshape(2, 3)
        is_ball = geom in feet and model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_SPHERE
        if geom in feet:
            name = f"{robot.joint_names[joint - 1]}_foot"
            _joint(urdf, f"{name}_joint", "fixed", names[joint], name, at_m + axes @ feet[geom])
            foot = SubElement(SubElement(urdf, "link", name=name), "collision")
            radius_m = half_m[0] if is_ball else anatomy.feet_m[list(feet).index(geom), 2]
            _add(SubElement(foot, "geometry"), "sphere", radius=max(radius_m, 1e-3))
        if not is_ball:
            solid = SubElement(links[joint], "collision")
            rpy_rad = Rotation.from_matrix(axes).as_euler("xyz", suppress_warnings=True)
            _add(solid, "origin", xyz=at_m + axes @ centre_m, rpy=rpy_rad)
            _add(SubElement(solid, "geometry"), "box", size=2 * half_m)
    return tostring(urdf, "unicode")


def _joint(urdf: Element, name: str, kind: str, parent: str, child: str, at_m: Floats) -> Element:
    joint = SubElement(urdf, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    _add(joint, "origin", xyz=at_m)
    return joint


def _add(parent: Element, tag: str, **numbers: ArrayLike) -> Element:
    words = {key: " ".join(f"{n:.6g}" for n in np.ravel(value)) for key, value in numbers.items()}
    return SubElement(parent, tag, words)
