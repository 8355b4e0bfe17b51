"""Keeps a simulation on this host and in a ROS domain of its own, and real robots out of those."""

import os
import socket
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from packhunt.core.errors import InputError
from packhunt.ros.graph.run import Run

SIMULATION_DOMAINS = range(77, 101)
# Each of these can lead DDS to other hosts or across domains.
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS_LOCALHOST_ONLY",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)
# Cyclone DDS finds about ten processes on a host unless it is told otherwise. A hunt has more.
_MANY_PARTICIPANTS = (
    "<CycloneDDS><Domain><Discovery><MaxAutoParticipantIndex>100</MaxAutoParticipantIndex>"
    "</Discovery></Domain></CycloneDDS>"
)
# Others, as rmw_zenoh, take no notice of the discovery range.
_KEPT_LOCAL = ("", "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp")


class Lab:
    """The network as the user's shell has it."""

    def __init__(self) -> None:
        self.id, kept = _shell_domain(), SIMULATION_DOMAINS
        if self.id in kept:
            raise InputError(
                f"ROS_DOMAIN_ID={self.id}: simulations use domains {kept[0]} to {kept[-1]}, and "
                "could move a real robot in one; give the lab another"
            )
        self.notice = f"Real robots, in ROS domain {self.id}. None moves before `packhunt arm`."
        self.environment = dict(os.environ)
        given = self.environment.get("CYCLONEDDS_URI")
        self.environment["CYCLONEDDS_URI"] = ",".join(filter(None, (_MANY_PARTICIPANTS, given)))


class Domain:
    """The first domain that neither the user's shell nor another simulation is in.

    It is held by a socket with an abstract name, which the kernel frees however we end.
    """

    def __init__(self) -> None:
        if (rmw := os.environ.get("RMW_IMPLEMENTATION", "")) not in _KEPT_LOCAL:
            raise InputError(
                f"RMW_IMPLEMENTATION={rmw} cannot keep a simulation on this host, away from real "
                "robots; for simulations, set it to rmw_fastrtps_cpp"
            )
        self._hold = socket.socket(socket.AF_UNIX)
        self.id = next(filter(self._take, SIMULATION_DOMAINS), 0)
        if not self.id:
            raise InputError(f"{len(SIMULATION_DOMAINS)} simulations are running; end one first")

    @property
    def notice(self) -> str:
        return f"Simulating on this host only. To look in: export ROS_DOMAIN_ID={self.id}"

    @property
    def environment(self) -> dict[str, str]:
        environment = {key: value for key, value in os.environ.items() if key not in _WAYS_OUT}
        if environment.get("ROS_DISTRO") == "humble":  # It predates the discovery range.
            environment["ROS_LOCALHOST_ONLY"] = "1"
        older = environment.get("ROS_DISTRO") in ("humble", "iron", "jazzy")
        return environment | {
            "ROS_DOMAIN_ID": str(self.id),
            "CYCLONEDDS_URI": _MANY_PARTICIPANTS,
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            f"{'FASTRTPS' if older else 'FASTDDS'}_DEFAULT_PROFILES_FILE": str(
                Path(__file__).with_name("fastdds.xml")
            ),
        }

    def _take(self, domain: int) -> bool:
        if _shell_domain() == domain:
            return False
        try:
            self._hold.bind(f"\0packhunt-domain-{domain}")
        except OSError:
            return False
        return True


def check_ros() -> None:
    if find_spec("rclpy") is None:
        raise InputError(
            "rclpy is not installed. Source your ROS 2 install; without one, install packhunt "
            "with its `ros` extra. `packhunt eval` hunts without ROS"
        )
    if os.environ.get("ROS_DISTRO") == "humble" and not np.__version__.startswith("1."):
        raise InputError("Humble's messages are built for numpy 1; run `pip install 'numpy<2'`")


def network_for(run: Run) -> Domain | Lab:
    return Domain() if run.simulated else Lab()


def _shell_domain() -> int:
    text = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    try:  # As C's strtoul reads it, where a leading zero means octal.
        return int(text, 8 if text.startswith("0") and text.isdigit() else 0)
    except ValueError:
        raise InputError(f"ROS_DOMAIN_ID={text}: set it to a whole number") from None
