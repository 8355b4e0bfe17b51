"""A predator or a prey on the graph: each set of orders is answered with a wanted command."""

import time

from packhunt.faults import Faults
from packhunt.graph.loading import load_pursuit
from packhunt.graph.run import Run
from packhunt.hunt.casting import make_pilot
from packhunt.hunt.stick import Stick
from packhunt.messages import Experience, HuntState, Orders
from packhunt.nodes import convert, topics
from packhunt.nodes.base import BaseNode
from packhunt.nodes.sabotage import is_down


class PilotNode(BaseNode):
    def __init__(self, run: Run, name: str) -> None:
        scenario = load_pursuit(run)
        robot = scenario.robot(name)
        super().__init__(robot.role, name, run.real)
        self._pilot, self._faults = make_pilot(scenario, robot, run.seed), Faults(scenario, name)
        self._wanted = convert.framed(topics.WANTED.type, f"{name}/base_link")
        self._send = self.sender(topics.WANTED)
        self.listen_json(topics.ORDERS, Orders, self._on_orders)
        if self._faults.scheduled:
            self.listen_json(topics.HUNT, HuntState, self._faults.on_hunt)
        self._stick = None
        if scenario.gamepad.drives == name:
            self._stick = stick = Stick(scenario, robot)
            joy = topics.Topic(scenario.gamepad.full_topic, topics.JOY.type)
            self.listen(joy, lambda message: stick.on_axes(message.axes, time.monotonic()))
        if learner := self._pilot.learner:
            self._tell = self.sender(topics.EXPERIENCE)
            self.listen_json(topics.EXPERIENCE, Experience, learner.hear, depth=100)

    def close(self) -> None:
        self._pilot.rest()

    def _on_orders(self, orders: Orders) -> None:
        if is_down(self._faults, "pilot", orders.time_s):
            return
        wanted = self._faults.spoil(self._pilot.on_orders(orders), orders)
        if self._stick and orders.task == "flee":
            wanted = self._stick.wanted(time.monotonic())
        self.now_s = orders.time_s
        convert.fill_time(self._wanted.header.stamp, self.stamp_s)
        convert.fill_twist(self._wanted.twist, wanted)
        self._send(self._wanted)
        while (learner := self._pilot.learner) and learner.outbox:
            self._tell(convert.json_message(learner.outbox.pop(0)))
