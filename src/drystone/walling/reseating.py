"""Seating a stone near a pose that is known: one that was measured, or that an earlier plan gave.

A pose that is a millimetre off touches nothing, or crosses its neighbours. So the stone is freed of
its overlaps and let fall, and failing that is nudged a little, as a hand would, and let fall again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from drystone._core.arrays import Array, norm, unit
from drystone.dynamics.parting import OverlapParams
from drystone.dynamics.settling import SettlingParams, come_to_rest, damped_world
from drystone.dynamics.world import MotionParams
from drystone.geometry.queries.proximity import overlaps
from drystone.geometry.solid import Solid
from drystone.mechanics.assembly import Assembly, Body
from drystone.walling.findings import MAX_SEATING_SHIFT
from drystone.walling.state.laid import LaidStone
from drystone.walling.state.problem import WallProblem
from drystone.walling.state.wall import WallState

MAX_OVERLAP = 2  # placement errors by which a stone may be set down inside another

# Stones settle together at less friction again, so that one let fall afterwards need not slip.
_SETTLING = SettlingParams(friction_shares=(0.8,), rest_speed=3e-3, rest_steps=5, max_steps=500)
_PARTING = MotionParams(parting=OverlapParams(deepest_start=0.3))


@dataclass(frozen=True)
class ReseatingParams:
    """The tuning of seating near a pose. It decides which seats are found, not what is proven."""

    max_fall_steps: int = 60
    # Of the stages' friction, in turn. With less a stone beds more firmly, and has some to spare.
    friction_shares: tuple[float, ...] = (0.9, 0.54)
    # How often a stone is nudged, and the greatest nudge in placement errors.
    nudges: int = 24
    max_nudge: float = 1.5
    # Every other nudged stone is also pushed against its neighbours, by up to so many weights.
    max_push: float = 0.8


DEFAULT_RESEATING = ReseatingParams()


def seat_exactly(wall: WallState, index: int, matrix: Array) -> LaidStone | None:
    """Return a stone in a very pose, held or not. None if there it overlaps something."""
    seating, neighbours = wall.start_seating(index, matrix[:3, :3], _centre(wall, index, matrix))
    if seating.is_clear():
        return wall.finish_seating(index, seating, neighbours, matrix)

    # Stones that were settled together cross each other by a hair, which is no overlap.
    solid = wall.inventory.stones[index].moved(matrix)
    envelope, allowed = wall.site.envelope, 0.6 * wall.problem.tolerance.overlap
    others = [*(wall.laid[k].body.solid for k in neighbours), *envelope.supports]
    if solid.bounds[0, 2] < envelope.ground - allowed or any(
        overlaps([solid, other], allowed) for other in others
    ):
        return None
    return wall.finish_seating(index, seating, neighbours, matrix)


def seats_near(
    wall: WallState,
    index: int,
    target: Array,
    starts: Sequence[Array],
    error: float,
    params: ReseatingParams = DEFAULT_RESEATING,
) -> Iterator[LaidStone]:
    """Yield ways in which a stone holds by itself near a target pose, the likeliest first.

    Parameters
    ----------
    starts
        The poses from which it is seated, each a 4 x 4 motion as `target` is.
    error
        The placement error, in metres.
    """
    solid = wall.inventory.stones[index]
    reach = MAX_SEATING_SHIFT * error
    for stone in _seats(wall, index, starts, error / wall.site.size, params):
        if stone and is_near(solid, stone.matrix, target, reach) and wall.holds_alone(stone):
            volume_inside, _ = wall.site.envelope.holds(stone.body.solid)
            yield replace(stone, approach=wall.find_approach(stone), volume_inside=volume_inside)


def is_near(stone: Solid, first: Array, second: Array, reach: float) -> bool:
    """Return whether two poses put a stone's centroid within reach, and its corners within two."""
    centroids = (first - second)[:3] @ np.r_[stone.centroid, 1.0]
    return bool(norm(centroids) <= reach and furthest_shift(stone, first, second) <= 2 * reach)


def furthest_shift(stone: Solid, first: Array, second: Array) -> float:
    """Return the furthest that any point of a stone moves between two poses, in metres."""
    change = first - second
    return float(norm(stone.vertices @ change[:3, :3].T + change[:3, 3]).max())


def settle_together(problem: WallProblem, poses: Mapping[int, Array]) -> dict[int, Array]:
    """Return the poses in which stones come to rest, once they are freed of their overlaps."""
    stones = [
        Body(problem.inventory.stones[index].moved(matrix), problem.densities[index])
        for index, matrix in poses.items()
    ]
    assembly = Assembly([*stones, problem.ground, *problem.site.supports.bodies], problem.tolerance)
    world = damped_world(assembly, problem.reserve.friction, _SETTLING)
    world.params = _PARTING
    world.friction_share = _SETTLING.friction_shares[0]
    world.part_overlaps()
    come_to_rest(world, _SETTLING)
    motions = world.matrices
    return {index: motions[k] @ matrix for k, (index, matrix) in enumerate(poses.items())}


def _seats(
    wall: WallState, index: int, starts: Sequence[Array], error: float, params: ReseatingParams
) -> Iterator[LaidStone | None]:
    """Yield the outcome of each attempt. The `error` is in typical diagonals."""

    def let_fall(rotation: Array, centre: Array, share: float, push: Array) -> LaidStone | None:
        seating, neighbours = wall.start_seating(index, rotation, centre)
        if push.any():
            seating.push_home(push - [0.0, 0.0, 1.0], wall.site.formwork)
        else:
            seating.push_clear(MAX_OVERLAP * error)
        at_rest = seating.fall(share * wall.problem.reserve.friction, params.max_fall_steps)
        if at_rest and seating.is_clear():
            return wall.finish_seating(index, seating, neighbours)
        return None

    for matrix in starts:
        yield seat_exactly(wall, index, matrix)
        for share in params.friction_shares:
            yield let_fall(matrix[:3, :3], _centre(wall, index, matrix), share, np.zeros(3))

    random = np.random.default_rng(index)
    radius = wall.inventory.lengths[index] / 2
    for k in range(params.nudges):
        matrix = starts[k // 2 % len(starts)]
        shift, spin = params.max_nudge * error * random.random() * unit(random.normal(size=(2, 3)))
        rotation = Rotation.from_rotvec(spin / radius).as_matrix() @ matrix[:3, :3]
        push = params.max_push * random.random() * unit(random.normal(size=3) * [1.0, 1.0, 0.0])
        centre = _centre(wall, index, matrix) + shift
        yield let_fall(rotation, centre, params.friction_shares[0], push * (k % 2))


def _centre(wall: WallState, index: int, matrix: Array) -> Array:
    centroid = wall.inventory.stones[index].centroid
    return wall.site.to_local(matrix[:3, :3] @ centroid + matrix[:3, 3])
