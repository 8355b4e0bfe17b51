"""A mixed team on serial ports, each robot on a host of its own, over a network that loses packets.

The hosts are network namespaces that the test makes, joined by a bridge that leads nowhere else.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from packhunt.ros.graph.run import Run

TEAM = {
    "wolf1": ("burger", "opencr", (0.75, 2.75, 0)),
    "wolf2": ("andino", "arduino", (4.75, 2.75, 180)),
    "wolf3": ("create2", "create2", (2.75, 0.75, 90)),
    "wolf4": ("waffle", "opencr", (2.75, 4.75, -90)),
}
# A process of its own, since DDS looks up its host's interfaces once and for all.
LISTENER = """
import rclpy
from rclpy.qos import qos_profile_sensor_data as qos
from std_msgs.msg import String
rclpy.init()
node = rclpy.create_node("listener")
for topic in ("/hunt", "/team", "/floor"):
    node.create_subscription(String, topic, lambda m, t=topic: print(t, m.data, flush=True), qos)
rclpy.spin(node)
"""
GIVE_UP_S = 90

pytestmark = pytest.mark.real_time


class Network:
    def __init__(self, stack):
        self._prefix = f"packhunt{os.getpid()}"
        for number, host in enumerate(("hub", "station", *TEAM)):
            self._ip("netns", "add", self.name(host))
            stack.callback(self._ip, "netns", "delete", self.name(host))
            here, hub = ("-n", self.name(host)), ("-n", self.name("hub"))
            self._ip(*here, "link", "set", "lo", "up")
            if host == "hub":
                self._ip(
                    *hub, "link", "add", "bridge0", "up", "type", "bridge", "mcast_snooping", "0"
                )
                continue
            self._ip(*here, "link", "add", "eth0", "type", "veth", "peer", host, "netns", hub[1])
            self._ip(*hub, "link", "set", host, "master", "bridge0", "up")
            self._ip(*here, "address", "add", f"192.0.2.{number}/24", "dev", "eth0")
            self._ip(*here, "link", "set", "eth0", "up")
            self.lose(host, percent=10)

    def name(self, host):
        return f"{self._prefix}-{host}"

    def on(self, host):
        return ["ip", "netns", "exec", self.name(host)]

    def lose(self, host, percent):
        """Of all that it receives; at 100, of all that it sends too."""
        chance = f"numgen random mod 100 < {percent}" if percent < 100 else ""
        sending = "oif eth0 drop" if percent == 100 else ""
        rules = f"""flush ruleset
            table inet radio {{
                chain receiving {{ type filter hook input priority 0; iif eth0 {chance} drop; }}
                chain sending {{ type filter hook output priority 0; {sending}; }}
            }}"""
        subprocess.run([*self.on(host), "nft", "-f", "-"], input=rules, text=True, check=True)

    def _ip(self, *words):
        subprocess.run(["ip", *words], check=True)


@pytest.fixture
def network(ros):
    if not (shutil.which("ip") and shutil.which("nft") and os.geteuid() == 0):
        pytest.skip("network namespaces need root, iproute2 and nftables")
    with ExitStack() as stack:
        yield Network(stack)


def wait_for(condition):
    end_s = time.monotonic() + GIVE_UP_S
    while not condition():
        assert time.monotonic() < end_s, "gave up waiting"
        time.sleep(0.02)


def test_a_mixed_team_captures_over_a_lossy_network_with_one_robot_cut_off(
    one_node, network, lab, monkeypatch
):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")  # The hosts share one /dev/shm.
    robots = [
        {"name": name, "type": kind, "start_m": start[:2], "heading_deg": start[2]}
        | {"hardware": {"driver": driver, "port": str(lab.folder / name)}}
        for name, (kind, driver, start) in TEAM.items()
    ]
    path = lab.write(
        arena={"cells": [11, 11]},
        robots=[*robots, {"name": "rabbit", "role": "prey", "presence": "virtual"}],
    )
    here = network.on("station")
    # MuJoCo stands behind the ports, and keeps a tally of its own beside the station's.
    aside = "from packhunt.ros.nodes import topics as t; t.TRUTH = t.TRUTH._replace(name='/floor')"
    lab.spawn([*here, *one_node("floor", Run(scenario=path, backend="hardware"), aside)])
    for name in TEAM:
        lab.start(f"robot {path} {name}", before=network.on(name))
    station = lab.start(f"run {path} --backend hardware --json", before=here)
    listener, last = lab.spawn([*here, sys.executable, "-c", LISTENER]), {}

    def listen():
        for line in listener.stdout:
            if line.startswith("/") and line.endswith("}\n"):  # DDS logs to stdout too.
                topic, said = line.split()[0], json.loads(line.partition(" ")[2])
                last[said.get("name", topic)] = said

    threading.Thread(target=listen, daemon=True).start()

    def place_m(robot):
        return last["/floor"]["poses"][robot][:2]

    names = [*TEAM, "rabbit"]
    wait_for(lambda: all("disarmed" in last.get(n, {}).get("reason", "") for n in names))
    wait_for(lambda: "/floor" in last)
    assert place_m(0) == pytest.approx(TEAM["wolf1"][2][:2], abs=0.005)
    wait_for(lambda: lab.start("arm --speed 1", before=here).wait(60) == 0)
    wait_for(lambda: last.get("/hunt", {}).get("phase") == "running")
    start_m = place_m(2)
    wait_for(lambda: math.dist(place_m(2), start_m) > 0.1)

    network.lose("wolf3", percent=100)  # The Create 2, which has no lidar and no timeout.
    time.sleep(2.5)
    stopped_m, _ = place_m(2), last.pop("wolf3")
    time.sleep(2.5)
    assert place_m(2) == pytest.approx(stopped_m, abs=0.005)
    assert "wolf3" not in last
    network.lose("wolf3", percent=10)

    wait_for(lambda: station.poll() is not None)
    figures = json.loads(station.stdout.read())
    assert (figures["captured"], figures["contacts"], last["/floor"]["contacts"]) == (1, 0, 0)
