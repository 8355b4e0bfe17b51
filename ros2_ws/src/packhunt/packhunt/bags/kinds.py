"""The kinds of message that the analysis uses, and the columns that it keeps of each.

To use another type, add a line to `BY_TYPE`. Strings are kept as indices into `Words`.
"""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import NotRequired, TypedDict

from packhunt.bags.columns import Numbers, Texts
from packhunt.bags.definitions import ENCODINGS
from packhunt.bags.storage.base import Channel
from packhunt.core.messages import WATCHDOG_FRAME, Search, decode
from packhunt.messages import HuntState, Truth

Columns = dict[str, NDArray[Any]]
Fields = dict[str, Any]

STAMP = ("header.stamp.sec", "header.stamp.nanosec")
FRAME = "header.frame_id"
EFFORT = "effort of "
"""With a joint's name, the name of a column."""
LOG_TEXTS = ("name", "msg")
CHARGING = 1  # sensor_msgs/BatteryState's POWER_SUPPLY_STATUS_CHARGING.


class Words(dict[str, int]):
    """Gives each new string the next number."""

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]

    def of(self, texts: Texts) -> NDArray[np.int32]:
        found, which = texts.distinct()
        return np.array([self[word] for word in found], np.int32)[which]


class Kind(NamedTuple):
    name: str
    paths: tuple[str, ...]
    keep: Callable[[Fields, Words], Columns]
    """A column `fits`, if there is one, is false for messages that make no sense."""


def kind_of(channel: Channel) -> Kind | None:
    if channel.encoding not in ENCODINGS:
        return None
    if channel.type == "std_msgs/msg/String":
        return BY_TOPIC.get(channel.topic)
    if channel.type == "diagnostic_msgs/msg/DiagnosticArray":
        return NEEDS if channel.topic.endswith("/needs") else None
    return BY_TYPE.get(channel.type)


def _stamp(fields: Fields) -> Columns:
    if STAMP[0] not in fields:
        return {}
    return {"stamp_s": fields[STAMP[0]] + fields[STAMP[1]] * 1e-9}


def _from_watchdog(fields: Fields) -> Columns:
    if FRAME not in fields:
        return {}
    frames, which = fields[FRAME].distinct()
    return {"watchdog": (np.array(frames) == WATCHDOG_FRAME)[which]}


def _under(prefix: str, *paths: str) -> tuple[str, ...]:
    return tuple(prefix + path for path in paths)


def _pose(position: str, orientation: str) -> Kind:
    paths = _under(position, "x", "y") + _under(orientation, "x", "y", "z", "w")

    def keep(fields: Fields, words: Words) -> Columns:
        x_m, y_m, x, y, z, w = (fields[path] for path in paths)
        sin, cos = 2 * (w * z + x * y), w * w + x * x - y * y - z * z
        pose = {"x_m": x_m, "y_m": y_m, "yaw_rad": np.arctan2(sin, cos).astype("f4")}
        frame = {"frame": words.of(fields[FRAME])} if FRAME in fields else {}
        return _stamp(fields) | pose | frame

    return Kind("pose", STAMP + paths, keep)


def _planar_pose(fields: Fields, _: Words) -> Columns:
    x_m, y_m, yaw_rad = (fields[path].astype(float) for path in ("x", "y", "theta"))
    return {"x_m": x_m, "y_m": y_m, "yaw_rad": yaw_rad}


def _twist(prefix: str) -> Kind:
    paths = _under(prefix, "linear.x", "linear.y", "angular.z")

    def keep(fields: Fields, _: Words) -> Columns:
        ahead_mps, left_mps, turn_radps = (fields[path] for path in paths)
        speed_mps = np.hypot(ahead_mps, left_mps) * np.where(ahead_mps < 0, -1, 1)
        twist = {"speed_mps": speed_mps.astype("f4"), "turn_radps": turn_radps.astype("f4")}
        return _stamp(fields) | twist | _from_watchdog(fields)

    return Kind("command", STAMP + paths, keep)


def _odometry() -> Kind:
    pose, twist = _pose("pose.pose.position.", "pose.pose.orientation."), _twist("twist.twist.")
    height_path = "pose.pose.position.z"

    def keep(fields: Fields, words: Words) -> Columns:
        fields.pop(FRAME, None)  # Whatever its name, the frame is the robot's own.
        height = {"z_m": fields[height_path].astype("f4")}
        return pose.keep(fields, words) | twist.keep(fields, words) | height

    return Kind("odometry", (*pose.paths, *twist.paths, height_path), keep)


