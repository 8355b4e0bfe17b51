"""`packhunt rules`."""

from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.output import JsonFlag, exit_on, report


def rules(
    team: Annotated[
        str, typer.Argument(help="A team file, default for the paper's game, or tactics.")
    ] = "default",
    strategy: Annotated[
        str | None, typer.Option(help="The .py file, if the team has a strategy of your own.")
    ] = None,
    every_action: Annotated[
        bool, typer.Option("--all", help="Every code, and not only each state's best.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print what a team has learned, as rules.

    Example: packhunt rules team.safetensors
    """
    from falcon_pkg import Team, storage
    from packhunt.hunt.tactics_team import FORMAT, team_named

    with exit_on(ValueError, OSError):
        if team == "tactics" or storage.holds(Path(team), FORMAT):
            found = team_named("default" if team == "tactics" else team).rules(every_action)
        else:
            found = Team.load(team, strategy).rules(every_action)
    text = "\n".join(map(str, found)) or "This team has learned nothing."
    report({"rules": [rule._asdict() for rule in found]}, text, as_json)
