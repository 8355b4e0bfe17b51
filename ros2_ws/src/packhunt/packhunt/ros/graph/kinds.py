"""Each kind of node and its class: by name, so that a robot never imports the simulator."""

import pkgutil
from typing import Any

NODE_CLASSES = {
    "simulator": "simulator:SimulatorNode",
    "referee": "referee:RefereeNode",
    "recorder": "recorder:RecorderNode",
    "web": "web:WebNode",
    "rviz": "rviz:RvizNode",
    "supervisor": "hunter:HunterNode",
    "standalone": "standalone:StandaloneNode",
    "calibrator": "calibrator:CalibratorNode",
    "predator": "pilot:PilotNode",
    "prey": "pilot:PilotNode",
    "watchdog": "watchdog:WatchdogNode",
    "floor": "floor:FloorNode",
    "driver": "driver:DriverNode",
    "legs": "legs:LegsNode",
    "servos": "servos:ServosNode",
    "virtual": "bodiless:VirtualNode",
    "tracked": "bodiless:TrackedNode",
    "station": "station:StationNode",
    "arm": "arm:ArmNode",
    "doctor": "doctor:DoctorNode",
    "gym_simulator": "gym_simulator:GymSimulatorNode",
    "controller": "joints:ControllerNode",
    "guard": "joints:GuardNode",
}


def node_class(kind: str, alone: bool) -> Any:
    kind = "standalone" if alone and kind == "supervisor" else kind
    return pkgutil.resolve_name(f"packhunt.ros.nodes.{NODE_CLASSES[kind]}")
