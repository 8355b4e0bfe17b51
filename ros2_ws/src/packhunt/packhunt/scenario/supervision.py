"""The config of `packhunt supervise`: one robot, commanded by others."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field

from packhunt.core import reading
from packhunt.core.errors import InputError
from packhunt.core.sections import FORMAT_VERSION, Count, KeyProblem, Number, Section
from packhunt.core.timing import HARDWARE
from packhunt.description import ROBOT_TYPES, robot_type
from packhunt.scenario.fleet import Fleet, Member, TypeName
from packhunt.scenario.hardware import TOPIC_PATTERN, TopicName, resolved
from packhunt.scenario.needs import Energy, Needs, Safety, Timeout


class Source(Section):
    topic: TopicName
    priority: Count = Field(default=0, ge=0, le=255)
    timeout_s: Number = Field(default=0.5, gt=0, le=60)
    """After each of its commands, it shuts out the lower ones for this long."""


class BaseTopics(Section):
    cmd_vel: TopicName = "cmd_vel"
    odom: TopicName = "odom"
    scan: TopicName = "scan"
    battery_state: TopicName = "battery_state"


class LoneSafety(Safety):
    command_timeout_s: Timeout = 0.5  # Teleop sends at 10 Hz or less.
    odometry_timeout_s: Timeout = 0.3  # turtlebot3_bringup leaves gaps of 0.17 s.


class Supervision(Section):
    version: Count = FORMAT_VERSION
    type: TypeName
    sources: list[Source] = Field(
        default=[Source(topic="cmd_vel_wanted")], min_length=1, max_length=32
    )
    topics: BaseTopics = BaseTopics()
    command_type: Literal["auto", "Twist", "TwistStamped"] = "auto"
    safety: LoneSafety = LoneSafety()
    energy: Energy = Energy()
    needs: Needs = Needs()

    def fleet(self, name: str) -> Fleet:
        body = robot_type(self.type)
        member = Member(name, body, body.lidar, body.top_speed_mps, body.gauge)
        timing = HARDWARE._replace(needs_arming=False)  # It only takes speed away.
        return Fleet([member], timing, self.safety, self.energy, self.needs)


def load_supervision(config: str | None, type_name: str | None, namespace: str) -> Supervision:
    """`type_name` stands in place of the config's. Raises InputError."""
    if namespace and not re.fullmatch(TOPIC_PATTERN, namespace):
        raise InputError(f"--namespace: found '{namespace}'; use letters, digits, _ and /")
    path = reading.locate(config, {}, "config") if config else None
    data, folder = (reading.read(path, "config"), path.parent) if path else ({}, Path())
    if type_name:
        data["type"] = (
            type_name if type_name in ROBOT_TYPES else str(Path(type_name).expanduser().absolute())
        )
    elif not data.get("type"):
        raise InputError(
            f"say what the robot is, with --type or the config's `type`: {', '.join(ROBOT_TYPES)}, "
            "or the path of its URDF or xacro file"
        )
    try:
        found = reading.checked(Supervision, data, folder)
        _check(found, namespace)
    except KeyProblem as problem:
        where = "--" if type_name and problem.key == "type" else f"{path}: "
        raise InputError(f"{where}{problem}") from None
    features = [str((folder / Path(name).expanduser()).absolute()) for name in found.needs.features]
    return found.model_copy(update={"needs": found.needs.model_copy(update={"features": features})})


def _check(config: Supervision, namespace: str) -> None:
    body = robot_type(config.type)
    if body.lidar is None:
        advice = "give a description that has one, or name it as `lidar: {link: ...}`"
        raise KeyProblem("type", f"{config.type} has no lidar, so scans cannot be placed; {advice}")
    owners = {resolved(topic, namespace): f"topics.{name}" for name, topic in config.topics}
    if len(owners) < len(dict(config.topics)):
        raise KeyProblem("topics", "two of them are the same; give each its own")
    priorities = [source.priority for source in config.sources]
    for index, source in enumerate(config.sources):
        key, topic = f"sources[{index}]", resolved(source.topic, namespace)
        if topic in owners:  # On `cmd_vel`, it would answer its own commands for ever.
            raise KeyProblem(f"{key}.topic", f"{topic} is already {owners[topic]}; use another")
        if (first := priorities.index(source.priority)) < index:
            advice = f"sources[{first}] has it too, so they would fight; give each its own"
            raise KeyProblem(f"{key}.priority", advice)
        owners[topic] = key
