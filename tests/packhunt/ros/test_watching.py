"""The recorder and the views, each alone in a process, with the test as the rest of the graph."""

import http.client
import io
import json
import re
import resource
import shlex
import signal
import struct
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from mcap.exceptions import EndOfFile
from mcap.reader import NonSeekingReader
from PIL import Image
from playwright.sync_api import expect
from rosbags.rosbag2.metadata import parse_qos
from rosbags.typesys import Stores, get_typestore
from ruamel.yaml import YAML
from zstandard import ZstdError

from packhunt.bags.reader import Bag
from packhunt.core.messages import Report, decode, encode
from packhunt.messages import HuntState
from packhunt.readings import Pose
from packhunt.ros.graph.isolation import Domain
from packhunt.ros.graph.run import Run

ROBOTS = ("wolf1", "wolf2", "wolf3", "wolf4", "rabbit")
GIVE_UP_S = 120
MARKUP = "<img src=x onerror=\"document.title='run'\">=1+1"


class Bench:
    def __init__(self, probe, domain, folder, command):
        self.probe, self._domain, self._folder = probe, domain, folder
        self.processes, self._publishers, self._command = [], {}, command

    def start(self, kind, **settings):
        command = self._command(kind, Run(**settings))
        keys = {"cwd": self._folder, "env": self._domain.environment, "stderr": subprocess.PIPE}
        self.processes.append(subprocess.Popen(command, text=True, **keys))
        return self.processes[-1]

    def send(self, name, message, qos=100):
        if name not in self._publishers:
            self._publishers[name] = self.probe.node.create_publisher(type(message), name, qos)
        self._publishers[name].publish(message)

    def repeat_until(self, act, condition):
        self.probe.wait_for(lambda: (act(), self.probe.spin(0.02), condition())[-1])

    def report(self, names=ROBOTS, state="ready", **keys):
        from std_msgs.msg import String

        for name in names:
            pose = Pose(2.0 + ROBOTS.index(name), 4.0, 0.0)
            self.send("/team", String(data=encode(Report(name, 0.0, state, pose, **keys))))


@pytest.fixture
def bench(one_node, probe_in, tmp_path):
    domain = Domain()
    yield (bench := Bench(probe_in(domain.id), domain, tmp_path, one_node))
    for process in bench.processes:
        process.terminate()
        process.send_signal(signal.SIGCONT)
        process.wait(GIVE_UP_S)


def on_disk(folder):
    """The messages by topic, as the `mcap` library reads them from a file with no end yet."""
    found = defaultdict(list)
    with suppress(FileNotFoundError, EndOfFile, struct.error, ZstdError):
        reader = NonSeekingReader(io.BytesIO((folder / "bag/bag.mcap").read_bytes()))
        for _, channel, message in reader.iter_messages(log_time_order=False):
            found[channel.topic].append(message)
    return dict(found)


def test_real_robots_are_recorded_as_they_publish_through_a_freeze_and_up_to_a_kill(
    bench, tmp_path
):
    from geometry_msgs.msg import Twist, TwistStamped
    from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, qos_profile_sensor_data
    from sensor_msgs.msg import Image as Picture
    from std_msgs.msg import Bool, Int32, String

    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    bench.send("/wolf1/robot_description", String(data="sent once, early"), latched)
    listen = partial(bench.probe.node.create_subscription, callback=lambda _: None)
    listen(Bool, "/estop", qos_profile=qos_profile_sensor_data)
    mistaken = listen(Twist, "/wolf3/cmd_vel", qos_profile=1)
    began_ns = time.time_ns()
    recorder = bench.start("recorder", scenario="lab", backend="hardware", record="bag")

    def robots():
        bench.send("/wolf1/cmd_vel", Twist(), QoSProfile(history=HistoryPolicy.KEEP_ALL))
        bench.send("/vrpn_mocap/wolf2/pose", Int32(data=5), qos_profile_sensor_data)
        bench.send("/wolf2/image", Picture())
        bench.send("/wolf10/ticks", Int32())

    expected = {"/wolf1/robot_description", "/wolf1/cmd_vel", "/vrpn_mocap/wolf2/pose"}
    bench.repeat_until(robots, lambda: on_disk(tmp_path).keys() >= expected)
    recorder.send_signal(signal.SIGSTOP)
    for _ in range(6000):  # More than a writer keeps for a reliable reader; then it would raise.
        bench.send("/wolf1/cmd_vel", Twist())
    recorder.send_signal(signal.SIGCONT)
    bench.probe.node.destroy_subscription(mistaken)
    bench.probe.spin(0.1)

    def late():  # A new topic, and two whose type or QoS is not what their listeners suggested.
        bench.send("/wolf3/cmd_vel", TwistStamped())
        bench.send("/rabbit/late", Int32(data=9))
        bench.send("/estop", Bool(data=True), qos_profile_sensor_data)

    expected |= {"/rabbit/late", "/estop", "/wolf3/cmd_vel"}
    bench.repeat_until(late, lambda: on_disk(tmp_path).keys() >= expected)
    recorder.kill()
    recorder.wait(GIVE_UP_S)

    bag = Bag(tmp_path / "bag")
    last = {message.topic: message.decode() for message in bag.messages()}
    assert last.keys() == expected
    assert bag.contents.problems
    assert began_ns < next(bag.messages()).time_ns < time.time_ns()
    metadata = YAML().load(tmp_path / "bag/metadata.yaml")["rosbag2_bagfile_information"]
    listed = [topic["topic_metadata"] for topic in metadata["topics_with_message_count"]]
    offered = {topic["name"]: parse_qos(topic["offered_qos_profiles"])[0] for topic in listed}
    assert last["/wolf1/robot_description"].data == "sent once, early"
    assert (last["/vrpn_mocap/wolf2/pose"].data, last["/wolf1/cmd_vel"].linear.x) == (5, 0)
    assert offered["/vrpn_mocap/wolf2/pose"].reliability.name == "BEST_EFFORT"
    assert offered["/wolf1/robot_description"].durability.name == "TRANSIENT_LOCAL"


