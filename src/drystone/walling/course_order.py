"""A planned wall, laid again course by course as far as each new stage can be proven.

The search lays each stone where it then fits best, and so goes back and forth between courses. No
pose changes here. A stone goes ahead of another only if it neither touches it nor bars its way
in, and every stage of the new order is proven as those of the old were.
"""

import logging
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from drystone.walling.approach import find_approach
from drystone.walling.state.laid import LaidStone, StoneRole
from drystone.walling.state.wall import WallState

logger = logging.getLogger(__name__)

COURSE_HEIGHT = 0.85  # of the median stone's thickness, since stones nest into the course below
MOST_STONES = 200  # more keep their order, since the gate costs more for each as a wall grows
MOST_REFUSALS = 0.5  # for each stone: after so many stages have failed, the planned order is kept


def course_of(wall: WallState, stone: LaidStone) -> int:
    """Return the layer that a stone's centroid lies in, from 1 on the ground."""
    height = max(0.0, float(stone.centre[2] - wall.site.floor_at(stone.centre)))
    return 1 + int(height / np.median(wall.inventory.thicknesses) / COURSE_HEIGHT)


def by_courses(built: WallState, planned: WallState) -> WallState:
    """Return `planned` with its lower courses first, or as it is if that cannot be proven.

    The stones of `built`, from which it was planned, stay first and in their order.
    """
    stones = planned.laid
    first = len(built.laid)
    waiting = sorted(range(first, len(stones)), key=lambda k: _rank(planned, stones[k]))
    if len(stones) > MOST_STONES or waiting == sorted(waiting):
        return planned

    places = {k: k for k in range(first)}  # from the planned order to the new one
    bars = cache(lambda k, j: _bars(stones[k], stones[j]))
    wall = built.copy().with_less_tilt(90.0).without_earth()
    refusals_left = MOST_REFUSALS * len(waiting)

    while waiting:
        raised = None
        for k in (k for k in waiting if _is_ready(stones, k, waiting, bars)):
            raised = wall.try_add(stones[k].renumbered(places), reuse_grids=True)
            refusals_left -= raised is None
            if raised or refusals_left < 0:
                break
        if raised is None:
            logger.info("The planned order is kept: course by course, stage %d fails", len(places))
            return planned
        wall = raised
        places[k] = len(places)
        waiting.remove(k)
    return wall.with_earth_of(planned)


def _rank(wall: WallState, stone: LaidStone) -> tuple[bool, int]:
    """The coping goes on last, whatever courses its stones lie in."""
    return stone.role is StoneRole.COPE, course_of(wall, stone)


def _is_ready(
    stones: Sequence[LaidStone], k: int, waiting: Sequence[int], bars: Callable[[int, int], bool]
) -> bool:
    """Return whether stone `k` may go ahead of the waiting stones that were planned before it."""
    overtaken = [j for j in waiting if j < k]
    touched = stones[k].contacts.a - 1  # the ground is body 0
    return not np.isin(touched, overtaken).any() and not any(bars(k, j) for j in overtaken)


def _bars(stone: LaidStone, other: LaidStone) -> bool:
    if other.approach is None:
        return False
    bounds = stone.mesh.bounds[None]
    return find_approach(other.mesh, [stone.mesh], bounds, exits=-other.approach[None]) is None
