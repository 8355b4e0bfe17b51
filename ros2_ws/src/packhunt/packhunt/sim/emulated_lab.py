"""The MuJoCo world in real time, with an emulator behind the port of each robot that has one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from packhunt.core.timing import HARDWARE
from packhunt.messages import HuntState, Truth
from packhunt.readings import Pose, Twist
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.sim.limbs import Felt
from packhunt.sim.physics import PHYSICS_STEP_S
from packhunt.sim.sensor_faults import Readings
from packhunt.sim.sensors import Sensors
from packhunt.sim.world import World
from packhunt_hardware.emulators import EMULATORS, Emulator

SERVO, WIDEST_BURGER_M = "XM430-W350", 0.22


class EmulatedLab:
    """Emulators call in from their threads. Whoever looks first brings the world up to date."""

    def __init__(self, scenario: PursuitScenario, seed: int) -> None:
        self._world = World(scenario, seed)
        self._sensors = Sensors(scenario, scenario.fleet(HARDWARE), self._world, seed)
        self._lock, self._began_s = threading.Lock(), time.monotonic()
        self.emulators = {
            robot.name: _emulator(self, index, robot)
            for index, robot in enumerate(scenario.robots)
            if robot.hardware.driver
        }
        for emulator in self.emulators.values():
            emulator.start()

    @contextmanager
    def now(self) -> Iterator[World]:
        with self._lock:
            due = int((time.monotonic() - self._began_s) / PHYSICS_STEP_S) - self._world.steps
            if due > 0:
                self._world.step(due)
            yield self._world

    def read(self) -> tuple[list[Readings], Truth]:
        """Call once a control period."""
        with self.now() as world:
            return self._sensors.read(), world.truth()

    def read_limbs(self, robot: int) -> Felt:
        with self.now():
            return self._sensors.read_limbs(robot)

    def on_hunt(self, state: HuntState) -> None:
        with self.now() as world:
            world.on_hunt(state)

    def command(self, robot: int, twist: Twist) -> None:
        with self.now() as world:
            world.command(robot, twist)

    def put(self, robot: int, pose: Pose) -> None:
        with self.now() as world:
            world.put(robot, pose)

    def close(self) -> None:
        for emulator in self.emulators.values():
            emulator.close()


class Wheels:
    """One robot's body, as an emulator drives and reads it."""

    def __init__(self, floor: EmulatedLab, robot: int) -> None:
        self._floor, self._robot = floor, robot

    def drive(self, left_radps: float, right_radps: float) -> None:
        with self._floor.now() as world:
            world.drive(self._robot, (left_radps, right_radps))

    def wheels_rad(self) -> tuple[float, float]:
        with self._floor.now() as world:
            left_rad, right_rad, _, _ = world.wheels[self._robot].tolist()
            return left_rad, right_rad

    def charge(self) -> float:
        with self._floor.now() as world:
            return world.batteries.reading(self._robot).charge

    def charging(self) -> bool:
        with self._floor.now() as world:
            return world.batteries.reading(self._robot).charging

    def bumped(self) -> bool:
        with self._floor.now() as world:
            return world.is_touching(self._robot)


class Shafts:
    """One robot's joints, as its servos turn and read them."""

    def __init__(self, floor: EmulatedLab, index: int, robot: Robot) -> None:
        self._floor, self._index, self._servos = floor, index, robot.servos
        with floor.now() as world:
            self._joints = [world.limbs[index].names.index(s.joint) for s in self._servos]

    def push(self, index: int, torque_nm: float) -> None:
        with self._floor.now() as world:
            way = self._servos[index].direction
            world.limbs[self._index].push(self._joints[index], way * torque_nm)

    def state(self, index: int) -> tuple[float, float]:
        with self._floor.now() as world:
            angle_rad, speed_radps = world.limbs[self._index].state(self._joints[index])
        servo = self._servos[index]
        return servo.zero_rad + servo.direction * angle_rad, servo.direction * speed_radps


def _emulator(floor: EmulatedLab, index: int, robot: Robot) -> Emulator:
    driver, link = str(robot.hardware.driver), Path(str(robot.hardware.port))
    settings: dict[str, Any] = {"body": Wheels(floor, index), "link": link}
    if legs := robot.body.legs:
        settings |= {"body": Shafts(floor, index, robot), "baud": robot.hardware.baud}
        settings |= {"ids": [s.id for s in robot.servos], "model": legs.servos.model or SERVO}
    if driver == "opencr":
        settings["model"] = "waffle" if robot.body.track_m > WIDEST_BURGER_M else "burger"
    if driver == "arduino":
        settings["ticks_per_turn"] = robot.body.ticks_per_turn
        driver = "andino" if "andino" in Path(robot.type).name else driver
    return EMULATORS[driver](**settings)
