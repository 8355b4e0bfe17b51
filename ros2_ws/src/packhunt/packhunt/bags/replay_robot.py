"""Today's supervisor and pilot, living through a recorded robot's turns.

They are given what that robot heard whatever they decide, so each decision is judged in the
situation that really arose.
"""

from dataclasses import replace

from packhunt.bags.replay_turns import Turn
from packhunt.hunt.mission import Hunt, negotiation_for
from packhunt.hunt.policies import make_pilot
from packhunt.scenario.fleet import Fleet
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.clock import SenderClock


class ReplayedRobot:
    """A prey keeps its recorded pilot, which may have been chance or a person."""

    def __init__(self, scenario: PursuitScenario, fleet: Fleet, robot: Robot, seed: int) -> None:
        # A robot that learned would try moves at random, and save files.
        learning = scenario.learning.model_copy(update={"enabled": False})
        settled = scenario.model_copy(update={"learning": learning})
        self._hunt = Hunt(settled, robot.name, negotiation_for(scenario, fleet, robot.name), seed)
        self._pilot = make_pilot(settled, robot, seed=0) if robot.role == "predator" else None
        self._clock = SenderClock(agrees=False)

    def take(self, turn: Turn) -> Turn:
        """The turn as it would go today."""
        supervisor, now_s = self._hunt.supervisor, turn.report.time_s
        ticked_s = turn.logged_s - self._clock.age_s(now_s, turn.logged_s)
        for logged_s, topic, _, reading in turn.heard:
            if take := supervisor.inputs.get(topic):  # From the bag's clock to the robot's own.
                take(reading, now_s - max(0.0, ticked_s - logged_s))
        supervisor.emergency_stop = turn.report.emergency_stop
        report, sent = supervisor.tick(now_s)
        supervisor.neighbours.hear(report, now_s)
        wanted = turn.wanted
        if wanted is not None:  # Otherwise its pilot was silent, and so is today's.
            wanted = self._pilot.on_goal(self._hunt.goal) if self._pilot else wanted
            sent = supervisor.on_wanted(wanted, now_s)
        if turn.sent is not None:
            # The odometry follows what was really sent, and must not be taken for a weak wheel.
            supervisor.senses.wheels.sent = turn.sent
        return replace(turn, report=report, wanted=wanted, sent=sent)
