import os

import pytest
from hypothesis import HealthCheck, settings

# As Humble always does.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

# The same cases on every run, and no test judged by its time.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Real-time tests of one robot that take so little of a core that they can run beside the rest.
# They are over before the last of the rest, a quadruped's torque loop, which needs quiet.
LIGHT = ("calibrate", "efforts_reach")


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the groups.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("real_time"):
            light = any(word in item.name for word in LIGHT)
            item.add_marker(pytest.mark.xdist_group("light" if light else "real_time"))
