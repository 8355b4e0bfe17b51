"""From a wheeled robot's URDF to a `RobotType`."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from packhunt.description.control import Controller, commanded_radps
from packhunt.description.drives import Layout, layout_of
from packhunt.description.extras import Cells, Drive, Extras
from packhunt.description.ledger import Ledger, advice
from packhunt.description.lidar import read_lidar
from packhunt.description.links import frames_of
from packhunt.description.outline import drum_of, outline_of
from packhunt.description.packages import Packages
from packhunt.description.robot import RobotType
from packhunt.description.tree import Mass, Solid, Tree, number_in, numbers

# For the simulator alone, where the description gives none.
WHEEL_NM, MASS_KG = 2.0, 2.0
# Descriptions made for Gazebo often give a limit such as 100 rad/s, which means none.
CREDIBLE_MPS = 2.0
# Slower than any base that we know of, since the filter relies on them; and what tyres can give.
RESPONSE_S, BRAKING_MPS2, GRIP_MPS2 = 0.15, 0.5, 1.5
DISAGREE = 0.05
WHEELS = "its wheels"


def wheeled_type(
    robot: Element, extras: Extras, controller: Controller, packages: Packages, ledger: Ledger
) -> RobotType:
    tree, drive = Tree(robot), extras.drive
    layout = layout_of(robot, tree, drive, controller, ledger)
    tree.centre_on(np.mean([tree.frames[link][:3, 3] for link in layout.links], axis=0))
    wheels_m = tuple([(*tree.frames[link][:2, 3].tolist(),) for link in layout.links])
    joints = tuple([tree.joints[link].get("name", "") for link in layout.links])
    solids = outline_of(tree, packages, layout.links, extras.outline, ledger)
    radius_m = _wheel_radius_m(tree, solids, layout.links[0], drive, controller, ledger)
    solids += [drum_of(extras.outline, radius_m)] if extras.outline else []
    limit, mass, by = tree.joints[layout.links[0]].find("limit"), tree.mass(), controller.name
    limits_mps = [
        (controller.limit("linear.x", "velocity"), by),
        (radius_m * (commanded_radps(robot, joints[0]) or 0), "<ros2_control>"),
    ]
    limits_mps.sort(key=lambda found: found[0] or 0.0)
    # Beside a controller's limit, this one is mostly there because URDF wants a number.
    limits_mps += [(radius_m * float(numbers(limit, "velocity", 1, "0")[0]), "its wheels' <limit>")]
    top_mps = ledger.need(
        "drive.top_speed_mps",
        drive.top_speed_mps,
        *((mps, source) for mps, source in limits_mps if mps and 0 < mps <= CREDIBLE_MPS),
        why=advice("the wheels have no real limit", "drive.top_speed_mps"),
        meanwhile=1.0,
    )
    if not controller.reverses:
        raise ValueError(f"{by} never lets it reverse, as hunters do; lower its min_velocity")
    ramp = controller.limit("linear.x", "acceleration"), by
    ramp_mps2 = ledger.pick(
        "drive.acceleration_mps2", drive.acceleration_mps2, ramp, assumed=math.inf
    )
    braking = min(ramp_mps2, GRIP_MPS2) if ramp_mps2 < math.inf else None, "its acceleration"
    turn = controller.limit("angular.z", "velocity"), by
    ticks = number_in(robot, "ros2_control/hardware/param[@name='enc_ticks_per_rev']")
    ticks = ticks or number_in(robot, "ros2_control/hardware/param[@name='enc_counts_per_rev']")
    reach_m = max(*(math.hypot(*at_m) for at_m in wheels_m), *(s.reach_m for s in solids))
    if layout.kind == "skid":  # It turns about where its weight is, and not about its middle.
        reach_m += 2 * abs(float(mass.centre_m[0]))
    given = extras.outline and reach_m
    ledger.pick("outline.radius_m", given, (reach_m, "its shapes"), assumed=reach_m)
    return RobotType(
        solids=solids,
        mass=mass if mass.kg else Mass(MASS_KG, np.zeros(3), np.zeros((3, 3))),
        drive=layout.kind,
        wheel_joints=joints,
        wheels_m=wheels_m,
        wheel_radius_m=radius_m,
        track_m=_track_m(layout, wheels_m, drive, controller, ledger),
        wheel_limit_radps=top_mps / radius_m,
        wheel_limit_nm=float(numbers(limit, "effort", 1, "0")[0])
        or max(WHEEL_NM, 5 * mass.kg * radius_m),
        turn_limit_radps=ledger.pick(
            "drive.top_turn_radps", drive.top_turn_radps, turn, assumed=math.inf
        ),
        ramps=(ramp_mps2, controller.limit("angular.z", "acceleration") or math.inf),
        ticks_per_turn=ledger.pick(
            "drive.ticks_per_turn", drive.ticks_per_turn, (ticks, "<ros2_control>"), assumed=None
        ),
        speed_step_mps=ledger.pick("drive.speed_step_mps", drive.speed_step_mps, assumed=0.01),
        response_s=ledger.pick("drive.response_s", drive.response_s, assumed=RESPONSE_S),
        braking_mps2=min(
            ledger.pick("drive.braking_mps2", drive.braking_mps2, braking, assumed=BRAKING_MPS2),
            ramp_mps2,
        ),
        radius_m=reach_m,
        lidar=read_lidar(robot, tree, extras.lidar, ledger),
        capacity_wh=extras.battery.capacity_wh,
        idle_w=extras.battery.idle_w,
        drive_w=extras.battery.drive_w,
        gauge=_gauge(extras.battery, ledger),
        frames=frames_of(robot, tree, packages, radius_m),
    )


def _wheel_radius_m(
    tree: Tree, solids: list[Solid], link: str, drive: Drive, controller: Controller, ledger: Ledger
) -> float:
    own = [solid for solid in solids if solid.link == link]
    depth_m = max((solid.depth_m for solid in own), default=0.0) + tree.frames[link][2, 3]
    round_m = [s.half_m[0] for s in own if s.kind != "box" and s.half_m[0] > 0.9 * depth_m]
    shape_m = max(round_m) if round_m and len(own) == len(round_m) <= 2 else float(depth_m)
    read = [
        (shape_m if shape_m > 0 else None, WHEELS),
        (controller.wheel_radius_m, controller.name),
    ]
    _compare("drive.wheel_radius_m", shape_m, controller.wheel_radius_m, controller, ledger)
    why = advice("the wheel has no shape", "drive.wheel_radius_m")
    return ledger.need("drive.wheel_radius_m", drive.wheel_radius_m, *read, why=why, meanwhile=0.05)


def _track_m(
    layout: Layout,
    wheels_m: tuple[tuple[float, ...], ...],
    drive: Drive,
    controller: Controller,
    ledger: Ledger,
) -> float:
    """Of the two-wheeled base that turns alike. Skidding wheels each slip at right angles to
    their way to the middle (Mandow et al. 2007)."""
    half_length_m, half_width_m = np.abs(wheels_m).mean(axis=0).tolist()
    extra = {"skid": half_length_m / half_width_m, "mecanum": 1.0}.get(layout.kind, 0.0)
    track_m = 2 * (half_width_m + extra * half_length_m)
    _compare("drive.track_m", track_m, controller.track_m, controller, ledger)
    return ledger.pick("drive.track_m", drive.track_m, (track_m, WHEELS), assumed=track_m)


def _compare(
    key: str, shape_m: float, said_m: float | None, controller: Controller, ledger: Ledger
) -> None:
    if shape_m > 0 and said_m and abs(said_m / shape_m - 1) > DISAGREE:
        words = f"{controller.name} has {said_m:g}, and {WHEELS} give {shape_m:.3g}"
        ledger.note(key, f"{words}; `packhunt calibrate` will tell which is right")


def note_battery(battery: Cells, ledger: Ledger) -> None:
    for key, value in battery:
        given = value if key in battery.model_fields_set else None
        ledger.pick(f"battery.{key}", given, assumed=value)


def _gauge(battery: Cells, ledger: Ledger) -> tuple[float, float] | None:
    note_battery(battery, ledger)
    if battery.reads_empty >= battery.reads_full:
        raise ValueError("battery: keep reads_empty below reads_full")
    return None if battery.gauge == "none" else (battery.reads_empty, battery.reads_full)
