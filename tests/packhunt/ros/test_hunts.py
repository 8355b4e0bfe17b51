"""`packhunt run`, as a user runs it."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections import Counter

import pytest
from mcap.reader import make_reader
from typer.testing import CliRunner

from packhunt.bags.analysis import analyse
from packhunt.bags.replay import replay
from packhunt.cli import app
from packhunt.scenario.load import locate

ROBOTS = ("wolf1", "wolf2", "wolf3", "wolf4", "rabbit")

pytestmark = pytest.mark.xdist_group("whole_graphs")  # Each takes every core.


def moving(start, probe_in, options=""):
    """A hunt under way, and each robot's commands."""
    from packhunt.ros.nodes.topics import COMMAND

    graph = start(f"--speed 1 --json {options}")
    probe = probe_in(graph.domain_id)
    commands = {robot: probe.listen(COMMAND.of(robot)) for robot in ROBOTS}
    probe.wait_for(lambda: all(sent and sent[-1].twist.linear.x for sent in commands.values()))
    return graph, probe, commands


def last_speeds(commands):
    return {(sent[-1].twist.linear.x, sent[-1].twist.angular.z) for sent in commands}


def test_hunts_on_the_graph_lose_no_step_and_match_their_bag_its_replay_and_eval(start, tmp_path):
    graph = start("--hunts 2 --record bag --pictures out --json")
    status, stdout, stderr = graph.finish()
    figures = json.loads(stdout)
    assert (status, figures["captured"], figures["contacts"]) == (0, 2, 0), stderr
    assert figures["late_ticks"] == 0
    assert graph.nodes() == {}
    assert (tmp_path / "out/hunt.gif").is_file()
    with (tmp_path / "bag/bag.mcap").open("rb") as file:
        counts = Counter(channel.topic for _, channel, _ in make_reader(file).iter_messages())
    for robot in ROBOTS:
        assert counts[f"/{robot}/cmd_vel"] >= figures["sim_seconds"] * 20
    bag = analyse(tmp_path / "bag").summary
    assert (bag.partial, bag.captured, bag.contacts) == (False, 2, 0)
    assert bag.mean_capture_s == pytest.approx(figures["mean_capture_s"], abs=0.01)
    assert bag.min_gap_m == pytest.approx(figures["min_gap_m"], abs=1e-4)

    replayed = replay(tmp_path / "bag", "pursuit")
    assert replayed.differences == []
    assert min(tally.ticks for tally in replayed.robots.values()) > figures["sim_seconds"] * 18

    # The graph waits longer for its first hunt, so the sensors' noise is drawn otherwise.
    alone = json.loads(CliRunner().invoke(app, ["eval", "--hunts", "2", "--json"]).stdout)
    assert (alone["captured"], alone["contacts"]) == (2, 0)
    assert alone["mean_capture_s"] == pytest.approx(figures["mean_capture_s"], rel=0.1)
    assert alone["min_gap_m"] == pytest.approx(figures["min_gap_m"], abs=0.04)


def test_a_run_with_a_dead_robot_is_recorded(start, probe_in, tmp_path):
    from packhunt.ros.nodes.topics import HUNT

    dead = locate("pursuit").read_text() + "  - {kind: dead, robot: wolf4}"
    (tmp_path / "dead.yaml").write_text(dead)
    probe = probe_in(start("dead.yaml --record bag").domain_id)
    hunts = probe.listen(HUNT)
    probe.wait_for(lambda: hunts and json.loads(hunts[-1].data)["phase"] == "running")


def test_ctrl_c_twice_stops_every_robot_and_leaves_no_process(start, probe_in):
    graph, probe, commands = moving(start, probe_in)
    nodes = graph.nodes()
    assert len(nodes) == 17
    for _ in range(2):  # `ros2 launch` signals the nodes themselves, twice.
        for pid in (graph.process.pid, *nodes.values()):
            os.kill(pid, signal.SIGINT)
        time.sleep(0.01)
    status, stdout, stderr = graph.finish()
    probe.spin(0.5)
    assert (status, json.loads(stdout)["hunts"]) == (130, 0)
    assert "Traceback" not in stderr
    assert last_speeds(commands.values()) == {(0, 0)}
    assert graph.nodes() == {}


def test_a_robot_stops_while_any_of_its_nodes_is_down_and_then_rejoins(start, probe_in):
    from packhunt.ros.nodes.topics import ESTOP, RESET_ALL

    graph, probe, commands = moving(start, probe_in, "--hunts 99")

    def has_stopped():
        probe.spin(0.3)  # Commands from before may still be queued in the probe.
        since = len(commands["wolf1"])
        probe.wait_for(lambda: len(commands["wolf1"]) > since + 12)
        return last_speeds([sent] for sent in commands["wolf1"][-6:]) == {(0, 0)}

    def rejoin():
        probe.wait_for(lambda: abs(commands["wolf1"][-1].twist.linear.x) > 0.1)

    for kind in ("predator", "supervisor", "watchdog"):
        rejoin()
        os.kill(pid := graph.nodes()[f"{kind} wolf1"], signal.SIGSTOP)
        assert has_stopped(), kind
        os.kill(pid, signal.SIGCONT)

    # An emergency stop outlives the supervisor that heard it.
    press = probe.node.create_publisher(ESTOP.type, ESTOP.of("wolf1").name, 1)
    reset = probe.node.create_publisher(RESET_ALL.type, RESET_ALL.name, 1)
    probe.wait_for(lambda: press.get_subscription_count() == 2)
    rejoin()
    for pressed in (True, False):
        press.publish(ESTOP.type(data=pressed))
        assert has_stopped()
    os.kill(graph.nodes()["supervisor wolf1"], signal.SIGKILL)
    probe.wait_for(lambda: commands["wolf1"][-1].header.frame_id == "watchdog")
    probe.wait_for(lambda: commands["wolf1"][-1].header.frame_id != "watchdog")
    assert all(has_stopped() for _ in range(4))
    probe.wait_for(lambda: reset.publish(RESET_ALL.type()) or not has_stopped())

    graph.process.kill()  # No node outlives the runner either.
    probe.wait_for(lambda: not graph.nodes())
    probe.spin(0.5)
    assert last_speeds(commands.values()) == {(0, 0)}


