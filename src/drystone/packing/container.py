"""What stones are packed into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drystone.arrays import Array
from drystone.errors import require_positive
from drystone.geometry.manifolds import as_manifold
from drystone.geometry.solid import Solid
from drystone.stability.assembly import CONTAINER, Body


@dataclass(frozen=True)
class Box:
    """A box with a corner at the origin: width along x, depth along y, and open where it has no height."""

    width: float
    depth: float
    height: float | None = None

    def __post_init__(self) -> None:
        for side, length in vars(self).items():
            if length is not None:
                require_positive(f"box {side}", length)

    def __str__(self) -> str:
        sides = " x ".join(f"{side:g}" for side in vars(self).values() if side is not None)
        return f"{'open' if self.height is None else 'closed'} box of {sides} m"


def spans(container: Box | Solid) -> Array:
    """A container's extent along each axis; infinite for an open box's height."""
    if isinstance(container, Solid):
        return np.array(np.ptp(container.bounds, axis=0))
    return np.array([container.width, container.depth, container.height or np.inf])


def capacity(container: Box | Solid) -> float:
    """Its volume; infinite for an open box."""
    return container.volume if isinstance(container, Solid) else float(spans(container).prod())


def inside_of(container: Box | Solid, placed: Sequence[Solid]) -> Solid:
    """The space that a container offers. An open box ends well above its stones."""
    if isinstance(container, Solid):
        return container.renamed(CONTAINER)
    height = container.height or max(stone.bounds[1, 2] + 2 * stone.diagonal for stone in placed)
    return Solid.box(CONTAINER, (0.0, 0.0, 0.0), (container.width, container.depth, height))


def walls_of(inside: Solid) -> Body:
    """The container as a fixed body: a block with the inside taken out of it."""
    outer = Solid.box(CONTAINER, inside.bounds[0] - inside.diagonal, inside.bounds[1] + inside.diagonal)
    triangles = np.vstack([outer.triangles, inside.triangles[:, ::-1] + len(outer.vertices)])
    return Body(Solid(CONTAINER, np.vstack([outer.vertices, inside.vertices]), triangles), fixed=True)


def used_height(inside: Solid, placed: Sequence[Solid]) -> float:
    """From the container's lowest point to the highest of any stone."""
    return float(max(stone.bounds[1, 2] for stone in placed) - inside.bounds[0, 2])


def true_density(inside: Solid, placed: Sequence[Solid]) -> float:
    """The stones' own volume over the container's, up to the highest point of any stone."""
    used = as_manifold(inside, inside.bounds[0]).trim_by_plane((0, 0, -1), -used_height(inside, placed))
    return float(sum(stone.volume for stone in placed) / used.volume())
