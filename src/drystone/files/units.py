"""Lengths and axes as users give them."""

import math
import re
from typing import Literal, TypeAlias

from drystone.errors import InputError

Units: TypeAlias = Literal["m", "cm", "mm", "in", "ft"]
Up: TypeAlias = Literal["z", "y"]

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}

_LENGTH = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(m|cm|mm|in|ft)?\s*", re.IGNORECASE)


def parse_length(text: str, item: str = "") -> float:
    """Metres, from a number that may carry a unit: `0.005` or `5mm`."""
    match = _LENGTH.fullmatch(text)
    if not match or math.isinf(float(match[1])):
        remedy = f"Write a number with a decimal point, in metres or followed by one of {', '.join(METRES)}"
        raise InputError(f"'{text}' is not a length", remedy, item=item)
    return float(match[1]) * METRES[(match[2] or "m").lower()]
