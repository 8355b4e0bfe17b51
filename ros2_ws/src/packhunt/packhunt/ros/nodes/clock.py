"""What every simulator node does: pace the ticks, publish /clock, and show the world."""

import time
from collections.abc import Iterable
from typing import Any

import mujoco

from packhunt.ros.graph.loading import load_run, robots_of
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.base import BaseNode
from packhunt.sim.pacing import Pacer

POLL_S = 0.002
FRAME_S = 1 / 60


class ClockNode(BaseNode):
    def __init__(
        self, run: Run, model: Any, data: Any, period_s: float, answering: Iterable[str]
    ) -> None:
        super().__init__("simulator")
        self.robots = {robot.name for robot in robots_of(load_run(run))}
        self.pacer = Pacer(answering, period_s, run.speed)
        self.hurry = False
        """Real time until this is set: racing ahead would only starve nodes that are starting."""
        self._tick, self._send_clock = topics.CLOCK.type(), self.sender(topics.CLOCK)
        self.create_timer(min(period_s, POLL_S) if run.speed else period_s, self.advance_if_due)
        self._paused = False
        self.listen(topics.PAUSE, lambda m: setattr(self, "_paused", m.data), 10, lossless=True)
        self._viewer = None
        if run.view == "mujoco":
            from mujoco import viewer

            # The viewer gets a copy, so that dragging a robot in it cannot move the real one.
            self._model, self._data, self._shown = model, data, mujoco.MjData(model)
            self._viewer = viewer.launch_passive(
                model, self._shown, show_left_ui=False, show_right_ui=False
            )
            mujoco.mjv_defaultFreeCamera(model, self._viewer.cam)
            self.create_timer(FRAME_S, self._show)

    def follow_in_view(self, body: int) -> None:
        if self._viewer is not None:
            camera = self._viewer.cam
            camera.type, camera.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, body
            camera.distance, camera.elevation = 4.0, -15.0

    def step(self) -> float:
        """Advance the world one tick, and return its time."""
        raise NotImplementedError

    def publish_tick(self) -> None:
        """Publish the readings, and call `publish_clock`."""
        raise NotImplementedError

    def answer(self, name: str, sim_s: float) -> None:
        self.pacer.answer(name, sim_s)
        self.advance_if_due()

    def advance_if_due(self) -> None:
        if self.done or self._paused:
            return
        if self.pacer.may_advance(self.now_s, time.monotonic(), self.hurry):
            self.now_s = self.step()
            self.publish_tick()

    def publish_clock(self) -> None:
        convert.fill_time(self._tick.clock, self.now_s)
        self._send_clock(self._tick)

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            time.sleep(0.3)  # Its thread must let go of the window before Python exits.

    def _show(self) -> None:
        assert self._viewer is not None
        self.done = self.done or not self._viewer.is_running()
        with self._viewer.lock():
            self._shown.qpos[:], self._shown.time = self._data.qpos, self.now_s
            mujoco.mj_forward(self._model, self._shown)
        self._viewer.sync()
