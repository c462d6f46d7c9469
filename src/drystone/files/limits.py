"""How much a file may hold. Each is far above real use, and is tested before the memory is taken."""

from pathlib import Path

from drystone.errors import InputError

MOST = {"bytes": 4 << 30, "triangles": 50_000_000, "bodies": 200_000, "levels of nesting": 64, "cells": 5_000_000}


def require_within(path: Path, what: str, number: float) -> None:
    if number > MOST[what]:
        raise InputError(
            f"it holds more than {MOST[what]:,} {what}", "Export less of the model, or simplify it", file=path
        )


def require_promised(path: Path, what: str, promised: int, held: int) -> None:
    if not 0 <= promised <= held:
        remedy = "The file may be cut short or damaged: export it again"
        raise InputError(f"its header promises {promised:,} {what}, but it holds at most {held:,}", remedy, file=path)
