"""The margins that an engineer asks for, each named with the method that gave it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from drystone.arrays import Array
from drystone.solvers.cone import Status
from drystone.stability.coupled import by_coupling
from drystone.stability.equilibrium import attempts, by_equilibrium, standing
from drystone.stability.limits import Limit, bisect, stable, weakest, weakest_without_dilatancy
from drystone.stability.loading import Loading
from drystone.stability.program import Formulation, solve_balance
from drystone.stability.statics import Statics
from drystone.stability.verdict import Stability

Method: TypeAlias = Literal["coupled", "equilibrium"]
Kind: TypeAlias = Literal["load factor", "tilt", "least friction", "least thrust", "greatest thrust", "safety factor"]
Flow: TypeAlias = Literal["associative", "without dilatancy"]

DECIDE = {"equilibrium": by_equilibrium, "coupled": by_coupling}
FLOWS: dict[Method, Flow] = {"equilibrium": "associative", "coupled": "without dilatancy"}
MOST_FRICTION = 10.0


@dataclass(frozen=True, eq=False)
class Margin:
    """A figure, on the safe side of its limit. It is infinite where it is unbounded, and None where undecided."""

    kind: Kind
    flow: Flow
    value: float | None  # a factor, degrees, a coefficient or newtons
    where: float | None = None  # an azimuth, or a vehicle's position
    upper: float | None = None  # the same figure from the work of the mechanism
    curve: tuple[tuple[float, float | None], ...] = field(default=(), repr=False)  # (where, value)
    state: Stability | None = field(default=None, repr=False)  # the forces at that value
    live: Loading | None = field(default=None, repr=False)  # the load that a factor or a tilt's tangent multiplies
    contacts: tuple[int, ...] = field(default=(), repr=False)  # where a thrust is measured

    @property
    def name(self) -> str:
        return self.kind if self.flow == "associative" else f"{self.kind} {self.flow}"


def methods_up_to(method: Method) -> list[Method]:
    return ["equilibrium", "coupled"] if method == "coupled" else ["equilibrium"]


def load_margins(
    kind: Kind,
    statics: Statics,
    dead: Loading,
    live_at: Callable[[float], Loading],
    places: Sequence[float],
    method: Method,
) -> Iterator[Margin]:
    """The least factor on a live load over its places, or for a tilt the angle whose tangent that is."""
    tilt = kind == "tilt"

    def shown(factor: float | None) -> float | None:
        return math.degrees(math.atan(factor)) if tilt and factor is not None and math.isfinite(factor) else factor

    def margin(flow: Flow, place: float, limit: Limit) -> Margin:
        where = place % 360 if tilt else place if len(places) > 1 else None
        return Margin(kind, flow, shown(limit.factor), where, shown(limit.upper), (), limit.state, limit.live)

    worst, limit, limits = weakest(statics, dead, live_at, places, cyclic=tilt)
    curve = tuple((place, shown(own.factor)) for place, own in limits.items()) if len(places) > 1 else ()
    yield replace(margin("associative", worst, limit), curve=curve)
    if method == "coupled":
        yield margin("without dilatancy", *weakest_without_dilatancy(statics, dead, {worst: limit} | limits))


def least_friction(statics: Statics, loading: Loading, method: Method) -> Iterator[Margin]:
    """The least coefficient that, at every joint, lets the assembly stand; infinite where none does."""
    least = 0.0
    for own in methods_up_to(method):

        def stands(friction: float, own: Method = own) -> Stability | None:
            return stable(
                DECIDE[own](replace(statics, friction=np.full_like(statics.friction, friction)), loading, Formulation())
            )

        state = None if math.isinf(least) else stands(least)
        if not state and math.isfinite(least):
            trials = (friction for friction in (1.002 * least, 1.0, 3.0, MOST_FRICTION) if friction > least)
            enough, state = next(((f, found) for f in trials if (found := stands(f))), (math.inf, None))
            least, found = bisect(stands, enough, least) if state else (math.inf, None)
            state = found or state
        yield Margin("least friction", FLOWS[own], least, state=state)


def thrust_range(statics: Statics, loading: Loading, chosen: np.ndarray, direction: Array) -> Iterator[Margin]:
    """The least and greatest push along a direction on the supports at the chosen contacts."""
    push = -(statics.axes @ direction * chosen[:, None]).ravel()
    azimuth = math.degrees(math.atan2(direction[1], direction[0])) % 360
    ends: list[tuple[Kind, float]] = [("least thrust", 1.0), ("greatest thrust", -1.0)]
    for kind, sign in ends:
        value, state = None, None
        for attempt in attempts(Formulation()):
            linear = np.pad(sign * push, (0, len(statics.restraints)))
            found = solve_balance(statics, statics.load(loading), attempt, linear=linear)
            if found.status is Status.UNBOUNDED:
                value = -sign * math.inf
            elif found.status is Status.SOLVED and (state := standing(statics, loading, found.f, found.pulls)):
                value = statics.unit_force * float(push @ found.f)
            if value is not None:
                break
        yield Margin(kind, "associative", value, azimuth, state=state, contacts=tuple(np.flatnonzero(chosen).tolist()))


def far_abutment(statics: Statics, direction: Array | None = None) -> tuple[np.ndarray, Array]:
    """The supports' contacts beyond their middle in a level direction, and that direction.

    By default it is the principal direction with the widest gap between contacts, so that the thrust of an arch
    that is wider than its span still runs along the span.
    """
    contacts = statics.contacts
    held = statics.assembly.fixed[contacts.a]
    plan = (contacts.points - contacts.points[held].mean(axis=0)) * [1, 1, 0]
    if direction is None:
        spread = plan[held].T @ plan[held]
        directions = np.linalg.eigh(spread + np.diag([1e-9 * spread.trace(), 0, -1]))[1].T[:0:-1]
        gaps = np.diff(np.sort(plan[held] @ directions.T, axis=0), axis=0).max(axis=0, initial=0)
        direction = directions[(gaps / statics.assembly.tolerance.size).round(6).argmax()]
        direction = direction * np.sign(direction[np.abs(direction).argmax()])
    along = plan @ direction
    return held & (along >= (along[held].min() + along[held].max()) / 2), direction
