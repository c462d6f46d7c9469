"""A table of stones' values and counts, as people type or save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from drystone.errors import InputError
from drystone.files.model import SUFFIXES, Location, plain_name
from drystone.files.text import read_text

_HEADS = {"name": "name stone id", "value": "value price", "copies": "copies count quantity qty"}
_COLUMNS = {word: column for column, words in _HEADS.items() for word in words.split()}
_NUMBER = re.compile(r"(?:[^\w\s.,+(#-]\s*)?\+?([\d.,][\d.,' ]*?)(e[-+]?\d+)?\s*[^\w\s.,)%-]?", re.IGNORECASE)


class StockTable(NamedTuple):
    """By stone name, as `pack` takes them."""

    values: dict[str, float] | None
    copies: dict[str, int]


def read_stock(path: Location, names: Sequence[str]) -> StockTable:
    """Columns `name`, and `value` or `copies` or both. Rows above the header and other columns are passed over."""
    path, rows, known = Path(path), dict[str, dict[str, float]](), {_key(name): name for name in names}
    for line, cells, separator in _rows(path):
        given, where = plain_name(cells.pop("name")), {"file": str(path), "item": f"line {line}"}
        name = given if given in names else known.get(_key(given))
        if name is None and given.lower() in ("total", "sum"):
            continue
        if name is None or name in rows:
            problem = f"'{given}' is {'listed twice' if name else 'not one of the stones'}"
            raise InputError(problem, "List each stone once, by its name", **where)
        cells["copies"] = cells.get("copies") or "1"
        rows[name] = {column: _number(cell, column, separator, where) for column, cell in cells.items()}
        if not rows[name]["copies"].is_integer():
            raise InputError(f"'{cells['copies']}' is not a count", "Give a whole number of copies", **where)
    if not rows:
        raise InputError("it lists no stones", "Give a row for each", file=path)
    values = {name: row["value"] for name, row in rows.items() if "value" in row}
    if values and (missing := [name for name in names if name not in values]):
        raise InputError(f"it gives no value for '{missing[0]}'", "Give every stone a row", file=path)
    return StockTable(values or None, {name: int(row["copies"]) for name, row in rows.items()})


def _key(name: str) -> str:
    """The same for a name in any letter case, with its file's suffix, or without the zeros that a spreadsheet drops."""
    name = unicodedata.normalize("NFKC", name).lower().removeprefix("'")
    name = name.rpartition(".")[0] if name.endswith(SUFFIXES) else name
    return name.lstrip("0") if name.isdigit() else name


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str], str]]:
    text = read_text(path).replace("\0", "")
    for separator in ",;\t|":
        reader, places, width = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), {}, 0
        for row in reader:
            cells, where = [cell.strip() for cell in row], {"file": str(path), "item": f"line {reader.line_num}"}
            heads = [_COLUMNS.get(re.sub(r"[\s_]*[(\[].*|[:*]$", "", cell.lower())) for cell in cells]
            if "name" in heads and len(named := [head for head in heads if head]) > 1:
                if len(set(named)) < len(named):
                    raise InputError("two columns mean the same", "Keep one of them", **where)
                places, width = {head: k for k, head in enumerate(heads) if head}, len(cells)
            elif places and any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
                if any(cells[width:]):
                    raise InputError("it has more cells than the header", "Quote any cell that holds a comma", **where)
                yield reader.line_num, {head: "".join(cells[k : k + 1]) for head, k in places.items()}, separator
        if places:
            return
    raise InputError("no header was found", "Head the columns name, and value or copies", file=path)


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
