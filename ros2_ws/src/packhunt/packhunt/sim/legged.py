"""A legged robot in MuJoCo, from URDF, xacro, MJCF or a type file."""

import copy
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from packhunt.description.extras import Legs
from packhunt.description.ledger import advice
from packhunt.description.legged import read_legs, rest_rad, stated_rad
from packhunt.description.source import Source
from packhunt.readings import Floats
from packhunt.sim.physics import BUMPS, PHYSICS_STEP_S, ROLLS, SOLID_GROUP
from packhunt.sim.stance import stance_rad

# Without a stated armature, a motor is taken to need this long to reach its speed at stall torque.
SPIN_UP_S = 0.015


@dataclass(frozen=True, eq=False)
class LeggedModel:
    """Joints, motors and the arrays here are all in the order of `joint_names`."""

    spec: mujoco.MjSpec
    """One free body tree and no floor. Each motor is named as its joint, and takes N m."""
    joint_names: list[str]
    stand_rad: Floats
    stall_nm: Floats
    back_emf_nms_per_rad: Floats
    """The slope of the torque-speed line. Zero for an MJCF, which states no such line."""
    posed: bool
    """Whether its description says how it stands."""
    said: Legs


def legged_model(name_or_path: str) -> LeggedModel:
    """A fresh model of "quad" or a file. Raises ValueError, with what to add or mend."""
    source = Source(name_or_path)
    with source.blamed():
        robot = _from_mjcf(source) if source.is_mjcf else _from_urdf(source)
        _finish(robot)
        return _posed(robot)


def on_floor(robot: LeggedModel) -> mujoco.MjModel:
    """The robot alone, on the hunts' floor. The floor is geom 0."""
    world = robot.spec.copy()
    world.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], contype=0, conaffinity=ROLLS
    )
    return world.compile()


def stand(robot: LeggedModel, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Put the robot of `on_floor` in its standing pose, just touching the floor."""
    mujoco.mj_resetData(model, data)
    data.qpos[:] = 0, 0, 0, 1, 0, 0, 0, *robot.stand_rad
    put_down(model, data)


def put_down(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Raise or lower the robot of `on_floor` until it just touches the floor."""
    mujoco.mj_kinematics(model, data)
    data.qpos[2] -= min(lowest_point_m(model, data, geom)[2] for geom in solid_geoms(model))
    mujoco.mj_forward(model, data)


def solid_geoms(model: mujoco.MjModel) -> list[int]:
    return np.flatnonzero(model.geom_contype).tolist()


def lowest_point_m(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Floats:
    ends_m = np.zeros(6)
    mujoco.mj_geomDistance(model, data, 0, geom, 1e3, ends_m)
    return ends_m[3:]


def _posed(robot: LeggedModel) -> LeggedModel:
    model, names = on_floor(robot), robot.joint_names
    stops_rad = np.where(model.jnt_limited[1:, None], model.jnt_range[1:], (-math.tau, math.tau))
    stated = stated_rad(robot.said.stand_rad, dict(zip(names, stops_rad, strict=True)))
    usual_rad = robot.stand_rad if robot.posed else stance_rad(model, robot.stand_rad)
    return replace(robot, stand_rad=np.array(list(map(stated.get, names, usual_rad))))


def _from_urdf(source: Source) -> LeggedModel:
    description, said = read_legs(source.path, source.urdf), source.legs
    urdf = copy.deepcopy(description.urdf)
    for parent in (urdf, *urdf.findall("link")):
        for unused in (*parent.findall("visual"), *parent.findall("mujoco")):
            parent.remove(unused)
    for mesh in urdf.iterfind("link/collision/geometry/mesh"):
        mesh.set("filename", str(_find_mesh(mesh.get("filename", ""), source)))
    options = {"strippath": "false", "fusestatic": "false", "balanceinertia": "true"}
    ElementTree.SubElement(ElementTree.SubElement(urdf, "mujoco"), "compiler", options)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, "unicode"))

    given, servos = {joint.name: joint for joint in description.joints}, description.servos
    hinges = list(_hinges(spec.worldbody))
    joints = [given[hinge.name] for hinge in hinges]
    stall_nm = np.minimum([joint.stall_nm for joint in joints], said.torque_limit_nm or math.inf)
    slopes = stall_nm / [joint.free_radps for joint in joints]
    for hinge, slope in zip(hinges, slopes, strict=True):
        hinge.armature = servos.armature_kgm2 or SPIN_UP_S * slope
        hinge.frictionloss = hinge.frictionloss or servos.friction_nm or 0.0
        # A number or a polynomial's coefficients, depending on MuJoCo's version.
        damping = np.array(hinge.damping)
        damping.flat[0] = (damping.flat[0] or servos.damping_nms_per_rad or 0.0) + slope
        hinge.damping = damping
    spec.worldbody.first_body().add_freejoint()
    names, stand_rad = [j.name for j in joints], np.array([j.stand_rad for j in joints])
    return LeggedModel(spec, names, stand_rad, stall_nm, slopes, description.posed, said)


def _find_mesh(uri: str, source: Source) -> Path:
    """As for any robot, or else in a folder above the URDF, whatever its package is called."""
    scheme, _, name = uri.rpartition("://")
    folders = source.path.absolute().parents if scheme == "package" else ()
    places = [folder / part for folder in folders for part in (name, name.partition("/")[2])]
    with suppress(ValueError):
        places.insert(0, source.packages.file(uri))
    for place in places:
        if place.is_file():
            return place
    raise ValueError(f"mesh '{uri}' is missing; mend its path, or collide with a plain solid")


