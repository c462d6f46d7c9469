"""Small turns and friction pyramids in compiled code, for the searches that move stones."""

import numpy as np

from drystone.arrays import Array
from drystone.geometry.primitives import Vector, along, cross, length, scaled
from drystone.jit import inline

SIDES = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(6) * np.pi / 3])  # of a pyramid


@inline
def advance(turns: Array, centres: Array, k: int, step: Array, share: float) -> None:
    """Move a body by a share of a shift and a spin. Cayley's rotation is exactly rigid, and needs no sine."""
    half = scaled((step[3], step[4], step[5]), share / 2)
    factor = 2 / (1 + length(half) ** 2)
    for axis in range(3):
        centres[k, axis] += share * step[axis]
        column = (turns[k, 0, axis], turns[k, 1, axis], turns[k, 2, axis])
        swing = cross(half, column)
        turned = along(column, along(swing, cross(half, swing), 1.0), factor)
        turns[k, 0, axis], turns[k, 1, axis], turns[k, 2, axis] = turned


@inline
def pyramid_axes(normal: Vector, friction: float) -> tuple[Vector, Vector]:
    level = cross(normal, (0.6, 0.8, 0.0) if abs(normal[2]) > 0.7 else (0.0, 0.0, 1.0))
    level = scaled(level, friction / length(level))
    return level, cross(normal, level)


@inline
def pyramid_edge(normal: Vector, axes: tuple[Vector, Vector], side: int) -> Vector:
    """Of a pyramid inside the friction cone."""
    return along(along(normal, axes[0], SIDES[side, 0]), axes[1], SIDES[side, 1])
