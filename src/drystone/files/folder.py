"""The result folder, written and read."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from drystone.errors import InputError, listing
from drystone.files.exports import BODIES, NAMES
from drystone.files.formats.obj import obj_text, read_obj
from drystone.files.records import RECORDS, AnyRecord, ResultRecord
from drystone.files.schema import FORMAT
from drystone.files.sources import is_result
from drystone.files.text import read_text
from drystone.files.writing import Files, recover, write_files
from drystone.geometry.solid import Solid

RESULT, MODEL, BOUNDARY, REPORT = "result.json", "model.obj", "boundary.obj", "report.html"
LOADING, LEFTOVERS, STAGES = "loading.csv", "leftovers.csv", "stages.npz"
PIECES, CUTS, CUTS_DXF, FRACTURES = "pieces.csv", "cuts.csv", "cuts.dxf", "fractures.obj"
PICTURE, PLOT, RUNS = "picture.png", "plot.svg", "runs.csv"
SHEET, SHEET_PAGES = "build-sheet.csv", "build-sheet.html"
_FIGURES = ("load-factor", "tilt", "least-friction", "least-thrust", "greatest-thrust", "movement")
_JOINTS = ["joints.csv", "reactions.csv"]
_JOINTS += [f"joints-{figure}{flow}.csv" for figure in _FIGURES for flow in ("", "-without-dilatancy")]
_OWN: tuple[str, ...] = (RESULT, MODEL, BOUNDARY, REPORT, LOADING, LEFTOVERS, STAGES, SHEET, SHEET_PAGES, *_JOINTS)
_OWN += (PIECES, CUTS, CUTS_DXF, FRACTURES, PICTURE, PLOT, RUNS, BODIES, *NAMES.values())
_AGAIN = "Restore the folder from a copy, or run the job again"


class Folder(NamedTuple):
    record: ResultRecord
    solids: Sequence[Solid]  # in the order of the record's bodies
    boundary: Solid | None = None


def require_room(path: Path) -> None:
    """Refuse a place where saving would overwrite anything but an earlier result."""
    _recovered(path)
    if path.exists() and not path.is_dir():
        raise InputError("it is a file, not a folder", "Choose another place for the result", file=path)
    if (taken := [name for name in _OWN if (path / name).exists()]) and not _holds_result(path):
        problem = f"it holds {listing(taken)}, but no result of drystone's"
        raise InputError(problem, "Choose another folder, so that nothing is overwritten", file=path)


def files_of(folder: Folder, others: Mapping[str, str | bytes]) -> Files:
    boundary = {BOUNDARY: obj_text([folder.boundary])} if folder.boundary else {}
    return {MODEL: obj_text(folder.solids), **boundary, **others, RESULT: _json(folder.record)}


def inner_folders(path: Path, record: AnyRecord) -> list[Path]:
    """One for each container or stock of a job that has several."""
    if record.job == "shipment":
        return [path / f"container-{k + 1}" for k in range(record.containers)]
    return [path / f"stock-{k + 1}" for k in range(record.stocks)] if record.job == "selection" else []


def write_result(path: Path, record: AnyRecord, files: Mapping[str, str | bytes], inner: Sequence[Files] = ()) -> None:
    """Replace any earlier result, with its inner folders, all at once."""
    folders, earlier = inner_folders(path, record), list[Path]()
    for own in (path, *folders):
        require_room(own)
    with suppress(InputError):
        earlier += filter(_holds_result, inner_folders(path, read_record(path)) if any(path.glob("*-1")) else ())
    nested = {
        f"{own.name}/{name}": content
        for own, held in zip(folders, inner, strict=True)
        for name, content in held.items()
    }
    stale = [f"{start}{name}" for start in ("", *(f"{own.name}/" for own in earlier)) for name in _OWN]
    write_files(path, {**nested, **files, RESULT: files.get(RESULT) or _json(record)}, stale)
    for own in earlier:
        with suppress(OSError):  # it is in use, or holds someone's files
            own.rmdir()


def _json(record: AnyRecord) -> str:
    return record.model_dump_json(exclude_unset=True) + "\n"


def read_record(path: Path) -> AnyRecord:
    _recovered(path)
    if not (path / RESULT).is_file():
        raise InputError(f"it holds no {RESULT}", "Name a folder that a drystone job has written", file=path)
    return _record(path / RESULT)


def read_folder(path: Path, record: ResultRecord) -> Folder:
    names = [own.name for own in (record.pieces if record.job == "cut" else record.bodies)]
    solids = _solids(path / MODEL) if names else []
    if sorted(names) != sorted(solid.name for solid in solids):
        odd = sorted({solid.name for solid in solids} ^ set(names)) or ["a name is used twice"]
        raise InputError(f"{MODEL} and {RESULT} name different bodies ({listing(odd)})", _AGAIN, file=path)
    by_name = {solid.name: solid for solid in solids}
    boundary = None if record.job == "check" else _solids(path / BOUNDARY)[0]
    return Folder(record, [by_name[name] for name in names], boundary)


def damaged(problem: str) -> InputError:
    """The error for a record that is well formed, but does not hold together."""
    return InputError(problem, _AGAIN, file=RESULT)


def _recovered(path: Path) -> None:
    """A save that was killed has taken `result.json` away, and can be undone."""
    if not (path / RESULT).exists():
        with suppress(OSError, ValueError):
            recover(path)


def _holds_result(path: Path) -> bool:
    return is_result(path / RESULT)


def _record(path: Path) -> AnyRecord:
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON ({error.msg})", _AGAIN, file=path, item=f"line {error.lineno}") from None
    if not isinstance(data, dict) or "format" not in data:
        raise InputError("it is not a result of drystone's", "Name a folder that a job has written", file=path)
    if data["format"] != FORMAT or str(data.get("job")) not in RECORDS:
        problem = f"this version does not know format {data['format']} of the job '{data.get('job')}'"
        raise InputError(problem, "Upgrade drystone", file=path)
    try:
        return RECORDS[data["job"]].model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(first["msg"].lower(), _AGAIN, file=path, item=".".join(map(str, first["loc"]))) from None


def _solids(path: Path) -> list[Solid]:
    """The meshes exactly as they are: evidence is never mended."""
    return [Solid(mesh.name, mesh.vertices, mesh.triangles, str(path)) for mesh in read_obj(path).meshes]
