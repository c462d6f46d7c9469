"""How tightly do these stones fit?"""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from drystone.errors import DrystoneError, InputError, require_choice, require_positive
from drystone.files.model import Model
from drystone.geometry.solid import Solid
from drystone.jobs.faults import pack_faults
from drystone.jobs.pack_result import PackResult, Placement
from drystone.packing.construction import construct
from drystone.packing.container import Box, inside_of, walls_of
from drystone.packing.orientations import ROTATIONS, Rotations
from drystone.packing.terms import Terms
from drystone.packing.dense.squeeze import Squeeze
from drystone.search import Search, Iterations, OnProgress, Progress, Stop, ignore
from drystone.stability import settling
from drystone.stability.assembly import CONTAINER, DENSITY, FRICTION, Assembly, Body, require_distinct
from drystone.stability.coupled import by_coupling
from drystone.stability.loading import Loading
from drystone.stability.program import Formulation
from drystone.stability.statics import Statics
from drystone.stability.survey import survey
from drystone.stability.verdict import Stability

_ONE_ATTEMPT = Iterations(1)


def pack(
    stones: Iterable[Solid],
    container: Box | Solid,
    *,
    method: Literal["voxel", "skyline"] = "voxel",
    rotations: Rotations = "free",
    settle: bool = True,
    friction: float = FRICTION,
    density: float = DENSITY,
    stop: Stop = _ONE_ATTEMPT,
    seed: int = 0,
    workers: int | None = None,
    on_progress: OnProgress = ignore,
) -> PackResult:
    """Place stones in a box or inside a closed mesh, let them settle, and decide whether they stand.

    An iteration is one attempt, and the first always ends. Settling follows the search and is not
    counted in its time. The result is rechecked on the original meshes before it is returned.
    """
    require_choice("method", method, ["dense", "voxel", "skyline"])
    require_choice("rotations", rotations := str(rotations), ROTATIONS)  # type: ignore[assignment]
    require_positive("friction", friction, or_zero=True)
    require_positive("density", density)
    require_positive("seed", seed, or_zero=True)
    workers = (os.cpu_count() or 1) if workers is None else workers
    require_positive("workers", workers)
    notes, stones = stones.notes if isinstance(stones, Model) else (), list(stones)
    if not stones:
        raise InputError("there are no stones", "Give at least one solid")
    require_distinct(stones, reserved=[CONTAINER])
    if not isinstance(container, Box | Solid):
        raise InputError("it is neither a Box nor a Solid", "Give Box(width, depth) or one solid", item="container")

    terms, search = Terms(rotations, density), Search(stop, seed, workers, on_progress)
    matrices, reasons = Squeeze(stones, container, terms, search).run() if method == "dense" else construct(stones, container, method, terms, search)
    if not matrices:
        problem = reasons[0] + (", and so is every other stone" if len(stones) > 1 else "")
        raise stones[0].error(problem, "Check --units, or give a larger container or more rotations")
    placed = [Placement.of(stones[i], matrix, density) for i, matrix in matrices.items()]
    inside, stability = inside_of(container, [p.body.solid for p in placed]), None
    if settle:
        placed, stability = _settled(placed, inside, friction, on_progress)
    else:
        placed.sort(key=lambda p: p.body.solid.centroid[2])
    unplaced = {stones[i].name: reason for i, reason in reasons.items()}
    box = container if isinstance(container, Box) else None
    result = PackResult(tuple(placed), unplaced, box, inside, stability, friction, method, notes)
    on_progress(Progress("Verifying", 0.0))
    if faults := list(pack_faults(result)):
        raise DrystoneError(f"The packing failed its own recheck, which is a fault in drystone. {faults[0]}")
    return result


def _settled(
    placed: list[Placement], inside: Solid, friction: float, on_progress: OnProgress
) -> tuple[list[Placement], Stability]:
    """The stones at rest, the lowest first, and their verdict."""

    def judge(assembly: Assembly) -> Stability:
        return by_coupling(Statics.of(assembly, survey(assembly).contacts, friction), Loading(), Formulation())

    bodies: list[Body] = [*(p.body for p in placed), walls_of(inside)]
    motions, stability = settling.settle(Assembly(bodies), friction, judge, first=settling.PRESS, on_progress=on_progress)
    order = stability.assembly.centroids[:-1, 2].argsort(kind="stable").tolist()
    moved = [replace(placed[i], body=stability.assembly.bodies[i], matrix=motions[i] @ placed[i].matrix) for i in order]
    return moved, stability.reordered([*order, len(placed)])
