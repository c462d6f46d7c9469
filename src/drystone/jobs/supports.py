"""Which bodies hold a model up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from drystone.errors import InputError, listing
from drystone.geometry.solid import Solid
from drystone.stability.assembly import GROUND, Body, ground_under, require_distinct


def matching(names: Sequence[str], pattern: str) -> list[str]:
    """The name itself where there is one, or else the names that fit it as a glob, in any letter case."""
    if pattern in names:
        return [pattern]
    return [name for name in names if fnmatchcase(name.lower(), pattern.lower())]


def supported(model: Iterable[Solid | Body], density: float, patterns: Sequence[str]) -> list[Body]:
    """The bodies, with those named `support*` or matched by a pattern held fixed."""
    bodies = [item if isinstance(item, Body) else Body(item, density) for item in model]
    if not bodies:
        raise InputError("the model has no bodies", "Give at least one solid")
    names = [body.name for body in bodies]
    fixed = set(matching(names, "support*"))
    for pattern in patterns:
        if not (found := matching(names, pattern)):
            remedy = f"Choose from {listing(names)}"
            raise InputError("it matches no body", remedy, file=bodies[0].solid.source, item=f"support '{pattern}'")
        fixed.update(found)
    return [replace(body, fixed=True) if body.name in fixed else body for body in bodies]


def grounded(bodies: Sequence[Body]) -> list[Body]:
    """The bodies, and after them the ground where none is a support."""
    if any(body.fixed for body in bodies):
        return list(bodies)
    solids = [body.solid for body in bodies]
    if GROUND in (solid.name for solid in solids):
        clash = next(solid for solid in solids if solid.name == GROUND)
        raise clash.error("it is free, yet has the ground plane's name", f"Give --support {GROUND}, or rename it")
    require_distinct(solids)
    return [*bodies, ground_under(solids)]
