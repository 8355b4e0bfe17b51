"""A recorded hunt as each robot's turns: what it had heard by a tick, and what it then did."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from packhunt.bags.reader import Bag, Message
from packhunt.core import from_ros
from packhunt.core.messages import WATCHDOG_FRAME, Report, decode
from packhunt.messages import HuntState
from packhunt.readings import CONTROL_PERIOD_S, Twist
from packhunt.scenario.pursuit import PursuitScenario, Robot

# In the order in which they happen within a simulated tick.
KINDS = (*from_ros.READERS, "/hunt", "/team", "report", "cmd_vel_wanted", "cmd_vel")
WIRED = ("odom", "scan", "battery_state", "pose", "cmd_vel")
"""These have whatever names the scenario gives them."""
OWN = ("bumper", "fallen", "fault", "watchdog", "cmd_vel_wanted", "initialpose")
# Longer than any two processes' messages are out of order in a bag.
SHUFFLED_S = 1.0


class Heard(NamedTuple):
    time_s: float
    kind: str
    robot: str | None
    """None if it is for every robot."""
    content: Any


@dataclass
class Turn:
    logged_s: float
    heard: list[Heard]
    """Since its last turn, by the bag's clock."""
    report: Report
    wanted: Twist | None = None
    sent: Twist | None = None


class Turns:
    """`stamped` says that all senders had one clock, whose stamps place each message."""

    def __init__(
        self, bag: Bag, scenario: PursuitScenario, robots: Sequence[Robot], stamped: bool
    ) -> None:
        self.undecodable = self.misplaced = 0
        """Messages; and simulated ticks that were logged far from their time."""
        self._bag, self._stamped, self._names = bag, stamped, [robot.name for robot in robots]
        self._fingerprint = scenario.fingerprint
        self._routes: dict[str, tuple[str, str | None]] = {
            "/team": ("report", None),
            "/hunt": ("/hunt", None),
            scenario.gamepad.full_topic: ("joy", None),
        }
        if scenario.prey_is_hidden:  # A predator takes no more from these than from its own.
            self._routes["/team_prey"] = self._routes["/team"]
            self._routes["/hunt_prey"] = self._routes.pop("/hunt")
        for robot in robots:
            self._routes |= {robot.topic(kind): (kind, robot.name) for kind in WIRED}
            for kind in OWN:
                self._routes[f"/{robot.name}/{kind}"] = kind, robot.name

    def __iter__(self) -> Iterator[Turn]:
        """A robot's report marks its tick. Its turn ends with the next, so the last is left out."""
        inboxes: dict[str, list[Heard]] = {name: [] for name in self._names}
        under_way: dict[str, Turn] = {}
        for heard in _in_order(self._heard()) if self._stamped else self._heard():
            for name in [heard.robot] if heard.robot else self._names:
                if (inbox := inboxes.get(name)) is None:
                    continue
                turn = under_way.get(name)
                if heard.kind == "report":
                    if turn:
                        yield turn
                    under_way[name], inboxes[name] = Turn(heard.time_s, inbox, heard.content), []
                elif heard.kind == "cmd_vel_wanted" and turn:
                    turn.wanted = heard.content
                elif heard.kind == "cmd_vel" and turn and (self._stamped or not turn.sent):
                    # With no stamp to go by, a second may be the stop that opens the next tick.
                    turn.sent = heard.content
                elif KINDS.index(heard.kind) < KINDS.index("report"):
                    inbox.append(heard)
                    if heard.time_s - inbox[0].time_s > SHUFFLED_S:  # Its supervisor is down.
                        del inbox[0]

    def _heard(self) -> Iterator[Heard]:
        for message in self._bag.messages(self._routes):
            try:
                yield from self._read(message)
            except (ValueError, AttributeError):
                self.undecodable += 1

    def _read(self, message: Message) -> Iterator[Heard]:
        """In simulation, with the time of the tick that it counted for.

        Its place in the bag cannot say: an answer often reaches the recorder before the question.
        """
        (kind, robot), content = self._routes[message.topic], message.decode()
        logged_s = message.time_ns * 1e-9

        def timed(simulated_s: float, kind: str, robot: str | None) -> Heard:
            return Heard(round(simulated_s, 6) if self._stamped else logged_s, kind, robot, content)

        if kind == "report":
            content = decode(Report, content.data)
            self.misplaced += self._stamped and abs(logged_s - content.time_s) > SHUFFLED_S
            yield timed(content.time_s, "report", content.name)
            yield timed(content.time_s + CONTROL_PERIOD_S, "/team", None)
        elif kind in ("cmd_vel", "cmd_vel_wanted"):
            header = getattr(content, "header", None)
            content = from_ros.twist(content)
            if not (header and header.frame_id == WATCHDOG_FRAME):
                yield timed(from_ros.seconds(header.stamp) if header else logged_s, kind, robot)
        elif kind == "/hunt":
            content = decode(HuntState, content.data)
            if content.arming:  # Today's station would have today's scenario.
                content.arming = replace(content.arming, fingerprint=self._fingerprint)
            yield timed(content.time_s, kind, robot)  # The soonest that a robot could have had it.
        else:  # A tick's readings are sent before its /clock, and so logged at the last one's.
            sent_s = from_ros.seconds(content.stamp) if kind == "watchdog" else logged_s
            content = from_ros.READERS[kind](content)
            yield timed(sent_s + CONTROL_PERIOD_S, kind, robot)


def _in_order(shuffled: Iterable[Heard]) -> Iterator[Heard]:
    held: list[tuple[float, int, int, Heard]] = []
    for number, heard in enumerate(shuffled):
        heapq.heappush(held, (heard.time_s, KINDS.index(heard.kind), number, heard))
        while held[0][0] < heard.time_s - SHUFFLED_S:
            yield heapq.heappop(held)[-1]
    yield from (entry[-1] for entry in sorted(held))
