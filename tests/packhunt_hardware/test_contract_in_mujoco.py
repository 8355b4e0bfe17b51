"""What a base promises about motion, judged by MuJoCo's ground truth.

The same cases run on the simulator's own body, and on each driver and emulator in front of one.
"""

import math
import threading
import time

import mujoco
import pytest

from packhunt.readings import Twist
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.emulated_lab import EmulatedLab, Wheels
from packhunt_hardware import Geometry, Joint

START = (2.0, 2.0, 0.0)
TYPES = {
    "mujoco": "burger",
    "opencr": "burger",
    "arduino": "andino",
    "andino": "andino",
    "create2": "create2",
}


class Robot:
    def __init__(self, device, rig_of, until):
        robots = [
            {"name": "wolf", "type": TYPES[device], "start_m": START[:2], "heading_deg": 0},
            {"name": "rabbit", "role": "prey", "start_m": (6, 6)},
        ]
        scenario = PursuitScenario.model_validate({"robots": robots})
        self.body, self.floor, self.driver = scenario.robots[0].body, EmulatedLab(scenario, 0), None
        self._until = until
        if device != "mujoco":
            body = self.body
            ticks = body.ticks_per_turn and {"ticks_per_turn": body.ticks_per_turn}
            rig = rig_of(device, body=Wheels(self.floor, 0), **ticks or {})
            self.driver = rig.ready(
                Geometry(
                    body.wheel_radius_m, body.track_m, body.ticks_per_turn, body.wheel_limit_radps
                )
            )

    def truth(self):
        """The pose from the start, then the speed and the turn rate."""
        with self.floor.now() as world:
            (x_m, y_m, yaw_rad), velocity = world.poses[0], world.data.qvel[:6].tolist()
        speed_mps = velocity[0] * math.cos(yaw_rad) + velocity[1] * math.sin(yaw_rad)
        return x_m - START[0], y_m - START[1], yaw_rad, speed_mps, velocity[5]

    def odometry(self):
        if self.driver:
            return self.driver.reading[:5]
        pose, twist, _ = self.floor.read()[0][0]["odom"]
        return *pose, *twist

    def keep(self, speed_mps, turn_radps, condition):
        def command():
            if self.driver:
                self.driver.command(speed_mps, turn_radps)
            else:
                self.floor.command(0, Twist(speed_mps, turn_radps))
                self.floor.read()

        self._until(condition, command)

    def moves_at(self, speed_mps, turn_radps):
        """Whether it does, and says so too, to within what its speed steps allow."""
        return all(
            state[3] == pytest.approx(speed_mps, abs=0.015)
            and state[4] == pytest.approx(turn_radps, abs=0.08)
            for state in (self.truth(), self.odometry())
        )


@pytest.fixture(params=TYPES)
def robot(request, rig_of, until, no_device_timeouts):
    return Robot(request.param, rig_of, until)


def test_it_drives_as_told_knows_where_it_is_and_stops_for_nonsense(robot):
    robot.keep(0.14, 0.72, lambda: robot.moves_at(0.14, 0.72) and robot.truth()[2] > 0.4)
    robot.keep(math.nan, 0.72, lambda: robot.moves_at(0, 0))
    truth, odometry = robot.truth(), robot.odometry()
    assert odometry[:2] == pytest.approx(truth[:2], abs=0.015)
    assert math.remainder(odometry[2] - truth[2], math.tau) == pytest.approx(0, abs=0.08)


def test_it_reverses_no_faster_than_its_description_allows(robot):
    top_mps = robot.body.top_speed_mps
    robot.keep(-100.0, 0.0, lambda: robot.odometry()[3] < -0.93 * top_mps)
    with robot.floor.now() as world:
        assert all(
            -1.03 < radps / robot.body.wheel_limit_radps < 0 for radps in world.wheels[0][2:]
        )
    assert robot.truth()[0] < 0


class Pendulum:
    """1 kg on a rod of 0.2 m, hanging straight down at zero."""

    XML = """<mujoco><worldbody><body>
        <joint axis="0 1 0" damping="0.5"/><geom size="0.02" pos="0 0 -0.2" mass="1"/>
    </body></worldbody></mujoco>"""

    def __init__(self):
        self._model = mujoco.MjModel.from_xml_string(self.XML)
        self._data = mujoco.MjData(self._model)
        self._lock, self._began_s = threading.RLock(), time.monotonic()

    def push(self, index, torque_nm):
        with self._lock:
            self.state(index)
            self._data.qfrc_applied[index] = torque_nm

    def state(self, index):
        with self._lock:
            while self._data.time < time.monotonic() - self._began_s:
                mujoco.mj_step(self._model, self._data)
            return self._data.qpos[index], self._data.qvel[index]


def test_a_servo_holds_a_pendulum_where_statics_says(rig_of):
    rig = rig_of("dynamixel", body=Pendulum(), ids=(1,))
    driver = rig.ready({"pivot": Joint(1, direction=-1)})
    # Half of m g l holds it at 30 degrees.
    at_rest = pytest.approx((math.pi / 6, 0), abs=0.006)
    rig.keep(
        lambda: driver.reading.positions_rad + driver.reading.speeds_radps == at_rest,
        {"pivot": 9.81 * 0.2 / 2},
    )
    assert rig.body.state(0)[0] == pytest.approx(-math.pi / 6, abs=0.01)
