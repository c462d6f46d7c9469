"""Shaded pictures of solids, in parallel projection and with no display."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from drystone.arrays import Array, Ints, cross, unit
from drystone.geometry.primitives import corners_of
from drystone.geometry.rasters import level_at, whole_points, winding
from drystone.geometry.solid import Solid
from drystone.jit import kernel

LIGHT = unit(np.array([-0.45, 0.6, 0.66]))  # to the right, up, and toward the eye
STONE = np.array([214.0, 203.0, 182.0])
FINER = 2  # pixels are drawn so many times finer, and then averaged


class Picture(NamedTuple):
    image: Image.Image
    axes: Array  # (2, 3) from metres to pixels, rightward and downward
    corner: Array  # (2,)

    def pixels(self, points: Array) -> Array:
        return np.array(points @ self.axes.T - self.corner)

    @property
    def png(self) -> bytes:
        self.image.quantize(128).save(data := io.BytesIO(), "PNG")
        return data.getvalue()

    @property
    def address(self) -> str:
        """For a page that opens offline."""
        return "data:image/png;base64," + base64.b64encode(self.png).decode()


def picture(
    solids: Sequence[Solid], toward: Array, up: Array, most: tuple[int, int], colours: Array | None = None
) -> Picture:
    """Seen from the direction `toward`, and no larger than `most` pixels wide and high."""
    right = unit(cross(up, toward))
    axes = np.array([right, cross(unit(toward), right), unit(toward)])
    seen = [(solid.vertices - solids[0].centroid) @ axes.T * [1, -1, 1] for solid in solids]
    low, high = np.min([own.min(axis=0) for own in seen], axis=0), np.max([own.max(axis=0) for own in seen], axis=0)
    scale = float(((np.array(most) - 4) / (high - low)[:2]).min())
    low, (width, height) = low - 2 / scale, np.ceil(scale * (high - low)[:2] + 3.5).astype(int).tolist()
    depths, canvas = (
        np.full((FINER * height, FINER * width), -np.inf),
        np.full((FINER * height, FINER * width, 4), 255.0),
    )
    for k, (solid, points) in enumerate(zip(solids, seen, strict=True)):
        lit = 0.42 + 0.62 * (solid.normals @ axes.T @ LIGHT).clip(0)
        shades = np.column_stack([np.outer(lit, STONE if colours is None else colours[k]), np.full(len(lit), -k)])
        _paint(FINER * scale * (points - low), solid.triangles, shades, depths, canvas)
    owners = canvas[..., 3]
    canvas[(owners != np.roll(owners, 1, axis=0)) | (owners != np.roll(owners, 1, axis=1))] = 60.0
    image = Image.fromarray(canvas[..., :3].clip(0, 255).astype(np.uint8)).reduce(FINER)
    flat = scale * axes[:2] * [[1], [-1]]
    return Picture(image, flat, flat @ solids[0].centroid + scale * low[:2])


@kernel
def _paint(points: Array, triangles: Ints, shades: Array, depths: Array, canvas: Array) -> None:
    for t in range(len(triangles)):
        triangle = corners_of(points, triangles, t)
        for i in whole_points(triangle, 0) if winding(triangle) < 0 else range(0):
            for j in whole_points(triangle, 1):
                depth = level_at(triangle, i, j, 1e-9)
                if depth > depths[j, i]:
                    depths[j, i] = depth
                    for channel in range(4):
                        canvas[j, i, channel] = shades[t, channel]
