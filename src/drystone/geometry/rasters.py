"""The whole points of the plane that a triangle covers, in compiled code."""

import math

from drystone.geometry.primitives import Triangle
from drystone.jit import helper


@helper
def winding(triangle: Triangle) -> float:
    """Twice its area in the plane of the first two axes; negative where it runs clockwise."""
    a, b, c = triangle
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@helper
def whole_points(triangle: Triangle, axis: int) -> range:
    a, b, c = triangle
    return range(math.ceil(min(a[axis], b[axis], c[axis])), int(max(a[axis], b[axis], c[axis])) + 1)


@helper
def level_at(triangle: Triangle, i: int, j: int, spare: float) -> float:
    """Its third coordinate over a point, or NaN where that lies outside it by more than a share."""
    (a, b, c), area = triangle, winding(triangle)
    u = ((i - a[0]) * (c[1] - a[1]) - (j - a[1]) * (c[0] - a[0])) / area
    v = ((b[0] - a[0]) * (j - a[1]) - (b[1] - a[1]) * (i - a[0])) / area
    return a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2]) if area and min(u, v, 1 - u - v) >= -spare else math.nan
