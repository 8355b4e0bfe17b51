"""Every topic, with its type. A name without a leading slash is in a robot's namespace."""

from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, Imu, JointState, Joy, LaserScan
from std_msgs.msg import Bool, Empty, Float32, Header, String


class Topic(NamedTuple):
    name: str
    type: Any

    def of(self, robot: str) -> "Topic":
        return Topic(f"/{robot}/{self.name}", self.type)


CLOCK = Topic("/clock", Clock)
MAP = Topic("/map", OccupancyGrid)
TEAM = Topic("/team", String)
HUNT = Topic("/hunt", String)
# A hidden prey reports on the first, and only the second says where it starts.
PREY_TEAM, PREY_HUNT = Topic("/team_prey", String), Topic("/hunt_prey", String)
TRUTH = Topic("/truth", String)
EXPERIENCE = Topic("/experience", String)
ESTOP_ALL = Topic("/estop", Bool)
RESET_ALL = Topic("/estop_reset", Empty)
PAUSE = Topic("/pause", Bool)
ARM = Topic("/arm", Float32)
ARM_ON_MARKS = Topic("/arm_on_marks", Float32)
JOY = Topic("/joy", Joy)
RECORDING = Topic("/recording", Bool)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray)
MARKERS_NAME, TF_NAME = "/markers", "/tf"

DESCRIPTION = Topic("robot_description", String)
POSE = Topic("pose", PoseStamped)
INITIAL_POSE = Topic("initialpose", PoseWithCovarianceStamped)
ODOM = Topic("odom", Odometry)
SCAN = Topic("scan", LaserScan)
BATTERY = Topic("battery_state", BatteryState)
BUMPER = Topic("bumper", Bool)
FAULT = Topic("fault", String)
ESTOP = Topic("estop", Bool)
RESET = Topic("estop_reset", Empty)
GOAL = Topic("orders", String)
# Its axes are speed and turn. Its one button is down for as long as a visitor has the prey.
PAGE_JOY = Topic("page_joy", Joy)
WANTED = Topic("cmd_vel_wanted", TwistStamped)
COMMAND = Topic("cmd_vel", TwistStamped)
HEARTBEAT = Topic("watchdog", Header)
ALIVE = Topic("supervisor", Header)
NEEDS = Topic("needs", DiagnosticArray)
JOINTS = Topic("joint_states", JointState)
FALLEN = Topic("fallen", Bool)
IMU = Topic("imu", Imu)
EFFORT_WANTED = Topic("effort_wanted", JointState)
EFFORT = Topic("effort", JointState)
AMCL_POSE_NAME = "amcl_pose"

TYPES = {t.name.lstrip("/"): t.type for t in list(vars().values()) if isinstance(t, Topic)}
SHARED = (
    CLOCK,
    MAP,
    TEAM,
    HUNT,
    PREY_TEAM,
    PREY_HUNT,
    TRUTH,
    EXPERIENCE,
    ESTOP_ALL,
    RESET_ALL,
    PAUSE,
    ARM,
    ARM_ON_MARKS,
)
OF_A_PACK = {MARKERS_NAME, RECORDING.name, *(t.name for t in SHARED if t != CLOCK)}
"""Under a namespace, these move into it."""
