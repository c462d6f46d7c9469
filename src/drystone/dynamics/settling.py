"""Let bodies come to rest, and go on until the verdict agrees that they have.

A pile is first pressed under a lid without friction, which makes it denser, as shaking would. Then
it is let go, and damped until it rests. That is repeated with ever less friction, which frees any
stone that is wedged, until the pile is shown to stand.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from drystone._core.arrays import Array
from drystone._core.search import Interruption, OnProgress, Progress, ignore
from drystone.dynamics.parting import OverlapParams
from drystone.dynamics.world import MotionParams, World, fall_time
from drystone.geometry.queries.proximity import overlaps
from drystone.geometry.solid import Solid
from drystone.mechanics.assembly import GRAVITY, Assembly, Body
from drystone.statics.planned import require_seats
from drystone.statics.verdict import Stability

logger = logging.getLogger(__name__)

Judge: TypeAlias = Callable[[Assembly], Stability]  # gives the verdict on bodies as they lie
Prover: TypeAlias = Callable[[Assembly], Stability | None]  # gives `stable`, or else gives up

_CLOSELY_PARTED = MotionParams(parting=OverlapParams(parting_depth=0.15, parted_depth=0.05))


@dataclass(frozen=True, kw_only=True)
class SettlingParams:
    """How bodies are brought to rest.

    Attributes
    ----------
    steps_per_fall
        Steps in sqrt(diagonal / g). They can be long, since only the end of the motion matters.
    damping
        The share of its velocity that each body loses in a step.
    lid_weight
        The weight of the lid, in weights of the pile. Without friction a dense pile would slump
        under much less. At zero, nothing is pressed.
    heaviest_lid
        The most that the lid weighs, in mean bodies. The contacts converge slowly under more.
    least_descent, descent_steps
        Pressing ends once the lid sinks by less than this share of the pile's height in so many
        steps.
    max_pressing_steps
        Or after so many.
    friction_shares
        The friction in each round, as a share of the verdict's. At the whole of it, bodies would
        rest on the very point of slipping.
    rest_speed, rest_steps
        Bodies rest once, for so many steps on end, no point has more than this share of the speed
        that gravity adds in a step.
    max_steps
        The most in one round.
    max_partings
        How often in a round bodies that rest too deep in each other are parted, and rest again.
    resting_motion
        How each step of a round is solved. Its poses are saved, so little overlap is let pass.
    """

    steps_per_fall: float = 30.0
    damping: float = 0.1
    lid_weight: float = 3.0
    heaviest_lid: float = 300.0
    least_descent: float = 5e-4
    descent_steps: int = 10
    max_pressing_steps: int = 400
    friction_shares: tuple[float, ...] = (0.6, 0.3, 0.15, 0.05, 0.0)
    rest_speed: float = 1e-3
    rest_steps: int = 10
    max_steps: int = 3000
    max_partings: int = 4
    resting_motion: MotionParams = _CLOSELY_PARTED


DEFAULT_SETTLING = SettlingParams()


class SettledPile(NamedTuple):
    """Each body's rigid motion, and the verdict on the bodies after it."""

    matrices: Array  # (bodies, 4, 4)
    stability: Stability


def settle(
    assembly: Assembly,
    friction: float,
    judge: Judge,
    params: SettlingParams = DEFAULT_SETTLING,
    on_progress: OnProgress = ignore,
    interruption: Interruption | None = None,
    workers: int = 1,
    try_prove: Prover | None = None,
) -> SettledPile:
    """Lower bodies until they stand, or the rounds run out. Bodies that stand already do not move.

    Parameters
    ----------
    assembly
        The bodies, which must not overlap.
    friction
        The coefficient of friction that `judge` uses.
    judge
        Gives the verdict. A body with nothing under it is never taken to stand.
    params
        The way of settling.
    on_progress
        Called before every step.
    interruption
        Records a Ctrl-C, after which the bodies are returned as they lay after the last whole
        step, with their verdict.
    workers
        How many cores may be used.
    try_prove
        Stands in for `judge` after each round, since to refuse a large pile can take far longer
        than to settle it again. `judge` then decides only what no round has proved.
    """
    count = len(assembly.bodies)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    world = damped_world(_with_lid(assembly), friction, params, workers)
    if not _has_loose_body(world):
        stability = require_seats(judge(assembly))
        if stability.is_stable:
            return SettledPile(matrices, stability)

    def follow(progress: Progress) -> None:
        matrices[:] = world.matrices[:count]
        on_progress(progress)

    with (interruption or Interruption()).caught():
        _press(world, params, follow)
        world.params = params.resting_motion
        for share in params.friction_shares:
            world.friction_share = share
            come_to_rest(world, params, follow)
            _undo_overlaps(world, assembly, params, follow)
            follow(Progress("Checking", 0.0))
            verdict = (try_prove or judge)(_moved(assembly, matrices))
            stands = verdict is not None and require_seats(verdict).is_stable
            outcome = "it stands" if stands else "not shown to stand"
            logger.info("Settled at a friction of %.2f: %s", share * friction, outcome)
            if stands:
                break
        if verdict:
            return SettledPile(matrices, require_seats(verdict))
    return SettledPile(matrices, require_seats(judge(_moved(assembly, matrices))))