def test_a_full_disk_ends_the_recording_with_one_warning_and_keeps_what_it_had(bench, tmp_path):
    from packhunt.ros.nodes import topics

    recorder = bench.start("recorder", scenario="hopper", record="bag")
    states = bench.probe.listen(topics.RECORDING)
    clock = topics.CLOCK.type()
    clock.clock.sec = 40

    def tick(*heard):
        bench.send("/clock", clock)
        for topic in heard:
            bench.send(topic.of("hopper").name, topic.type())

    early = topics.ODOM, topics.EFFORT, topics.HEARTBEAT
    bench.repeat_until(partial(tick, *early), lambda: len(on_disk(tmp_path)) == 4)
    assert not states, "it has not heard the controller, so no episode may start"
    bench.repeat_until(partial(tick, topics.EFFORT_WANTED), lambda: states)
    for number in range(50):
        bench.send("/hopper/watchdog", topics.HEARTBEAT.type(frame_id=f"<{number}>"))

    def numbered():
        return [m for m in on_disk(tmp_path)["/hopper/watchdog"] if b"<" in m.data]

    bench.probe.wait_for(lambda: len(numbered()) == 50)
    size = (tmp_path / "bag/bag.mcap").stat().st_size + 20
    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (size, size))
    bench.repeat_until(tick, lambda: [state.data for state in states[-8:]] == [False] * 8)
    recorder.terminate()
    assert recorder.wait(GIVE_UP_S) == 0
    (warning,) = recorder.stderr.readlines()
    assert "recording has stopped" in warning
    assert [message.log_time for message in numbered()] == [40 * 10**9] * 50
    assert Bag(tmp_path / "bag").contents.problems


def test_a_type_that_no_library_knows_is_defined_from_its_class(ros):
    from packhunt.ros.nodes.recorder import teach

    known, learned = get_typestore(Stores.LATEST), get_typestore(Stores.EMPTY)
    for name in (
        "nav_msgs/msg/Odometry",
        "rcl_interfaces/msg/ParameterDescriptor",
        "rcl_interfaces/msg/ParameterValue",
        "sensor_msgs/msg/LaserScan",
        "std_msgs/msg/Empty",
        "type_description_interfaces/msg/FieldType",
    ):
        teach(learned, name)
        assert learned.hash_rihs01(name) == known.hash_rihs01(name)


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": 900, "height": 500}) as context:
        context.set_default_timeout(1000 * GIVE_UP_S)
        expect.set_options(timeout=1000 * GIVE_UP_S)
        yield context.new_page()


def status_of(address, method, path, **headers):
    connection = http.client.HTTPConnection(address.netloc, timeout=GIVE_UP_S)
    connection.request(method, path, headers=headers)
    return connection.getresponse().status


