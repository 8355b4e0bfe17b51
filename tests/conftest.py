import os

from hypothesis import HealthCheck, settings

# As Humble always does.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

# The same cases on every run, and no test judged by its time.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
