"""A BSAC policy over the ROS graph."""

import json
import os
import signal

import numpy as np
import pytest

from packhunt.ros.graph.loading import load_joints
from packhunt.ros.graph.run import Run
from packhunt.scenario.shipped import SHIPPED
from packhunt.sim.joints_loop import JointsLoop

pytestmark = pytest.mark.xdist_group("whole_graphs")  # Each takes every core.


def test_the_hopper_keeps_its_return_with_joint_states_shuffled(start, tmp_path):
    text = SHIPPED["hopper"].read_text().replace("shuffle_joints: false", "shuffle_joints: true")
    (tmp_path / "shuffled.yaml").write_text(text)
    status, stdout, stderr = start("shuffled.yaml --json").finish()
    (in_process,) = JointsLoop(load_joints(Run(scenario="hopper"))).results(1)
    assert status == 0, stderr
    assert json.loads(stdout)["mean_return"] > max(0.9 * in_process.total_reward, 2500)


def test_a_silent_controller_leaves_damping_and_a_killed_guard_zero(start, probe_in):
    from packhunt.ros.nodes.topics import EFFORT, JOINTS

    graph = start("hopper --speed 0.5 --hunts 100")
    probe = probe_in(graph.domain_id)
    efforts, joints = (probe.listen(topic.of("hopper")) for topic in (EFFORT, JOINTS))

    def stamp(message):
        return message.header.stamp.sec, message.header.stamp.nanosec

    # Judged on all that was heard, since the probe may lag and each topic by a different amount.
    def damped_ticks():
        speeds = {stamp(m): np.array(m.velocity) for m in joints if max(map(abs, m.velocity)) > 0.1}
        pairs = ((m.effort, speeds[stamp(m)]) for m in efforts if stamp(m) in speeds)
        return sum(np.abs(effort + 10 * speed).max() < 1e-9 for effort, speed in pairs)

    def zeros():
        return [list(m.effort) for m in efforts if m.header.frame_id == "watchdog"]

    def is_damped_once_frozen():
        """Between episodes the robot is held still, so there is nothing to damp. Try again."""
        os.kill(controller, signal.SIGCONT)
        probe.spin(0.5)
        probe.wait_for(lambda: max(map(abs, joints[-1].velocity)) > 1)
        before = damped_ticks()
        os.kill(controller, signal.SIGSTOP)
        probe.spin(1.5)
        return damped_ticks() >= before + 5

    probe.wait_for(lambda: efforts and joints)
    controller = graph.nodes()["controller hopper"]
    probe.wait_for(is_damped_once_frozen)
    os.kill(controller, signal.SIGKILL)
    before = len(zeros())
    os.kill(graph.nodes()["guard hopper"], signal.SIGKILL)
    probe.wait_for(lambda: probe.spin(0.2) or len(zeros()) > before)
    assert zeros()[-1] == [0, 0, 0]


def test_the_guard_lets_go_when_its_watchdog_stops(start, probe_in):
    from packhunt.ros.nodes.topics import NEEDS

    graph = start("hopper --speed 0.5 --hunts 100")
    probe = probe_in(graph.domain_id)
    said = probe.listen(NEEDS.of("hopper"))
    probe.wait_for(lambda: said and said[-1].status[0].message == "clear")
    os.kill(graph.nodes()["watchdog hopper"], signal.SIGSTOP)
    probe.wait_for(lambda: said[-1].status[0].message.startswith("limp: no heartbeat"))


def test_a_quadruped_walks_as_cmd_vel_says_and_stands_when_it_falls_silent(start, probe_in):
    from geometry_msgs.msg import Twist

    from packhunt.ros.nodes.topics import ODOM

    probe = probe_in(start("quad").domain_id)
    odometry, wanted = probe.listen(ODOM.of("quad")), Twist()
    wanted.linear.x = -0.25
    publisher = probe.node.create_publisher(Twist, "/quad/cmd_vel", 1)
    timer = probe.node.create_timer(0.05, lambda: publisher.publish(wanted))
    probe.wait_for(lambda: odometry and odometry[-1].pose.pose.position.x < -0.2)
    timer.cancel()
    probe.wait_for(lambda: all(abs(m.twist.twist.linear.x) < 0.01 for m in odometry[-10:]))
    assert odometry[-1].pose.pose.position.z > 0.13
