"""The page, driven in headless Chromium."""

import re

import numpy as np
import pytest
from pytest import approx
from typer.testing import CliRunner

from packhunt.bags import page as pages
from packhunt.bags.analysis import analyse
from packhunt.bags.text import moment_text
from packhunt.cli import app

MARKUP = "<img src=x onerror=alert(1)><!--<script>$data"


DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def tab(chromium):
    with chromium.new_page() as tab:
        tab.set_default_timeout(120_000)
        yield tab


@pytest.fixture
def visit(tab, tmp_path):
    """Any error, dialog or request by the page fails the test."""
    troubles, file = [], tmp_path / "page.html"
    events = "pageerror", "console", "dialog", "request"

    def note(what):
        troubles.append(getattr(what, "url", what))

    def go(*analyses, size=DESKTOP, address=None):
        if analyses:
            file.write_text(pages.page(analyses), "utf-8")
        tab.goto("about:blank")
        tab.set_viewport_size(size)
        tab.goto(address or file.as_uri())
        return tab

    for event in events:
        tab.on(event, note)
    yield go
    for event in events:
        tab.remove_listener(event, note)
    assert [one for one in troubles if not str(one).startswith((file.as_uri(), "data:"))] == []


@pytest.fixture(scope="module")
def hunts(hunted):
    return analyse(hunted.bag)


def time_s(tab):
    return float(tab.input_value("#time"))


def go_to(tab, time_s):
    tab.fill("#time", str(time_s))
    tab.press("#time", "Enter")


def drawn_m(tab, kind):
    """The x and y of each point in the replay's lines of that kind."""
    return tab.evaluate(
        """kind => moving.getLayers().filter(layer => layer.options.kind === kind)
            .flatMap(layer => layer.getLatLngs().flat()).map(({lng, lat}) => [lng, lat])""",
        kind,
    )


def test_findings_plots_and_the_replay_are_linked(visit, hunts):
    tab, summary = visit(hunts), hunts.summary
    assert "2 of 2" in tab.inner_text("#headline")
    tab.click("#findings .warning")
    stop = next(stop for stop in summary.robots["wolf1"].stops if "no command" in stop.reason)
    assert time_s(tab) == approx(stop.start_s, abs=0.01)
    assert "Speed of wolf1" in tab.inner_text("#plots")

    tab.select_option("#round", "1")
    hunt, plot = summary.hunts[1], tab.locator(".u-over").nth(1)
    plot.click(position={"x": plot.bounding_box()["width"] / 2, "y": 30})
    assert time_s(tab) == approx(hunt.start_s + hunt.duration_s / 2, abs=0.1)
    plot.drag_to(plot, source_position={"x": 10, "y": 30}, target_position={"x": 200, "y": 30})
    assert float(tab.get_attribute("#scrub", "max")) < hunt.start_s + hunt.duration_s / 2
    plot.dblclick()
    assert float(tab.get_attribute("#scrub", "max")) == summary.duration_s

    tab.click("#findings :text('closest approach')")
    name, robot = min(summary.robots.items(), key=lambda pair: pair[1].closest.distance_m)
    pair = f"{name} to {robot.closest.to}: {robot.closest.distance_m:.3f} m"
    assert tab.locator("#map .pair").last.inner_text() == pair


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_findings_are_in_view_and_the_whole_reason_for_a_stop_is_shown(visit, hunts, size):
    tab = visit(hunts, size=size)
    first = tab.locator("#findings .row").first.bounding_box()
    assert first["y"] + first["height"] < size["height"] / 2
    go_to(tab, 3.5)
    printed = moment_text(3.5, {"wolf1": hunts.at(3.5)["wolf1"]}, hunts.summary).splitlines()
    reasons = [printed[1].partition(": ")[2], *map(str.strip, printed[3:])]
    row = tab.locator("#now .row", has_text="wolf1").first
    assert len(reasons) == 3 and row.inner_text().splitlines()[-3:] == reasons
    fits = "element => element.scrollWidth <= element.clientWidth"
    assert row.evaluate(fits) and tab.locator("html").evaluate(fits)


def test_the_keys_play_and_step_whatever_was_clicked_last(visit, hunts):
    tab = visit(hunts)
    for clicked in ("#findings .warning", "#now .row", "#scrub", "#map"):
        tab.click(clicked)
        before_s = time_s(tab)
        for key in ("ArrowRight", "Shift+ArrowRight", "ArrowRight", "ArrowLeft"):
            tab.keyboard.press(key)
        assert time_s(tab) == approx(before_s + 1.05, abs=0.011)
    tab.click("#play")
    tab.keyboard.press(" ")
    assert tab.inner_text("#play") == "Play"
    before_s = time_s(tab)
    tab.keyboard.press(" ")
    tab.wait_for_function("s => document.getElementById('time').value > s + 0.1", arg=before_s)
    tab.keyboard.press(" ")
    go_to(tab, 0)
    tab.keyboard.press("n")
    assert time_s(tab) == approx(
        next(f.time_s for f in hunts.summary.findings if f.time_s), abs=0.01
    )