def _battery(fields: Fields, _: Words) -> Columns:
    return _stamp(fields) | {
        "charge": fields["percentage"],
        "voltage_v": fields["voltage"],
        "current_a": fields["current"],
        "charging": fields["power_supply_status"] == CHARGING,
    }


def _scan(fields: Fields, _: Words) -> Columns:
    """Drivers report a beam without a return as NaN, infinity, zero or out of range."""
    ranges_m, counts = fields["ranges"]
    least_m = np.fmax(fields["range_min"], np.float32(1e-6))
    least_m = least_m[0] if (least_m == least_m[0]).all() else least_m.repeat(counts)
    nearest_m, some = np.full(len(counts), np.inf, "f4"), counts > 0
    valid_m = np.where(ranges_m >= least_m, ranges_m, np.float32(np.inf))
    nearest_m[some] = np.minimum.reduceat(valid_m, (counts.cumsum() - counts)[some])
    nearest_m[np.isinf(nearest_m) | (nearest_m > fields["range_max"])] = np.nan
    return _stamp(fields) | {"nearest_m": nearest_m}


def _joints(fields: Fields, _: Words) -> Columns:
    """By name, since their order may change from one message to the next."""
    efforts: Numbers = fields["effort"]
    columns = _stamp(fields) | _from_watchdog(fields)
    firsts = efforts.counts.cumsum() - efforts.counts
    for place, texts in enumerate(fields["name"][: efforts.counts.max()]):
        names, which = texts.distinct()
        for index, name in enumerate(names):
            if name and (rows := (which == index) & (efforts.counts > place)).any():
                column = columns.setdefault(EFFORT + name, np.full(len(rows), np.nan, "f4"))
                column[rows] = efforts.values[firsts[rows] + place]
    return columns


def _log(warn_level: int, fields: Fields, words: Words) -> Columns:
    """Only warnings and worse keep their text."""
    warned = np.flatnonzero(fields["level"] >= warn_level)
    said = np.full(len(fields["level"]), -1, np.int32)
    lines = zip(*(fields[path].each(warned) for path in LOG_TEXTS), strict=True)
    said[warned] = [words[b": ".join(line).decode(errors="replace")] for line in lines]
    return {"said": said}


def _json(name: str, row: Callable[[Any, Words], tuple[Any, ...]], types: dict[str, str]) -> Kind:
    """`row` gives a text's stamp and its value for each column in `types`, or raises ValueError."""
    types = {"fits": "?", "stamp_s": "f8"} | types
    dtype = np.dtype(list(types.items()))
    blank = (0,) * len(types)

    def parse(text: Any, words: Words) -> tuple[Any, ...]:
        try:
            return True, *row(text, words)
        except ValueError:
            return blank

    def keep(fields: Fields, words: Words) -> Columns:
        rows = np.array([parse(text, words) for text in fields["data"].each()], dtype)
        return {column: rows[column] for column in types}

    return Kind(name, ("data",), keep)


class _Needs(TypedDict, total=False):
    safety: float


@with_config(ConfigDict(allow_inf_nan=False))
class _Report(TypedDict):
    """The part of a `Report` that is used. Decoding whole ones would take most of a summary."""

    version: NotRequired[Literal[1]]
    name: str
    time_s: float
    state: str
    pose: tuple[float, float, float] | None
    needs: _Needs
    ruling: str
    reason: str
    search: NotRequired[Search | None]


_NO_SEARCH, _NOWHERE = Search(), complex(math.nan, math.nan)


@cache
def _report_decoder() -> Callable[[bytes], _Report]:
    return TypeAdapter(_Report).validator.validate_json


def _report(text: bytes, words: Words) -> tuple[Any, ...]:
    report = _report_decoder()(text)
    pose, (seen, _, belief) = report["pose"], report.get("search") or _NO_SEARCH
    return (
        report["time_s"],
        words[report["name"]],
        words[report["ruling"]],
        words[report["reason"]],
        report["state"] != "ready",
        report["needs"].get("safety", 0.0) > 0,
        complex(pose[0], pose[1]) if pose else math.nan,
        complex(*seen[0].at_m) if seen and seen[0].moved else _NOWHERE,
        words[json.dumps(belief)] if belief else -1,
    )


