"""The live page on the graph."""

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
from packhunt.view.controls import COMMANDS, Command, Controls
from packhunt.view.server import PageServer

REPEAT_PERIOD_S = 0.1


class WatchingNode(BaseNode):
    """Keeps a board up to date. It listens best effort, and so can hold nobody up."""

    def __init__(self, name: str, run: Run) -> None:
        super().__init__(name)
        scenario = load_run(run)
        self.robots = {robot.name for robot in robots_of(scenario)}
        self.board: Board
        if isinstance(scenario, PursuitScenario):
            self.board = PursuitBoard(scenario)
            if run.simulated:
                self.listen_json(topics.TRUTH, Truth, self.board.on_truth)
        else:
            self.board = self._watch_joints(scenario)
        self.listen_json(topics.HUNT, HuntState, self.board.on_hunt)
        self.listen_to_all(
            lambda report: self.board.on_report(report, time.monotonic()),
            len(self.board.figures(0.0)),
        )

    def _watch_joints(self, scenario: JointsScenario) -> JointsBoard:
        from packhunt.view.skeleton import (
            Skeleton,
        )  # It needs MuJoCo, which a hunt's view does not.

        skeleton = Skeleton(load_policy(scenario).interface, scenario.type)
        board = JointsBoard(scenario.name, skeleton.solids)

        def on_joints(message: Any) -> None:
            board.on_joints(dict(zip(message.name, message.position, strict=False)))

        def on_odom(message: Any) -> None:
            at, q = message.pose.pose.position, message.pose.pose.orientation
            board.on_trunk((at.x, at.y, at.z), (q.x, q.y, q.z, q.w))

        self.listen(topics.JOINTS._replace(name=scenario.topic("joint_states")), on_joints)
        self.listen(topics.ODOM._replace(name=scenario.topic("odom")), on_odom)
        return board


class WebNode(WatchingNode):
    def __init__(self, run: Run, robot: str) -> None:
        super().__init__("web", run)
        self._controls = controls = Controls(self._send)
        stop, reset, pause = map(self.sender, (topics.ESTOP_ALL, topics.RESET_ALL, topics.PAUSE))
        self._senders = {
            "stop": partial(stop, topics.ESTOP_ALL.type(data=True)),
            "reset": partial(reset, topics.RESET_ALL.type()),
            "pause": partial(pause, topics.PAUSE.type(data=True)),
            "resume": partial(pause, topics.PAUSE.type(data=False)),
        }
        listen = partial(self.listen, depth=10, lossless=True)
        listen(topics.ESTOP_ALL, lambda m: controls.hear("stop") if m.data else None)
        listen(topics.RESET_ALL, lambda _: controls.hear("reset"))
        listen(topics.PAUSE, lambda m: controls.hear("pause" if m.data else "resume"))
        self.every(REPEAT_PERIOD_S, lambda: controls.repeat(self.board.figures(time.monotonic())))
        backend = "emulated" if run.emulated_ports else run.backend
        about = {"scenario": run.scenario, "backend": backend, "stage": self.board.stage}
        self._server = PageServer(
            {"about": lambda: about, "now": self._now},
            {command: partial(controls.press, command) for command in COMMANDS},
        )
        print(f"Watch at {self._server.address}", file=sys.stderr, flush=True)

    def close(self) -> None:
        self._server.close()

    def _send(self, command: Command) -> None:
        self._senders[command]()

    def _now(self) -> dict[str, object]:
        return {
            "frame": self.board.frame(time.monotonic()),
            "stop_sent": self._controls.stop_sent,
            "pause_sent": self._controls.pause_sent,
        }
