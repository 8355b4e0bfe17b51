"""From the scenario's `policy` to the pilot of each robot."""

import runpy
from pathlib import Path

from falcon_pkg import Pack, ScriptedSides, Team
from falcon_pkg.strategies import find_strategy
from falcon_pkg.team import SHIPPED
from packhunt.core.errors import InputError
from packhunt.core.files import check_folder
from packhunt.core.sections import KeyProblem
from packhunt.hunt.baselines import ConstantBearing, PurePursuit
from packhunt.hunt.capture import FourSides
from packhunt.hunt.controller import PolicyController
from packhunt.hunt.features import SCRIPTS
from packhunt.hunt.learning import Learner
from packhunt.hunt.pilot import Pilot
from packhunt.hunt.predator import Predator
from packhunt.hunt.prey import GridPrey, Prey
from packhunt.hunt.tactics_team import team_named
from packhunt.scenario.pursuit import PursuitScenario, Robot

GUIDANCE_LAWS = {"pure-pursuit": PurePursuit, "constant-bearing": ConstantBearing}
SCRIPTED_TACTICS = (*SCRIPTS, "random-tactics")
NAMED_POLICIES = [*SHIPPED, "untrained", "scripted-sides", *GUIDANCE_LAWS, *SCRIPTED_TACTICS]


def make_pilot(scenario: PursuitScenario, robot: Robot, seed: int) -> Pilot:
    if robot.role == "prey":
        if scenario.behaviour.endswith(".py"):
            return _outside_pilot(scenario, robot)
        if scenario.prey_goes_by_routes:
            return Pilot(scenario, robot)
        return (Prey if scenario.behaviour == "paper" else GridPrey)(scenario, robot, seed)
    if scenario.policy.endswith(".py"):
        return _outside_pilot(scenario, robot)
    if scenario.policy in GUIDANCE_LAWS:
        return GUIDANCE_LAWS[scenario.policy](scenario, robot)
    if not isinstance(scenario.rule, FourSides):
        _check_tactics(scenario.policy)
        return Pilot(scenario, robot)
    if scenario.policy == "chase":
        return PurePursuit(scenario, robot)
    if scenario.policy in ("scripted-sides", "best-script"):
        return Predator(scenario, robot, ScriptedSides())
    if scenario.policy in SCRIPTED_TACTICS:
        raise KeyProblem("policy", f"{scenario.policy} is a tactic; it needs a map, or `capture`")
    team = _load_team(scenario)
    learner = Learner(scenario, robot, team, seed) if scenario.learning.enabled else None
    return Predator(scenario, robot, team, learner)


def picks_by_memory(policy: str) -> bool:
    """Under the rule of reach."""
    return not (policy.endswith(".py") or policy in (*SCRIPTED_TACTICS, *GUIDANCE_LAWS))


def _check_tactics(policy: str) -> None:
    advice = "make one with `packhunt train tactics`, or use default, chase or best-script"
    if policy == "scripted-sides":
        raise KeyProblem(
            "policy", f"{policy} closes four sides; set `capture: sides`, or use best-script"
        )
    try:
        if picks_by_memory(policy):
            team_named(policy)
    except FileNotFoundError:
        raise KeyProblem("policy", f"there is no file {policy}; {advice}") from None
    except (OSError, ValueError) as error:
        raise KeyProblem("policy", str(error)) from None


def check_learning(scenario: PursuitScenario) -> None:
    """Raises InputError unless this computer can save what its predators will learn."""
    by_tactics = not isinstance(scenario.rule, FourSides) and picks_by_memory(scenario.policy)
    if scenario.learning.enabled and (
        by_tactics or make_pilot(scenario, scenario.predators[0], 0).learner
    ):
        try:
            check_folder(Path(scenario.learning.folder))
        except InputError as error:
            raise InputError(f"learning.folder: {error}") from None


def _outside_pilot(scenario: PursuitScenario, robot: Robot) -> Pilot:
    """Each robot runs the file afresh, so a policy may keep state in it."""
    is_prey, by_sides = robot.role == "prey", isinstance(scenario.rule, FourSides)
    key, path = ("prey_behaviour", scenario.behaviour) if is_prey else ("policy", scenario.policy)
    mind = "goal" if is_prey else "" if by_sides else "choose"
    try:
        names = runpy.run_path(path)
        if callable(names.get(mind)):  # Its supervisor calls that, and gives it the route.
            return Pilot(scenario, robot)
        if isinstance(pack := names.get("pack"), Pack) and not mind:
            return Predator(scenario, robot, pack)
        if callable(act := names.get("act")):
            sees = (bool(names.get(name)) for name in ("SIDELESS", "LIDAR"))
            return PolicyController(scenario, robot, act, *sees)
    except (Exception, SystemExit) as error:
        raise KeyProblem(key, f"{path} does not run: {error!r}") from None
    other = f"`{mind}(view)`" if mind else "assign a falcon_pkg.Pack to `pack`"
    raise KeyProblem(key, f"{path} holds no policy; define `act(observation)`, or {other}")


def _load_team(scenario: PursuitScenario) -> Team:
    try:
        strategy = None if scenario.strategy is None else find_strategy(scenario.strategy)
    except ValueError as error:
        raise KeyProblem("strategy", str(error)) from None
    if scenario.policy == "untrained":
        return Team(strategy or "sides")
    if scenario.policy not in SHIPPED and not Path(scenario.policy).is_file():
        raise KeyProblem(
            "policy",
            f"there is no file {scenario.policy}; make it with `packhunt train pursuit --out "
            f"FILE`, or use one of {', '.join(NAMED_POLICIES)}",
        )
    try:
        return Team.load(scenario.policy, strategy)
    except (OSError, ValueError) as error:
        raise KeyProblem("policy", str(error)) from None
