"""The live page in Chromium, against its real server and board. The test is the rest of the run."""

import io
import json
import math
import re
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from packhunt.core.messages import Claim, Report, Search, Shades
from packhunt.messages import HuntState, Score, Truth
from packhunt.readings import Pose
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.view.board import PursuitBoard
from packhunt.view.controls import Controls
from packhunt.view.driving import Driving
from packhunt.view.live import About, Page
from packhunt.view.stopwatch import Stopwatch

GIVE_UP_MS = 30_000
DESKTOP, PHONE = {"width": 820, "height": 420}, {"width": 360, "height": 640}
MARKUP = "<img src=x onerror=\"document.title='run'\">"
STILL = (True, 0, 0)


class Rig:
    """Wired as the web node is. Time passes only when the test says so."""

    def __init__(self, tab, name, backend):
        self.tab, self.scenario, self.now_s = tab, load_checked(Run(scenario=name)), 0.0
        self.board, self.watch = PursuitBoard(self.scenario), Stopwatch(lambda: self.now_s)
        self.sent, self.sticks = [], []
        prey = [robot.name for robot in self.scenario.prey if backend == "sim"]
        driving = Driving(prey, lambda _, *stick: self.sticks.append(stick))
        about = About(name, backend, self.board.stage)
        self.page = Page(about, self.board, self.watch, Controls(self._send), driving)
        self.poses = self.scenario.starts(0, 0)
        self.place()
        self.report()
        self.hunt()

    def _send(self, command):
        self.sent.append(command)
        if command == "reset":
            self.board.on_reset()
        elif command != "stop":
            self.watch.hold(command == "pause")

    def place(self):
        self.board.on_truth(Truth(0, 0, self.poses, 0, 1))

    def report(self, names=None, state="ready", **keys):
        for name in names or [robot.name for robot in self.scenario.robots]:
            self.board.on_report(Report(name, 0, state, **keys), self.watch.now_s)

    def hunt(self, number=0, phase="running", **keys):
        loose = tuple(robot.name for robot in self.scenario.prey if phase == "running")
        self.board.on_hunt(HuntState(0, number, phase, loose, epoch_s=0, **keys))

    def until(self, condition):
        for _ in range(GIVE_UP_MS // 50):
            if condition():
                return
            self.tab.wait_for_timeout(50)
        pytest.fail("gave up waiting")

    def until_stick(self, *stick):
        self.until(lambda: self.sticks[-1:] == [stick])

    def polled(self):
        """The page has shown what the board now holds."""
        for _ in range(3):
            self.tab.wait_for_event("requestfinished", lambda r: r.url.endswith("/now"))
        self.tab.evaluate("new Promise(requestAnimationFrame)")

    def pixels(self, colour):
        """The rows and columns of the picture's pixels of that hue."""
        hidden = ".label, #notices, footer, #driving { visibility: hidden }"
        shot = self.tab.screenshot(clip=self.tab.locator("#picture").bounding_box(), style=hidden)
        hue, saturation, _ = np.array(Image.open(io.BytesIO(shot)).convert("HSV"), int).T
        wanted = Image.new("RGB", (1, 1), colour).convert("HSV").getpixel((0, 0))[0]
        return np.argwhere(((abs(hue - wanted) < 4) & (saturation > 60)).T)

    def post(self, command, body):
        origin = {"Origin": self.page.address.rsplit("/", 2)[0]}
        try:
            return urlopen(Request(self.page.address + command, body.encode(), origin)).status
        except HTTPError as refusal:
            return refusal.status


@pytest.fixture(scope="module")
def context(chromium):
    expect.set_options(timeout=GIVE_UP_MS)
    # Or the page's policy would refuse the style that hides labels from a screenshot.
    with chromium.new_context(has_touch=True, bypass_csp=True) as made:
        made.set_default_timeout(GIVE_UP_MS)
        yield made


@pytest.fixture
def visit(context):
    """Drawing without a GPU is slow, so a test that needs no picture goes without its library."""
    tab, rigs, errors, urls = context.new_page(), [], [], []
    tab.on("pageerror", errors.append)
    tab.on("request", lambda request: urls.append(request.url))
    tab.on("dialog", lambda dialog: dialog.accept())

    def go(name="pursuit", backend="sim", picture=False, viewport=DESKTOP):
        rigs.append(rig := Rig(tab, name, backend))
        if not picture:
            tab.route("**/three.js", lambda route: route.abort())
        tab.set_viewport_size(viewport)
        tab.goto(rig.page.address)
        tab.wait_for_selector(".label" if picture else "#no-picture")
        tab.wait_for_selector("article")
        return rig, tab

    yield go
    tab.close()
    rigs[0].page.close(False)
    assert not errors
    assert all(url.startswith(rigs[0].page.address) for url in urls)


def test_outcomes_the_tally_and_the_clock_stay_and_the_end_of_the_run_is_plain(visit):
    rig, tab = visit()
    rig.hunt(0, "over", score=Score(0, "captured", 21.5, {"captured": 1}))
    score = Score(1, "timeout", 237.2, {"captured": 1, "timeout": 1})
    rig.hunt(1, "over", score=score)
    rig.hunt(2, clock_s=65.4, score=score)
    outcomes = ["Hunt 2: timed out after 237.2 s", "Hunt 1: captured after 21.5 s"]
    expect(tab.locator("#hunt")).to_have_text("Hunt 3: running 1:05")
    tab.reload()
    expect(tab.locator("#outcomes li")).to_have_text(outcomes)
    expect(tab.locator("#tally")).to_have_text("1 captured, 0 escaped, 1 timed out")

    rig.page.close(True)
    expect(tab.locator("#notices p:visible")).to_have_text("The run has ended.")
    expect(tab.locator("nav button:enabled, #drive:visible")).to_have_count(0)
    expect(tab.locator("#outcomes li")).to_have_text(outcomes)


@pytest.mark.parametrize("reported", [True, False])
def test_a_reset_lifts_the_stops_banner_while_the_simulation_is_paused(visit, reported):
    rig, tab = visit()
    if reported:
        rig.report(state="stopped", emergency_stop=True)
    tab.click("#pause")
    tab.click("#stop")
    expect(tab.locator("#stopped")).to_contain_text("every robot" if reported else "not confirmed")
    rig.until(lambda: rig.sent.count("stop") == 2)  # On the way down, and up.
    tab.click("#reset")
    expect(tab.locator("#notices p:visible")).to_have_text([re.compile("^Paused")])
    tab.keyboard.press("Escape")  # What was reported before the reset confirms nothing.
    expect(tab.locator("#stopped")).to_contain_text("not confirmed by wolf1")


def test_a_stop_that_could_not_be_sent_is_sent_on_reconnecting_but_a_resume_is_not(visit, context):
    rig, tab = visit(backend="hardware")
    tab.click("#pause")
    expect(tab.locator("#resume")).to_be_enabled()
    context.set_offline(True)
    expect(tab.locator("#lost")).to_be_visible()
    tab.click("#resume")
    expect(tab.locator("#failed")).to_contain_text("The resume may not have been sent")
    tab.click("#stop")
    expect(tab.locator("#failed")).to_contain_text("The stop has not reached the run")
    assert set(rig.sent) == {"pause"}
    context.set_offline(False)
    expect(tab.locator("#stopped")).to_contain_text("sent, but not confirmed by wolf1")
    expect(tab.locator("#failed:visible, #lost:visible")).to_have_count(0)
    assert set(rig.sent) == {"pause", "stop"}


def test_in_a_pause_the_picture_keeps_its_claims_and_its_belief(visit):
    rig, tab = visit(picture=True)
    tab.uncheck("#follow")
    blue, orange = "#0072b2", "#d55e00"
    bare = len(rig.pixels(blue)), len(rig.pixels(orange))
    belief = Search(belief=Shades((3.0, 3.0), 1.0, 2, "9999"))
    rig.report(["wolf1"], claim=Claim("rabbit", 0), search=belief._replace(goal_m=(2.0, 4.0)))
    tab.click("#pause")
    expect(tab.locator("#paused")).to_be_visible()
    rig.now_s += 60
    rig.polled()
    assert len(rig.pixels(blue)) > bare[0] + 5
    assert len(rig.pixels(orange)) > bare[1] + 200
    tab.click("#resume")
    expect(tab.locator("#paused")).to_be_hidden()
    expect(tab.locator("[data-need=silent]")).to_have_count(0)
    rig.now_s += 60
    expect(tab.locator("[data-need=silent]")).to_have_count(5)


def test_legs_move_and_a_fallen_robot_lies_down(visit):
    rig, tab = visit("legged", picture=True)
    legs = rig.board.legs["wolf1"]
    tab.click("article:has-text('wolf1')")
    tab.locator("#picture").hover()
    tab.mouse.wheel(0, -2500)

    def trunk():
        rig.polled()
        return rig.pixels("#0072b2")

    def settled():
        return np.array_equal(trunk(), trunk())

    rig.until(settled)
    standing = trunk()
    legs.on_joints(
        {f"{end}_{side}_knee": -0.7 for end in ("front", "rear") for side in ("left", "right")}
    )
    stretched = trunk()
    legs.on_trunk((1.0, 0.0, 0.0, 0.0))
    fallen = trunk()
    assert stretched[:, 0].mean() < standing[:, 0].mean() < fallen[:, 0].mean() - 3


def test_at_phone_width_the_whole_status_shows_and_a_pinch_zooms(visit, context):
    rig, tab = visit(picture=True, viewport=PHONE)
    rig.hunt(11, "over", captured=("rabbit1", "rabbit2", "rabbit3", MARKUP), clock_s=754)
    expect(tab.locator("#hunt")).to_contain_text(f"{MARKUP} captured 12:34")
    for selector in ("#status", "#clock", "#pause", "#stop", "#drive"):
        expect(tab.locator(selector)).to_be_in_viewport(ratio=1)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    def spread_px():
        """Of two robots."""
        return math.dist(*(place(name) for name in ("rabbit", "wolf1")))

    def place(name):
        box = tab.locator(".label", has_text=name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"]

    before_px, touch = spread_px(), context.new_cdp_session(tab)
    for kind, apart_px in (("touchStart", 100), ("touchMove", 70), ("touchMove", 40)):
        fingers = [{"x": 180 + side * apart_px, "y": 300} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    rig.until(lambda: spread_px() < 0.7 * before_px)
    expect(tab.locator("#follow")).not_to_be_checked()


def test_one_robot_of_a_swarm_is_told_apart_picked_and_followed(visit):
    rig, tab = visit("swarm", picture=True)
    rig.report([f"wolf{n}" for n in range(1, 19)], claim=Claim("rabbit1", 0))
    rig.report(["wolf18"], "stopped")
    expect(tab.locator("#reserve")).to_have_text("In reserve: wolf19, wolf20")
    dots = "dots => dots.map(dot => getComputedStyle(dot).backgroundColor)"
    assert len(set(tab.locator("article i").evaluate_all(dots))) == 24
    tab.click("#legend summary")
    expect(tab.get_by_text("that it has claimed")).to_be_visible()

    tab.get_by_role("button", name="wolf20").click()
    expect(tab.locator(".label.picked")).to_have_text("wolf20 · reserve")
    rig.poses[-1] = Pose(3.0, 3.0, 0.0)
    rig.place()
    picture = tab.locator("#picture").bounding_box()

    def is_in_the_middle():
        box = tab.locator(".label.picked").bounding_box()
        return box and abs(box["x"] + box["width"] / 2 - picture["width"] / 2) < 5

    rig.polled()
    rig.until(is_in_the_middle)
    box = tab.locator(".label", has_text="rabbit1").bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.locator("#followed")).to_have_text("Follow rabbit1")


def test_keys_drive_the_prey_until_they_are_let_go_in_any_way(visit, context):
    rig, tab = visit()
    tab.keyboard.press("ArrowUp")
    tab.click("#drive")
    expect(tab.locator("#drive")).to_have_text("Hand rabbit back")
    assert not rig.sticks
    rig.page.repeat()
    assert rig.sticks == [STILL]
    for let_go in (
        lambda: tab.keyboard.up("w"),
        lambda: tab.evaluate("dispatchEvent(new Event('blur'))"),
        lambda: tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))"),
    ):
        tab.keyboard.down("w")
        rig.until_stick(True, 1, 0)
        tab.keyboard.down("ArrowRight")
        rig.until_stick(True, 1, -1)
        tab.keyboard.up("ArrowRight")
        let_go()
        rig.until_stick(*STILL)
        tab.keyboard.up("w")

    tab.keyboard.down("s")
    rig.until_stick(True, -1, 0)
    context.set_offline(True)
    expect(tab.locator("#lost")).to_be_visible()
    rig.now_s += 0.4
    rig.page.repeat()
    assert rig.sticks[-1] == STILL
    context.set_offline(False)
    expect(tab.locator("#pad")).to_be_visible()
    tab.keyboard.down("s")  # The keyboard's own repeat, which must not set it going again.
    rig.polled()
    assert rig.sticks[-1] == STILL

    tab.click("#drive")
    expect(tab.locator("#drive")).to_have_text("Drive rabbit")
    rig.page.repeat()
    assert rig.sticks[-1] == (False, 0, 0)


