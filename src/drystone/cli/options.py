"""The options that several verbs share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from drystone.errors import InputError, listing
from drystone.search import Iterations, Seconds, Stop

if TYPE_CHECKING:
    from drystone.files.model import Model

Out = Annotated[Path | None, Parameter(help="The result folder. By default, NAME-result here, after the first input.")]
Units = Annotated[
    Literal["m", "cm", "mm", "in", "ft"] | None, Parameter(help="The files' units. By default their own, or metres.")
]
Up = Annotated[Literal["z", "y"] | None, Parameter(help="The files' upward axis. By default z, and y for glTF.")]
Layer = Annotated[list[str] | None, Parameter(help="Read only this layer of a 3DM, DXF or IFC file. May be repeated.")]
Exports = Annotated[
    list[Literal["glb", "3dm", "compas", "none"]] | None,
    Parameter(consume_multiple=True, help="The formats to save the model in, beside OBJ. By default, all."),
]
Friction = Annotated[float, Parameter(help="The coefficient of friction.")]
Density = Annotated[float, Parameter(help="The stone's density in kg/m3.")]
Seed = Annotated[int, Parameter(help="Seeds every random choice.")]
Json = Annotated[bool, Parameter(help="Print result.json in place of the summary.")]
Quiet = Annotated[bool, Parameter(help="Print no summary and no progress.")]


def stop_rule(time: float | None, iterations: int | None) -> Stop | None:
    if time is not None and iterations is not None:
        raise InputError("there are two rules for when to stop", "Give --time or --iterations")
    return Seconds(time) if time is not None else None if iterations is None else Iterations(iterations)


def one_body(path: Path, units: Units, up: Up) -> "Model":
    """The space that is to be filled."""
    from drystone.files.model import read

    if len(space := read(path, units=units, up=up)) > 1:
        problem = f"it holds {len(space)} bodies ({listing([solid.name for solid in space])})"
        raise InputError(problem, "Save the space to fill as one closed mesh", file=path)
    return space


def result_folder(out: Path | None, inputs: list[Path]) -> Path:
    """Where the result will go, checked before any long work begins."""
    from drystone.files.folder import require_room

    stem = inputs[0].absolute().stem if inputs else ""
    folder = out or Path(f"{''.join(c for c in stem if c not in '*?[]') or 'drystone'}-result")
    require_room(folder)
    return folder
