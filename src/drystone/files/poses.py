"""The measured poses of stones that are laid: rows of a build sheet, as people edit or save it."""

import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drystone.arrays import Array
from drystone.errors import InputError
from drystone.files.folder import read_record
from drystone.files.model import Location
from drystone.files.named_rows import named_rows

ENTRIES = [f"{i}{j}" for i in "123" for j in "1234"]
_COLUMNS = {f"{word}{entry}": entry for word in ("matrix", "m", "pose") for entry in ENTRIES}


def read_as_built(path: Location, names: Sequence[str]) -> dict[str, Array]:
    """From a wall's folder, or a table of `stone` and `matrix 11` to `matrix 34`, by rows and in metres."""
    if Path(path).is_dir():
        if (record := read_record(Path(path))).job != "wall":
            raise InputError("it holds no wall", "Name a wall's folder, or a table of poses", file=path)
        return {body.name: np.array(body.matrix) for body in record.bodies}
    poses = {}
    for name, cells, _, where in named_rows(Path(path), names, _COLUMNS, "stone, and matrix 11 to matrix 34"):
        if missing := [entry for entry in ENTRIES if entry not in cells]:
            raise InputError(f"it has no column 'matrix {missing[0]}'", "Keep the build sheet's columns", file=path)
        poses[name] = np.eye(4)
        poses[name][:3] = np.reshape([_number(cells[entry], entry, where) for entry in ENTRIES], (3, 4))
    return poses


def _number(cell: str, entry: str, where: dict[str, str]) -> float:
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").replace(",", ".").removeprefix("'")
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text, re.IGNORECASE) or math.isinf(float(text)):
        raise InputError(f"matrix {entry}, '{cell}', is not a number", "Give a plain number, such as -0.25", **where)
    return float(text)
