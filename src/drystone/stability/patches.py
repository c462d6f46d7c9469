"""Contact polygons between flat facets. A curved or warped joint is many small ones."""

import numpy as np
import shapely

from drystone.arrays import Array, Ints, Objects, dot, expand, frames, offsets, unit
from drystone.geometry.scene import Scene
from drystone.stability.contacts import Contacts

FACING = np.radians(9.0)  # between two facets that bear on each other; the normal is half of it from either


def find_patches(scene: Scene, one: Ints, other: Ints) -> Contacts:
    """The polygons that pairs of facets share, where they are within the gap all over and wider than a sliver.

    Facets that part by more than the gap are not bedded: they touch at an edge or a corner, if at all.
    """
    facets, tolerance = scene.facets, scene.tolerance
    facing = dot(facets.normals[one], facets.normals[other]) < -np.cos(FACING)
    one, other = one[facing], other[facing]
    if not len(one):
        return Contacts.none()
    axes = frames(unit(facets.normals[one] - facets.normals[other]))
    origins = facets.centres[np.where(facets.areas[one] < facets.areas[other], one, other)]
    shared = shapely.intersection(_outlines(scene, one, origins, axes), _outlines(scene, other, origins, axes))
    polygons, pair = shapely.get_parts(shared, return_index=True)
    wide = 2 * shapely.area(polygons) > tolerance.sliver * shapely.length(polygons)
    polygons, pair = shapely.simplify(polygons[wide], 10 * tolerance.weld), pair[wide]
    if not len(pair):
        return Contacts.none()
    flat, patch, ring = _corners(polygons)
    pair = pair[patch]
    normals = axes[pair, 0]
    points = origins[pair] + np.einsum("ki,kij->kj", flat, axes[pair, 1:])
    below, above = (
        dot(facets.centres[side] - points, facets.normals[side]) / dot(normals, facets.normals[side])
        for side in (one[pair], other[pair])
    )
    points += (below + above)[:, None] / 2 * normals
    a, b = (scene.owner[facets.members[facets.member_starts[side[pair]]]] for side in (one, other))
    shares = (shapely.area(polygons) / np.bincount(patch))[patch]
    bedded = ~np.isin(patch, patch[np.abs(above - below) > tolerance.gap])
    return Contacts(a, b, points, normals, shares, patch, ring, patch)[bedded]


def _outlines(scene: Scene, chosen: Ints, origins: Array, axes: Array) -> Objects:
    """Each chosen facet as a polygon in the plane of its pair."""
    facets = scene.facets
    rows, members = expand(facets.member_starts, chosen)
    flat = (scene.corners[facets.members[members]] - origins[rows, None]) @ axes[rows, 1:].transpose(0, 2, 1)
    outlines: Objects = shapely.convex_hull(shapely.linestrings(flat.reshape(-1, 2), indices=rows.repeat(3)))
    projected = facets.areas[chosen] * np.abs(dot(facets.normals[chosen], axes[:, 0]))
    starts = offsets(np.bincount(rows))
    for k in np.flatnonzero(shapely.area(outlines) > (1 + 1e-6) * projected):  # concave, or with holes
        outlines[k] = shapely.union_all(shapely.polygons(flat[starts[k] : starts[k + 1]]))
    return outlines


def _corners(polygons: Objects) -> tuple[Array, Ints, Ints]:
    """Every corner, with its polygon and its ring there. Outlines run anticlockwise, and holes clockwise."""
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    flat, ring = shapely.get_coordinates(rings, return_index=True)
    kept = np.append(ring[1:] == ring[:-1], False)  # a ring ends by repeating its first corner
    patch = polygon[ring[kept]]
    return flat[kept], patch, ring[kept] - polygon.searchsorted(patch)
