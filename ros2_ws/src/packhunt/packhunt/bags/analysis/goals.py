"""Nav2's goals: where each was, how it ended, and how the drive compared with the plan.

A recording has the action's status only with `--include-hidden-topics`, and a goal from RViz's
Nav2 tool is on no topic. So each is told from the best that the bag has.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from packhunt.bags.analysis.figures import Goal, GoalOutcome
from packhunt.bags.analysis.members import Member
from packhunt.bags.analysis.motion import follow
from packhunt.bags.analysis.series import Track, thinned
from packhunt.bags.recording import Recording, Topic

# By action_msgs/GoalStatus, and by what bt_navigator logs.
STATUSES: dict[int, GoalOutcome] = {4: "succeeded", 5: "canceled", 6: "aborted"}
LOGGED: dict[str, GoalOutcome] = {
    "succeeded": "succeeded",
    "canceled": "canceled",
    "failed": "aborted",
}
BEGUN = re.compile(r"Begin navigating .* to \((-?\d+\.?\d*), (-?\d+\.?\d*)\)$")
ENDED = re.compile(r": Goal (succeeded|canceled|failed)")
# Nav2's default tolerance is 0.25 m.
ARRIVED_M, NEW_GOAL_M, SAME_S = 0.3, 0.5, 1.0
MAX_GOALS = 2000


class _Told(NamedTuple):
    start_s: float
    at_m: complex | None = None
    end_s: float | None = None
    outcome: GoalOutcome | None = None


def goals(member: Member, track: Track | None, recording: Recording) -> list[Goal]:
    plans, sent = member.sources.get("plan"), member.sources.get("goal")
    logged = list(_logged(member, recording))
    asked = _asked(sent)
    told = _statuses(member.sources.get("statuses")) or logged or asked or _planned(plans)
    frames = [recording.words[t["frame"][-1]] for t in (plans, sent) if t and "frame" in t.columns]
    track = track if track and track.frame == next(filter(None, frames), "map") else None
    found, told = [], told[:MAX_GOALS]
    for number, one in enumerate(told, 1):
        next_s = told[number].start_s if number < len(told) else recording.duration_s
        places_m = [a.at_m for a in (one, *asked, *logged) if abs(a.start_s - one.start_s) < SAME_S]
        at_m = next((place_m for place_m in places_m if place_m is not None), None)
        goal = Goal(
            number, one.outcome or "unknown", one.start_s, (one.end_s or next_s) - one.start_s
        )
        _measure(goal, at_m, plans, track)
        if number < len(told) and goal.outcome in ("unfinished", "aborted"):
            # Nav2 aborts a goal when the next takes its place.
            replaced = abs(goal.start_s + goal.duration_s - next_s) < 0.2
            goal.outcome = "replaced" if replaced else goal.outcome
        found.append(goal)
    return found


def _measure(goal: Goal, at_m: complex | None, plans: Topic | None, track: Track | None) -> None:
    end_s = goal.start_s + goal.duration_s
    if plans:
        inside = (plans.time_s >= goal.start_s) & (plans.time_s < end_s)
        rows = np.flatnonzero(inside & np.isfinite(plans["points_m"][:, 0]))
        goal.plans = len(rows)
        if len(rows):
            goal.planned_m = float(plans["length_m"][rows[0]])
            at_m = complex(plans["points_m"][rows[0], -1]) if at_m is None else at_m
    goal.at_m = None if at_m is None else (at_m.real, at_m.imag)
    if track is None:
        return
    during = slice(*track.time_s.searchsorted([goal.start_s, end_s + 1e-6]))
    driven = Track(track.frame, *(column[during] for column in track[1:]))
    if len(driven.time_s) < 2:
        return
    places_m, goal.driven_m = driven.x_m + 1j * driven.y_m, follow(driven).length_m
    if at_m is not None:
        left_m = abs(places_m - at_m)
        goal.left_m = float(left_m[-1])
        if goal.outcome == "unknown":
            goal.outcome = "reached" if left_m.min() < ARRIVED_M else "not reached"
            if goal.outcome == "reached":
                goal.left_m = float(left_m.min())
                arrival = (left_m < goal.left_m + 0.01).argmax()
                goal.duration_s = float(driven.time_s[arrival]) - goal.start_s
    if plans and goal.plans:
        time_s, places_m = thinned(driven.time_s, 500), thinned(places_m, 500)
        points_m = plans["points_m"][rows[(plans.time_s[rows].searchsorted(time_s) - 1).clip(0)]]
        from_m, along_m = places_m[:, None] - points_m[:, :-1], np.diff(points_m)
        shares = np.nan_to_num((from_m / along_m).real).clip(0, 1)
        goal.off_plan_m = float(abs(from_m - shares * along_m).min(axis=1).max())


def _statuses(topic: Topic | None) -> list[_Told]:
    if topic is None or "status" not in topic.columns:
        return []
    found: dict[int, _Told] = {}
    over = np.isin(topic["status"], list(STATUSES))
    firsts = np.unique(topic["id"] * np.uint64(2) + over, return_index=True)[1]
    for row in np.sort(firsts).tolist():
        id_, time_s = int(topic["id"][row]), float(topic.time_s[row])
        if not over[row]:
            found[id_] = _Told(time_s, outcome="unfinished")
        elif id_ in found:  # The list also holds goals that ended before the bag began.
            found[id_] = found[id_]._replace(end_s=time_s, outcome=STATUSES[topic["status"][row]])
    return list(found.values())


def _logged(member: Member, recording: Recording) -> Iterator[_Told]:
    navigator = "".join(f"{part}." for part in member.space) + "bt_navigator:"
    for topic in recording.of_kind("log"):
        current, rows = None, np.flatnonzero(topic["navigator"] >= 0)
        for time_s, word in zip(topic.time_s[rows].tolist(), topic["navigator"][rows], strict=True):
            if not (line := recording.words[word]).startswith(navigator):
                continue
            if begun := BEGUN.search(line):
                yield from [current] if current else []
                current = _Told(time_s, complex(*map(float, begun.groups())), None, "unfinished")
            elif current and (ended := ENDED.search(line)):
                yield current._replace(end_s=time_s, outcome=LOGGED[ended[1]])
                current = None
        yield from [current] if current else []


def _asked(sent: Topic | None) -> list[_Told]:
    return _changes(sent.time_s, sent["x_m"] + 1j * sent["y_m"], 0.01) if sent else []


def _planned(plans: Topic | None) -> list[_Told]:
    return _changes(plans.time_s, plans["points_m"][:, -1], NEW_GOAL_M) if plans else []


def _changes(time_s: np.ndarray, at_m: np.ndarray, least_m: float) -> list[_Told]:
    time_s, at_m = time_s[np.isfinite(at_m)], at_m[np.isfinite(at_m)]
    new = abs(np.diff(at_m, prepend=np.inf)) > least_m
    return [_Told(*pair) for pair in zip(time_s[new].tolist(), at_m[new].tolist(), strict=True)]