def test_a_nav2_run_opens_at_its_moment_with_map_plan_scan_and_readout(visit, nav2_run, tmp_path):
    bag = nav2_run.save(tmp_path / "bag.mcap")
    CliRunner().invoke(app, ["bag", str(bag), "--at", "7", "--html", str(tmp_path / "page.html")])
    tab = visit()
    assert time_s(tab) == 7 and "held back by the collision monitor" in tab.inner_text("#now")
    assert tab.locator("#map img").evaluate("img => [img.naturalWidth, img.naturalHeight]") == [
        12,
        4,
    ]
    # The robot is at (2, 0), and its lidar is 0.1 m ahead and looks left.
    assert drawn_m(tab, "scan")[0] == approx([2.1, 0.5], abs=0.01)
    assert drawn_m(tab, "plan")[-1] == approx([4, 0.1]) and "goal 1" in tab.inner_text("#map")

    figure = tab.locator("figure", has_text="Speed of")
    for at_s, values in ((2, ["0.200"] * 3), (5.5, ["0.200", "0.000", "0.000"])):
        plot = figure.locator(".u-over")
        plot.hover(position={"x": plot.bounding_box()["width"] * at_s / 22, "y": 20})
        when, *shown = figure.locator(".u-value").all_inner_texts()
        assert (float(when[:-2]), shown) == (approx(at_s, abs=0.1), values)

    go_to(tab, 12.25)
    tab.wait_for_url(re.compile("t=12.25"))
    assert time_s(visit(address=tab.url)) == 12.25


def test_two_runs_are_overlaid_from_the_same_start(visit, script, tmp_path):
    simulated = analyse(script.circle(seconds=10).save(tmp_path / "simulated.mcap"))
    script.clear()
    for at_s in np.arange(0, 12, 0.1):  # Elsewhere, later, and straight on.
        script.odom("/odom", at_s, (5, 0.1 * max(at_s - 2, 0), np.pi / 2), (0.1 * (at_s >= 2), 0))
    tab = visit(simulated, analyse(script.save(tmp_path / "real.mcap")))
    go_to(tab, 9)
    assert drawn_m(tab, "overlay")[-1] == approx([0.99, 0], abs=0.011)
    assert f"{np.hypot(0.9 - np.sin(0.9), 1 - np.cos(0.9)):.2f} m from the" in tab.inner_text(
        "#now"
    )
    assert "overlaid" in tab.inner_text("#plots")
    tab.select_option("#overlay", "-1")
    assert not drawn_m(tab, "overlay")


def test_names_like_markup_stay_text_in_a_comparison_of_odd_bags(visit, script, tmp_path):
    empty = script.save(tmp_path / "empty.mcap")
    script.circle(f"/{MARKUP}/odom", 2).command("</script><b>", 1, (0.1, 0))
    odd = script.save(tmp_path / f"{MARKUP}.mcap")
    odd.write_bytes(odd.read_bytes()[:-5])
    tab = visit(analyse(empty), analyse(odd))
    assert not tab.is_visible("#map") and "Nothing stands out" not in tab.inner_text("body")
    assert tab.inner_text("#problems") == "No robot was found: the bag has no messages."
    tab.click("#comparison tbody tr:nth-child(2)")
    assert tab.is_visible("#map") and "Partial" in tab.inner_text("#problems")
    assert all(
        MARKUP in tab.inner_text(part) for part in ("#name", "#map", "#now", "#plots", "#tables")
    )
    assert "</script><b>" in tab.inner_text("#tables")
    assert tab.locator("img").count() == 0


def test_a_thinned_page_keeps_a_short_stop_and_the_closest_call(
    visit, script, tmp_path, monkeypatch
):
    """With as few samples as a bag of some hours would get."""
    monkeypatch.setattr(pages, "LINE_SAMPLES", (10, 10))
    for n in range(600):
        x_m = 0.01 * (n - np.clip(n - 333, 0, 10))
        script.odom("/a/odom", n / 20, (x_m, 0, 0), (0.2 * (not 333 <= n < 343), 0))
        script.pose("/a/pose", n / 20, (x_m, 0, 0))
        script.pose("/b/pose", n / 20, (1.23, 0.4, 0))
    tab = visit(analyse(script.save(tmp_path / "bag.mcap")))
    for at_s, speed in ((16.6, "0.20"), (16.65, "0.00"), (17.1, "0.00"), (17.15, "0.20")):
        go_to(tab, at_s)
        assert f"{speed} m/s" in tab.locator("#now .row").first.inner_text()
    go_to(tab, 16.9)
    assert "standing still from 16.65 s" in tab.inner_text("#now")
    go_to(tab, 6.15)
    assert "0.400" in tab.locator("figure", has_text="Distance").inner_text()
