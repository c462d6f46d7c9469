"""Does it stand?"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Literal

import numpy as np

from drystone.errors import InputError, require_choice, require_positive
from drystone.files.model import Model
from drystone.geometry.solid import Solid
from drystone.jobs.check_result import CheckResult
from drystone.jobs.supports import grounded, supported
from drystone.report.summary import count, metres
from drystone.solvers.cone import Clarabel
from drystone.stability.assembly import DENSITY, FRICTION, Assembly, Body
from drystone.stability.equilibrium import by_equilibrium
from drystone.stability.forces import Formulation, missing_tension
from drystone.stability.friction import Pyramid
from drystone.stability.loading import DOWN, Loading
from drystone.stability.statics import Statics
from drystone.stability.survey import Survey, survey
from drystone.stability.verdict import Verdict

DEEP = 0.03  # of a typical diagonal: an overlap beyond this and the gap is a slip in the model, not a rough joint


def check(
    model: Iterable[Solid | Body],
    *,
    method: Literal["equilibrium"] = "equilibrium",
    friction: float = FRICTION,
    density: float = DENSITY,
    supports: Sequence[str] = (),
    gap: float | None = None,
    acceleration: Sequence[float] = (0.0, 0.0, 0.0),
    pyramid: Pyramid | None = None,
    tangential_weight: float = 1.0,
    tension: bool = False,
    max_iterations: int | None = None,
) -> CheckResult:
    """Find a model's contacts from its geometry, and decide whether it stands.

    A `Solid` gets `density`; a `Body` keeps its own. Bodies named `support*` or matched by a glob in
    `supports` are fixed; with none, the model rests on the ground. `acceleration` is added to gravity.
    With `tension`, a model that does not stand also gets the pull that each contact would need.
    """
    require_choice("method", method, ["equilibrium"])
    require_positive("friction", friction, or_zero=True)
    if max_iterations is not None and not (isinstance(max_iterations, Integral) and 0 < max_iterations < 2**32):
        raise InputError(f"{max_iterations} is not possible", "Give a whole number above zero", item="max iterations")
    if np.shape(acceleration) != (3,) or not np.isfinite(acceleration).all():
        raise InputError(f"{acceleration} is not a vector", "Give three finite numbers in m/s2", item="acceleration")
    formulation = Formulation(pyramid, tangential_weight, Clarabel(max_iterations or 200), shortcuts=not max_iterations)
    bodies = supported(model, density, [supports] if isinstance(supports, str) else supports)
    assembly = Assembly(grounded(bodies), gap)
    found = survey(assembly)
    _refuse_deep_overlap(assembly, found)
    statics, loading = Statics.of(assembly, found.contacts, friction), Loading(DOWN + np.array(acceleration))
    stability = by_equilibrium(statics, loading, formulation)
    if tension and stability.verdict is not Verdict.STABLE:
        stability = replace(stability, tension=missing_tension(statics, statics.load(loading), formulation))
    if found.overlaps and stability.verdict is Verdict.UNSTABLE:
        reason = "It does not stand on the contacts found, but overlaps hide others. Mend them, or widen --gap."
        stability = replace(stability, verdict=Verdict.UNDECIDED, reason=reason, mechanism=None)
    notes = [*(model.notes if isinstance(model, Model) else ()), *_notes(assembly, found, len(bodies))]
    return CheckResult(tuple(bodies), stability, friction, tuple(found.overlaps), tuple(found.loose), tuple(notes))


def _refuse_deep_overlap(assembly: Assembly, found: Survey) -> None:
    for first, second, depth, volume in found.overlaps:
        pair = [assembly.solids[assembly.index[name]] for name in (first, second)]
        if depth > DEEP * min(assembly.tolerance.size, *(solid.diagonal for solid in pair)):
            problem = f"it overlaps '{first}' by {metres(depth)} ({volume:.3g} m3)"
            raise pair[1].error(problem, "Move or trim one of them, or delete it if it is a copy")


def _notes(assembly: Assembly, found: Survey, given: int) -> Iterable[str]:
    if len(assembly.bodies) > given:
        level = assembly.solids[-1].bounds[1, 2]
        yield f"No body is a support, so the model rests on a ground plane at z = {level:.6g} m."
    if found.overlaps:
        first, second, depth, _ = found.overlaps[0]
        yield (
            f"{count(len(found.overlaps), 'overlap is', 'overlaps are')} deeper than the gap, and carry nothing there; "
            f"the deepest is {first} in {second}, by {metres(depth)}. A wider --gap makes them joints."
        )
    for name, nearest, distance in found.loose[:10]:
        if distance > assembly.tolerance.gap:
            yield f"{name} touches nothing: its gap to {nearest} is {metres(distance)}."
        else:
            yield f"{name} has no bearing: it only grazes or cuts {nearest}."
    if len(found.loose) > 10:
        yield f"{len(found.loose) - 10} more bodies bear on nothing."
