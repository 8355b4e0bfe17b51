"""A base's wheels in MuJoCo: two with casters, or more that skid, or four with rollers."""

import math

import mujoco

from packhunt.description import RobotType
from packhunt.sim.physics import ROLLS, TYRE_GROUP

# The gearbox's inertia at the wheel; a guess, which with the response time sets the servo's gain.
ARMATURE_KGM2 = 0.01
# Wheels that skid need a speed loop that holds against their scrub: this many times as stiff.
SKID_STIFFNESS = 60.0
# Whatever casters a robot has, a ball behind the axle and one before it stand for them.
CASTER_SHARE, CASTER_RADIUS_M, CASTER_LIFT_M = 0.65, 0.006, 0.002
WHEEL_KG = 0.001


def add_wheels(spec: mujoco.MjSpec, base: mujoco.MjsBody, robot: str, body: RobotType) -> None:
    if body.drive == "differential":
        _add_casters(base, body)
    radius_m = body.wheel_radius_m
    load_kgm2 = body.mass.kg * radius_m**2 / len(body.wheel_joints)
    for joint, (x_m, y_m) in zip(body.wheel_joints, body.wheels_m, strict=True):
        if body.drive == "differential":  # A track that was measured is the true one.
            x_m, y_m = 0.0, math.copysign(body.track_m / 2, y_m)
        wheel, name = base.add_body(pos=[x_m, y_m, 0]), f"{robot}/{joint}"
        # A tyre meets the floor at one point. A rigid cylinder's two rims would scrub in turns.
        _add_ball(wheel, radius_m).mass = WHEEL_KG
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        armature_kgm2, most_nm = ARMATURE_KGM2, body.wheel_limit_nm
        if body.drive == "mecanum":
            # A ball that is driven about one axis and free about the other rolls as such a wheel
            # does. Its rollers on the floor lie across the way to the middle.
            armature_kgm2 = load_kgm2 / 20
            wheel.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_BALL, armature=armature_kgm2)
            servo.trntype = mujoco.mjtTrn.mjTRN_JOINTINPARENT
            servo.gear[:3] = math.copysign(1, x_m * y_m), 1, 0
        else:
            if body.drive == "skid":
                armature_kgm2, most_nm = SKID_STIFFNESS * load_kgm2, math.inf
            wheel.add_joint(name=name, axis=[0, 1, 0], armature=armature_kgm2)
        gain = (armature_kgm2 + load_kgm2) / body.response_s
        servo.gainprm[0], servo.biasprm[2] = gain, -gain
        servo.biastype = mujoco.mjtBias.mjBIAS_AFFINE
        servo.ctrlrange = [-body.wheel_limit_radps, body.wheel_limit_radps]
        servo.forcerange = [-most_nm, most_nm]


def _add_casters(base: mujoco.MjsBody, body: RobotType) -> None:
    loaded = 1 if body.mass.centre_m[0] > 0 else -1
    for way, lift_m in ((loaded, 0.0), (-loaded, CASTER_LIFT_M)):
        height_m = CASTER_RADIUS_M - body.wheel_radius_m + lift_m
        caster = _add_ball(base, CASTER_RADIUS_M)
        # It rolls freely, which a frictionless contact stands for.
        caster.pos = [way * CASTER_SHARE * body.radius_m, 0, height_m]
        caster.condim, caster.priority = 1, 1


def _add_ball(parent: mujoco.MjsBody, radius_m: float) -> mujoco.MjsGeom:
    return parent.add_geom(
        type=mujoco.mjtGeom.mjGEOM_SPHERE,
        size=[radius_m, 0, 0],
        contype=ROLLS,
        conaffinity=0,
        group=TYRE_GROUP,
    )