def _needs(fields: Fields, words: Words) -> Columns:
    """The same columns as a report's. Its first values are the ruling level and safety's need."""
    reasons, which = fields["status.0.message"].distinct()
    needs, of = fields["status.0.values.1.value"].distinct()
    return {
        "ruling": words.of(fields["status.0.values.0.value"]),
        "reason": words.of(fields["status.0.message"]),
        "halted": np.array([reason.startswith("stopped") for reason in reasons])[which],
        "slowed": np.array([need.strip("0.") != "" for need in needs])[of],
    }


def _hunt(text: Any, words: Words) -> tuple[Any, ...]:
    state = decode(HuntState, text)
    loose, captured = (words["\n".join(names)] for names in (state.loose, state.captured))
    armed = state.arming is None or (state.arming.share > 0 and not state.arming.paused)
    driving_back = bool(state.starts_m) and state.epoch_s is not None and armed
    opening = state.time_s == state.epoch_s
    judged = state.phase != "placing" or driving_back
    return state.time_s, state.number, words[state.phase], loose, captured, judged, opening


def _truth(fields: Fields, _: Words) -> Columns:
    texts = fields["data"].each()
    truths: dict[int, Truth] = {}
    for index, text in enumerate(texts):
        with suppress(ValueError):
            truths[index] = decode(Truth, text)
    robots = next((len(truth.poses) for truth in truths.values()), 0)
    truths = {index: truth for index, truth in truths.items() if len(truth.poses) == robots > 0}
    if not truths:
        raise ValueError("not packhunt's")
    rows = np.zeros((len(texts), 5 + 3 * robots))
    rows[list(truths)] = [
        [1, t.time_s, t.gap_m, t.contacts, t.stranded, *chain.from_iterable(t.poses)]
        for t in truths.values()
    ]
    names = "fits", "stamp_s", "gap_m", "contacts", "stranded"
    poses = rows[:, len(names) :].reshape(len(texts), robots, 3)
    return dict(zip(names, rows.T, strict=False)) | {"poses": poses}


_REPORT = {"name": "i4", "ruling": "i4", "reason": "i4", "halted": "?", "slowed": "?", "at_m": "c8"}
_REPORT |= {"seen_m": "c8", "belief": "i4"}
_HUNT = {"number": "f8", "phase": "i4", "loose": "i4", "captured": "i4"}
_HUNT |= {"judged": "?", "opening": "?"}
_PLANAR = Kind("pose", ("x", "y", "theta"), _planar_pose)
BY_TYPE = {
    "nav_msgs/msg/Odometry": _odometry(),
    "geometry_msgs/msg/Pose": _pose("position.", "orientation."),
    "geometry_msgs/msg/PoseStamped": _pose("pose.position.", "pose.orientation."),
    "geometry_msgs/msg/PoseWithCovarianceStamped": _pose(
        "pose.pose.position.", "pose.pose.orientation."
    ),
    "geometry_msgs/msg/TransformStamped": _pose("transform.translation.", "transform.rotation."),
    "geometry_msgs/msg/Pose2D": _PLANAR,
    "turtlesim/msg/Pose": _PLANAR,
    "geometry_msgs/msg/Twist": _twist(""),
    "geometry_msgs/msg/TwistStamped": _twist("twist."),
    "sensor_msgs/msg/BatteryState": Kind(
        "battery", (*STAMP, "percentage", "voltage", "current", "power_supply_status"), _battery
    ),
    "sensor_msgs/msg/LaserScan": Kind("scan", (*STAMP, "ranges", "range_min", "range_max"), _scan),
    "sensor_msgs/msg/JointState": Kind("joints", (*STAMP, "name", "effort"), _joints),
    "rcl_interfaces/msg/Log": Kind("log", ("level", *LOG_TEXTS), partial(_log, 30)),
    "rosgraph_msgs/msg/Log": Kind("log", ("level", *LOG_TEXTS), partial(_log, 4)),
}
NEEDS = Kind("needs", (), _needs)
BY_TOPIC = {
    "/team": _json("team", _report, _REPORT),
    "/team_prey": _json("team_prey", _report, _REPORT),
    "/hunt": _json("hunt", _hunt, _HUNT),
    "/truth": Kind("truth", ("data",), _truth),
}
