"""Each source's account of where a robot was, without the readings that are no position."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from packhunt.bags.analysis import placeholders, publishers
from packhunt.bags.analysis.figures import Jump
from packhunt.bags.analysis.motion import Path, follow
from packhunt.bags.analysis.series import Track, runs
from packhunt.bags.quantiles import median
from packhunt.bags.recording import Recording, Topic

# More changes of frame than this are several sources taking turns.
MAX_FRAME_CHANGES = 3
MAX_SOURCES = 1000
MAX_LATE_S = 1.0


@dataclass
class Estimate:
    topic: Topic
    """With only the readings that count, once there is a path."""
    label: str
    frame: str
    body: str
    """The frame whose pose it gives, if it says."""
    path: Path | None = None
    track: Track | None = None
    lost_share: float = 0.0
    lost_at_s: float = 0.0
    strays_s: list[float] = field(default_factory=list)
    rivalry: tuple[float, float] | None = None
    """From when several publishers took turns, and how far apart they were."""
    corrections: list[Jump] = field(default_factory=list)
    """The localisation's jumps."""

    @property
    def is_odometry(self) -> bool:
        return self.topic.kind == "odometry"

    @property
    def is_from_tf(self) -> bool:
        return self.label.startswith(f"{self.topic.name}: ")


def of_topics(recording: Recording) -> list[Estimate]:
    return [
        estimate(part, label, recording.words)
        for topic in recording.of_kind("odometry") + recording.of_kind("pose")
        for part, label in _by_frames(topic, recording.words)
    ]


def estimate(topic: Topic, label: str, words: list[str]) -> Estimate:
    frame, body = (words[topic[n][-1]] if n in topic.columns else "" for n in ("frame", "child"))
    found, lost = Estimate(topic, label, frame, body), placeholders.lost(topic)
    found.lost_share, found.lost_at_s = float(lost.mean()), float(topic.time_s[lost.argmax()])
    if lost.all():
        return found
    topic = _in_stamps_order(only(topic, ~lost) if lost.any() else topic)
    # Whatever its name, odometry's frame starts wherever its robot did.
    shared = frame and not found.is_odometry and not any(w in frame for w in ("odom", "base_"))
    track = track_of(topic, frame if shared else label)
    strays = publishers.strays(track)
    found.rivalry = publishers.rivalry(track) or publishers.slow_rivalry(track, strays)
    if found.rivalry:
        return found
    if len(strays):
        found.strays_s = topic.time_s[strays].tolist()
        topic = only(topic, np.delete(np.arange(len(topic.time_s)), strays))
        track = track_of(topic, track.frame)
    found.topic, found.track, found.path = topic, track, follow(track, sound_stamps_s(topic))
    return found


def only(topic: Topic, rows: NDArray[Any]) -> Topic:
    columns = {name: values[rows] for name, values in topic.columns.items()}
    return replace(topic, time_s=topic.time_s[rows], columns=columns)


def track_of(topic: Topic, frame: str) -> Track:
    return Track(frame, topic.time_s, topic["x_m"], topic["y_m"], yaw_of(topic["quaternion"]))


def yaw_of(quaternions: NDArray[Any]) -> NDArray[Any]:
    x, y, z, w = quaternions.T
    return np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def sound_stamps_s(topic: Topic) -> NDArray[Any] | None:
    """Its stamps, if they only go on, and at one pace against the log's."""
    stamps_s = topic.columns.get("stamp_s")
    if stamps_s is None or len(stamps_s) < 3 or not (np.diff(stamps_s) > 0).all():
        return None
    return None if stamp_step(topic) else stamps_s


def stamp_step(topic: Topic) -> tuple[float, float] | None:
    """When its stamps first leapt while the log's time did not, and by how many seconds."""
    if "stamp_s" not in topic.columns or len(topic.time_s) < 3:
        return None
    stamped_s, logged_s = np.diff(topic["stamp_s"]), np.diff(topic.time_s)
    limit_s = max(MAX_LATE_S, 5 * median(abs(stamped_s[:1000])))
    leaps = (stamped_s < -MAX_LATE_S) | (stamped_s - logged_s > limit_s)
    # Messages that were held up, or lost on the way, leave a gap in the log near by.
    for row in np.flatnonzero(leaps)[:20].tolist():
        near_s = topic.time_s[min(row + 1, len(logged_s))] - topic.time_s[max(row - 50, 0)]
        if not 0 < stamped_s[row] < near_s - stamped_s[max(row - 50, 0) : row].sum() + limit_s:
            return float(topic.time_s[row + 1]), float(stamped_s[row] - logged_s[row])
    return None


def _by_frames(topic: Topic, words: list[str]) -> Iterator[tuple[Topic, str]]:
    """Sources that share a topic can be told apart if they name other frames."""
    columns = [topic[name] for name in ("frame", "child") if name in topic.columns]
    if columns and len(runs(*columns)[0]) > MAX_FRAME_CHANGES + 1:
        pairs, which = np.unique(np.stack(columns, axis=1), axis=0, return_inverse=True)
        if len(pairs) <= min(MAX_SOURCES, len(which) / 2):
            for n, pair in enumerate(pairs):
                frames = " to ".join(words[word] for word in pair)
                yield only(topic, which.ravel() == n), f"{topic.name} ({frames})"
            return
    yield topic, topic.name


def _in_stamps_order(topic: Topic) -> Topic:
    """Messages that overtook each other on the way would each add a step back to the path."""
    stamps_s = topic.columns.get("stamp_s")
    if stamps_s is None or not -MAX_LATE_S < np.diff(stamps_s).min(initial=0) < 0:
        return topic
    ordered = replace(only(topic, stamps_s.argsort(kind="stable")), time_s=topic.time_s)
    return min(topic, ordered, key=lambda t: np.hypot(np.diff(t["x_m"]), np.diff(t["y_m"])).sum())
