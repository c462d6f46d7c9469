"""The formats that results and models are written in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from drystone.errors import InputError, require_choice
from drystone.files.exhibit import Exhibit
from drystone.files.formats.compas import compas_text
from drystone.files.formats.gltf import glb_bytes
from drystone.files.formats.obj import obj_text
from drystone.files.tables import csv_text
from drystone.files.writing import write_file
from drystone.geometry.solid import Solid

Export: TypeAlias = Literal["glb", "3dm", "compas"]

NAMES: dict[str, str] = {"glb": "model.glb", "3dm": "model.3dm", "compas": "model.compas.json"}
BODIES = "bodies.csv"
HEAVY = 1_000_000  # triangles, beyond which only GLB is written unless others are asked for


def export_files(exhibit: Exhibit, exports: Sequence[Export] | None) -> dict[str, str | bytes]:
    """For a result folder."""
    if exports is None:
        exports = (
            ["glb"] if sum(len(item.mesh.triangles) for item in exhibit.items) > HEAVY else ["glb", "3dm", "compas"]
        )
    for own in (chosen := [exports] if isinstance(exports, str) else exports):
        require_choice("export", own, list(NAMES))
    return {NAMES[own]: _content(exhibit, Path(NAMES[own])) for own in chosen} | {BODIES: _bodies(exhibit)}


def export(exhibit: Exhibit, path: Path) -> None:
    """One file, in the format that its suffix names."""
    write_file(path, _content(exhibit, path))


def _content(exhibit: Exhibit, path: Path) -> str | bytes:
    suffix = path.suffix.lower()
    if suffix == ".3dm":
        from drystone.files.formats.rhino import rhino_bytes

        return rhino_bytes(exhibit)
    if suffix == ".obj":
        return obj_text(item.mesh for item in exhibit.items if item.role in ("body", "support"))
    if suffix not in (".glb", ".json", ".csv"):
        raise InputError(f"'{suffix}' files are not written", "Choose .obj, .glb, .3dm, .json or .csv", file=path)
    return glb_bytes(exhibit) if suffix == ".glb" else compas_text(exhibit) if suffix == ".json" else _bodies(exhibit)


def _bodies(exhibit: Exhibit) -> str:
    columns = ["body", "support", "volume (m3)", "mass (kg)", "x (m)", "y (m)", "z (m)"]
    rows = [
        (
            solid.name,
            "yes" if item.role == "support" else "no",
            solid.volume,
            item.density and item.density * solid.volume,
            *solid.centroid.tolist(),
        )
        for item in exhibit.items
        if item.role in ("body", "support") and isinstance(solid := item.mesh, Solid)
    ]
    return csv_text(columns, rows)
