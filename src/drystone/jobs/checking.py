"""Does it stand?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, TypeVar

import numpy as np

from drystone import solvers
from drystone.errors import InputError, count, require_choice
from drystone.files.job import Job, Margins
from drystone.files.job_file import read_job
from drystone.files.model import Location, Model
from drystone.geometry.solid import Solid
from drystone.jobs.actions import Actions, entry, weighed
from drystone.jobs.assessment import assess
from drystone.jobs.check_result import CheckResult
from drystone.jobs.interfaces import stored_contacts
from drystone.jobs.supports import grounded, held
from drystone.report.summary import metres
from drystone.search import OnProgress, Progress, ignore
from drystone.solvers.cone import Clarabel
from drystone.stability.assembly import Assembly, Body
from drystone.stability.forces import missing_tension
from drystone.stability.friction import Pyramid
from drystone.stability.margins import DECIDE, Method
from drystone.stability.program import Formulation
from drystone.stability.statics import Statics
from drystone.stability.survey import Survey, survey
from drystone.stability.verdict import Verdict

DEEP = 0.03  # of a typical diagonal: an overlap beyond this and the gap is a slip in the model, not a rough joint
WARM_CONTACTS = 2000  # up to which a sweep is quicker by the active set, its cold start included

_Settings = TypeVar("_Settings", Job, Margins)


def check(
    model: Iterable[Solid | Body],
    *,
    job: Job | Location | None = None,
    method: Method = "coupled",
    friction: float | None = None,
    density: float | None = None,
    strength: float | None = None,
    supports: Sequence[str] = (),
    gap: float | None = None,
    interfaces: bool = False,
    tilt: float | Literal["all"] | None = None,
    least_friction: bool = False,
    thrust: bool = False,
    safety_factor: bool = False,
    acceleration: Sequence[float] = (0.0, 0.0, 0.0),
    pyramid: Pyramid | None = None,
    solver: Literal["auto", "clarabel", "active-set"] = "auto",
    tangential_weight: float = 1.0,
    tension: bool = False,
    max_iterations: int | None = None,
    on_progress: OnProgress = ignore,
) -> CheckResult:
    """Find a model's contacts from its geometry, decide whether it stands, and by what margin.

    `job`, or its file, gives materials and loads; an argument given here overrides it. Friction is otherwise
    0.84. A `Solid` gets `density`, otherwise 2400; a `Body` keeps its own. Bodies named `support*` or matched by
    a glob in `supports` are fixed; with none, the model rests on the ground. `acceleration` is added to gravity.
    With `tension`, a model that does not stand also gets the pull that each contact would need.
    What a `Model` says of supports holds too; and with no job, what it says of densities, friction and the gap.
    With `interfaces`, the contacts are those that its file stores.
    The active-set solver needs a pyramid, and takes the inner one of 8 sides unless another is given.
    """
    require_choice("method", method, list(DECIDE))
    if max_iterations is not None and not (isinstance(max_iterations, Integral) and 0 < max_iterations < 2**32):
        raise InputError(f"{max_iterations} is not possible", "Give a whole number above zero", item="max iterations")
    if np.shape(acceleration) != (3,) or not np.isfinite(acceleration).all():
        raise InputError(f"{acceleration} is not a vector", "Give three finite numbers in m/s2", item="acceleration")
    require_choice("solver", solver, ["auto", "clarabel", "active-set"])
    pyramid = pyramid or (Pyramid() if solver == "active-set" else None)
    shortcuts = solver != "clarabel" and not max_iterations
    formulation = Formulation(pyramid, tangential_weight, Clarabel(max_iterations or 200), shortcuts)
    read = model if isinstance(model, Model) else Model(())
    densities = read.densities if job is None and density is None else {}
    job = _with(Job(), **read.terms._asdict()) if job is None else job if isinstance(job, Job) else read_job(job)
    margins = _with(job.margins, tilt=tilt, least_friction=least_friction, thrust=thrust, safety_factor=safety_factor)
    job = _with(job, friction=friction, density=density, strength=strength, gap=gap, margins=margins)

    bodies = _bodies(
        _marked(model, read, densities, job.density), job, [supports] if isinstance(supports, str) else supports
    )
    assembly = Assembly(grounded(bodies), job.gap)
    on_progress(Progress("Finding contacts", 0.1))
    found = survey(assembly)
    _refuse_deep_overlap(assembly, found)
    if interfaces:
        contacts, note = stored_contacts(assembly, read.interfaces)
        found, read = Survey(contacts, [], []), read.noted(note)
    actions = Actions(job, assembly, np.array(acceleration, np.float64))
    statics = actions.statics(assembly, found.contacts)
    sweep = pyramid and len(actions.positions) > 1 and len(found.contacts) <= WARM_CONTACTS and not max_iterations
    if solver == "active-set" or (solver == "auto" and sweep):
        formulation = replace(formulation, solver=solvers.ActiveSet(max_iterations))
    assessed = assess(statics, actions, method, formulation, on_progress)
    stability = assessed.stability
    if tension and stability.forces is None:
        stability = replace(stability, tension=missing_tension(statics, statics.load(stability.loading), formulation))
    if found.overlaps and stability.verdict in (Verdict.UNSTABLE, Verdict.NEEDS_PRESTRESS):
        reason = "It does not stand on the contacts found, but overlaps hide others. Mend them, or widen --gap."
        stability = replace(stability, verdict=Verdict.UNDECIDED, reason=reason, mechanism=None, culprit=None)
    notes = [*read.notes, *_notes(statics, found, len(bodies)), *assessed.notes]
    if tangential_weight != 1 and method == "coupled":
        notes.append("The tangential weight applies to the equilibrium method only.")
    evidence = stability, job.friction, assessed.dead, assessed.margins, assessed.movement
    return CheckResult(tuple(bodies), *evidence, tuple(found.overlaps), tuple(found.loose), tuple(notes))


def _with(settings: _Settings, **given: Any) -> _Settings:
    return replace(settings, **{key: own for key, own in given.items() if own is not None and own is not False})


def _marked(model: Iterable[Solid | Body], read: Model, densities: Mapping[str, float], density: float) -> list[Body]:
    bodies = [
        own if isinstance(own, Body) else Body(own, densities.get(own.name, density), own.name in read.supports)
        for own in model
    ]
    return bodies + [Body(holder, fixed=True) for holder in read.holders]


def _bodies(bodies: list[Body], job: Job, supports: Sequence[str]) -> list[Body]:
    if not bodies:
        raise InputError("the model has no bodies", "Give at least one solid")
    bodies = held(bodies, supports)
    for k, pattern in enumerate(job.supports):
        with entry(job, "supports", k):
            bodies = held(bodies, [pattern], item="")
    return weighed(bodies, job)


def _refuse_deep_overlap(assembly: Assembly, found: Survey) -> None:
    for first, second, depth, volume in found.overlaps:
        pair = [assembly.solids[assembly.index[name]] for name in (first, second)]
        if depth > DEEP * min(assembly.tolerance.size, *(solid.diagonal for solid in pair)):
            problem = f"it overlaps '{first}' by {metres(depth)} ({volume:.3g} m3)"
            raise pair[1].error(problem, "Move or trim one of them, or delete it if it is a copy")


def _notes(statics: Statics, found: Survey, given: int) -> Iterable[str]:
    assembly = statics.assembly
    if statics.strength and (points := int((found.contacts.areas == 0).sum())):
        yield f"{count(points, 'contact has', 'contacts have')} no area, and crushing is not checked there."
    if len(assembly.bodies) > given:
        level = assembly.solids[-1].bounds[1, 2]
        yield f"No body is a support, so the model rests on a ground plane at z = {level:.6g} m."
    if found.overlaps:
        first, second, depth, _ = found.overlaps[0]
        yield (
            f"{count(len(found.overlaps), 'overlap is', 'overlaps are')} deeper than the gap, with no bearing there; "
            f"the deepest is {first} in {second}, by {metres(depth)}. A wider --gap makes them joints."
        )
    for name, nearest, distance in found.loose[:10]:
        if distance > assembly.tolerance.gap:
            yield f"{name} touches nothing: its gap to {nearest} is {metres(distance)}."
        else:
            yield f"{name} has no bearing: it only grazes or cuts {nearest}."
    if len(found.loose) > 10:
        yield f"{len(found.loose) - 10} more bodies bear on nothing."
