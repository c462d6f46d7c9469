"""Laying a planned wall again with errors, to show how exactly it must be built.

The stones are set down a course at a time, each a little off its place. Every stone that is laid
stays free to move, so the wall takes up the errors as a real one does.
"""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from drystone._core.arrays import Bools, Ints, norm, unit
from drystone._core.errors import InputError
from drystone._core.search import Progress, Search
from drystone.dynamics.laying import LayingWorld
from drystone.dynamics.parting import OverlapParams
from drystone.dynamics.settling import SettlingParams, come_to_rest
from drystone.dynamics.world import MotionParams, fall_time
from drystone.geometry.solid import rigid_matrix
from drystone.mechanics.assembly import Assembly, Body
from drystone.mechanics.contacts.search import find_contacts
from drystone.statics.planned import try_under_own_weight, under_own_weight
from drystone.statics.system import Statics
from drystone.walling.findings import MAX_SEATING_SHIFT, Rebuilds
from drystone.walling.state.laid import LaidStone
from drystone.walling.state.wall import WallState

logger = logging.getLogger(__name__)

_IN_HAND = MotionParams(parting=OverlapParams(deepest_start=0.3, growth=1e-2))
_NEARLY_STILL = SettlingParams(rest_speed=3e-2, rest_steps=3, max_steps=60)
_STILL = SettlingParams(rest_speed=3e-3, rest_steps=3, max_steps=300)


@dataclass(frozen=True)
class RebuildParams:
    """How a wall is laid again.

    Attributes
    ----------
    trials, stone_budget
        The trials by default, and the most stones that they may lay in all. A long wall gets fewer.
    friction_shares
        Stones come to rest at the first share of the friction, and so not on the point of slipping.
        One may yet rest on an edge that the verdict will not count on. The wall then settles with
        each lesser share in turn, and whatever moves is counted.
    fallen_beyond
        In typical diagonals, past the shift that is allowed. A stone that goes further is taken
        away, and the trial has failed.
    motion
        Stones are regrown in longer strides than a survey's, since their poses need not be kept.
    after_course, at_last
        How still the wall must be before the next course is laid, and before its verdict.
    """

    trials: int = 10
    stone_budget: int = 1200
    friction_shares: tuple[float, ...] = (0.9, 0.75, 0.6)
    fallen_beyond: float = 0.1
    motion: MotionParams = _IN_HAND
    after_course: SettlingParams = _NEARLY_STILL
    at_last: SettlingParams = _STILL


DEFAULT_REBUILD = RebuildParams()


class _Trial(NamedTuple):
    in_place: Bools  # for each stone
    is_stable: bool


def rebuild_with_errors(
    plan: WallState,
    error: float,
    trials: int | None,
    search: Search,
    params: RebuildParams = DEFAULT_REBUILD,
) -> Rebuilds:
    """Return how a wall fares when each stone is set down `error` metres off, and not adjusted."""
    if trials == 0:
        return Rebuilds(error, trials=0, stood=0, in_place=0.0)
    if trials is None:
        trials = int(np.clip(params.stone_budget // len(plan.laid), 1, params.trials))

    def run(trial: int) -> _Trial:
        return _rebuild(plan, error, np.random.default_rng([search.seed, 1, trial]), params)

    outcomes: list[_Trial] = []
    with ThreadPoolExecutor(search.workers) as pool:
        for outcome in pool.map(run, range(trials)):
            outcomes.append(outcome)
            search.on_progress(Progress("Laying it again with errors", len(outcomes) / trials))
    in_place = np.array([outcome.in_place for outcome in outcomes])
    stood = sum(outcome.is_stable for outcome in outcomes)
    logger.info("Laid again with errors, it stood in %d of %d trials", stood, trials)
    misses = (~in_place).sum(axis=0)
    worst_first = np.argsort(-misses, kind="stable")[: np.count_nonzero(misses)]
    fragile = tuple(plan.laid[k].body.name for k in worst_first)
    return Rebuilds(error, trials, stood, float(in_place.mean()), fragile=fragile)


def _rebuild(
    plan: WallState, error: float, random: np.random.Generator, params: RebuildParams
) -> _Trial:
    """Lay the wall once. In the world, as in the proof, the ground is body 0."""
    problem = plan.problem
    size = problem.tolerance.size
    stones = [_misplaced(plan, stone, error, random) for stone in plan.laid]
    assembly = Assembly([problem.ground, *stones, *plan.site.supports.bodies], problem.tolerance)
    step = fall_time(size) / params.after_course.steps_per_fall
    world = LayingWorld(assembly, problem.friction, step=step, params=params.motion)
    world.damping = params.after_course.damping
    world.friction_share = params.friction_shares[0]

    places = plan.proof.centroids[1:]
    allowed = MAX_SEATING_SHIFT * error
    fall = allowed + params.fallen_beyond * size
    on_wall = np.zeros(len(stones), np.bool_)
    for course in _courses(plan.laid):
        try:
            world.set_down(1 + course)
        except InputError:  # the stones below have moved into its place
            break
        on_wall[course] = True
        come_to_rest(world, params.after_course)
        shifts = norm(world.centroids[1 : 1 + len(stones)] - places)
        fallen = np.flatnonzero(on_wall & (shifts > fall))
        if len(fallen):
            world.remove(1 + fallen)
            on_wall[fallen] = False

    is_stable = on_wall.all() and _comes_to_stand(world, problem.friction, params)
    shifts = norm(world.centroids[1 : 1 + len(stones)] - places)
    has_none_fallen = (shifts <= fall).all()
    return _Trial(on_wall & (shifts <= allowed), bool(is_stable and has_none_fallen))


def _comes_to_stand(world: LayingWorld, friction: float, params: RebuildParams) -> bool:
    """Let a wall settle, and return whether it reaches a state that is shown to be stable."""
    for share in params.friction_shares:
        world.friction_share = share
        come_to_rest(world, params.at_last)
        built = world.moved_assembly()
        statics = Statics.of(built, find_contacts(built).contacts, friction)
        if try_under_own_weight(statics):
            return True
    return under_own_weight(statics).is_stable


def _misplaced(
    plan: WallState, stone: LaidStone, error: float, random: np.random.Generator
) -> Body:
    """Return a stone shifted in plan by `error` metres, and turned by as much at its ends."""
    solid = stone.body.solid
    length = plan.inventory.lengths[stone.index] * plan.site.size
    shift = error * unit(random.normal(size=3) * [1.0, 1.0, 0.0])
    angle = random.choice([-1.0, 1.0]) * 2 * error / length
    rotation = Rotation.from_euler("z", angle).as_matrix()
    matrix = rigid_matrix(rotation, solid.centroid + shift - rotation @ solid.centroid)
    return replace(stone.body, solid=solid.moved(matrix))


def _courses(laid: Sequence[LaidStone]) -> list[Ints]:
    """Group the stones: each after those it rests on, and no earlier than any it leans on."""
    levels = np.zeros(1 + len(laid), np.int64)  # by body: the ground's is 0
    for body, stone in enumerate(laid, 1):
        over_supports = 1 + levels[1 + stone.supports].max(initial=0)
        levels[body] = max(over_supports, levels[stone.contacts.a].max())
    return [np.flatnonzero(levels[1:] == level) for level in np.unique(levels[1:])]
