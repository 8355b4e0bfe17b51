"""From a run to the processes that make it up."""

from packhunt.core.errors import InputError
from packhunt.legs.controller import load_policy
from packhunt.ros.graph.checks import check_run
from packhunt.ros.graph.loading import load_checked, load_pursuit
from packhunt.ros.graph.motors import Motors
from packhunt.ros.graph.run import NodeProcess, Run
from packhunt.scenario.joints import JointsScenario
from packhunt.scenario.pursuit import PursuitScenario, Robot

# Discovery on the local host finds only 32 processes, so a large fleet's nodes share them.
MAX_ROBOTS_APART = 7
SHARED_PROCESSES = 2


def plan(run: Run) -> list[NodeProcess]:
    """Raises InputError, before anything has started, if the run cannot be made."""
    scenario = load_checked(run)
    check_run(run, scenario)
    watching = ["recorder"] * bool(run.record) + [run.view] * (run.view in ("web", "rviz"))
    watchers = [NodeProcess(kind, watches=True) for kind in watching]
    if isinstance(scenario, JointsScenario):
        return _jointed(run, scenario) + watchers
    return (_real(run, scenario) if run.real else _simulated(scenario)) + watchers


def plan_calibration(run: Run) -> list[NodeProcess]:
    """Raises InputError."""
    scenario, check = load_pursuit(run), run.model_copy(update={"robot": None})
    check_run(check, load_checked(run))
    wheeled = [r.name for r in scenario.robots if r.presence == "robot" and not r.body.legs]
    if run.robot not in wheeled:
        raise InputError(f"there is no wheeled robot '{run.robot}'; use {', '.join(wheeled)}")
    if run.truth:
        truth = load_pursuit(run.model_copy(update={"scenario": run.truth}))
        if [(r.name, r.hardware.driver) for r in truth.robots] != [
            (r.name, r.hardware.driver) for r in scenario.robots
        ]:
            raise InputError(f"--emulate: give {run.truth} the scenario's robots and drivers")
    robot = scenario.robot(run.robot)
    motors = Motors.of_wheels(robot.hardware).model_copy(update={"alive": "supervisor"})
    return [
        *[NodeProcess("floor")] * run.simulated,
        NodeProcess("watchdog", (robot.name,), motors=motors),
        NodeProcess("calibrator", judges=True, motors=motors),
        *[NodeProcess("driver", (robot.name,))] * bool(robot.hardware.driver),
    ]


def _simulated(scenario: PursuitScenario) -> list[NodeProcess]:
    everyone = [robot.name for robot in scenario.robots]
    legged = [robot.name for robot in scenario.robots if robot.body.legs]
    apart = len(everyone) + len(legged) / 3 <= MAX_ROBOTS_APART
    most = len(everyone) if apart else SHARED_PROCESSES
    return [
        NodeProcess("simulator"),
        NodeProcess("referee", judges=True),
        *_spread("supervisor", everyone, most),
        *_spread("watchdog", everyone, most),
        *_spread("predator", [robot.name for robot in scenario.predators], most),
        *_spread("prey", [robot.name for robot in scenario.prey], most),
        *_spread("legs", legged, most),
    ]


def _spread(kind: str, robots: list[str], most: int) -> list[NodeProcess]:
    count = min(len(robots), most)
    return [NodeProcess(kind, tuple(robots[first::count])) for first in range(count)]


def _real(run: Run, scenario: PursuitScenario) -> list[NodeProcess]:
    if run.robot:
        return _on_board(scenario.robot(run.robot))
    return [
        *[NodeProcess("floor")] * run.simulated,
        NodeProcess("referee", judges=True),
        *(
            node
            for robot in scenario.robots
            if robot.on_station and scenario.has_node(robot)
            for node in _on_board(robot)
        ),
    ]


def _on_board(robot: Robot) -> list[NodeProcess]:
    if robot.presence == "tracked":
        return [NodeProcess("tracked", (robot.name,))]
    body = ["servos" if robot.body.legs else "driver"] * bool(robot.hardware.driver)
    body += ["legs"] * bool(robot.body.legs) + ["virtual"] * (robot.presence == "virtual")
    return [
        NodeProcess("watchdog", (robot.name,), motors=Motors.of_wheels(robot.hardware)),
        *(NodeProcess(kind, (robot.name,)) for kind in ("supervisor", robot.role, *body)),
    ]


def _jointed(run: Run, scenario: JointsScenario) -> list[NodeProcess]:
    wiring, robot = scenario.hardware, (scenario.name,)
    motors = Motors.of_joints(wiring, load_policy(scenario).interface.joint_names)
    on_board = [
        NodeProcess("watchdog", robot, motors=motors),
        *(NodeProcess(kind, robot) for kind in ("guard", "controller")),
        *[NodeProcess("servos", robot)] * bool(wiring.driver),
    ]
    if not run.real:
        return [NodeProcess("gym_simulator", judges=True), *on_board]
    if run.robot:
        return on_board
    return [NodeProcess("station", judges=True), *on_board * (wiring.computer == "station")]
