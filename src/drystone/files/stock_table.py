"""A table of stones' values and counts, as people type or save it."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from drystone.errors import InputError
from drystone.files.model import Location
from drystone.files.named_rows import named_rows

_HEADS = {"value": "value price", "copies": "copies count quantity qty"}
_COLUMNS = {word: column for column, words in _HEADS.items() for word in words.split()}
_NUMBER = re.compile(r"(?:[^\w\s.,+(#-]\s*)?\+?([\d.,][\d.,' ]*?)(e[-+]?\d+)?\s*[^\w\s.,)%-]?", re.IGNORECASE)


class StockTable(NamedTuple):
    """By stone name, as `pack` takes them."""

    values: dict[str, float] | None
    copies: dict[str, int]


def read_stock(path: Location, names: Sequence[str]) -> StockTable:
    """Columns `name`, and `value` or `copies` or both. Rows above the header and other columns are passed over."""
    rows = dict[str, dict[str, float]]()
    for name, cells, separator, where in named_rows(Path(path), names, _COLUMNS, "name, and value or copies"):
        cells["copies"] = cells.get("copies") or "1"
        rows[name] = {column: _number(cell, column, separator, where) for column, cell in cells.items()}
        if not rows[name]["copies"].is_integer():
            raise InputError(f"'{cells['copies']}' is not a count", "Give a whole number of copies", **where)
    values = {name: row["value"] for name, row in rows.items() if "value" in row}
    if values and (missing := [name for name in names if name not in values]):
        raise InputError(f"it gives no value for '{missing[0]}'", "Give every stone a row", file=path)
    return StockTable(values or None, {name: int(row["copies"]) for name, row in rows.items()})


def _number(cell: str, column: str, separator: str, where: dict[str, str]) -> float:
    """With a decimal point or comma, thousands marks and a currency sign."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).replace("\u2019", "'"))
    digits = re.sub("[' ]", "", match[1]) if match else ""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) and ("," in digits or separator == ";"):
        raise InputError(
            f"'{cell}' may have a decimal or a thousands mark",
            "Write it with no thousands mark, or a fourth decimal",
            **where,
        )
    for thousands, point in (",.", ".,"):
        if re.fullmatch(rf"(\d+|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)([{point}]\d*)?|[{point}]\d+", digits) and match:
            return float(digits.replace(thousands, "").replace(point, ".") + (match[2] or ""))
    raise InputError(f"the {column} '{cell}' is not a number of zero or more", "Give a plain number", **where)
