"""Behind `packhunt calibrate`: one robot's supervisor, with the routine as its pilot and with a
station of its own, so that `packhunt arm` finds it."""

import time

from packhunt.calibration.routine import Routine, alone
from packhunt.core.messages import Report, encode
from packhunt.messages import HuntState
from packhunt.readings import Twist
from packhunt.ros.graph.loading import load_pursuit
from packhunt.ros.graph.run import Run
from packhunt.ros.nodes import convert, topics
from packhunt.ros.nodes.station import listening_operator
from packhunt.ros.nodes.supervisor import SupervisorNode

REARM_S = 1.0


class CalibratorNode(SupervisorNode):
    def __init__(self, run: Run, _: str) -> None:
        scenario = load_pursuit(run)
        robot = scenario.robot(str(run.robot))
        epoch_s = time.time() - time.monotonic()
        self._routine = Routine(alone(scenario.fleet(run.timing), robot.name), epoch_s)
        supervisor = self._routine.supervisor
        names = dict(robot.hardware.topics) | {"joy": scenario.gamepad.full_topic}
        super().__init__(
            supervisor,
            supervisor.inputs,
            robot.name,
            names,
            run.motors,
            [],
            robot.hardware.pose_frame,
        )
        self._operator, self._said = listening_operator(self, supervisor.fleet.fingerprint), ""
        self._send_state, self._send_report = self.sender(topics.HUNT), self.sender(topics.TEAM)
        self._send_beat, self._reports = self.sender(topics.ALIVE), list[Report]()
        if run.simulated:  # Only a person arms a real one.
            self.every(REARM_S, lambda: self._operator.rehearse(self._reports, 1))

    def tell(self, report: Report) -> None:
        routine, arming, self._reports = self._routine, self._operator.arming, [report]
        self.supervisor.on_arming(arming, self.now_s)
        self.answer(routine.wanted)
        state = HuntState(self.now_s, 0, "running", epoch_s=routine.progress or None, arming=arming)
        self._send_beat(topics.ALIVE.type())
        self._send_state(convert.json_message(state))
        self._send_report(convert.json_message(report))
        if (words := report.reason.partition(",")[0]) != self._said and "held back" not in words:
            self._said = words
            print(report.reason, flush=True)
        if routine.progress == 1 and not self.done:
            print(encode(routine.log), flush=True)
            self.done = True

    def _send(self, command: Twist) -> None:
        super()._send(command)
        self._routine.on_sent(command, self.now_s)
