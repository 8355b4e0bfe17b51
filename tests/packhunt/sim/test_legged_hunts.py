"""Quadrupeds in the hunts' world, moved by BSAC's torques alone."""

import math
import threading
import time

import mujoco
import numpy as np
import pytest

from packhunt.core.errors import InputError
from packhunt.description import robot_type
from packhunt.legs.walker import Walker
from packhunt.readings import Twist
from packhunt.ros.graph.devices import open_servos
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.load import load
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.sim.emulated_lab import EmulatedLab
from packhunt.sim.legged import legged_model, on_floor
from packhunt.sim.loop import Loop
from packhunt.sim.world import World

REACH_M = robot_type("quad").radius_m
PREY = {"name": "rabbit", "role": "prey"}


def pack(types, **keys):
    robots = [{"name": f"wolf{n}", "type": kind} for n, kind in enumerate(types, 1)]
    arena = {"cells": (11, 11), "cell_m": load("legged").arena.cell_m}
    return PursuitScenario(robots=[*robots, PREY], arena=arena, **keys)


def test_legs_and_wheels_capture_together_and_legs_pay_for_their_work():
    loop = Loop(pack(["quad", "burger", "quad", "burger"], layout="typical"), seed=1)
    (result,) = loop.results(1)
    assert (result.outcome, result.contacts) == ("captured", 0)
    assert not any(robot.walker.fallen for robot in loop.robots if robot.walker)
    body = robot_type("quad")
    drawn_w = (1 - loop.world.batteries.charge[0]) * 3600 * body.capacity_wh / loop.time_s
    assert body.idle_w + 0.5 < drawn_w < body.idle_w + body.drive_w


def test_with_no_torque_a_quadruped_gets_nowhere():
    loop = Loop(pack(["quad", "burger", "burger", "burger"]))
    loop.world.limbs[0].command = lambda *_: None
    start = loop.world.poses[0]
    for _ in range(80):
        loop.tick()
    assert "hunting" in loop.reports[0].reason
    assert math.dist(start[:2], loop.world.poses[0][:2]) < 0.1  # It only sinks.


def test_a_fallen_hunter_goes_safe_and_a_reserve_takes_its_side():
    faults = [{"kind": "topple", "robot": "wolf1", "at_s": 1}]
    scenario = pack(["quad", *["burger"] * 4], faults=faults)
    keys = scenario.model_dump(exclude_unset=True)
    keys["robots"][0]["start_m"], keys["robots"][4]["start_m"] = (3.5, 5.5), (0.4, 6.8)
    loop = Loop(PursuitScenario.model_validate(keys))
    sides = []
    for _ in range(80):
        loop.tick()
        sides.append({report.name: report.claim.role for report in loop.reports})
    assert any(claims["wolf1"] is not None for claims in sides)
    fallen = loop.reports[0]
    assert (fallen.ruling, fallen.reason) == ("capability", "stopped: it has fallen")
    assert {sides[-1][f"wolf{n}"] for n in range(2, 6)} == {0, 1, 2, 3}
    assert np.abs(loop.world.limbs[0].torques_nm).max() < 0.05


def test_quadrupeds_that_ram_are_held_short_of_each_other():
    keys = pack(["quad", "quad", "burger", "burger"], layout="typical", faults=[{"kind": "ram"}])
    keys = keys.model_dump(exclude_unset=True)
    keys["robots"][0] |= {"start_m": (1.5, 1.5), "heading_deg": 0}
    keys["robots"][1] |= {"start_m": (2.5, 1.5), "heading_deg": 180}
    loop, gaps_m = Loop(PursuitScenario.model_validate(keys)), []
    for _ in range(200):
        loop.tick()
        gaps_m.append(math.dist(*(pose[:2] for pose in loop.world.poses[:2])) - 2 * REACH_M)
    assert 0 < min(gaps_m) < 0.25
    assert loop.world.truth().contacts == 0


@pytest.mark.real_time
def test_a_quadruped_walks_through_the_dynamixel_driver_once_it_is_armed(tmp_path):
    scenario = load_checked(
        Run(scenario="legged", backend="hardware", emulated_ports=str(tmp_path))
    )
    quad = scenario.robots[0].model_copy(update={"start_m": (2, 2), "heading_deg": 0})
    floor = EmulatedLab(PursuitScenario(robots=[quad, PREY]), seed=0)
    walker, efforts, started = Walker(quad.body.legs), [], threading.Event()

    def on_reading(reading):
        started.wait()
        now_s = time.monotonic()
        walker.body.on_imu(floor.read_limbs(0).imu, now_s)
        walker.body.on_joints(*reading[:3], now_s)
        walker.command(Twist(0.2, 0.0), now_s)
        efforts.append(max(map(abs, reading.efforts_nm)))
        if (efforts_nm := walker.efforts_nm(now_s)) is not None:
            servos.command(dict(zip(walker.body.names, efforts_nm, strict=True)))

    def wait_for(condition):
        end_s = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < end_s, servos.fault
            time.sleep(0.05)

    servos = open_servos(quad, on_reading)  # It refuses a rate that the bus cannot carry.
    started.set()
    try:
        wait_for(lambda: len(efforts) > 40)
        assert max(efforts) == 0
        walker.on_leave(armed=True, being_placed=False)
        wait_for(lambda: math.dist(floor.read()[1].poses[0][:2], (2, 2)) > 0.6)
        assert not walker.fallen
    finally:
        servos.close()
        floor.close()


@pytest.mark.parametrize(
    ("wolf", "words"),
    [
        ("type: quad, hardware: {driver: opencr, port: p}", "legs take dynamixel"),
        ("type: quad, hardware: {servos: [{joint: tail, id: 1}]}", "no joint 'tail'"),
        (
            "type: quad, hardware: {driver: dynamixel, port: p, "
            "servos: [{joint: front_left_knee, id: 1}]}",
            "an id of its own",
        ),
        ("type: burger}]\nfaults: [{kind: topple", "only a legged robot"),
    ],
)
def test_legs_that_are_wired_wrongly_are_refused(tmp_path, wolf, words):
    others = "{name: a}, {name: b}, {name: c}, {name: r, role: prey}"
    text = f"arena: {{cell_m: 1}}\nrobots: [{others}, {{name: d, {wolf}}}]"
    (path := tmp_path / "legs.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        load(path)


def test_the_hunts_world_moves_a_quadruped_exactly_as_the_one_that_its_gait_is_measured_in():
    keys = pack(["quad", "burger", "burger", "burger"]).model_dump(exclude_unset=True)
    keys["robots"][0] |= {"start_m": (2, 2), "heading_deg": 0}
    world, robot = World(PursuitScenario.model_validate(keys), seed=0), legged_model("quad")
    model = on_floor(robot)
    data, limbs = mujoco.MjData(model), world.limbs[0]
    data.qpos[:] = 2, 2, robot_type("quad").wheel_radius_m, 1, 0, 0, 0, *robot.stand_rad
    for torques_nm in np.random.default_rng(0).normal(0, 0.5, (20, len(robot.joint_names))):
        limbs.command(robot.joint_names, torques_nm.tolist())
        world.step(5)
        data.ctrl[:] = torques_nm
        mujoco.mj_step(model, data, nstep=5)
    angles_rad = [limbs.state(limbs.names.index(name))[0] for name in robot.joint_names]
    assert np.abs(data.qpos[7:] - robot.stand_rad).max() > 0.1
    assert angles_rad == pytest.approx(data.qpos[7:], abs=1e-4)
