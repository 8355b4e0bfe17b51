"""Today's supervisor and pilot, living through a recorded robot's turns.

They are given what that robot heard whatever they decide, so each decision is judged in the
situation that really arose.
"""

from dataclasses import replace

from packhunt.bags.replay_turns import Heard, Turn
from packhunt.hunt.mission import Hunt, negotiation_for
from packhunt.hunt.policies import make_pilot
from packhunt.scenario.fleet import Fleet
from packhunt.scenario.pursuit import PursuitScenario, Robot
from packhunt.senses.clock import SenderClock

# More than this were lost to the robot, though the recorder had them.
MOST_ON_THEIR_WAY = 10


class ReplayedRobot:
    """A prey keeps its recorded pilot, which may have been chance or a person."""

    def __init__(self, scenario: PursuitScenario, fleet: Fleet, robot: Robot, seed: int) -> None:
        # A robot that learned would try moves at random, and save files.
        learning = scenario.learning.model_copy(update={"enabled": False})
        settled = scenario.model_copy(update={"learning": learning})
        self._hunt = Hunt(settled, robot.name, negotiation_for(scenario, fleet, robot.name), seed)
        self._pilot = make_pilot(settled, robot, seed=0) if robot.role == "predator" else None
        self._clock = SenderClock(agrees=False)
        self._on_its_way: list[Heard] = []

    def take(self, turn: Turn) -> Turn:
        """The turn as it would go today."""
        supervisor, now_s = self._hunt.supervisor, turn.report.time_s
        ticked_s = turn.logged_s - self._clock.age_s(now_s, turn.logged_s)
        for logged_s, topic, _, reading in self._arrived(turn):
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

    def _arrived(self, turn: Turn) -> list[Heard]:
        """The referee's word races the next tick. One tick's error would last the whole hunt."""
        report, heard = turn.report, self._on_its_way + turn.heard

        def is_early(one: Heard) -> bool:
            if one.kind != "/hunt":
                return False
            if report.told_s is None:  # As in release 1.
                return one.time_s >= turn.logged_s
            return bool(one.content.time_s > report.told_s)

        self._on_its_way = list(filter(is_early, heard))[-MOST_ON_THEIR_WAY:]
        return [one for one in heard if not is_early(one)]
