"""`packhunt export`."""

from pathlib import Path
from typing import Annotated

import typer

from packhunt.cli.output import JsonFlag, exit_on, note_hidden_file, report
from packhunt.core.errors import InputError


def export(
    policy: Annotated[
        str, typer.Argument(help="A BSAC policy file, or hopper, walker, humanoid or quad.")
    ],
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    as_json: JsonFlag = False,
) -> None:
    """Write a BSAC policy for other runtimes, with its scaling and squashing inside.

    Example: packhunt export hopper --onnx hopper.onnx
    """
    from bsac_pkg import BsacError, Policy
    from bsac_pkg.export import INPUT, OUTPUT, save_onnx
    from bsac_pkg.storage import shipped_files

    note_hidden_file(policy, shipped_files("policies", ".safetensors"))
    with exit_on(BsacError, InputError):
        loaded = Policy.load(policy)
        if onnx.exists() and onnx.suffix != ".onnx":
            raise InputError(f"{onnx} exists, and is no .onnx file; name another")
        save_onnx(loaded, onnx)
    interface = loaded.interface
    figures = {
        "onnx": str(onnx),
        "observations": interface.observation_names,
        "joints": interface.joint_names,
        "control_rate_hz": interface.control_rate_hz,
    }
    text = (
        f"{onnx}: `{INPUT}`, float32 [batch, {len(interface.observations)}], to "
        f"`{OUTPUT}`, [batch, {len(interface.joints)}]"
    )
    report(figures, text, as_json)
