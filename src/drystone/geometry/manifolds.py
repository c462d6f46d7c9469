"""Solids to and from manifold3d, always in doubles: its single precision loses survey coordinates."""

from typing import Any

import manifold3d
import numpy as np

from drystone.arrays import Array
from drystone.geometry.solid import Solid


def as_manifold(solid: Solid, origin: Array) -> Any:
    """The solid about an origin."""
    return manifold3d.Manifold(manifold3d.Mesh64(solid.vertices - origin, solid.triangles.astype(np.uint64)))


def from_manifold(name: str, manifold: Any) -> Solid:
    mesh = manifold.to_mesh64()
    return Solid(name, mesh.vert_properties[:, :3], mesh.tri_verts)