@pytest.mark.skipif(not shutil.which("ros2"), reason="`ros2` is not on PATH")
def test_ros2_launch_runs_a_hunt(request):
    path = request.config.rootpath / "launch/pursuit.launch.py"
    output = subprocess.check_output(["ros2", "launch", path, "speed:=0"], text=True, timeout=180)
    assert "Captured 1 of 1" in output


def share_replayed_otherwise(bag, name, **changes):
    """Through the scenario of that name, with some of its keys changed."""
    (path := bag.with_name("replayed.yaml")).write_text(
        locate(name).read_text() + "".join(f"\n{key}: {value}" for key, value in changes.items())
    )
    ticks = analyse(bag).summary.topics["/team"].messages
    return sum(one.ticks for one in replay(bag, str(path)).differences) / ticks


def test_a_hunt_on_a_map_publishes_it_and_its_bag_carries_it_and_teaches(start, tmp_path):
    from packhunt.bags.offline_learning import learn_tactics_from_bag
    from packhunt.bags.page import page
    from packhunt.bags.reader import Bag
    from packhunt.hunt.tactics_team import TacticsTeam
    from packhunt.scenario.maps import read_map

    status, stdout, stderr = start("house --record bag --json").finish()
    figures, grid = json.loads(stdout), read_map("house")
    assert (status, figures["captured"], figures["contacts"]) == (0, 1, 0), stderr
    (sent,) = (message.decode() for message in Bag(tmp_path / "bag").messages({"/map"}))
    assert (sent.data.reshape(sent.info.height, sent.info.width) == grid.cells).all()
    assert (sent.header.frame_id, sent.info.origin.position.x) == ("map", -0.2)

    analysis = analyse(tmp_path / "bag")
    gaps_m = [robot.closest.distance_m for robot in analysis.summary.robots.values()]
    assert min(gaps_m) == pytest.approx(figures["min_gap_m"], abs=1e-3)
    assert len(analysis.arena.map.walls_m) == len(grid.walls)
    assert "I am nearest" in page([analysis])
    assert share_replayed_otherwise(tmp_path / "bag", "house") == 0
    assert share_replayed_otherwise(tmp_path / "bag", "house", policy="hold") > 0.5
    moves = learn_tactics_from_bag(TacticsTeam(), tmp_path / "bag").moves
    assert moves == pytest.approx(4 * figures["mean_capture_s"] / 3, abs=4.5)


def test_a_search_on_the_graph_tells_no_predator_where_the_prey_is(start, probe_in, tmp_path):
    from packhunt.bags.analysis import analyse
    from packhunt.bags.page import page
    from packhunt.bags.reader import Bag

    graph = start("search --record bag --json --seed 3")
    probe, ours = probe_in(graph.domain_id), {"supervisor", "predator", "watchdog"}
    node, wolves, heard = probe.node, [f"/wolf{n}" for n in range(1, 5)], set()
    expected = {(name, wolf) for name in ours for wolf in wolves}
    probe.wait_for(lambda: expected <= set(node.get_node_names_and_namespaces()))
    probe.spin(2)
    for name, wolf in expected:
        topics = node.get_subscriber_names_and_types_by_node(name, wolf)
        heard |= {topic.replace(f"{wolf}/", "") for topic, _ in topics}
    assert {topic for topic in heard if "/" in topic} == {
        *("/clock", "/team", "/hunt", "/estop", "/estop_reset")
    }
    assert "scan" in heard and "pose" not in heard

    status, stdout, stderr = graph.finish()
    figures = json.loads(stdout)
    assert (status, figures["captured"], figures["contacts"]) == (0, 1, 0), stderr
    said = {"/team": [], "/hunt": [], "/hunt_prey": []}
    for message in Bag(tmp_path / "bag").messages(said):
        said[message.topic].append(json.loads(message.decode().data))
    assert "rabbit" not in {report["name"] for report in said["/team"]}
    assert "rabbit" not in str([report["relayed"] for report in said["/team"]])
    for topic, shown in (("/hunt", False), ("/hunt_prey", True)):
        assert {bool(s["placed_at"][-1]) for s in said[topic] if s["placed_at"]} == {shown}
    analysis = analyse(tmp_path / "bag")
    assert len(analysis.search.beliefs) >= figures["mean_capture_s"] - 2
    assert "fleeing" in page([analysis]) and "searching for rabbit" in page([analysis])
    assert share_replayed_otherwise(tmp_path / "bag", "search") == 0