def test_a_finger_drives_the_prey_until_it_lifts(visit, context):
    rig, tab = visit(viewport=PHONE)
    tab.tap("#drive")
    expect(tab.locator("#pad")).to_be_visible()
    pad, touch = tab.locator("#pad").bounding_box(), context.new_cdp_session(tab)
    finger = {"x": pad["x"] + pad["width"] / 2, "y": pad["y"] + 5}
    for lift in ("touchEnd", "touchCancel"):
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
        rig.until_stick(True, 1, 0)
        touch.send("Input.dispatchTouchEvent", {"type": lift, "touchPoints": []})
        rig.until_stick(*STILL)


def test_only_a_prey_is_taken_and_only_a_fresh_push_within_its_range_moves_it():
    rig = Rig(None, "pursuit", "sim")

    def push(**keys):
        return rig.post("push", json.dumps({"speed": 1, "turn": 0, "seen_s": 0} | keys))

    assert (rig.post("take", '{"prey": "wolf1"}'), push(), rig.sticks) == (400, 200, [])
    assert rig.post("take", '{"prey": "rabbit"}') == 200
    assert (push(speed=1.1), push(turn=math.nan), rig.post("push", "")) == (400, 400, 400)
    push()
    rig.now_s += 2
    push()
    rig.page.close(False)
    assert rig.sticks == [(True, 1, 0), STILL]
