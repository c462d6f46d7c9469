from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from drystone.cli import options
from drystone.cli.output import Exit, deliver, exit_for, progress
from drystone.errors import InputError, listing
from drystone.search import Iterations, Seconds


def pack(
    stones: list[Path],
    /,
    *,
    box: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    container: Path | None = None,
    method: Literal["voxel", "skyline"] = "voxel",
    rotations: Literal["free", "24", "6", "upright", "none"] = "free",
    no_settle: bool = False,
    friction: options.Friction = 0.84,
    density: options.Density = 2400.0,
    time: float | None = None,
    iterations: int | None = None,
    seed: options.Seed = 0,
    workers: int | None = None,
    units: options.Units = None,
    up: options.Up = "z",
    out: options.Out = None,
    json: options.Json = False,
    quiet: options.Quiet = False,
) -> Exit:
    """How tightly do these stones fit?

    Parameters
    ----------
    stones
        OBJ, STL or PLY files, or folders of them.
    box
        Width and depth, and a height if it is closed: 1.2 0.8, or 120cm 80cm 1m.
    container
        A closed mesh of the space to fill, in the same units as the stones.
    method
        voxel also fills hollows under other stones; skyline lowers each stone from above, and is quicker.
    rotations
        How a stone may be turned when it is placed.
    no_settle
        Leave the stones where they were placed, with no verdict.
    time
        Try other orders of the stones for this many seconds. Ctrl-C keeps the best so far.
    iterations
        Try this many orders, so that the same seed gives the same result.
    workers
        Threads. By default, one for each core.
    """
    import drystone
    from drystone.files.units import parse_length

    if (box is None) == (container is None) or (box is not None and len(box) not in (2, 3)):
        raise InputError("one container is needed", "Give --box WIDTH DEPTH [HEIGHT] or --container MESH")
    if time is not None and iterations is not None:
        raise InputError("there are two rules for when to stop", "Give --time or --iterations")
    sides = [parse_length(side, "--box") for side in box or ()]
    folder = options.result_folder(out, stones)
    with progress(quiet) as report:
        space = drystone.read(container, units=units, up=up) if container else drystone.Model(())
        if len(space) > 1:
            problem = f"it holds {len(space)} bodies ({listing([solid.name for solid in space])})"
            raise InputError(problem, "Save the space to fill as one closed mesh", file=container or "")
        lot = drystone.read(*stones, units=units, up=up)
        result = drystone.pack(
            drystone.Model(lot.solids, space.notes + lot.notes),
            space[0] if container else drystone.Box(*sides),
            method=method,
            rotations=rotations,
            settle=not no_settle,
            friction=friction,
            density=density,
            stop=Iterations(1 if iterations is None else iterations) if time is None else Seconds(time),
            seed=seed,
            workers=workers,
            on_progress=report,
        )
    deliver(result, folder, json=json, quiet=quiet)
    return exit_for(result.verdict) or (Exit.NO if result.unplaced else Exit.YES)
