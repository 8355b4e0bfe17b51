"""The kinds of message that the analysis uses, and the columns that it keeps of each.

To use another type, add a line to `BY_TYPE`.
"""

from functools import partial

import numpy as np

from packhunt.bags.columns import Items, Numbers
from packhunt.bags.definitions import ENCODINGS
from packhunt.bags.kinds import nav2, poses
from packhunt.bags.kinds.base import (
    EFFORT,
    FRAME,
    STAMP,
    Columns,
    Fields,
    Kind,
    Words,
    stamp,
    under,
)
from packhunt.bags.storage.base import Channel

OWN_TOPICS = ("/team", "/team_prey", "/hunt", "/truth")
LOG_TEXTS = ("name", "msg")
UNKNOWN, CHARGING = 0, 1  # sensor_msgs/BatteryState's POWER_SUPPLY_STATUS.


def kind_of(channel: Channel) -> Kind | None:
    if channel.encoding not in ENCODINGS:
        return None
    if channel.type == "std_msgs/msg/String" and channel.topic in OWN_TOPICS:
        from packhunt.bags.kinds.own import BY_TOPIC

        return BY_TOPIC[channel.topic]
    endings, kind = BY_TYPE_AND_NAME.get(channel.type, ((), None))
    return kind if f"/{channel.topic}".endswith(endings) else BY_TYPE.get(channel.type)


def _from_watchdog(fields: Fields) -> Columns:
    frames, which = fields[FRAME].distinct() if FRAME in fields else ([], None)
    if not any("watchdog" in frame for frame in frames):
        return {}
    from packhunt.core.messages import WATCHDOG_FRAME  # Which imports pydantic.

    return {"watchdog": (np.array(frames) == WATCHDOG_FRAME)[which]}


def _velocity(fields: Fields, paths: tuple[str, ...]) -> Columns:
    ahead_mps, left_mps, turn_radps = (fields[path] for path in paths)
    speed_mps = np.hypot(ahead_mps, left_mps) * np.where(ahead_mps < 0, -1, 1)
    return {"speed_mps": speed_mps.astype("f4"), "turn_radps": turn_radps.astype("f4")}


def _twist(prefix: str) -> Kind:
    paths = under(prefix, "linear.x", "linear.y", "angular.z")

    def keep(fields: Fields, _: Words) -> Columns:
        return stamp(fields) | _velocity(fields, paths) | _from_watchdog(fields)

    return Kind("command", STAMP + paths, keep)


def _odometry() -> Kind:
    pose = poses.pose("pose.pose.position.", "pose.pose.orientation.")
    paths = _twist("twist.twist.").paths[len(STAMP) :]

    def keep(fields: Fields, words: Words) -> Columns:
        return pose.keep(fields, words) | _velocity(fields, paths)

    return Kind("odometry", pose.paths + paths, keep)


def _battery(fields: Fields, _: Words) -> Columns:
    return stamp(fields) | {
        "charge": fields["percentage"],
        "voltage_v": fields["voltage"],
        "current_a": fields["current"],
        "charging": fields["power_supply_status"] == CHARGING,
        "unsaid": fields["power_supply_status"] == UNKNOWN,
    }


def _scan(fields: Fields, words: Words) -> Columns:
    """Drivers report a beam without a return as NaN, infinity, zero or out of range."""
    ranges_m, counts = fields["ranges"]
    least_m = np.fmax(fields["range_min"], np.float32(1e-6))
    least_m = least_m[0] if (least_m == least_m[0]).all() else least_m.repeat(counts)
    nearest_m, some = np.full(len(counts), np.inf, "f4"), counts > 0
    valid_m = np.where(ranges_m >= least_m, ranges_m, np.float32(np.inf))
    nearest_m[some] = np.minimum.reduceat(valid_m, (counts.cumsum() - counts)[some])
    nearest_m[np.isinf(nearest_m) | (nearest_m > fields["range_max"])] = np.nan
    return stamp(fields) | {"nearest_m": nearest_m, "frame": words.frames(fields[FRAME])}


def _joints(fields: Fields, _: Words) -> Columns:
    """By name, since their order may change from one message to the next."""
    efforts: Numbers = fields["effort"]
    columns = stamp(fields) | _from_watchdog(fields)
    firsts = efforts.counts.cumsum() - efforts.counts
    for place, texts in enumerate(fields["name"][: efforts.counts.max()]):
        names, which = texts.distinct()
        for index, name in enumerate(names):
            if name and (rows := (which == index) & (efforts.counts > place)).any():
                column = columns.setdefault(EFFORT + name, np.full(len(rows), np.nan, "f4"))
                column[rows] = efforts.values[firsts[rows] + place]
    return columns


def _log(warn_level: int, fields: Fields, words: Words) -> Columns:
    """Only warnings and worse keep their text, and what Nav2's navigator says of its goals."""
    names, which = fields["name"].distinct()
    warned = fields["level"] >= warn_level
    told = np.array([name.endswith("bt_navigator") for name in names])[which]
    said, rows = np.full(len(warned), -1, np.int32), np.flatnonzero(warned | told)
    lines = zip(*(fields[path].each(rows) for path in LOG_TEXTS), strict=True)
    said[rows] = [words[b": ".join(line).decode(errors="replace")] for line in lines]
    return {"said": np.where(warned, said, -1), "navigator": np.where(told, said, -1)}


def _needs(fields: Fields, words: Words) -> Columns:
    """The same columns as a report's. Its first values are the ruling level and safety's need."""
    statuses: Items = fields["status"]
    values: Items = statuses.fields["values"]
    message, firsts = (
        statuses.fields["message"].take(statuses.firsts),
        values.firsts[statuses.firsts],
    )
    reasons, which = message.distinct()
    needs, of = values.fields["value"].take(firsts + 1).distinct()
    return {
        "ruling": words.of(values.fields["value"].take(firsts)),
        "reason": words.of(message),
        "halted": np.array([reason.startswith("stopped") for reason in reasons])[which],
        "slowed": np.array([need.strip("0.") != "" for need in needs])[of],
    }


BY_TYPE = {
    "nav_msgs/msg/Odometry": _odometry(),
    "geometry_msgs/msg/Pose": poses.pose("position.", "orientation."),
    "geometry_msgs/msg/PoseStamped": poses.pose("pose.position.", "pose.orientation."),
    "geometry_msgs/msg/PoseWithCovarianceStamped": poses.pose(
        "pose.pose.position.", "pose.pose.orientation."
    ),
    "geometry_msgs/msg/TransformStamped": poses.TRANSFORM,
    "geometry_msgs/msg/Pose2D": poses.PLANAR,
    "turtlesim/msg/Pose": poses.PLANAR,
    "turtlesim_msgs/msg/Pose": poses.PLANAR,
    "tf2_msgs/msg/TFMessage": poses.TF,
    "tf/msg/tfMessage": poses.TF,
    "nav2_msgs/msg/CollisionMonitorState": nav2.MONITOR,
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
BY_TYPE_AND_NAME: dict[str, tuple[tuple[str, ...], Kind | None]] = {
    "diagnostic_msgs/msg/DiagnosticArray": (
        ("/needs",),
        Kind("needs", ("status.values.value",), _needs),
    ),
    "nav_msgs/msg/Path": (("/plan", "/global_plan"), nav2.PLAN),
    "nav_msgs/msg/OccupancyGrid": (("/map",), nav2.MAP),
    "action_msgs/msg/GoalStatusArray": (
        ("/navigate_to_pose/_action/status", "/navigate_through_poses/_action/status"),
        nav2.STATUSES,
    ),
}
"""Types that are used only on topics whose names end so."""
