import json
import platform
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from packhunt.ros.graph.loading import load_checked
from packhunt.ros.graph.run import Run
from packhunt.scenario.pursuit import PursuitScenario

CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="session")
def scenario_with():
    """Makes a scenario. `at` maps names to (x, y, heading in degrees); the rest stand apart."""

    def make(at=None, charges=None, **keys):
        spots = {f"wolf{n}": (1.0 + n, 0.5, 0.0) for n in range(1, 5)} | {"rabbit": (6, 6.5, 0)}
        robots = [
            {"name": name, "start_m": (x, y), "heading_deg": heading}
            | ({"role": "prey"} if name.startswith("rabbit") else {})
            for name, (x, y, heading) in (spots | (at or {})).items()
        ]
        for robot in robots:
            robot["start_charge"] = (charges or {}).get(robot["name"], 1.0)
        return PursuitScenario.model_validate({"robots": robots, **keys})

    return make


@pytest.fixture
def map_of(tmp_path):
    """Saves a map. `walls` are corners in metres, on a free floor of `size_m` from the origin."""

    def save(size_m, walls=(), name="plan", **keys):
        grey = np.full([round(20 * side_m) for side_m in size_m[::-1]], 254, np.uint8)
        for wall in walls:
            x0, y0, x1, y1 = (round(20 * m) for m in wall)
            grey[y0:y1, x0:x1] = 0
        Image.fromarray(grey[::-1]).save(tmp_path / f"{name}.pgm")
        header = {"image": f"{name}.pgm", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
        header |= {"occupied_thresh": 0.65, "free_thresh": 0.25} | keys
        (path := tmp_path / f"{name}.yaml").write_text(json.dumps(header))
        return str(path)

    return save


@pytest.fixture
def hunt_on(tmp_path):
    """Loads a scenario on a map. A robot is its start, its keys, or None; the last is the prey."""

    def make(map_name, robots=(None,) * 5, arena=None, **keys):
        listed = [{"start_m": r} if isinstance(r, tuple) else r or {} for r in robots]
        listed = [{"name": f"wolf{n}"} | robot for n, robot in enumerate(listed, 1)]
        listed[-1] |= {"name": "rabbit", "role": "prey"}
        data = {"arena": {"map": map_name} | (arena or {}), "robots": listed, **keys}
        (path := tmp_path / "scenario.yaml").write_text(json.dumps(data))
        return load_checked(Run.of(scenario=str(path)))

    return make


@pytest.fixture(scope="session")
def shared(request):
    """Finds a folder of samples that lie beside the repository."""

    def find(name):
        if not (path := request.config.rootpath.parent / "shared" / name).exists():
            pytest.skip(f"there are no samples in {path}")
        return path

    return find


@pytest.fixture(scope="session")
def ros():
    if find_spec("rclpy") is None:
        if platform.machine() == "x86_64":
            pytest.fail("rclpy is missing; run `make setup`")
        pytest.skip("no ROS is sourced, and PyPI has no rclpy for this platform")


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS.split())
