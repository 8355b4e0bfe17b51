"""Writes a rosbag2 in MCAP that survives a kill: whatever was flushed can be read.

`rosbags` has a writer too, but it can neither flush nor store a manifest.
"""

import hashlib
import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcap.writer import Writer
from pydantic import TypeAdapter
from rosbags.interfaces import Qos
from rosbags.rosbag2.metadata import dump_qos_v8
from rosbags.typesys import Stores, get_typestore
from ruamel.yaml import YAML

from bsac_pkg.storage import locate as locate_joint_policy
from falcon_pkg.team import SHIPPED as SHIPPED_TEAMS
from packhunt import __version__
from packhunt.bags.manifest import RECORD_NAME, ArenaFacts, Manifest, RobotFacts, Setting
from packhunt.hunt.capture import FourSides
from packhunt.hunt.tactics_team import SHIPPED as TACTICS_TEAM
from packhunt.legs.controller import load_policy
from packhunt.legs.walker import gait_file
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.load import locate
from packhunt.scenario.pursuit import PursuitScenario

# The last with QoS as text and in numbers, which Humble needs and later releases still read.
METADATA_VERSION = 8
# A file's index stays in memory until the file ends, and grows with every flush.
FLUSHES_PER_FILE = 7200
LIBRARIES = ("mcap", "mujoco", "numpy")


@dataclass
class Channel:
    topic: str
    type_name: str
    type_hash: str
    definition: str
    offered_qos: str
    messages: int = 0


@dataclass
class _Span:
    messages: int = 0
    first_ns: int = 0
    last_ns: int = 0

    def add(self, time_ns: int) -> None:
        self.first_ns = min(self.first_ns, time_ns) if self.messages else time_ns
        self.last_ns = max(self.last_ns, time_ns)
        self.messages += 1

    def as_metadata(self) -> dict[str, Any]:
        return {
            "starting_time": {"nanoseconds_since_epoch": self.first_ns},
            "duration": {"nanoseconds": self.last_ns - self.first_ns},
            "message_count": self.messages,
        }


