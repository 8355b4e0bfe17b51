"""Which stage of a chain of commands, such as Nav2's, held a robot back."""

from itertools import pairwise

import numpy as np

from packhunt.bags.analysis.figures import Override
from packhunt.bags.analysis.motion import Motion, reported_motion
from packhunt.bags.analysis.series import mean, runs
from packhunt.bags.analysis.stops import STILL_MPS, STILL_RADPS
from packhunt.bags.recording import Topic

ORDER = (
    "cmd_vel_nav",
    "cmd_vel_smoothed",
    "cmd_vel_raw",
    "cmd_vel_wanted",
    "cmd_vel",
    "cmd_vel_out",
    "cmd_vel_unstamped",
)
SMOOTHER, MONITOR = "velocity smoother", "collision monitor"
# By nav2_msgs/CollisionMonitorState's `action_type`.
ACTIONS = {1: "stop", 2: "slowdown", 3: "approach", 4: "limit"}
LOST_SHARE = 0.1
# Any stage lags a little, and a smoother ramps.
MIN_HELD_S, STALE_S = 0.45, 0.5


def leaf(topic: Topic) -> str:
    return topic.name.rpartition("/")[2]


def in_order(commands: list[Topic]) -> list[Topic]:
    """From the controller's to the motors'."""
    by_leaf = {leaf(topic): topic for topic in sorted(commands, key=lambda t: len(t.time_s))}
    return [by_leaf[name] for name in ORDER if name in by_leaf]


def holds(chain: list[Topic], monitor: Topic | None, words: list[str]) -> list[Override]:
    """Each moment goes to the stage that took most away. One that is silent takes all."""
    if len(chain) < 2:
        return []
    time_s, motions = chain[0].time_s, [reported_motion(topic) for topic in chain]
    lost = np.array([_lost(time_s, *pair) for pair in pairwise(motions)])
    heard_s = max(topic.time_s[0] for topic in chain)
    stages = np.where(lost.any(axis=0) & (time_s >= heard_s), lost.argmax(axis=0), -1)
    states = np.full(len(time_s), -1)
    if monitor:
        changes = runs(monitor["action"], monitor["zone"])[0]
        states = np.append(-1, changes)[monitor.time_s[changes].searchsorted(time_s + 0.05)]
    found, unheard = [], np.cumsum(np.diff(time_s, prepend=time_s[0]) > STALE_S)
    for first, after in zip(*runs(stages, states, unheard), strict=True):
        start_s, end_s = time_s[[first, after - 1]].tolist()
        if stages[first] < 0 or end_s - start_s < MIN_HELD_S:
            continue
        given, passed = chain[stages[first] : stages[first] + 2]
        state = states[first]
        action = ACTIONS.get(int(monitor["action"][state])) if monitor and state >= 0 else None
        stage = _stage(given, passed, bool(monitor), bool(action))
        why = (
            f", by its {action} zone {words[monitor['zone'][state]]}" if monitor and action else ""
        )
        reason = f"held back by the {stage}{why * (stage == MONITOR)}"
        reason += f" ({given.name} to {passed.name})" * (stage in (SMOOTHER, MONITOR))
        speeds_mps = (
            mean(abs(np.nan_to_num(motions[n].speed_mps.at(time_s[first:after], STALE_S))))
            for n in (0, -1)
        )
        found.append(Override(start_s, end_s - start_s, stage, reason, *speeds_mps))
    return found


def _lost(time_s: np.ndarray, given: Motion, passed: Motion) -> np.ndarray:
    """How much of the speed or of the turn, in units of the least that is motion."""
    lost = np.zeros(len(time_s))
    for before, after, least in zip(given, passed, (STILL_MPS, STILL_RADPS), strict=True):
        asked, sent = (abs(np.nan_to_num(one.at(time_s, STALE_S))) for one in (before, after))
        counts = asked - sent > np.maximum(least, LOST_SHARE * asked)
        lost = np.maximum(lost, counts * (asked - sent) / least)
    return lost


def _stage(given: Topic, passed: Topic, monitored: bool, acting: bool) -> str:
    if leaf(passed) == "cmd_vel_smoothed":
        return SMOOTHER
    usual = leaf(given) in ("cmd_vel_smoothed", "cmd_vel_raw") and not monitored
    if leaf(passed) == "cmd_vel" and (acting or usual):
        return MONITOR
    return f"stage from {given.name} to {passed.name}"
