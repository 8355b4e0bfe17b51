"""What simulated robots measure: a late and noisy shared pose, odometry that drifts, and lidar."""

import math
from collections import deque

import mujoco
import numpy as np

from packhunt.core.compiled import Ranges, Record, Row, Table, bound, compiled
from packhunt.description import Lidar
from packhunt.readings import (
    CONTROL_PERIOD_S,
    Battery,
    Fix,
    Floats,
    Odometry,
    Scan,
    pose_of,
    twist_of,
    wrap,
)
from packhunt.scenario.fleet import Fleet
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.senses.frames import as_tracked
from packhunt.sim.limbs import Felt
from packhunt.sim.physics import SOLID_GROUP
from packhunt.sim.sensor_faults import SENSED, Readings, SensorFaults
from packhunt.sim.world import World

# How far each wheel's radius and the track differ from the description: a guess at real tyres.
CALIBRATION_ERROR = 0.005
STATUS_TICKS = 10


class Odometer(Record):
    """Dead reckoning from the wheels' angles, so slip and wrong calibration both add up."""

    left_m: float
    right_m: float
    track_m: float
    left_rad: float
    right_rad: float
    x_m: float
    y_m: float
    yaw_rad: float


@compiled
def _reckon(
    odometers: Odometer,
    wheels: Table,
    slips: Table,
    noise: Row,
    read: Table,
    seen: Table,
    errors: Table,
) -> None:
    """Each row of `read` gets a robot's odometry, and then its tracked pose."""
    for robot in range(len(odometers)):
        o, wheel, row = odometers[robot], wheels[robot], read[robot]
        # A slipping wheel is driven slower in MuJoCo, and counted as if it were not.
        per_left_m, per_right_m = o.left_m / slips[robot, 0], o.right_m / slips[robot, 1]
        left_m, right_m = (
            (wheel[0] - o.left_rad) * per_left_m,
            (wheel[1] - o.right_rad) * per_right_m,
        )
        forward_m, turn_rad = (left_m + right_m) / 2, (right_m - left_m) / o.track_m
        o.x_m += forward_m * math.cos(o.yaw_rad + turn_rad / 2)
        o.y_m += forward_m * math.sin(o.yaw_rad + turn_rad / 2)
        o.left_rad, o.right_rad, o.yaw_rad = wheel[0], wheel[1], wrap(o.yaw_rad + turn_rad)
        left_mps, right_mps = wheel[2] * per_left_m, wheel[3] * per_right_m
        row[0], row[1], row[2] = o.x_m, o.y_m, o.yaw_rad
        row[3], row[4] = (left_mps + right_mps) / 2, (right_mps - left_mps) / o.track_m
        for axis in range(3):
            row[5 + axis] = seen[robot, axis] + noise[axis] * errors[robot, axis]
        row[7] = wrap(row[7])


@compiled
def _aim(own: Table, rotation: Row, place_m: Row, origin_m: Row, rays: Row) -> None:
    """`own` is in the body's frame: the lidar's place, and then its rays."""
    for row in range(len(own)):
        for axis in range(3):
            a, b, c = rotation[3 * axis], rotation[3 * axis + 1], rotation[3 * axis + 2]
            turned = a * own[row, 0] + b * own[row, 1] + c * own[row, 2]
            if row:
                rays[3 * row - 3 + axis] = turned
            else:
                origin_m[axis] = place_m[axis] + turned


@compiled
def _measure(
    ranges_m: Ranges, distances_m: Row, errors: Row, noise_m: float, min_m: float, max_m: float
) -> None:
    for beam in range(len(ranges_m)):
        range_m = distances_m[beam] + noise_m * errors[beam]
        missed = distances_m[beam] < 0 or range_m > max_m
        ranges_m[beam] = np.inf if missed else -np.inf if range_m < min_m else range_m


class Scanner:
    def __init__(self, world: World, name: str, lidar: Lidar, rng: np.random.Generator) -> None:
        self._world, self.lidar, self._rng = world, lidar, rng
        self.period_ticks = max(1, round(1 / (self.lidar.rate_hz * CONTROL_PERIOD_S)))
        body = world.model.body(f"{name}/base_link").id
        self._frame = world.data.xmat[body], world.data.xpos[body]
        # Rays start inside this body, and pass through it. Legs keep their links apart.
        housing = mujoco.mj_name2id(world.model, mujoco.mjtObj.mjOBJ_BODY, f"{name}/{lidar.link}")
        self._housing = max(housing, body)
        self._step_rad = lidar.arc_rad / lidar.beams
        self._first_rad = 0.0 if lidar.sees_all_round else (self._step_rad - lidar.arc_rad) / 2
        angles_rad = self._first_rad + np.arange(lidar.beams) * self._step_rad
        rays = np.stack([np.cos(angles_rad), np.sin(angles_rad), 0 * angles_rad], axis=1)
        self._own = np.vstack([lidar.offset_m, rays @ lidar.rotation.T])
        self._origin_m, self._rays = np.empty(3), np.empty(rays.size)
        self._groups = (np.arange(6) == SOLID_GROUP).astype(np.uint8)
        self._hit = np.empty(self.lidar.beams, np.int32)
        self._distances_m = np.empty(self.lidar.beams)

    def read(self) -> Scan:
        lidar, data, distances_m = self.lidar, self._world.data, self._distances_m
        _aim(self._own, *self._frame, self._origin_m, self._rays)
        mujoco.mj_multiRay(
            self._world.model,
            data,
            self._origin_m,
            self._rays,
            self._groups,
            True,
            self._housing,
            self._hit,
            distances_m,
            None,
            lidar.beams,
            lidar.max_m,
        )
        ranges_m, errors = np.empty(lidar.beams, np.float32), self._rng.standard_normal(lidar.beams)
        _measure(ranges_m, distances_m, errors, lidar.noise_m, lidar.min_m, lidar.max_m)
        return Scan(
            ranges_m, self._first_rad, self._step_rad, lidar.min_m, lidar.max_m, self._world.time_s
        )


