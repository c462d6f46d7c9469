"""The terms of a wall: refusing those that are not possible, and saying what is assumed."""

from collections.abc import Iterable, Mapping, Sequence

from drystone._core.arrays import Array
from drystone._core.errors import InputError, require_positive
from drystone._core.wording import listing, metres
from drystone.geometry.solid import Solid
from drystone.geometry.tolerance import Tolerance
from drystone.mechanics.materials import doubtful_density
from drystone.walling.backfill import Backfill
from drystone.walling.envelope import Envelope
from drystone.walling.poses import AsBuilt

# Over so many typical diagonals, with stone for under this share, a length is a slip of units.
LONG_WALL = 100
LEAST_SUPPLY = 0.01


def require_settings(
    friction: float,
    density: float,
    max_lift: float | None,
    placement_error: float | None,
    stage_friction: float | None,
) -> None:
    """Refuse numbers that are not possible."""
    require_positive("friction", friction)
    require_positive("density", density)
    if max_lift is not None:
        require_positive("max lift", max_lift)
    if placement_error is not None:
        require_positive("placement error", placement_error)
    if stage_friction is not None and stage_friction > friction:
        problem = f"it is more than the friction of {friction:g}"
        raise InputError(problem, "Give no more", item="stage friction")


def require_in_scale(envelope: Envelope, stones: Sequence[Solid]) -> None:
    """Refuse a very long wall of which the stones would build next to nothing."""
    length = envelope.footprint.area / envelope.width
    size = Tolerance.of(stones).size
    share = sum(stone.volume for stone in stones) / envelope.solid.volume
    if length > LONG_WALL * size and share < LEAST_SUPPLY:
        problem = f"it is {metres(length)} long, and the stones would fill {share:.2%} of it"
        remedy = "Give each size with its unit, as in 3000mm, or plan it in stretches"
        raise InputError(problem, remedy, item="envelope")


def as_envelope(shape: object) -> Envelope:
    """Return an envelope as it is, or that of a solid."""
    if isinstance(shape, Envelope):
        return shape
    if isinstance(shape, Solid):
        return Envelope(shape)
    problem = "it is neither an Envelope nor a Solid"
    raise InputError(problem, "Use Envelope.straight", item="envelope")


def support_notes(envelope: Envelope, earth: Backfill | None) -> Iterable[str]:
    """Yield what is assumed of the old masonry, and of earth behind it."""
    masonry = [solid.name for solid in envelope.supports if solid is not envelope.terrain]
    if masonry:
        yield f"These are taken to stay where they are, and are not checked: {listing(masonry)}."
    if earth and envelope.supports:
        yield (
            "The earth is taken to reach the wall's highest point. It presses on the stones from "
            "the whole back of the envelope, where the ground or a support lies too."
        )


def choose_earth(
    earth: Backfill | None, as_built: Mapping[str, Array] | None
) -> tuple[Backfill | None, list[str]]:
    """Return the earth that is given, or else that of an earlier plan, and notes on it."""
    notes = []
    if earth is None and isinstance(as_built, AsBuilt) and as_built.earth:
        earth = as_built.earth
        notes.append(f"The wall retains earth on the {earth.side}, as its earlier plan did.")
    if earth:
        notes.extend(doubtful_density(earth.density, "earth"))
        notes.append(
            "Backfill only once the wall is finished: its stages are proven without earth."
        )
    return earth, notes
