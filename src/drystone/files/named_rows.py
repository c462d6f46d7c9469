"""A table with a row for each of some stones, as people type or save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from drystone.errors import InputError
from drystone.files.model import SUFFIXES, plain_name
from drystone.files.text import read_text

_NAMES = dict.fromkeys(("name", "stone", "id"), "name")


class Row(NamedTuple):
    name: str
    cells: dict[str, str]  # by column
    separator: str
    where: dict[str, str]  # the file and the line, for an error


def named_rows(path: Path, names: Sequence[str], columns: Mapping[str, str], wanted: str) -> Iterator[Row]:
    """`columns` maps each heading, in small letters and without spaces, to its column. Titles and units are skipped."""
    seen, alike = set[str](), dict[str, list[str]]()
    for name in names:
        alike.setdefault(_key(name), []).append(name)
    for row in _rows(path, {**_NAMES, **columns}, wanted):
        given = plain_name(row.name)
        found = [given] if given in names else alike.get(_key(given), [])
        units = not seen and not given and not any(re.search(r"\d", cell) for cell in row.cells.values())
        if not found and (units or given.lower() in ("total", "sum")):
            continue
        if len(found) > 1:
            raise InputError(f"'{given}' may be {' or '.join(found)}", "Write the name exactly", **row.where)
        if not found or found[0] in seen:
            problem = f"'{given}' is {'listed twice' if found else 'not one of the stones'}"
            raise InputError(problem, "List each stone once, by its name", **row.where)
        seen.add(found[0])
        yield row._replace(name=found[0])
    if not seen:
        raise InputError("it lists no stones", "Give a row for each", file=path)


def _key(name: str) -> str:
    """The same for a name in any letter case, with its file's suffix, or without the zeros that a spreadsheet drops."""
    name = unicodedata.normalize("NFKC", name).lower().removeprefix("'")
    name = name.rpartition(".")[0] if name.endswith(SUFFIXES) else name
    return name.lstrip("0") if name.isdigit() else name


def _rows(path: Path, columns: Mapping[str, str], wanted: str) -> Iterator[Row]:
    text = read_text(path).replace("\0", "")
    for separator in ",;\t|":
        reader, places, width = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), {}, 0
        for row in reader:
            cells, where = [cell.strip() for cell in row], {"file": str(path), "item": f"line {reader.line_num}"}
            heads = [columns.get(re.sub(r"[(\[].*|[:*]$|[\s_]", "", cell.lower())) for cell in cells]
            if "name" in heads and len(named := [head for head in heads if head]) > 1:
                if len(set(named)) < len(named):
                    raise InputError("two columns mean the same", "Keep one of them", **where)
                places, width = {head: k for k, head in enumerate(heads) if head}, len(cells)
            elif places and any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
                if any(cells[width:]):
                    raise InputError("it has more cells than the header", "Quote any cell that holds a comma", **where)
                found = {head: "".join(cells[k : k + 1]) for head, k in places.items()}
                yield Row(found.pop("name"), found, separator, where)
        if places:
            return
    raise InputError("no header was found", f"Head the columns {wanted}", file=path)
