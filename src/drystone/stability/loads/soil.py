"""Earth behind a wall, and fill over an arch, by Rankine's coefficients."""

from dataclasses import dataclass

import numpy as np
import shapely

from drystone.arrays import Array, norm, unit
from drystone.errors import InputError
from drystone.stability.assembly import GRAVITY, Assembly
from drystone.stability.loading import Loading
from drystone.stability.loads.base import UP, Load, Vector, gathered, viewed
from drystone.stability.restraints import OUTSIDE, Restraints


@dataclass(frozen=True, kw_only=True)
class Soil(Load):
    level: float  # the height of its flat top
    density: float = 1800.0
    friction_angle: float = 30.0
    surcharge: float = 0.0  # Pa
    body: str = "*"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._positive("density", "surcharge", or_zero=True)
        self._angle("friction_angle")

    def _angle(self, name: str) -> None:
        if not 0 <= getattr(self, name) < 90:
            raise InputError(f"{getattr(self, name):g} is not possible", "Give degrees, from 0 to under 90", item=name)

    @property
    def _active(self) -> float:
        return float(np.tan(np.radians(45 - self.friction_angle / 2)) ** 2)

    def _overburden(self, points: Array) -> Array:
        return self.density * GRAVITY * np.maximum(self.level - points[:, 2], 0.0)


@dataclass(frozen=True, kw_only=True)
class Earth(Soil):
    """Earth on the side that `facing` points to. `coefficient` replaces the active one."""

    facing: Vector
    coefficient: float | None = None
    wall_friction: float = 0.0  # degrees

    def __post_init__(self) -> None:
        super().__post_init__()
        self._positive("coefficient", or_zero=True)
        self._angle("wall_friction")
        if self.facing[2]:
            raise InputError("earth lies beside a wall", "Give a level direction, such as [0, 1, 0]", item="facing")

    def on(self, assembly: Assembly) -> Loading:
        bodies, view = viewed(assembly, self.body, self.facing)
        far = 4 * float(np.ptp([assembly.solids[i].bounds for i in bodies], axis=(0, 1)).max())
        seen = view.samples(shapely.box(-far, -far, far, max(-far, self.level - view.origin[2])))
        outward = seen.normals / (seen.normals @ view.axes[0])[:, None]
        coefficient = self._active if self.coefficient is None else self.coefficient
        push = outward * [coefficient, coefficient, 1.0]  # a battered back also carries the earth over it
        push[:, 2] += norm(push[:, :2]) * np.tan(np.radians(self.wall_friction))
        vertical = (self._overburden(seen.points) + self.surcharge) * seen.areas
        return gathered(assembly, bodies[seen.solids], seen.points, -vertical[:, None] * push)


@dataclass(frozen=True, kw_only=True)
class Fill(Soil):
    """Fill on what the bodies show from above. `passive` is the share of its passive pressure that may be used."""

    spread: float = 26.6  # degrees from the vertical, at which axle loads widen
    passive: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._angle("spread")
        if not 0 <= self.passive <= 1:
            raise InputError(f"{self.passive:g} is not a share", "Give a number from 0 to 1", item="passive")

    def on(self, assembly: Assembly) -> Loading:
        bodies, view = viewed(assembly, self.body, UP)
        seen = view.samples()
        weights = (self._overburden(seen.points) + self.surcharge) * seen.areas
        return gathered(assembly, bodies[seen.solids], seen.points, -np.outer(weights, UP))

    def restraints(self, assembly: Assembly) -> Restraints:
        """Level forces that resist only a movement into the fill."""
        bodies, view = viewed(assembly, self.body, UP)
        seen = view.samples()
        pressure = self.passive / self._active * self._overburden(seen.points)
        slopes = (seen.normals * [1, 1, 0] / seen.normals[:, 2:]).round(12)
        most = gathered(assembly, bodies[seen.solids], seen.points, -(pressure * seen.areas)[:, None] * slopes)
        return Restraints(
            tuple(f"fill on {assembly.names[i]}" for i in most.bodies),
            np.column_stack([np.full_like(most.bodies, OUTSIDE), most.bodies]),
            most.points[:, None].repeat(2, axis=1),
            unit(most.forces),
            norm(most.forces),
        )