def _from_mjcf(source: Source) -> LeggedModel:
    """Its own motors give the torque limits, and its first keyframe the standing pose."""
    spec, said = mujoco.MjSpec.from_file(str(source.path.absolute())), source.legs
    _drop_visuals(spec)
    for index, joint in enumerate(spec.joints):
        joint.name = joint.name or f"joint_{index}"
    model = spec.compile()
    kinds = model.jnt_type.tolist()
    free, hinge = int(mujoco.mjtJoint.mjJNT_FREE), int(mujoco.mjtJoint.mjJNT_HINGE)
    if kinds[:1] != [free] or set(kinds[1:]) != {hinge}:
        raise ValueError(
            "a legged robot is one body with a <freejoint/>, and hinge joints below it"
        )
    names = [model.joint(index).name for index in range(1, model.njnt)]
    stall_nm = np.array([_torque_limit_nm(model, name, said.torque_limit_nm) for name in names])
    rests_rad = [rest_rad(*limits_rad) for limits_rad in model.jnt_range[1:]]
    stand_rad = np.array(model.key_qpos[0, 7:] if model.nkey else rests_rad)
    scenery = [*spec.worldbody.geoms, *(b for b in spec.worldbody.bodies if not b.joints)]
    unused = (*spec.keys, *spec.sensors, *spec.actuators, *spec.pairs, *spec.lights, *spec.cameras)
    for element in (*unused, *scenery):
        spec.delete(element)
    return LeggedModel(spec, names, stand_rad, stall_nm, np.zeros(len(names)), model.nkey > 0, said)


def _drop_visuals(spec: mujoco.MjSpec) -> None:
    """Meshes that only show take seconds to load, in every process."""
    for geom in spec.geoms:
        weightless = geom.parent.explicitinertial or geom.mass == 0 or geom.density == 0
        if weightless and not (geom.contype or geom.conaffinity):
            spec.delete(geom)
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    used = {geom.meshname for geom in spec.geoms}
    meshes = [mesh for mesh in spec.meshes if (mesh.name or Path(mesh.file).stem) not in used]
    for asset in (*meshes, *spec.textures):
        spec.delete(asset)


def _torque_limit_nm(model: mujoco.MjModel, name: str, said_nm: float | None) -> float:
    joint, limits_nm = model.joint(name), [said_nm or math.inf]
    if model.jnt_actfrclimited[joint.id]:
        limits_nm.append(model.jnt_actfrcrange[joint.id, 1])
    for motor in map(model.actuator, range(model.nu)):
        if motor.trntype[0] == mujoco.mjtTrn.mjTRN_JOINT and motor.trnid[0] == joint.id:
            if motor.forcelimited[0]:
                limits_nm.append(abs(motor.gear[0]) * motor.forcerange[1])
            if motor.ctrllimited[0] and not motor.biastype[0]:
                limits_nm.append(abs(motor.gear[0] * motor.gainprm[0]) * motor.ctrlrange[1])
    if not 0 < min(limits_nm) < math.inf:
        raise ValueError(advice(f"joint '{name}' has no torque limit", "legs.torque_limit_nm"))
    return float(min(limits_nm))


def _hinges(body: mujoco.MjsBody) -> Iterator[mujoco.MjsJoint]:
    """In the order of the compiled model: depth first."""
    yield from body.joints
    for child in body.bodies:
        yield from _hinges(child)


def _finish(robot: LeggedModel) -> None:
    """Add the motors and the hunts' physics, and make it collide with everything but itself."""
    spec, said = robot.spec, robot.said
    spec.option = mujoco.MjSpec().option
    spec.option.timestep = PHYSICS_STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    for hinge in map(spec.joint, robot.joint_names):
        hinge.armature = said.armature_kgm2 or hinge.armature
        hinge.frictionloss = hinge.frictionloss if said.friction_nm is None else said.friction_nm
    motors = zip(robot.joint_names, robot.stall_nm, robot.back_emf_nms_per_rad, strict=True)
    for name, stall_nm, slope in motors:
        # A current loop cancels the back EMF, here part of the joint's damping, until it runs out
        # of voltage: torque = clip(wanted + slope * speed, +-stall) - slope * speed.
        motor = spec.add_actuator(
            spec.default, name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT
        )
        motor.set_to_motor()
        motor.gear[0], motor.biastype = 1, mujoco.mjtBias.mjBIAS_AFFINE
        motor.biasprm[:3] = 0, 0, slope
        motor.ctrlrange = motor.forcerange = [-stall_nm, stall_nm]
        motor.ctrllimited = motor.forcelimited = mujoco.mjtLimited.mjLIMITED_TRUE
    solids = [geom for geom in spec.geoms if geom.contype or geom.conaffinity]
    if not solids:
        raise ValueError("nothing of it can touch the floor; give its links collision shapes")
    for geom in solids:
        geom.contype, geom.conaffinity, geom.group = ROLLS | BUMPS, BUMPS, SOLID_GROUP
    for unused in spec.excludes:
        spec.delete(unused)
    for index, body in enumerate(spec.bodies):
        body.name = body.name or f"body_{index}"
    for one, other in combinations(spec.bodies[1:], 2):
        spec.add_exclude(bodyname1=one.name, bodyname2=other.name)
