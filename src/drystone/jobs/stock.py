"""The stones on offer: their copies, and what each is worth."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Real

from drystone.errors import InputError, listing
from drystone.geometry.solid import Solid
from drystone.stability.assembly import CONTAINER, require_distinct


def stocked(
    shapes: Iterable[Solid], copies: int | Mapping[str, int], values: Mapping[str, float] | None
) -> tuple[list[Solid], dict[str, float] | None]:
    """Where a shape has several copies, they are named NAME-1, NAME-2 and so on, and each has its value."""
    given = list(shapes)
    require_distinct(given, reserved=[CONTAINER])
    names = [shape.name for shape in given]
    counts = copies if isinstance(copies, Mapping) else dict.fromkeys(names, copies)
    for item, table in (("copies", counts), ("values", values or {})):
        for name in sorted(table.keys() - set(names)):
            nearest = listing(get_close_matches(str(name), names, len(names) or 1, cutoff=0))
            raise InputError(f"'{name}' is not one of the stones", f"Choose from {nearest}", item=item)
    if values is not None and (missing := [name for name in names if name not in values]):
        raise InputError(f"there is none for {listing(missing)}", "Give every stone a value", item="values")
    stones, worth = list[Solid](), dict[str, float]()
    for shape in given:
        count = counts.get(shape.name, 1)
        if not isinstance(count, Real) or not 0 <= float(count) < 1e6 or count != int(count):
            raise InputError(f"{count} is not a count", "Give a whole number of zero or more", item="copies")
        own = [shape] if count == 1 else [shape.renamed(f"{shape.name}-{k + 1}") for k in range(int(count))]
        stones += own
        worth |= {stone.name: values[shape.name] for stone in own} if values else {}
    if not stones:
        raise InputError("there are no stones", "Give at least one solid")
    require_distinct(stones)
    return stones, worth or None
