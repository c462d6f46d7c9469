"""Axles that cross a structure, spread through any fill."""

from dataclasses import dataclass

import numpy as np
import shapely

from drystone.arrays import Array, norm, unit
from drystone.errors import InputError, require_positive
from drystone.stability.assembly import Assembly
from drystone.stability.loading import NOTHING, Loading
from drystone.stability.loads.base import UP, Entry, gathered, viewed
from drystone.stability.loads.soil import Fill


@dataclass(frozen=True, kw_only=True)
class Vehicle(Entry):
    """A live load that drives from `start` to `end` in plan. Its position is how far its first axle has come."""

    axles: tuple[float, ...]  # N, from the front
    start: tuple[float, float]
    end: tuple[float, float]
    spacings: tuple[float, ...] = ()
    track: float | None = None  # the width that an axle loads at the road; by default, all that there is
    footprint: float = 0.3  # the length likewise
    positions: int = 41  # tried before the worst is refined
    factor: float = 1.0
    body: str = "*"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._positive("track", "footprint", "factor", "positions")
        for name in ("axles", "spacings"):
            for value in getattr(self, name):
                require_positive(name, value)
        if len(self.spacings) != len(self.axles) - 1:
            problem = f"{len(self.axles)} axles cannot have {len(self.spacings)} spacings"
            raise InputError(problem, "Give at least one axle, and a spacing between each two", item="spacings")
        if tuple(self.start) == tuple(self.end):
            raise InputError("it is the same point as the start", "Give the path a length", item="end")


class Crossing:
    """A vehicle's loads on one assembly, as a function of its position."""

    def __init__(self, vehicle: Vehicle, assembly: Assembly, fill: Fill | None) -> None:
        self._vehicle, self._assembly, self._fill = vehicle, assembly, fill
        self._bodies, self._view = viewed(assembly, vehicle.body, UP)
        self._start = np.array([*vehicle.start, 0.0])
        path = np.array([*np.subtract(vehicle.end, vehicle.start), 0.0])
        self._ahead, self._behind = unit(path), np.cumsum([0.0, *vehicle.spacings])
        self._left = np.cross(UP, self._ahead)
        free = np.vstack([assembly.solids[i].vertices for i in assembly.free])
        self._sides = np.percentile(
            (free - self._start) @ self._left, [100, 0]
        )  # a wide footing must not share the load
        self.positions: Array = np.linspace(0, norm(path) + self._behind[-1], vehicle.positions)

    def __call__(self, position: float) -> Loading:
        axles = zip(self._vehicle.axles, position - self._behind, strict=True)
        return self._vehicle.factor * sum((self._axle(weight, place) for weight, place in axles), NOTHING)

    def _axle(self, weight: float, place: float) -> Loading:
        """An even pressure on a rectangle in plan. What passes the sides is kept; what passes the ends is lost."""
        centre = self._start + place * self._ahead
        vehicle = self._vehicle
        view = self._view
        spread = 0.0
        if self._fill:
            spread = max(0.0, self._fill.level - view.nearest(centre)[2]) * np.tan(np.radians(self._fill.spread))
        along = vehicle.footprint / 2 + spread
        across = np.inf if vehicle.track is None else vehicle.track / 2 + spread
        left, right = self._sides.clip(-across, across)
        if left <= right:
            return NOTHING
        corners = centre + np.array([[along, left], [-along, left], [-along, right], [along, right]]) @ [
            self._ahead,
            self._left,
        ]
        seen = view.samples(shapely.polygons(view.flat(corners)))
        if not len(seen.areas):
            return NOTHING
        middles = seen.points.reshape(-1, 3, 3)
        covered = np.ptp(
            (middles.sum(axis=1, keepdims=True) - 2 * middles) @ self._ahead
        )  # from the triangles' corners
        weights = weight * min(1.0, covered / (2 * along)) * seen.areas / seen.areas.sum()
        return gathered(self._assembly, self._bodies[seen.solids], seen.points, -np.outer(weights, UP))
