"""Solids from files and folders, in metres with z up."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias, overload

import numpy as np

from drystone.arrays import Array, norm
from drystone.errors import InputError, listing, require_choice
from drystone.files.obj import read_obj
from drystone.files.raw import RawFile
from drystone.files.units import METRES, Units, Up
from drystone.geometry.repair import mend_triangles
from drystone.geometry.solid import Solid
from drystone.geometry.tolerance import OVERLAP
from drystone.stability.assembly import DENSITY, require_distinct

Location: TypeAlias = str | PathLike[str]

SUFFIXES = (".obj", ".ply", ".stl")
IMPLAUSIBLE = 10.0  # metres across, for a typical stone
_NEARER = "Move it near the origin before export, or export OBJ"


@dataclass(frozen=True)
class Model(Sequence[Solid]):
    """The solids that were read, in file order, and a sentence for each repair, omission or doubt."""

    solids: tuple[Solid, ...]
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.solids)

    @overload
    def __getitem__(self, index: int) -> Solid: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Solid]: ...
    def __getitem__(self, index: int | slice) -> Solid | Sequence[Solid]:
        return self.solids[index]


def read(*paths: Location, units: Units | None = None, up: Up = "z") -> Model:
    """Read OBJ, PLY and STL files, and those directly inside folders. A file's only body takes the file's stem."""
    axes = axes_of(units, up)
    if not paths:
        raise InputError("no file was given", "Name at least one mesh file, or a folder of them")
    solids: list[Solid] = []
    notes: list[str] = []
    for path in files_in(map(Path, paths), notes):
        solids += _solids(path, axes, notes)
    require_distinct(solids)
    typical = sorted(solids, key=lambda solid: solid.volume)[(len(solids) - 1) // 2]
    if units is None and typical.diagonal > IMPLAUSIBLE:
        size = " x ".join(f"{side:.4g}" for side in np.ptp(typical.vertices, axis=0))
        notes.append(
            f"Read in metres, {typical.name} measures {size} m and weighs {typical.volume * DENSITY / 1000:,.0f} t "
            f"at {DENSITY:.0f} kg/m3. If the file is in other units, give --units."
        )
    return Model(tuple(solids), tuple(notes))


def axes_of(units: Units | None, up: Up) -> Array:
    """What a file's points are multiplied by, from the right."""
    require_choice("units", units or "m", list(METRES))
    require_choice("up", up, ["z", "y"])
    return METRES[units or "m"] * (np.eye(3) if up == "z" else np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]))


def plain_name(text: str) -> str:
    """A name that fits on one line of any file."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def files_in(paths: Iterable[Path], notes: list[str]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            entries = sorted((p for p in path.iterdir() if not p.name.startswith(".")), key=_natural)
            meshes = [p for p in entries if p.suffix.lower() in SUFFIXES and p.is_file()]
            if not meshes:
                remedy = "Name the folder that holds them: folders inside it are not searched"
                raise InputError(f"the folder holds no {', '.join(SUFFIXES)} files", remedy, file=path)
            if others := sorted({p.name for p in entries if p.suffix != ".toml"} - {p.name for p in meshes}):
                notes.append(f"{path}: skipped {listing(others)}.")
            yield from meshes
        elif not path.exists() and (matches := glob.glob(str(path))):  # noqa: PTH207  Windows shells pass * on
            yield from files_in(sorted(map(Path, matches), key=_natural), notes)
        else:
            yield path


def _natural(path: Path) -> list[str | int]:
    """Sorts stone2 before stone10."""
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]+)", str(path)))]


def read_raw(path: Path) -> RawFile:
    suffix = path.suffix.lower()
    if suffix == ".obj":
        return read_obj(path)
    if suffix not in SUFFIXES:
        if not path.exists():
            raise InputError("there is no such file or folder", "Check the path", file=path)
        raise InputError(f"'{suffix}' files are not read", f"Export it as one of {', '.join(SUFFIXES)}", file=path)
    from drystone.files import scans  # trimesh takes a second to load

    return scans.read_stl(path) if suffix == ".stl" else scans.read_ply(path)


def _solids(path: Path, axes: np.ndarray, notes: list[str]) -> list[Solid]:
    raw = read_raw(path)
    if not raw.meshes:
        raise InputError("it holds no faces", "Export it again", file=path)
    notes += raw.notes
    solids, unnamed = [], 0
    converted = {id(mesh.vertices): mesh.vertices for mesh in raw.meshes}
    converted = {key: vertices @ axes for key, vertices in converted.items()}
    for mesh in raw.meshes:
        name = path.stem if len(raw.meshes) == 1 else plain_name(mesh.name)
        if not name:
            unnamed += 1
            name = f"{path.stem}_{unnamed}"
        vertices = converted[id(mesh.vertices)]
        try:
            mended = mend_triangles(plain_name(name), vertices, mesh.triangles, str(path))
        except InputError as error:
            if raw.single_precision and (doubt := _rounding(vertices, float(norm(np.ptp(vertices, axis=0))))):
                raise InputError(f"{error.problem}. The file {doubt}", _NEARER, file=path, item=error.item) from None
            raise
        solids += mended.solids
        notes += mended.notes
    if raw.single_precision:
        typical = float(np.median([solid.diagonal for solid in solids]))
        if doubt := _rounding(np.vstack([solid.bounds for solid in solids]), typical):
            notes.append(f"{path.name} {doubt}. {_NEARER}.")
    return solids


def _rounding(points: Array, size: float) -> str:
    """What to say where 32 bits are too few for a body of some size at these points; otherwise nothing."""
    step = float(np.abs(points).max()) * 2.0**-23
    if step <= OVERLAP * size:
        return ""
    return f"holds 32-bit coordinates far from the origin, so its precision is only about {step:.2g} m"