def seat(assembly: Assembly, friction: float, params: SettlingParams = DEFAULT_SETTLING) -> Array:
    """Return each body's motion, (bodies, 4, 4), as they all come to rest. No verdict is given."""
    world = damped_world(assembly, friction, params)
    world.friction_share = params.friction_shares[0]
    come_to_rest(world, params)
    return world.matrices


def damped_world(
    assembly: Assembly, friction: float, params: SettlingParams = DEFAULT_SETTLING, workers: int = 1
) -> World:
    """Return an assembly under its own weight, with the step and the damping for settling."""
    step = fall_time(assembly.tolerance.size) / params.steps_per_fall
    world = World(assembly, friction, step=step, workers=workers)
    world.damping = params.damping
    return world


def come_to_rest(
    world: World, params: SettlingParams = DEFAULT_SETTLING, on_progress: OnProgress = ignore
) -> bool:
    """Go on until nothing moves, and return whether that was so before the steps ran out."""
    least_speed = params.rest_speed * GRAVITY * world.step
    still_steps = 0
    resting = 0.0
    for step in range(params.max_steps):
        on_progress(Progress("Settling", resting))
        world.advance()
        is_still = world.speeds[world.assembly.free] < least_speed
        resting = max(resting, float(is_still.mean()))
        still_steps = still_steps + 1 if is_still.all() else 0
        if still_steps == params.rest_steps:
            logger.debug("At rest after %d steps", step + 1)
            return True
    return False


def _undo_overlaps(
    world: World, assembly: Assembly, params: SettlingParams, on_progress: OnProgress
) -> None:
    """Part any bodies that rest too deep in each other, as a few may in a large pile."""
    names = assembly.names
    for _ in range(params.max_partings):
        solids = _moved(assembly, world.matrices[: len(names)]).solids
        found = overlaps(solids, assembly.tolerance.overlap)
        if not found:
            return
        logger.info("Parting %d pairs that rest too deep in each other", len(found))
        culprits = [names.index(name) for pair in found for name in (pair.first, pair.second)]
        world.part_overlaps(np.intersect1d(culprits, assembly.free))
        come_to_rest(world, params, on_progress)


def _with_lid(assembly: Assembly) -> Assembly:
    """Return the bodies, and last a slab that lies just over the free ones."""
    size = assembly.tolerance.size
    corners = np.vstack([assembly.solids[k].bounds for k in assembly.free])
    low, high = corners.min(axis=0), corners.max(axis=0)
    low[2] = high[2] + assembly.tolerance.overlap
    name = f"lid over {max(assembly.names, key=len)}"  # longer than any other, so distinct
    lid = Solid.box(name, low - [size, size, 0.0], high + size)
    return Assembly([*assembly.bodies, Body(lid, fixed=True)], assembly.tolerance)


def _has_loose_body(world: World) -> bool:
    """Return whether some free body plainly touches nothing, which spares a verdict."""
    gap = world.assembly.tolerance.gap
    contacts, _ = world.contacts
    return world.reach > gap and not np.isin(world.assembly.free, [contacts.a, contacts.b]).all()


def _press(world: World, params: SettlingParams, on_progress: OnProgress) -> None:
    """Let the lid, which is the last body, sink on the pile without friction. Then take it away."""
    assembly = world.assembly
    lid = len(assembly.bodies) - 1
    masses = assembly.masses[assembly.free]
    floor = min(assembly.solids[k].bounds[0, 2] for k in assembly.free)
    height = assembly.solids[lid].bounds[0, 2] - floor
    if params.lid_weight:
        weight = min(params.lid_weight * masses.sum(), params.heaviest_lid * masses.mean())
        world.drop_lid(lid, weight)
        world.friction_share = 0.0
        levels = [world.centroids[lid, 2]]
        for step in range(params.max_pressing_steps):
            on_progress(Progress("Pressing down", step / params.max_pressing_steps))
            world.advance()
            levels.append(world.centroids[lid, 2])
            recent = levels[-1 - params.descent_steps :]
            if (
                step >= params.descent_steps
                and recent[0] - recent[-1] < params.least_descent * height
            ):
                break
        logger.info("%d steps pressed the pile down by %.3g m", step + 1, levels[0] - levels[-1])
    world.lift_lid(lid, height + assembly.tolerance.size)


def _moved(assembly: Assembly, matrices: Array) -> Assembly:
    bodies = [
        body if body.fixed else replace(body, solid=body.solid.moved(matrix))
        for body, matrix in zip(assembly.bodies, matrices, strict=True)
    ]
    return Assembly(bodies, assembly.tolerance.gap)
