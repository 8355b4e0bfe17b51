"""From a bag to its figures: `analyse("runs/first").summary.robots["wolf1"].path_m`."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from packhunt.bags.analysis import estimates, hunts, proximity, robots, stops
from packhunt.bags.analysis.doubts import doubts, why_no_robot
from packhunt.bags.analysis.figures import Summary, plain
from packhunt.bags.analysis.findings import findings
from packhunt.bags.analysis.frames import Frames
from packhunt.bags.analysis.members import find_robots, likely_arena
from packhunt.bags.analysis.search import SearchTrace, search_of
from packhunt.bags.analysis.series import Series
from packhunt.bags.analysis.topics import topic_figures
from packhunt.bags.manifest import ArenaFacts
from packhunt.bags.reader import Bag
from packhunt.bags.recording import Recording, load
from packhunt.core.errors import InputError


@dataclass
class Analysis:
    summary: Summary
    traces: dict[str, robots.Trace]
    """The series behind each robot's figures."""
    encirclement: Series | None
    arena: ArenaFacts | None
    search: SearchTrace | None
    recording: Recording
    """For a page, which reads the scans and the map again."""
    frames: Frames

    def at(self, time_s: float) -> dict[str, dict[str, Any]]:
        """What each robot was doing at a moment, and why."""
        if not 0 <= time_s <= self.summary.duration_s:
            raise InputError(f"{self.summary.bag} runs from 0 to {self.summary.duration_s:g} s")
        moments = {}
        for name, trace in self.traces.items():
            robot, spell = self.summary.robots[name], stops.spell_at(trace.spells, time_s)
            moments[name] = {
                "need": spell and spell.need,
                "doing": spell and spell.words,
                "override": stops.in_force(robot.overrides, time_s),
                "stop": stops.in_force(robot.stops, time_s),
                **{key: float(series.at(time_s)) for key, series in trace.series.items()},
            }
        return plain(moments)


def analyse(path: str | Path, on_progress: Callable[[int], None] = lambda _: None) -> Analysis:
    """Raises InputError if there is no bag. `on_progress` is told how many messages are read."""
    recording = load(Bag(path), on_progress)
    with np.errstate(all="ignore"):  # What a sensor sent as NaN comes out as None.
        return _analyse(str(path), recording)


def _analyse(name: str, recording: Recording) -> Analysis:
    frames = Frames(recording)
    located = estimates.of_topics(recording)
    if not recording.only("truth"):  # In a hunt of ours, /tf only repeats those.
        located += frames.estimates()
    summary = Summary(
        bag=name,
        messages=sum(len(topic.all_s) for topic in recording.topics),
        duration_s=recording.duration_s,
        start_ns=recording.start_ns,
        partial=bool(recording.problems),
        problems=recording.problems,
        topics=topic_figures(recording, located),
    )
    members, rounds = find_robots(recording, located), hunts.find_rounds(recording)
    tracks, truth = robots.best_tracks(members, recording), recording.only("truth")
    # Only /truth is sure to be in the arena's frame; a tracker has its own.
    arena = recording.manifest.setting.arena if recording.manifest and truth else None
    ring, judged = hunts.encirclement(members, tracks), hunts.judged_gaps(recording)
    if recording.manifest:
        summary.run = {k: v for k, v in asdict(recording.manifest).items() if k != "setting"}
    traces = {}
    for member in members:
        robot, trace = robots.examine(member, recording, tracks.get(member.name), rounds)
        if closest := proximity.closest(member, tracks, members, arena, judged):
            trace.series["gap_m"], robot.closest = closest
        summary.robots[member.name], traces[member.name] = robot, trace
    if any(one.prey for one in rounds):
        likely = likely_arena(recording, members)
        summary.hunts = list(hunts.hunts(rounds, recording, tracks, ring, likely))
        captures = [hunt for hunt in summary.hunts if hunt.outcome == "captured"]
        captures_s = [hunt.duration_s for hunt in captures if not hunt.joined_late]
        summary.captured = len(captures)
        summary.mean_capture_s = sum(captures_s) / len(captures_s) if captures_s else None
    elif rounds and members:
        joints, track = members[0].sources.get("joints"), tracks.get(members[0].name)
        summary.episodes = list(hunts.episodes(rounds, joints, track))
        summary.falls = sum(episode.outcome == "fell" for episode in summary.episodes)
    if truth and judged:
        summary.contacts = int(truth["contacts"][-1])
        summary.min_gap_m = float(judged.values.min()) if len(judged.values) else None
    summary.why_no_robot = None if members else why_no_robot(recording)
    doubted = doubts(members, located, recording)
    summary.findings = findings(summary, traces, recording, doubted)
    return Analysis(summary, traces, ring, arena, search_of(recording), recording, frames)
