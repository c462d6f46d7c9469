"""A mesh as a reader found it, before any repair or change of units."""

from typing import NamedTuple

from drystone.arrays import Array, Ints


class RawMesh(NamedTuple):
    name: str  # empty where the file gives none
    vertices: Array  # (n, 3), finite where used; several meshes may share one array
    triangles: Ints  # (m, 3)


class RawFile(NamedTuple):
    meshes: list[RawMesh]
    notes: list[str]
    single_precision: bool = False