def test_the_page_shows_what_robots_report_and_only_it_can_command_them(bench, page, tmp_path):
    from packhunt.ros.nodes import topics

    web = bench.start("web", backend="hardware")
    stops, resets, pauses = map(
        bench.probe.listen, (topics.ESTOP_ALL, topics.RESET_ALL, topics.PAUSE)
    )
    url = re.search(r"http://127\.0\.0\.1:\S+", web.stderr.readline())[0]
    errors = []
    page.on("pageerror", errors.append)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(url)

    def until_shown(words, report):
        bench.repeat_until(report, lambda: words in page.inner_text("body"))

    until_shown(MARKUP, partial(bench.report, ruling="basic", reason=MARKUP, needs={MARKUP: 0.5}))
    hunt = topics.HUNT.type(data=encode(HuntState(0, 2, "over", captured=(MARKUP,))))
    until_shown(f"Hunt 3: over, {MARKUP} captured", partial(bench.send, "/hunt", hunt))
    assert (page.title(), page.locator("img").count()) == ("packhunt", 0)
    assert page.inner_text("#backend") == "REAL ROBOTS"

    def prey_is_drawn():
        shot = page.locator("canvas").screenshot()
        red, green, blue = np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int).T
        return ((red > 120) & (green > 50) & (green < red / 2) & (blue < 10)).sum() > 10

    page.wait_for_selector(".label")
    page.eval_on_selector_all(".label", "all => all.forEach(one => one.style.opacity = 0)")
    expect(page.locator("#drive")).to_be_hidden()
    bench.probe.wait_for(prey_is_drawn)

    page.click("#pause")
    until_shown("Pause sent, but not confirmed by wolf1", bench.report)
    until_shown("Paused: every robot", partial(bench.report, state="stopped"))
    page.click("#resume")
    bench.probe.wait_for(lambda: pauses and not pauses[-1].data)
    assert pauses[0].data

    page.keyboard.press("Escape")
    stopped = partial(bench.report, state="stopped", emergency_stop=True)
    until_shown("not confirmed by rabbit.", partial(stopped, ROBOTS[:4]))
    bench.probe.wait_for(lambda: stops)
    until_shown("Emergency stop: every robot reports it", stopped)

    # Another page on this host, which has even learned the secret.
    (tmp_path / "other").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "other")
    (tmp_path / "other/index.html").write_text(f'<iframe src="{url}"></iframe>')
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        other = page.context.new_page()
        other.goto(f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
    assert other.frames[1].locator("#reset").count() == 0
    attempt = "([url, options]) => fetch(url, options).then(() => 'answered', () => 'refused')"
    assert other.evaluate(attempt, [url + "now", {}]) == "refused"
    other.evaluate(attempt, [url + "reset", {"method": "POST", "mode": "no-cors"}])
    other.close()
    address = urlsplit(url)
    own, rebound = f"http://{address.netloc}", f"other.test:{address.port}"
    assert status_of(address, "POST", "/guess/reset", Origin=own) == 403
    path = address.path + "reset"
    assert status_of(address, "POST", path, Host=rebound, Origin=f"http://{rebound}") == 403
    assert status_of(address, "GET", path) == 404
    for driving in ("take", "push"):  # Not even its own page drives a real robot.
        assert status_of(address, "POST", address.path + driving, Origin=own) == 403
    assert not bench.probe.node.count_publishers("/rabbit/page_joy")
    page.click("#pause")  # Once this is heard, a reset that went before it would have been too.
    bench.probe.wait_for(lambda: pauses[-1].data)
    assert not resets

    page.click("#reset")
    bench.probe.wait_for(lambda: resets)
    expect(page.locator("article").first).to_contain_text("Silent for")
    web.terminate()
    expect(page.locator("body")).to_have_class("lost")
    assert (errors, web.wait(GIVE_UP_S), web.stderr.read()) == ([], 0, "")


def test_a_real_preys_pilot_does_not_listen_to_a_page(probe_in):
    import rclpy

    from packhunt.ros.nodes.pilot import PilotNode

    domain, heard = Domain(), {}
    rclpy.init(domain_id=domain.id)
    try:
        for backend in ("sim", "emulated", "hardware"):
            node = PilotNode(Run.of(scenario="lab", backend=backend, view="web"), "rabbit")
            heard[backend] = "/rabbit/page_joy" in [one.topic_name for one in node.subscriptions]
            node.destroy_node()
    finally:
        rclpy.shutdown()
    assert heard == {"sim": True, "emulated": False, "hardware": False}


def test_a_visitor_drives_the_prey_behind_its_supervisor_until_it_is_caught(
    start, probe_in, page, tmp_path
):
    """It stands between a box and a hunter, and neither robot moves by itself."""
    from packhunt.ros.nodes import topics

    (tmp_path / "still.py").write_text(
        "def goal(view):\n    return view.position_m\ndef choose(view):\n    return 'hold'\n"
    )
    scenario = {
        "arena": {"cells": [8, 8], "obstacles": [{"at_m": [2.55, 2], "size_m": [0.2, 1.5]}]},
        "robots": [
            {"name": "wolf1", "start_m": [1.25, 2]},
            {"name": "rabbit", "role": "prey", "start_m": [2, 2], "heading_deg": 0},
        ],
        "capture": {"predators": 1, "within_m": 0.4},
        "time_limit_s": 1000,
    } | dict.fromkeys(("policy", "prey_behaviour"), "still.py")
    (tmp_path / "s.yaml").write_text(json.dumps(scenario))
    graph = start("s.yaml --view web --json")
    probe = probe_in(graph.domain_id)
    wanted, sent = (probe.listen(topic.of("rabbit")) for topic in (topics.WANTED, topics.COMMAND))
    hunts = probe.listen(topics.HUNT)
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/three.js", lambda route: route.abort())
    page.goto(next(line for line in graph.process.stderr if "Watch at" in line).split()[-1])
    page.click("#drive")
    expect(page.locator("#pad")).to_be_visible()

    def speed_mps(commands):
        return commands[-1].twist.linear.x if commands else 0

    def hunt():
        return decode(HuntState, hunts[-1].data)

    page.keyboard.down("ArrowUp")
    probe.wait_for(lambda: speed_mps(sent) > 0.05)
    probe.wait_for(lambda: all(0 < one.twist.linear.x < 0.02 for one in sent[-3:]))
    probe.wait_for(lambda: speed_mps(wanted) > 0.1)
    page.keyboard.up("ArrowUp")
    probe.wait_for(lambda: not any(one.twist.linear.x for one in wanted[-10:] + sent[-10:]))

    page.keyboard.press("Escape")
    expect(page.locator("#stopped")).to_contain_text("every robot reports it")

    def clock_stands():
        states = [decode(HuntState, message.data) for message in hunts[-4:]]
        return len({state.clock_s for state in states}) == 1

    probe.wait_for(clock_stands)
    held_s = hunt().clock_s
    page.click("#reset")
    expect(page.locator("#stopped")).to_be_hidden()
    probe.wait_for(lambda: hunt().clock_s > held_s)

    page.keyboard.down("ArrowDown")
    expect(page.locator("#ended")).to_be_visible()
    status, printed, _ = graph.finish()
    summary = json.loads(printed)
    assert (status, summary["captured"], summary["contacts"]) == (0, 1, 0)
    shown = re.fullmatch(r"Hunt 1: captured after (.*) s", page.inner_text("#outcomes"))
    assert float(shown[1]) == pytest.approx(summary["mean_capture_s"], abs=0.06)


def test_a_pause_holds_the_simulator(bench):
    from packhunt.ros.nodes import topics

    bench.start("gym_simulator", scenario="hopper")
    ticks = bench.probe.listen(topics.CLOCK)
    bench.probe.wait_for(lambda: ticks)

    def stands_still():
        before = len(ticks)
        for _ in range(6):
            bench.send("/pause", topics.PAUSE.type(data=True))
            bench.probe.spin(0.1)
        return len(ticks) == before

    bench.probe.wait_for(stands_still)
    held = len(ticks)
    bench.send("/pause", topics.PAUSE.type(data=False))
    bench.probe.wait_for(lambda: len(ticks) > held + 10)


def test_the_rviz_layout_shows_the_markers_that_are_sent(bench):
    from visualization_msgs.msg import MarkerArray

    from packhunt.ros.nodes.topics import Topic

    rviz = bench.start("rviz", scenario="patrol")
    path = Path(shlex.split(rviz.stderr.readline().partition("rviz2 -d ")[2])[0])
    layout = YAML().load(path)["Visualization Manager"]
    arrays = bench.probe.listen(Topic(layout["Displays"][-1]["Topic"]["Value"], MarkerArray))

    def markers():
        return {(m.ns, m.id): m for array in arrays for m in array.markers}

    report = partial(bench.report, ["wolf2"], ruling="basic", reason="going to dock 1")
    bench.repeat_until(report, lambda: {("arena", 0), ("wolf2/need", 0)} <= markers().keys())
    label = next(m for array in arrays for m in array.markers if m.ns == "wolf2/need")
    assert label.text == "wolf2\n[basic] going to dock 1"
    assert (label.pose.position.x, label.pose.position.y) == (3, 4)
    frames = {marker.header.frame_id for marker in markers().values()}
    assert frames == {layout["Global Options"]["Fixed Frame"]}