class Sensors:
    """They give what the fleet's members expect: poses in the tracker's frame, and so on."""

    def __init__(self, scenario: PursuitScenario, fleet: Fleet, world: World, seed: int) -> None:
        source, self._world, self._members = scenario.pose, world, fleet.members
        self._rng = np.random.default_rng(np.random.SeedSequence(seed).spawn(1)[0])
        self._noise = np.array([source.noise_m, source.noise_m, source.noise_rad])
        delay_ticks = math.ceil(source.delay_s / CONTROL_PERIOD_S - 1e-9)
        self.pose_delay_s, self._as_wired = delay_ticks * CONTROL_PERIOD_S, fleet.timing.as_wired
        self._history: deque[Floats] = deque(maxlen=delay_ticks + 1)
        self._reads, count = 0, len(fleet.members)
        self._starts = scenario.starts(seed, 0)
        self._unplaced = [fleet.timing.needs_arming and not m.start for m in fleet.members]
        """No referee says where these start, so they are told as a person would tell them."""
        self._bumpers, self._read = [False] * count, np.zeros((count, 8))
        sizes_m = [(*[m.body.wheel_radius_m] * 2, m.body.track_m) for m in fleet.members]
        left_m, right_m, track_m = (sizes_m * self._rng.normal(1, CALIBRATION_ERROR, (count, 3))).T
        odometers = Odometer.array(count, left_m=left_m, right_m=right_m, track_m=track_m)
        self._reckon = bound(_reckon, odometers, world.wheels, world.slips, self._noise, self._read)
        self._scanners = [
            Scanner(world, m.name, m.lidar, self._rng) if m.lidar else None for m in fleet.members
        ]
        self._spoilers = {
            robot: SensorFaults(faults, fleet, robot, scanner.read if scanner else None)
            for robot, (faults, scanner) in enumerate(
                zip(world.faults, self._scanners, strict=True)
            )
            if faults.kinds & SENSED or (scanner and scanner.lidar.model)
        }

    def read(self) -> list[Readings]:
        """Call once a tick. The lidars take turns, which evens out the load."""
        world, errors = self._world, self._rng.standard_normal((len(self._members), 3))
        self._history.append(world.places.copy())
        self._reckon(self._history[0], errors)
        now_s, rows, found = world.time_s, self._read.tolist(), []
        stamp_s = now_s - self.pose_delay_s
        for robot, row in enumerate(rows):
            member, scanner, turn = self._members[robot], self._scanners[robot], self._reads + robot
            readings: Readings = {}
            if not member.body.legs:
                readings["odom"] = Odometry(pose_of(row[:3]), twist_of(row[3:5]), now_s)
            if scanner and turn % scanner.period_ticks == 0:
                readings["scan"] = scanner.read()
            if (status_due := turn % STATUS_TICKS == 0 or not self._reads) and member.gauge:
                (empty, full), (charge, charging) = member.gauge, world.batteries.reading(robot)
                readings["battery_state"] = Battery(empty + charge * (full - empty), charging)
            if (pressed := world.is_touching(robot)) != self._bumpers[robot] or status_due:
                readings["bumper"] = self._bumpers[robot] = pressed
            if member.pose and member.pose.source == "lidar":
                if status_due and self._unplaced[robot] and not world.has_begun:
                    readings["initialpose"] = Fix(self._starts[robot], now_s)
            elif not member.mark:
                pose = pose_of(row[5:])
                readings["pose"] = Fix(
                    as_tracked(pose, member) if self._as_wired else pose, stamp_s
                )
            found.append(readings)
        fixes = [readings.get("pose") for readings in found] if self._spoilers else []
        for robot, spoiler in self._spoilers.items():
            spoiler.spoil(found[robot], fixes, now_s)
        self._reads += 1
        return found

    def read_limbs(self, robot: int) -> Felt:
        return self._world.limbs[robot].feel(self._rng)
