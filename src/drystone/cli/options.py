"""The options that several verbs share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

Out = Annotated[Path | None, Parameter(help="The result folder. By default, NAME-result here, after the first input.")]
Units = Annotated[Literal["m", "cm", "mm", "in", "ft"] | None, Parameter(help="The files' units, if not metres.")]
Up = Annotated[Literal["z", "y"], Parameter(help="The files' upward axis.")]
Friction = Annotated[float, Parameter(help="The coefficient of friction.")]
Density = Annotated[float, Parameter(help="The stone's density in kg/m3.")]
Seed = Annotated[int, Parameter(help="Seeds every random choice.")]
Json = Annotated[bool, Parameter(help="Print result.json in place of the summary.")]
Quiet = Annotated[bool, Parameter(help="Print no summary and no progress.")]


def result_folder(out: Path | None, inputs: list[Path]) -> Path:
    """Where the result will go, checked before any long work begins."""
    from drystone.files.folder import require_room

    stem = inputs[0].absolute().stem if inputs else ""
    folder = out or Path(f"{''.join(c for c in stem if c not in '*?[]') or 'drystone'}-result")
    require_room(folder)
    return folder
