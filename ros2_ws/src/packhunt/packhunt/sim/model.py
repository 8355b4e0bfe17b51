"""The MuJoCo model of a scenario: floor, walls, obstacles, and robots as their types say."""

import mujoco
import numpy as np

from packhunt.core.errors import InputError
from packhunt.core.shapes import HALF_X, HALF_Y, RADIUS, X, Y
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.sim.legged import legged_model
from packhunt.sim.physics import (
    BUMPS,
    FLOOR_GROUP,
    PHYSICS_STEP_S,
    ROLLS,
    SOLID_GROUP,
    VIRTUAL_GROUP,
)
from packhunt.sim.wheels import add_wheels

WALL_DEPTH_M = 0.1
WALL_HEIGHT_M = 0.3
GEOM_TYPES = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "sphere": mujoco.mjtGeom.mjGEOM_SPHERE,
}
COLOURS = {"predator": (0.16, 0.42, 0.75, 1.0), "prey": (0.9, 0.4, 0.1, 1.0)}


def build_model(scenario: PursuitScenario) -> mujoco.MjModel:
    arena, spec = scenario.arena, mujoco.MjSpec()
    spec.compiler.balanceinertia = True  # Hand-written ones are often impossible.
    spec.option.timestep = PHYSICS_STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    if any(robot.body.drive == "skid" for robot in scenario.robots):
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC  # Tyres grip alike in all directions.
    middle_m, halves_m = np.mean(arena.corners_m, axis=0), np.ptp(arena.corners_m, axis=0) / 2
    spec.stat.center, spec.stat.extent = [*middle_m, 0], 1.1 * max(arena.size_m)
    spec.visual.global_.azimuth, spec.visual.global_.elevation = 90, -60
    spec.visual.headlight.ambient = [0.5, 0.5, 0.5]
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        pos=[*middle_m, 0],
        size=[*halves_m, arena.cell_m],
        rgba=[0.8, 0.8, 0.78, 1],
        contype=0,
        conaffinity=ROLLS,
        group=FLOOR_GROUP,
    )
    tall_m = max(WALL_HEIGHT_M, *(robot.body.height_m + 0.1 for robot in scenario.robots))
    walls = [(shape, None) for shape in arena.walls(WALL_DEPTH_M).tolist()]
    for shape, height_m in (*walls, *((one.shape, one.height_m) for one in scenario.standing)):
        radius_m, half_z_m = shape[RADIUS], (height_m or tall_m) / 2
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CYLINDER if radius_m else mujoco.mjtGeom.mjGEOM_BOX,
            pos=[shape[X], shape[Y], half_z_m],
            size=[radius_m, half_z_m, 0] if radius_m else [shape[HALF_X], shape[HALF_Y], half_z_m],
            rgba=[0.4, 0.4, 0.42, 1],
            contype=0,
            conaffinity=BUMPS,
            group=SOLID_GROUP,
        )
    for robot in scenario.robots:
        (_add_legged if robot.body.legs else _add_wheeled)(spec, robot)
    return spec.compile()


def _add_legged(spec: mujoco.MjSpec, robot: Robot) -> None:
    assert robot.body.legs is not None
    try:
        model = legged_model(robot.type)
    except ValueError as error:
        raise InputError(str(error)) from None
    if set(model.joint_names) != {joint.name for joint in robot.body.legs.joints}:
        raise InputError(f"{robot.type}: legs.policy: it was trained on other joints; train again")
    own = model.spec
    for geom in own.geoms:
        geom.rgba = COLOURS[robot.role]
    own.worldbody.first_body().name = "base_link"
    own.option = spec.option
    spec.attach(own, prefix=f"{robot.name}/", frame=spec.worldbody.add_frame())


def _add_wheeled(spec: mujoco.MjSpec, robot: Robot) -> None:
    body, mass = robot.body, robot.body.mass
    base = spec.worldbody.add_body(name=f"{robot.name}/base_link")
    base.add_freejoint()
    # A description may give no inertia, which MuJoCo refuses.
    inertia = mass.inertia_kgm2 + np.eye(3) * mass.kg * (0.05 * body.radius_m) ** 2
    base.mass, base.ipos, base.explicitinertial = mass.kg, mass.centre_m, True
    base.fullinertia = inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]
    for solid in body.solids:
        quaternion = np.zeros(4)
        mujoco.mju_mat2Quat(quaternion, solid.frame[:3, :3].ravel())
        half_x_m, half_y_m, half_z_m = solid.half_m
        base.add_geom(
            type=GEOM_TYPES[solid.kind],
            size=[half_x_m, half_y_m if solid.kind == "box" else half_z_m, half_z_m],
            pos=solid.frame[:3, 3],
            quat=quaternion,
            rgba=COLOURS[robot.role],
            contype=BUMPS,
            conaffinity=BUMPS,
            group=VIRTUAL_GROUP if robot.presence == "virtual" else SOLID_GROUP,
        )
    add_wheels(spec, base, robot.name, body)
