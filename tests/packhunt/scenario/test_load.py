import math
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from falcon_pkg import Team
from packhunt.core.errors import InputError
from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.load import load
from packhunt.scenario.pursuit import PursuitScenario
from packhunt.scenario.shipped import SHIPPED

TEXT = SHIPPED["pursuit"].read_text()
WOLF1, WOLF2 = "{name: wolf1, type: burger}", "{name: wolf2, type: burger}"


def test_the_shipped_file_shows_the_defaults():
    scenario = load("pursuit")
    assert scenario.model_dump() == PursuitScenario(robots=scenario.robots).model_dump()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cell_m:": "cel_m:"}, ["arena.cel_m", "did you mean 'cell_m'"]),
        ({"{name: wolf2": "{nmae: wolf2"}, ["robots[1].nmae", "did you mean 'name'"]),
        ({"cell_m: 0.5": "cell_m: wide"}, ["arena.cell_m", "'wide'", "number"]),
        ({"cell_m: 0.5": "cell_m: 0,5"}, ["arena.cell_m", "number"]),
        ({"cell_m: 0.5": "cell_m: true"}, ["arena.cell_m", "number"]),
        ({"cell_m: 0.5": "cell_m: .nan"}, ["arena.cell_m", "finite"]),
        ({"cell_m: 0.5": "cell_m: 0.2"}, ["arena.cell_m", "at least 0.29"]),
        ({"cells: [16, 16]": "cells: 16"}, ["arena.cells", "two numbers"]),
        ({"name: wolf2": "name: wolf1"}, ["robots[1].name", "rename"]),
        ({"name: wolf2": "name: wolf-2"}, ["robots[1].name", "letters, digits"]),
        ({"wolf2, type: burger": "wolf2, type: wafle"}, ["robots[1].type", "burger, create2"]),
        ({", role: prey": ""}, ["robots:", "role: prey"]),
        (
            {WOLF1: "{name: a, start_m: [1, 1]}", WOLF2: "{name: b, start_m: [1, 1.1]}"},
            ["robots[1].start_m", "one spot", "0.27 m apart"],
        ),
        ({WOLF1: "{name: a, start_m: [4.25, 4.25]}"}, ["start_m", "one spot"]),
        ({WOLF1: "{name: a, start_m: [12, 1]}"}, ["robots[0].start_m", "0 to 8"]),
        ({"# - {at_m: [2.0, 6.0]": "- {at_m: [4.2, 4.2]"}, ["robots[4].start_m", "obstacle"]),
        ({"policy: default": "policy: gone.safetensors"}, ["policy:", "packhunt train pursuit"]),
        ({"policy: default": "policy: lab.yaml"}, ["policy:", "not a whole pursuit team"]),
        ({"# strategy: my_strategy.py": "strategy: cat"}, ["policy:", "state of 'sides'"]),
        ({"# strategy: my": "strategy: my"}, ["strategy:", "my_strategy.py"]),
        ({"# weak_wheel: 2": "week_wheel: 2"}, ["needs.weights.week_wheel", "'weak_wheel'"]),
        ({"# weak_wheel: 2": "stale_input: 0"}, ["needs.weights.stale_input", "has a weight"]),
        ({"# - my_need.py": "- my_need.py"}, ["needs.features[0]", "my_need.py"]),
        ({"# - {kind: link,": "- {kind: ram,"}, ["faults[0]", "remove delay_s"]),
        ({"# - {kind: link,": "- {kind: link, robot: x,"}, ["faults[0].robot", "'x'"]),
        ({"# schedule_s": "schedule_s"}, ["robots[0].start_m", "add one"]),
        ({"# docks_m": "docks_m"}, ["arena.docks_m", "schedule_s"]),
        ({"resume: 0.6": "resume: 60"}, ["energy.resume", "less than or equal to 1"]),
        ({"version: 1": "version: 2"}, ["version:", "upgrade"]),
        ({"layout: random": "layout: random\nlayout: typical"}, ["line", "duplicate key"]),
        ({"  cell_m": "\tcell_m"}, ["line 8", "spaces"]),
        ({"layout: random": "layout: !!python/object/apply:print [1]"}, ["line"]),
        ({"layout: random": "layout: " + "[" * 5000}, ["nested too deeply"]),
        ({"layout: random": "#" * 300_000}, ["at most 256 kB"]),
        ({TEXT: ""}, ["packhunt init"]),
    ],
)
def test_a_mistake_gets_one_message_with_the_file_the_key_and_the_fix(tmp_path, changes, words):
    text = TEXT
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (path := tmp_path / "lab.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        load_checked(Run(scenario=str(path)))
    message = str(error.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("cell_m: 0.5", 'cell_m: "0.5"').encode(),
        TEXT.replace("noise_m: 0.005", "noise_m: 5e-3").encode(),
        (TEXT[: TEXT.index("safety:")] + "safety:\n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "lab.yaml").write_bytes(saved)
    assert load(tmp_path / "lab.yaml").model_dump() == load("pursuit").model_dump()


@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.text("{}[]:,-&*!?'\" \n0.e", max_size=4))
def test_a_damaged_file_loads_or_gets_a_message(tmp_path, at, cut, typed):
    (path := tmp_path / "lab.yaml").write_text(TEXT[:at] + typed + TEXT[at + cut :])
    try:
        assert len(load(path).robots) >= 5
    except InputError as error:
        assert str(path) in str(error)


def test_a_policy_is_found_beside_its_scenario(tmp_path):
    Team("cat").save(tmp_path / "mine")
    (tmp_path / "lab.yaml").write_text(TEXT.replace("policy: default", "policy: mine"))
    assert load_checked(Run(scenario=str(tmp_path / "lab.yaml"))).policy == str(tmp_path / "mine")


def test_random_starts_keep_clear_of_obstacles_and_each_other():
    hidden = {"at_m": (0.75, 0.75), "radius_m": 0.4, "mapped": False}
    arena = {"cells": (6, 6), "obstacles": [hidden]}
    scenario = PursuitScenario(robots=load("pursuit").robots, arena=arena)
    for hunt in range(100):
        spots = [pose[:2] for pose in scenario.starts(0, hunt)]
        assert min(math.dist(spot, (0.75, 0.75)) for spot in spots) > 0.4 + 0.124
        assert min(math.dist(a, b) for a, b in combinations(spots, 2)) >= 0.5
