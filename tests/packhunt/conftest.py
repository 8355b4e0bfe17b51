import platform
import shutil
from importlib.util import find_spec

import pytest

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
