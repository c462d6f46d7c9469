"""Fractures from meshes, and from tables of planes, discs and boxes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from drystone.arrays import components
from drystone.cutting.fractures import Fracture, Plane
from drystone.errors import InputError, require_choice
from drystone.files.model import Location
from drystone.files.reading import axes_of, named_meshes, plain_name
from drystone.files.sheets import Row, headings, read_rows
from drystone.files.sources import files_in, read_raw
from drystone.files.units import METRES, Units, Up
from drystone.geometry.repair import mend_triangles
from drystone.geometry.solid import Solid
from drystone.geometry.surface import Surface
from drystone.geometry.topology import edges

TABLES = ".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls"
_CORNERS = [f"{axis}_{end}" for end in ("min", "max") for axis in "xyz"]
_PLANE = "dip", "dip_direction", "x", "y", "z"
_WORDS = {"name": "id fracture", "dip": "dipangle", "dip_direction": "dipdir dipazimuth", "radius": "r", "diameter": ""}
_WORDS |= {
    axis: f"centre{axis} center{axis} c{axis} {word}"
    for axis, word in zip("xyz", ("easting", "northing", "elevation"), strict=True)
}
_WORDS |= {corner: corner[2:] + corner[0] for corner in _CORNERS}
_WANTED = "dip, dip direction, x, y, z and radius; or x min to z max"


def read_fractures(*paths: Location, units: Units | None = None, up: Up | None = None) -> tuple[Fracture, ...]:
    """A closed mesh, or a box in a table, is a solid to keep out of. Tables are always z up."""
    require_choice("units", units or "m", list(METRES))
    found = list[Fracture]()
    for path in files_in(map(Path, paths), []):
        found += _listed(path, units) if path.suffix.lower() in TABLES else _meshes(path, units, up)
    return tuple(found)


def _meshes(path: Path, units: Units | None, up: Up | None) -> Iterator[Fracture]:
    if not (raw := read_raw(path)).meshes:
        raise InputError("it holds no faces", "Export the fractures as meshes", file=path)
    for mesh in named_meshes(path, raw):
        if mesh.refusal:
            raise InputError(*mesh.refusal, file=path, item=f"fracture '{mesh.name}'")
        whole = Surface(name := mesh.name, mesh.vertices @ axes_of(raw, units, up), mesh.triangles, str(path))
        try:
            yield from mend_triangles(name, whole.vertices, whole.triangles, str(path), guess=False).solids
        except InputError:
            yield whole
            yield from _closed_parts(whole)


def _closed_parts(whole: Surface) -> Iterator[Solid]:
    """One object may hold both surfaces and solids."""
    welded = np.unique(whole.vertices, axis=0, return_inverse=True)[1].ravel()[whole.triangles]
    labels = components(welded.max() + 1, *edges(welded))[welded[:, 0]]
    for label in np.flatnonzero(np.bincount(labels) >= 4) if labels.any() else ():
        with suppress(InputError):
            yield from mend_triangles(
                f"{whole.name}_{label + 1}", whole.vertices, whole.triangles[labels == label], whole.source, guess=False
            ).solids


def _listed(path: Path, units: Units | None) -> Iterator[Fracture]:
    if not (rows := read_rows(path, headings(_WORDS), _enough, _WANTED)):
        raise InputError("it lists no fractures", "Give a row for each", file=path)
    for row in rows:
        if not any(cell for column, cell in row.cells.items() if column != "name") and not any(
            map(str.isdigit, row.cells["name"])
        ):
            continue  # a heading or a note
        name = plain_name(row.cells.get("name", "")) or f"{plain_name(path.stem)}_{row.line}"
        boxed = any(row.cells.get(corner) for corner in _CORNERS)
        if missing := [column for column in (_CORNERS if boxed else _PLANE) if not row.cells.get(column)]:
            raise row.error(f"it has no {missing[0].replace('_', ' ')}", f"Give {_WANTED}", missing[0])
        yield _box(row, name, units) if boxed else _plane(row, name, units)


def _enough(heads: Collection[str]) -> bool:
    return set(_PLANE) <= set(heads) or set(_CORNERS) <= set(heads)


def _box(row: Row, name: str, units: Units | None) -> Solid:
    low, high = np.reshape([row.length(corner, units) for corner in _CORNERS], (2, 3))
    for axis in ("xyz"[k] for k in np.flatnonzero(low >= high)):
        raise row.error(
            f"{axis} min is not less than {axis} max", "Swap them, or give the box a thickness", f"{axis}_min"
        )
    box = Solid.box(name, low, high)
    return Solid(name, box.vertices, box.triangles, row.file)


def _plane(row: Row, name: str, units: Units | None) -> Plane:
    dip, direction = (row.number(column, row.cells[column].removesuffix("\u00b0")) for column in _PLANE[:2])
    x, y, z = (row.length(axis, units) for axis in "xyz")
    radii = (row.length(own, units) / share for own, share in (("radius", 1), ("diameter", 2)) if row.cells.get(own))
    radius = next(radii, None)
    try:
        return Plane(name, dip, direction, (x, y, z), radius, row.file)
    except InputError as error:
        raise row.error(f"{error.item}: {error.problem}", error.remedy) from None
