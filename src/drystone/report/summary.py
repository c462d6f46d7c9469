"""A result in words and tables, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Cell: TypeAlias = str | float | None


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Summary(NamedTuple):
    """The answer in a line, the figures behind it, and what the reader should know."""

    headline: str
    facts: Sequence[tuple[str, str]]
    notes: Sequence[str]

    def __str__(self) -> str:
        width = max((len(label) for label, _ in self.facts), default=0)
        lines = [self.headline, *(f"  {label:<{width}}  {value}" for label, value in self.facts)]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def metres(length: float) -> str:
    return f"{length:.4g} m" if abs(length) >= 0.1 else f"{1000 * length:.3g} mm"


def newtons(force: float) -> str:
    return f"{force:.4g} N" if abs(force) < 1e3 else f"{force / 1e3:,.{2 if abs(force) < 1e5 else 0}f} kN"


def money(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00") if abs(amount) >= 1 else f"{amount:.3g}"
