"""`packhunt emulate`."""

import signal
import time
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from packhunt.cli.output import JsonFlag, Seed, exit_on, report, stderr
from packhunt.core.errors import InputError

if TYPE_CHECKING:
    from packhunt_hardware.emulators import Emulator, Faults

SWITCHES = ("silent", "deaf", "both_ways")
AMOUNTS = {"drop": 0.01, "insert": 0.01, "flip": 0.01, "bunch_s": 0.1, "boot_s": 2.0}
"""What each is set to when it is named without a value."""


class Device(str, Enum):
    opencr = "opencr"
    arduino = "arduino"
    andino = "andino"
    create2 = "create2"
    dynamixel = "dynamixel"


def emulate(
    device: Annotated[Device, typer.Argument(help="The device, with its factory settings.")],
    link: Annotated[Path | None, typer.Option(help="Give the port this name.")] = None,
    fault: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=VALUE]",
            help="drop, insert or flip (a chance for each byte), bunch_s, boot_s, "
            "silent_id, silent, deaf or both_ways. May be repeated.",
        ),
    ] = None,
    servos: Annotated[
        int, typer.Option(min=1, max=252, help="For dynamixel: how many, with ids from 1.")
    ] = 1,
    seed: Seed = 0,
    as_json: JsonFlag = False,
) -> None:
    """Run a serial robot on a pseudo-terminal until Ctrl-C. Prints the port first.

    Example: packhunt emulate opencr --link /tmp/burger --fault drop=0.001
    """
    from packhunt_hardware import HardwareError
    from packhunt_hardware.emulators import EMULATORS

    with exit_on(HardwareError, InputError):
        settings: dict[str, Any] = {}
        if device is Device.dynamixel:
            settings["ids"] = range(1, servos + 1)
        elif servos != 1:
            raise InputError(f"--servos is for dynamixel; leave it out for {device.value}")
        emulator = EMULATORS[device.value](link=link, **settings)
        emulator.faults.rng.seed(seed)
        for word in fault or []:
            _switch_on(emulator.faults, word, settings.get("ids", ()))
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda received, _: signals.append(received))
        with emulator:
            figures = {"port": emulator.port, "device": device.value, "baud": emulator.baud}
            report(figures, emulator.port, as_json)
            _show(emulator, signals)


def _switch_on(faults: "Faults", word: str, ids: range) -> None:
    name, _, value = word.partition("=")
    name = {"bunch": "bunch_s", "boot": "boot_s"}.get(name, name.replace("-", "_"))
    if name in SWITCHES and not value:
        setattr(faults, name, True)
    elif name in AMOUNTS:
        try:
            amount = float(value or AMOUNTS[name])
        except ValueError:
            raise InputError(
                f"--fault {word}: give a number, as in {name}={AMOUNTS[name]}"
            ) from None
        setattr(faults, name, amount)
    elif name == "silent_id":
        if value not in map(str, ids):
            raise InputError(f"--fault {word}: give the id of one of the emulated servos")
        faults.silent_ids.add(int(value))
    else:
        choices = [*(f"{name}[=N]" for name in AMOUNTS), "silent_id=N", *SWITCHES]
        raise InputError(f"--fault {word} is not known; use {', '.join(choices)}")


def _show(emulator: "Emulator", signals: list[int]) -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(console=stderr, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        while not signals:
            if stderr.is_terminal:
                live.update(Text(emulator.describe()), refresh=True)
            time.sleep(0.1)
