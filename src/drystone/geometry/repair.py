"""From a mesh as a file holds it to solids: weld, stitch, orient, and part what is not joined."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from drystone.arrays import Array, Ints, components, cross, dot, norm
from drystone.errors import InputError
from drystone.geometry.boxes import clusters, meeting
from drystone.geometry.polygons import triangulate
from drystone.geometry.solid import THINNEST, Solid, area_vectors, cone_volumes
from drystone.geometry.tolerance import WELD
from drystone.geometry.topology import edge_uses, edges, shells, twins

STITCH = 10 * WELD  # how far a T-junction may lie off its edge: six written digits must be enough


class Mended(NamedTuple):
    """The solids in a mesh (one, unless it has separate parts), and a sentence for each repair."""

    solids: list[Solid]
    notes: list[str]


def mend(name: str, vertices: ArrayLike, faces: Sequence[Sequence[int]] | Ints, source: str = "") -> Mended:
    """Make solids from polygons that may be unwelded, wound either way, or meet in T-junctions.

    No repair changes the shape. A mesh with holes is refused, since capping them would be a guess.
    """
    points = np.asarray(vertices, np.float64)
    where = {"file": source, "item": f"body '{name}'"}
    if points.shape[1:] != (3,) or not len(faces) or any(len(face) < 3 for face in faces):
        raise InputError("the mesh is empty or misshapen", "Give (n, 3) vertices and faces of 3 or more", **where)
    if not np.isfinite(points).all():
        raise InputError("a coordinate is NaN or infinite", "Delete the bad vertices, or export it again", **where)
    if min(map(min, faces)) < 0 or max(map(max, faces)) >= len(points):
        raise InputError("a face names a vertex that does not exist", "Export it again", **where)
    return mend_triangles(name, points, triangulate(points, faces)[0], source)


def mend_triangles(name: str, vertices: Array, triangles: Ints, source: str = "") -> Mended:
    """As `mend`, for triangles whose vertices are known to exist and to be finite."""
    used, local = np.unique(triangles, return_inverse=True)
    vertices, triangles = vertices[used], local.reshape(-1, 3)
    notes: list[str] = []
    twin = twins(triangles)
    if twin is None:
        triangles = _closed(vertices, triangles, notes, file=source, item=f"body '{name}'")
        twin = twins(triangles)
        assert twin is not None
    parts = _parts(vertices, triangles, shells(twin), notes)
    if len(parts) > 1:
        notes.append(f"its {len(parts)} separate parts are read as {name}_1 to {name}_{len(parts)}")
    names = [name] if len(parts) == 1 else [f"{name}_{k + 1}" for k in range(len(parts))]
    solids = [Solid(part_name, vertices, part, source) for part_name, part in zip(names, parts, strict=True)]
    return Mended(solids, [f"{name}: {note}." for note in notes])


def _closed(vertices: Array, triangles: Ints, notes: list[str], **where: str) -> Ints:
    """The triangles as a closed surface, wound alike."""
    size = float(norm(np.ptp(vertices, axis=0)))
    thickness = np.ptp(vertices @ np.linalg.svd(vertices - vertices.mean(axis=0), full_matrices=False)[2][-1])
    if len(vertices) < 4 or thickness <= THINNEST * size:
        raise InputError("it is flat, and has no volume", "Give it a thickness, or delete it", **where)
    triangles = _without_collapsed(triangles)
    if len(triangles) and (edge_uses(triangles)[1] != 2).any():
        triangles = _without_collapsed(_weld(vertices, WELD * size)[triangles])
    if not len(triangles):
        raise InputError("its faces have no area", "Export it again, or delete it", **where)
    junctions = 0
    while len(stitched := _stitch(vertices, triangles, STITCH * size)) > len(triangles) and junctions < len(vertices):
        junctions += len(stitched) - len(triangles)
        triangles = stitched
    if junctions:
        notes.append(f"stitched {junctions} T-junction{'s' * (junctions > 1)}")
    labels, uses = edge_uses(triangles)
    for faulty, problem, remedy in (
        (uses == 1, "is not closed: {} edges border a hole", "Fill its holes in a mesh editor"),
        (uses > 2, "is not one solid: {} edges join more than two faces", "Save each body as its own object"),
    ):
        if faulty.any():
            place = ", ".join(f"{x:.6g}" for x in vertices[triangles.ravel()[faulty.argmax()]])
            raise InputError(f"it {problem.format(len(set(labels[faulty])))}, one at ({place}) m", remedy, **where)
    wound = _wind_alike(triangles, labels)
    if wound is None:
        raise InputError("its surface has no inside and outside", "Remesh it in a mesh editor", **where)
    if (wound != triangles).any():
        notes.append("its faces were wound both ways, and now agree")
    return wound


def _without_collapsed(triangles: Ints) -> Ints:
    kept: Ints = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    return kept


def _weld(vertices: Array, distance: float) -> Ints:
    """For each vertex, the one that stands for all at its place."""
    places, first, place = np.unique(vertices, axis=0, return_index=True, return_inverse=True)
    cluster = clusters(places, distance)
    chosen: Ints = first[np.unique(cluster, return_index=True)[1]][cluster][place.ravel()]
    return chosen


def _stitch(vertices: Array, triangles: Ints, distance: float) -> Ints:
    """Split open edges at the open vertices that lie on them; one edge of a triangle at a time."""
    tail, head = edges(triangles)
    loose = np.flatnonzero(edge_uses(triangles)[1] == 1)
    rim = np.unique([tail[loose], head[loose]])
    start, end = vertices[tail[loose]], vertices[head[loose]]
    low, high = np.minimum(start, end) - distance, np.maximum(start, end) + distance
    edge, point = meeting(np.vstack([low, vertices[rim]]), np.vstack([high, vertices[rim]]))
    mixed = (edge < len(loose)) & (point >= len(loose))
    edge, point = edge[mixed], rim[point[mixed] - len(loose)]
    along, offset = (end - start)[edge], vertices[point] - start[edge]
    share = dot(offset, along) / dot(along, along)
    on = (share > 0) & (share < 1) & (norm(offset - share[:, None] * along) <= distance)
    on &= (triangles[loose[edge] // 3] != point[:, None]).all(axis=1)
    edge, point, share = loose[edge[on]], point[on], share[on]
    split, first = np.unique(edge // 3, return_index=True)
    pieces = [np.delete(triangles, split, axis=0)]
    for chosen in edge[first]:
        stops = [tail[chosen], *point[edge == chosen][share[edge == chosen].argsort()], head[chosen]]
        apex = triangles[chosen // 3, (chosen + 2) % 3]
        pieces.append(np.array([(one, other, apex) for one, other in pairwise(stops)]))
    return np.vstack(pieces)


def _wind_alike(triangles: Ints, labels: Ints) -> Ints | None:
    """Flip the fewest triangles so that neighbours agree. Node t is a triangle as it is, node m + t flipped."""
    count, tail = len(triangles), triangles.ravel()
    one, other = labels.argsort(kind="stable").reshape(-1, 2).T
    clash = count * (tail[one] == tail[other])
    side = components(
        2 * count, np.r_[one // 3, one // 3 + count], np.r_[clash, count - clash] + np.tile(other // 3, 2)
    )
    kept, flipped = side[:count], side[count:]
    if (kept == flipped).any():
        return None
    votes = np.bincount(kept, minlength=side.max() + 1)
    flip = (votes[kept] < votes[flipped]) | ((votes[kept] == votes[flipped]) & (kept > flipped))
    return np.where(flip[:, None], triangles[:, ::-1], triangles)


def _parts(vertices: Array, triangles: Ints, shell: Ints, notes: list[str]) -> list[Ints]:
    """Each outer shell, wound outward, together with the cavities in it, wound inward."""
    corners = vertices[triangles] - vertices[0]
    volumes = np.bincount(shell, cone_volumes(corners))
    around = _enclosing(corners, shell, np.abs(volumes)) if len(volumes) > 1 else {}
    owner = np.arange(len(volumes))
    for inner in sorted(around, key=lambda k: -abs(volumes[k])):
        if owner[around[inner]] == around[inner]:  # a shell inside a cavity is a body of its own
            owner[inner] = around[inner]
    inverted = (volumes < 0) == (owner == np.arange(len(volumes)))
    if inverted.any():
        notes.append("it was inside out, and has been turned")
        triangles = np.where(inverted[shell, None], triangles[:, ::-1], triangles)
    if len(volumes) == 1:
        return [triangles]
    order = owner[shell].argsort(kind="stable")
    return np.split(triangles[order], np.flatnonzero(np.diff(owner[shell][order])) + 1)


def _enclosing(corners: Array, shell: Ints, volumes: Array) -> dict[int, int]:
    """For each shell that lies inside others, the smallest of them."""
    low, high = np.full((len(volumes), 3), np.inf), np.full((len(volumes), 3), -np.inf)
    np.minimum.at(low, shell, corners.min(axis=1))
    np.maximum.at(high, shell, corners.max(axis=1))
    first, second = meeting(low, high)
    inner, outer = np.r_[first, second], np.r_[second, first]
    within = ((low[inner] > low[outer]) & (high[inner] < high[outer])).all(axis=1)
    around = {}
    for small, large in sorted(zip(inner[within], outer[within], strict=True), key=lambda pair: -volumes[pair[1]]):
        own, other = corners[shell == small], corners[shell == large]
        probes = own[np.argsort(-norm(area_vectors(own)))[:12]].mean(axis=1)
        if all(abs(winding_number(other, probe)) > 0.75 for probe in probes):
            around[int(small)] = int(large)
    return around


def winding_number(corners: Array, point: Array) -> float:  # (m, 3, 3), (3,)
    """1 inside a closed surface and 0 outside: the triangles' solid angles over that of a sphere."""
    a, b, c = (corners - point).transpose(1, 0, 2)
    la, lb, lc = norm(a), norm(b), norm(c)
    half = np.arctan2(dot(a, cross(b, c)), la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb)
    return float(half.sum() / (2 * np.pi))