class BagWriter:
    """Raises FileExistsError if the folder exists. After any other OSError, `abandon` it."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._distro = os.environ.get("ROS_DISTRO", "")
        stores = {store.value: store for store in Stores}
        self.types = get_typestore(stores.get(f"ros2_{self._distro}", Stores.LATEST))
        """Register a vendor's type here before adding its topic."""
        self._folder, self._manifest = folder.absolute(), manifest
        self._channels: list[Channel] = []
        self._listed = 0
        self._whole, self._files = _Span(), dict[str, _Span]()
        folder.mkdir(parents=True)
        self._begin_file()
        self._write_metadata()

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_topic(self, topic: str, type_name: str, offered: Sequence[Qos] = ()) -> int:
        """Returns the channel to `write` on."""
        definition, _ = self.types.generate_msgdef(type_name, ros_version=2)
        type_hash = self.types.hash_rihs01(type_name)
        channel = Channel(topic, type_name, type_hash, definition, dump_qos_v8(list(offered)))
        self._channels.append(channel)
        self._register(channel)
        return len(self._channels) - 1

    def write(self, channel: int, time_ns: int, cdr: bytes) -> None:
        self._mcap.add_message(self._channel_ids[channel], time_ns, cdr, time_ns)
        self._channels[channel].messages += 1
        self._span.add(time_ns)
        self._whole.add(time_ns)

    def flush(self) -> None:
        """Hand all that was written to the operating system, where no kill can reach it."""
        self._mcap.flush()
        self._flushes += 1
        if self._flushes >= FLUSHES_PER_FILE:
            self._end_file()
            self._begin_file()
            self._write_metadata()
        elif self._listed < len(self._channels):  # `ros2 bag play` plays only what is listed.
            self._write_metadata()

    def close(self) -> None:
        self._end_file()
        self._write_metadata()

    def abandon(self) -> None:
        """Leave the file without its footer, by which readers know that it was cut short."""
        with suppress(OSError):
            self._file.close()

    def _begin_file(self) -> None:
        name = self._folder.name + (f"_{len(self._files)}" if self._files else "") + ".mcap"
        self._file = (self._folder / name).open("xb")
        self._mcap = Writer(self._file)
        self._span = self._files[name] = _Span()
        self._flushes = 0
        self._schema_ids: dict[str, int] = {}
        self._channel_ids: list[int] = []
        self._mcap.start("ros2", f"packhunt {__version__}")
        self._mcap.add_metadata(RECORD_NAME, self._manifest.to_record())
        for channel in self._channels:
            self._register(channel)
        self._mcap.flush()

    def _end_file(self) -> None:
        self._mcap.finish()
        self._file.close()

    def _register(self, channel: Channel) -> None:
        if (name := channel.type_name) not in self._schema_ids:
            definition = channel.definition.encode()
            self._schema_ids[name] = self._mcap.register_schema(name, "ros2msg", definition)
        extras = {"offered_qos_profiles": channel.offered_qos, "topic_type_hash": channel.type_hash}
        self._channel_ids.append(
            self._mcap.register_channel(channel.topic, "cdr", self._schema_ids[name], extras)
        )

    def _write_metadata(self) -> None:
        topics = [
            {
                "topic_metadata": {
                    "name": channel.topic,
                    "type": channel.type_name,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": channel.offered_qos,
                    "type_description_hash": channel.type_hash,
                },
                "message_count": channel.messages,
            }
            for channel in self._channels
        ]
        information = {
            "version": METADATA_VERSION,
            "storage_identifier": "mcap",
            **self._whole.as_metadata(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": list(self._files),
            "files": [{"path": name, **span.as_metadata()} for name, span in self._files.items()],
            "custom_data": None,
            "ros_distro": self._distro,
        }
        yaml, draft = YAML(typ="safe"), self._folder / "metadata.yaml.new"
        yaml.default_flow_style = False
        try:
            yaml.dump({"rosbag2_bagfile_information": information}, draft)
            draft.replace(draft.with_suffix(""))
        finally:
            draft.unlink(missing_ok=True)
        self._listed = len(self._channels)


def describe(run: Run) -> Manifest:
    scenario = load_checked(run)
    files: dict[str, str | Path | None]
    if isinstance(scenario, JointsScenario):
        setting = _joints_setting(scenario)
        files = {"policy": locate_joint_policy(scenario.policy, "policies", ".safetensors")}
    else:
        setting = _pursuit_setting(scenario)
        shipped = (
            SHIPPED_TEAMS if isinstance(scenario.rule, FourSides) else {"default": TACTICS_TEAM}
        )
        policy = shipped.get(scenario.policy, scenario.policy)
        files = {"policy": policy, "strategy": scenario.strategy}
        files |= {f"needs.features[{n}]": path for n, path in enumerate(scenario.needs.features)}
        files |= {f"{r.name}.gait": gait_file(r.body.legs) for r in scenario.robots if r.body.legs}
    return Manifest(
        setting,
        run.scenario,
        _text(locate(run.scenario).read_bytes()),
        run.seed,
        "emulated" if run.emulated_ports else run.backend,
        scenario.policy,
        # Loading has made every file's path absolute. The rest are names of built-in ones.
        hashes={
            key: hashlib.sha256(Path(path).read_bytes()).hexdigest()
            for key, path in files.items()
            if path and Path(path).is_absolute()
        },
        versions={"packhunt": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        started=datetime.now(timezone.utc).isoformat(timespec="seconds"),
    )


def _text(yaml: bytes) -> str:
    return yaml.decode("utf-16" if yaml[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")


def _pursuit_setting(scenario: PursuitScenario) -> Setting:
    robots = tuple(
        RobotFacts(
            robot.name,
            robot.role,
            robot.body.radius_m,
            scenario.speed_limit_mps(robot),
            scenario.energy.capacity_j(robot.body) / 3600,
            topics={name: robot.topic(name) for name, _ in robot.hardware.topics},
        )
        for robot in scenario.robots
    )
    grid, zones_m = scenario.arena.grid, scenario.arena.zones[:, :4].round(4).tolist()
    drawn = grid and {"corners_m": grid.corners_m, "walls_m": grid.walls[:, :4].round(4).tolist()}
    more = {"map": drawn, "keepout_m": zones_m, "has_edge": scenario.is_paper_game}
    arena = TypeAdapter(ArenaFacts).validate_python(scenario.arena.model_dump() | more)
    return Setting("pursuit", robots, arena, schedule_s=scenario.schedule_s)


def _joints_setting(scenario: JointsScenario) -> Setting:
    guard, joints = scenario.guard, load_policy(scenario).interface.joints
    limits_nm = {joint.name: guard.torque_share * (joint.effort_limit_nm or 0) for joint in joints}
    topics = {name: scenario.topic(name) for name, _ in scenario.hardware.topics}
    robot = RobotFacts(scenario.name, "jointed", effort_limits_nm=limits_nm, topics=topics)
    return Setting("joints", (robot,), None, guard.fall_height_m, guard.fall_tilt_deg)
