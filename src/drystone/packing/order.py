"""The order in which a pile can be loaded, found by taking it apart."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from drystone.arrays import Array, Bools
from drystone.geometry.solid import Solid
from drystone.packing.approaches import Approaches


class Order(NamedTuple):
    stones: list[int]  # from the first that is laid
    approaches: list[Array | None]  # None where a stone is blocked by those before it


def unstacked(stones: Sequence[Solid], inside: Solid) -> Order:
    """Take out the highest stone that has a way out. Where none has, the highest counts as blocked."""
    ways, laid = Approaches(stones, inside), np.ones(len(stones), np.bool_)
    left, order = _from_the_top(stones), Order([], [])
    while left:
        found = ((stone, approach) for stone in left if (approach := ways.clear(stone, laid)) is not None)
        stone, approach = next(found, (left[0], None))
        left.remove(stone)
        laid[stone] = False
        order.stones.insert(0, stone)
        order.approaches.insert(0, approach)
    return order


def unstacked_standing(stones: Sequence[Solid], inside: Solid, stands: Callable[[Bools], bool], tries: int) -> Order:
    """Take out stones so that what is left always stands, going back from dead ends a limited number of times.

    The order holds the last stones to be laid, and all of them if the search got to the floor.
    """
    ways, ranked, dead = Approaches(stones, inside), _from_the_top(stones), set[bytes]()
    laid, path, longest = np.ones(len(stones), np.bool_), list[tuple[int, Array]](), list[tuple[int, Array]]()
    while laid.any() and tries:
        for stone in (own for own in ranked if laid[own]):
            laid[stone] = False
            if laid.tobytes() not in dead and (approach := ways.clear(stone, laid)) is not None:
                if not laid.any() or stands(laid):
                    path.insert(0, (stone, approach))
                    longest = max(longest, path.copy(), key=len)
                    break
                dead.add(laid.tobytes())
            laid[stone] = True
        else:
            dead.add(laid.tobytes())
            tries = tries - 1 if path else 0
            if path:
                laid[path.pop(0)[0]] = True
    return Order([stone for stone, _ in longest], [approach for _, approach in longest])


def _from_the_top(stones: Sequence[Solid]) -> list[int]:
    return sorted(range(len(stones)), key=lambda i: stones[i].centroid[2])[::-1]
