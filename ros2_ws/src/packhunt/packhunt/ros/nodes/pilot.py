"""A predator or a prey on the graph: each set of goal is answered with a wanted command."""

import time
from typing import Any

from packhunt.core.files import WriteError
from packhunt.hunt.policies import make_pilot
from packhunt.hunt.stick import Stick
from packhunt.messages import Experience, Goal, HuntState
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.graph.runner import report_loss
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.ros.nodes.sabotage import is_down
from packhunt.sim.faults import Faults


class PilotNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        scenario = load_pursuit(run)
        robot = scenario.robot(name)
        super().__init__(robot.role, name, run.real)
        self._pilot, self._faults = make_pilot(scenario, robot, run.seed), Faults(scenario, name)
        self._wanted = convert.framed(topics.WANTED.type, self.frame(name, "base_link"))
        self._send = self.sender(topics.WANTED)
        self.listen_json(topics.GOAL, Goal, self._on_goal)
        if self._faults.scheduled:
            self.listen_json(topics.HUNT, HuntState, self._faults.on_hunt)
        self._stick: Stick | None = None
        if scenario.gamepad.drives == name:
            self._stick = stick = Stick(scenario, robot)
            joy = topics.Topic(scenario.gamepad.full_topic, topics.JOY.type)
            self.listen(joy, lambda message: stick.on_axes(message.axes, time.monotonic()))
        self._gamepad, self._visitor = self._stick, Stick(scenario, robot, (0, 1))
        if robot.role == "prey" and run.view == "web" and not run.real:  # Never a real robot.
            self.listen(topics.PAGE_JOY, self._on_page)
        if learner := self._pilot.learner:
            self._tell = self.sender(topics.EXPERIENCE)
            self.listen_json(topics.EXPERIENCE, Experience, learner.hear, depth=100)

    def close(self) -> None:
        try:
            if self._pilot.learner:
                self._pilot.learner.save()
        except WriteError as error:
            report_loss(str(error))

    def _on_page(self, message: Any) -> None:
        self._visitor.on_axes(message.axes, time.monotonic())
        self._stick = self._visitor if any(message.buttons) else self._gamepad

    def _on_goal(self, goal: Goal) -> None:
        if is_down(self._faults, "pilot", goal.time_s):
            return
        wanted = self._faults.spoil(self._pilot.on_goal(goal), goal)
        if self._stick and goal.task == "flee":
            wanted = self._stick.wanted(time.monotonic())
        self.now_s = goal.time_s
        convert.fill_time(self._wanted.header.stamp, self.stamp_s)
        convert.fill_twist(self._wanted.twist, wanted)
        self._send(self._wanted)
        while (learner := self._pilot.learner) and learner.outbox:
            self._tell(convert.json_message(learner.outbox.pop(0)))
