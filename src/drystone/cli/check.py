from pathlib import Path
from typing import Literal

from drystone.cli import options
from drystone.cli.output import Exit, deliver, exit_for, progress
from drystone.errors import InputError
from drystone.search import Progress


def check(
    model: list[Path],
    /,
    *,
    method: Literal["equilibrium"] = "equilibrium",
    support: list[str] | None = None,
    gap: str | None = None,
    friction: options.Friction = 0.84,
    density: options.Density = 2400.0,
    pyramid: int | None = None,
    outer: bool = False,
    tangential_weight: float = 1.0,
    tension: bool = False,
    max_iterations: int | None = None,
    units: options.Units = None,
    up: options.Up = "z",
    out: options.Out = None,
    json: options.Json = False,
    quiet: options.Quiet = False,
) -> Exit:
    """Does it stand?

    Parameters
    ----------
    model
        OBJ, STL or PLY files, or folders of them.
    method
        How the verdict is reached.
    support
        Hold fixed the bodies whose names match this glob, besides those named support*. May be repeated.
    gap
        Surfaces this near each other touch, such as 5mm. By default, 1/1000 of a typical body's diagonal.
    pyramid
        Replace the friction cone by the pyramid of this many sides inside it.
    outer
        Use the pyramid outside the cone, which is optimistic and proves no stability.
    tangential_weight
        The cost of shear against that of pressure, among the forces that balance.
    tension
        Where it does not stand, show where tension is missing.
    max_iterations
        Use the solver alone, and give up, undecided, after this many of its iterations.
    """
    import drystone
    from drystone.files.units import parse_length

    if outer and pyramid is None:
        raise InputError("it needs a number of sides", "Add --pyramid 8, for example", item="--outer")
    folder = options.result_folder(out, model)
    with progress(quiet) as report:
        solids = drystone.read(*model, units=units, up=up)
        report(Progress("Checking", 0.3))
        result = drystone.check(
            solids,
            method=method,
            friction=friction,
            density=density,
            supports=support or (),
            gap=None if gap is None else parse_length(gap, "--gap"),
            pyramid=None if pyramid is None else drystone.Pyramid(pyramid, outer),
            tangential_weight=tangential_weight,
            tension=tension,
            max_iterations=max_iterations,
        )
    deliver(result, folder, json=json, quiet=quiet)
    return exit_for(result.verdict)
