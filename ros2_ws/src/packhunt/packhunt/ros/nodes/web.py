"""The live page on the graph."""

import math
import sys
import time
from functools import partial
from typing import Any

from packhunt.legs.controller import load_policy
from packhunt.messages import HuntState, Truth
from packhunt.ros.graph.loading import load_run, robots_of
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.view.board import Board, JointsBoard, PursuitBoard
from packhunt.view.controls import Controls
from packhunt.view.driving import Driving
from packhunt.view.legs import Legs
from packhunt.view.live import About, Page
from packhunt.view.stopwatch import Stopwatch

REPEAT_PERIOD_S = 0.1
# Long enough to hear the last outcome, and then to miss a heartbeat of the referee.
LINGER_S = 0.6


class WatchingNode(BaseNode):
    """Keeps a board up to date. It listens best effort, and so can hold nobody up."""

    def __init__(self, name: str, run: Run) -> None:
        super().__init__(name)
        scenario = load_run(run)
        self.robots = {robot.name for robot in robots_of(scenario)}
        self.board: Board
        self.watch = watch = Stopwatch()
        if not run.real:  # Nobody reports in a paused simulation, and nobody has fallen silent.
            self.listen(topics.PAUSE, lambda message: watch.hold(message.data), 10, lossless=True)
        if isinstance(scenario, PursuitScenario):
            self.board = self._watch_hunt(scenario, run.simulated)
        else:
            self.board = self._watch_joints(scenario)
        self.listen_json(topics.HUNT, HuntState, self.board.on_hunt, depth=10)
        self.listen(topics.RESET_ALL, lambda _: self.board.on_reset(), 10, lossless=True)
        self.listen_to_all(lambda one: self.board.on_report(one, watch.now_s), len(self.robots))

    def _watch_hunt(self, scenario: PursuitScenario, simulated: bool) -> PursuitBoard:
        board = PursuitBoard(scenario)
        if simulated:
            self.listen_json(topics.TRUTH, Truth, board.on_truth)
        for name, legs in board.legs.items():
            imu = topics.IMU._replace(name=scenario.robot(name).topic("imu"))
            self.listen(imu, partial(_tell_tilt, legs))
            self.listen(topics.JOINTS.of(name), partial(_tell_joints, legs))
        return board

    def _watch_joints(self, scenario: JointsScenario) -> JointsBoard:
        from packhunt.view.skeleton import (
            Skeleton,
        )  # It needs MuJoCo, which a hunt's view does not.

        skeleton = Skeleton(load_policy(scenario).interface, scenario.type)
        board = JointsBoard(scenario.name, skeleton.solids)

        def on_odom(message: Any) -> None:
            at, q = message.pose.pose.position, message.pose.pose.orientation
            board.on_trunk((at.x, at.y, at.z), (q.x, q.y, q.z, q.w))

        joints = topics.JOINTS._replace(name=scenario.topic("joint_states"))
        self.listen(joints, partial(_tell_joints, board))
        self.listen(topics.ODOM._replace(name=scenario.topic("odom")), on_odom)
        return board


def _tell_joints(whom: Legs | JointsBoard, message: Any) -> None:
    whom.on_joints(dict(zip(message.name, message.position, strict=False)))


def _tell_tilt(legs: Legs, message: Any) -> None:
    q = message.orientation
    legs.on_trunk((q.x, q.y, q.z, q.w))


class WebNode(WatchingNode):
    linger_s = LINGER_S

    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("web", run)
        stop, reset, pause = map(self.sender, (topics.ESTOP_ALL, topics.RESET_ALL, topics.PAUSE))
        senders = {
            "stop": partial(stop, topics.ESTOP_ALL.type(data=True)),
            "reset": partial(reset, topics.RESET_ALL.type()),
            "pause": partial(pause, topics.PAUSE.type(data=True)),
            "resume": partial(pause, topics.PAUSE.type(data=False)),
        }
        controls = Controls(lambda command: senders[command]())
        listen = partial(self.listen, depth=10, lossless=True)
        listen(topics.ESTOP_ALL, lambda m: controls.hear("stop") if m.data else None)
        listen(topics.RESET_ALL, lambda _: controls.hear("reset"))
        listen(topics.PAUSE, lambda m: controls.hear("pause" if m.data else "resume"))
        prey = [] if run.real else [f.name for f in self.board.figures(0.0) if f.role == "prey"]
        self._joys = {name: self.sender(topics.PAGE_JOY.of(name)) for name in prey}
        backend = "emulated" if run.emulated_ports else run.backend
        about = About(run.scenario, backend, self.board.stage)
        self._page = Page(about, self.board, self.watch, controls, Driving(prey, self._send_joy))
        self.every(REPEAT_PERIOD_S, self._page.repeat)
        self._hunts, self._referee_s = run.hunts, -math.inf
        self.listen(topics.HUNT, lambda _: setattr(self, "_referee_s", time.monotonic()))
        print(f"Watch at {self._page.address}", file=sys.stderr, flush=True)

    def close(self) -> None:
        """If this node alone was ended, the robots may be moving, and the page must not deny it."""
        finished = any(score.number + 1 == self._hunts for score in self.board.scores)
        self._page.close(finished or time.monotonic() - self._referee_s > LINGER_S / 2)

    def _send_joy(self, prey: str, taken: bool, speed: float, turn: float) -> None:
        self._joys[prey](topics.PAGE_JOY.type(axes=[speed, turn], buttons=[int(taken)]))
