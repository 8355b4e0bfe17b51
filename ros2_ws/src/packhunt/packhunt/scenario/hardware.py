"""How a real robot is wired. A simulation ignores all of it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from packhunt.core.sections import Count, Number, Section

_TOKEN = r"[A-Za-z_][A-Za-z0-9_]*"
TOPIC_PATTERN = rf"^/?{_TOKEN}(/{_TOKEN})*$"
TopicName = Annotated[str, Field(pattern=TOPIC_PATTERN, max_length=200)]
Port = Annotated[str, Field(min_length=1, max_length=500)]
# Where the robot's nodes run: on its own computer, or on the one that runs the referee.
Computer = Literal["own", "station"]


def resolved(topic: str, robot: str) -> str:
    return topic if topic.startswith("/") else f"/{robot}/{topic}".replace("//", "/")


def is_tf(topic: str) -> bool:
    return topic.rpartition("/")[2] == "tf"


class HunterTopics(Section):
    cmd_vel: TopicName = "cmd_vel"
    odom: TopicName = "odom"
    scan: TopicName = "scan"
    battery_state: TopicName = "battery_state"
    pose: TopicName = "pose"
    imu: TopicName = "imu"


class Servo(Section):
    joint: str
    id: Count = Field(ge=0, le=252)
    direction: Literal[1, -1] = 1
    zero_rad: Number = 0.0


class Wiring(Section):
    """What both kinds of robot have."""

    computer: Computer = "own"
    driver: str | None = None
    """None is a robot that brings its own ROS stack."""
    port: Port | None = None
    baud: Count = Field(default=57_600, gt=0)
    servos: tuple[Servo, ...] = Field(default=(), max_length=253)
    """These two are for Dynamixels."""

    @model_validator(mode="after")
    def _driver_has_a_port(self) -> "Wiring":
        if (self.driver is None) != (self.port is None):
            raise ValueError("give both driver and port, or neither for a robot's own ROS stack")
        return self


class HunterWiring(Wiring):
    driver: Literal["opencr", "arduino", "create2", "dynamixel"] | None = None
    topics: HunterTopics = HunterTopics()
    command_type: Literal["auto", "Twist", "TwistStamped"] = "auto"
    marker_m: tuple[Number, Number] = (0.0, 0.0)
    """Where the tracker's marker or tag sits: forward and left of the middle of the axle."""
    marker_deg: Number = 0.0
    pose_frame: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """The robot's, where its pose is read from /tf."""


class JointTopics(Section):
    joint_states: TopicName = "joint_states"
    imu: TopicName = "imu"
    odom: TopicName = "odom"


def _each_once(names: tuple[str, ...]) -> tuple[str, ...]:
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"'{twice[0]}' is there twice; list each joint once")
    return names


class JointWiring(Wiring):
    driver: Literal["dynamixel"] | None = None
    controller: TopicName | None = None
    """A `forward_command_controller` on the effort interfaces."""
    controller_joints: Annotated[tuple[str, ...], AfterValidator(_each_once)] = ()
    topics: JointTopics = JointTopics()

    @model_validator(mode="after")
    def _one_way_to_the_motors(self) -> "JointWiring":
        if bool(self.driver) != bool(self.servos):
            raise ValueError("give both driver and servos, or neither")
        if bool(self.controller) != bool(self.controller_joints):
            raise ValueError("give both controller and controller_joints, or neither")
        if self.driver and self.controller:
            raise ValueError("give a driver or a controller, not both")
        _each_once(tuple(servo.joint for servo in self.servos))
        if len({servo.id for servo in self.servos}) < len(self.servos):
            raise ValueError("two servos have one id; give each its own")
        return self

    @property
    def joints(self) -> tuple[str, ...]:
        """In the order of the motors. Empty if the robot takes `effort`, which names them."""
        return self.controller_joints or tuple(servo.joint for servo in self.servos)


class Gamepad(Section):
    topic: TopicName = "/joy"
    deadman_button: Annotated[Count, Field(ge=0, le=100)] | None = None
    """Real robots move only while it is held."""
    drives: str | None = None
    """The prey that the stick drives."""
    speed_axis: Count = Field(default=1, ge=0, le=100)
    turn_axis: Count = Field(default=0, ge=0, le=100)

    @property
    def full_topic(self) -> str:
        return "/" + self.topic.removeprefix("/")
