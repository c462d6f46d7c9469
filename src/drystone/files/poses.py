"""The measured poses of stones that are laid: rows of a build sheet, as people edit or save it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drystone.arrays import Array
from drystone.errors import InputError
from drystone.files.folder import read_record
from drystone.files.model import Location
from drystone.files.named_rows import named_rows
from drystone.files.numbers import Marks

ENTRIES = [f"matrix {i}{j}" for i in "123" for j in "1234"]
_COLUMNS = {f"{word}{entry[-2:]}": entry for word in ("matrix", "m", "pose") for entry in ENTRIES}


def read_as_built(path: Location, names: Sequence[str]) -> dict[str, Array]:
    """From a wall's folder, or a table of `stone` and `matrix 11` to `matrix 34`, by rows and in metres."""
    if Path(path).is_dir():
        if (record := read_record(Path(path))).job != "wall":
            raise InputError("it holds no wall", "Name a wall's folder, or a table of poses", file=path)
        return {body.name: np.array(body.matrix) for body in record.bodies}
    poses = {}
    for name, row in named_rows(Path(path), names, _COLUMNS, "stone, and matrix 11 to matrix 34"):
        if missing := [entry for entry in ENTRIES if entry not in row.cells]:
            raise InputError(f"it has no column '{missing[0]}'", "Keep the build sheet's columns", file=path)
        plain = row._replace(cells={k: cell.replace(",", ".") for k, cell in row.cells.items()}, marks=Marks("."))
        poses[name] = np.vstack([np.reshape([plain.number(entry) for entry in ENTRIES], (3, 4)), np.eye(4)[3]])
    return poses
