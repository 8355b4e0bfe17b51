"""A supervisor's ROS parameters. They can make its robot more careful than its file, never less."""

from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.exceptions import InvalidParameterValueException

from packhunt.core.errors import InputError
from packhunt.needs.supervisor import Supervisor
from packhunt.ros.nodes.base import BaseNode

MOST, MOST_CLEARANCE_M = 1000.0, 2.0


def declare_limits(node: BaseNode, supervisor: Supervisor) -> None:
    """Raises InputError if a file of parameters has one out of range."""
    top_mps, top_radps = supervisor.member.speed_limit_mps, supervisor.member.body.top_turn_radps
    clearance_m = supervisor.fleet.safety.clearance_m
    values = {"max_speed_mps": top_mps, "max_turn_radps": top_radps, "clearance_m": clearance_m}
    # A greater maximum than the robot's own binds nothing, so one file can serve a mixed fleet.
    ranges = dict.fromkeys(values, (0.0, MOST)) | {"clearance_m": (clearance_m, MOST_CLEARANCE_M)}

    def allowed(name: str) -> str:
        return "a number from {:g} to {:g}".format(*ranges[name])

    def on_set(parameters: list[Any]) -> Any:
        ours = {one.name: one.value for one in parameters if one.name in ranges}
        for name, value in ours.items():
            if type(value) not in (int, float) or not ranges[name][0] <= value <= ranges[name][1]:
                return SetParametersResult(successful=False, reason=f"{name} is {allowed(name)}")
        values.update(ours)
        supervisor.filter.tighten(**values)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    for name, value in dict(values).items():
        try:
            described = ParameterDescriptor(description=allowed(name), dynamic_typing=True)
            node.declare_parameter(name, float(value), described)
        except InvalidParameterValueException:
            raise InputError(f"--params-file: give {name} {allowed(name)}") from None
