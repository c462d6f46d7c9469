"""From a job's loads to the verdict, and then to the margins that it asks for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from drystone.errors import InputError, listing
from drystone.jobs.actions import Actions, entry
from drystone.report.summary import metres
from drystone.search import OnProgress, Progress
from drystone.shapes.arches import Arch
from drystone.shapes.domes import Dome
from drystone.shapes.safety import safety_factor
from drystone.stability.assembly import Assembly
from drystone.stability.limits import stable
from drystone.stability.loading import Loading
from drystone.stability.loads.base import bearing
from drystone.stability.margins import DECIDE, Margin, Method, far_abutment, least_friction, load_margins, thrust_range
from drystone.stability.movement import after_movement
from drystone.stability.program import Formulation
from drystone.stability.statics import Statics
from drystone.stability.survey import survey
from drystone.stability.verdict import Stability, Verdict

AZIMUTHS = 36


@dataclass(frozen=True, eq=False)
class Assessment:
    stability: Stability
    dead: Loading
    margins: tuple[Margin, ...] = ()
    movement: Stability | None = None
    notes: tuple[str, ...] = ()


def assess(
    statics: Statics, actions: Actions, method: Method, formulation: Formulation, on_progress: OnProgress
) -> Assessment:
    """The dead load is tried first, since no factor on another load means anything where it fails."""
    wanted, margins, notes = actions.job.margins, list[Margin](), list[str]()
    shape = _generator(actions, statics.assembly) if wanted.safety_factor else None
    abutment = _abutment(statics, actions) if wanted.thrust or wanted.thrust_on else None
    on_progress(Progress("Deciding", 0.3))
    stability = under_dead = DECIDE[method](statics, actions.dead, formulation)
    if stable(under_dead):
        if actions.has_live:
            on_progress(Progress("Load factor", 0.4))
            margins += load_margins("load factor", statics, actions.dead, actions.live, actions.positions, method)
            stability = _under_live(statics, actions, margins, method, formulation)
        if wanted.tilt is not None:
            on_progress(Progress("Tilt", 0.6))
            azimuths = [360 * k / AZIMUTHS for k in range(AZIMUTHS)] if wanted.tilt == "all" else [float(wanted.tilt)]
            margins += load_margins("tilt", statics, actions.dead, actions.tilt, azimuths, method)
    elif actions.has_live or wanted.tilt is not None:
        fate = "is undecided" if stability.verdict is Verdict.UNDECIDED else "already fails"
        stability = replace(stability, reason=f"It {fate} under dead load, so it has no margin. {stability.reason}")
    on_progress(Progress("Margins", 0.8))
    if wanted.least_friction:
        margins += least_friction(statics, stability.loading, method)
    if not stable(stability):
        asked = {"thrust": abutment, "safety factor": shape, "movement": actions.job.movements}
        if missed := [name for name, given in asked.items() if given]:
            notes.append(f"Not worked out, since the verdict is not stable: {listing(missed)}.")
        return Assessment(stability, actions.dead, tuple(margins), None, tuple(notes))
    if abutment:
        margins += thrust_range(statics, stability.loading, *abutment)
    if shape:
        margins += _safety(shape, stability, actions, method)
    movement = after_movement(statics, stability.loading, actions.movement) if actions.job.movements else None
    return Assessment(stability, actions.dead, tuple(margins), movement)


def _under_live(
    statics: Statics, actions: Actions, margins: list[Margin], method: Method, formulation: Formulation
) -> Stability:
    """The verdict at the vehicle's worst position, or at any other where it is not stable."""
    worst = [margin.where for margin in reversed(margins) if margin.where is not None]
    verdicts = (
        (position, DECIDE[method](statics, actions.dead + actions.live(position), formulation))
        for position in dict.fromkeys([*worst, *actions.positions])
    )
    position, found = first = next(verdicts)
    if stable(found):
        position, found = next((own for own in verdicts if not stable(own[1])), first)
    where = f", the vehicle being {metres(position)} along its path" if actions.job.vehicle else ""
    lead = "It carries" if stable(found) else "It stands under dead load, but is not shown to carry"
    if found.verdict is Verdict.UNSTABLE:
        lead = "It stands under dead load, but falls under"
    return replace(found, reason=f"{lead} the live load{where}. {found.reason}")


def _abutment(statics: Statics, actions: Actions) -> tuple[np.ndarray, np.ndarray] | None:
    wanted, assembly, contacts = actions.job.margins, statics.assembly, statics.contacts
    if not assembly.fixed[contacts.a].any():
        return None
    chosen, direction = far_abutment(statics, None if wanted.thrust_azimuth is None else bearing(wanted.thrust_azimuth))
    if wanted.thrust_on:
        with entry(actions.job, "margins"):
            named = np.isin(contacts.a, assembly.find(wanted.thrust_on, "thrust_on"))
            if not (chosen := named & assembly.fixed[contacts.a]).any():
                raise InputError("it names no support that bears", "Name a support", item="thrust_on")
        outward = contacts.points[chosen].mean(axis=0) - assembly.centroids[assembly.free].mean(axis=0)
        if wanted.thrust_azimuth is None and outward @ direction < 0:
            direction = -direction
    return chosen, direction


def _generator(actions: Actions, assembly: Assembly) -> Arch | Dome:
    """The job's arch or dome, which must be the model itself."""
    job = actions.job
    with entry(job, "margins.safety_factor"):
        if not (shape := job.arch or job.dome):
            raise InputError("it needs a generated arch or dome", "Use the job.toml that `drystone make` wrote")
        made = {solid.name: solid.bounds for solid in shape.solids()}
        for name in (*assembly.names, *made):
            known = name in made and name in assembly.index
            if (
                not known
                or np.abs(made[name] - assembly.solids[assembly.index[name]].bounds).max() > assembly.tolerance.gap
            ):
                problem = f"the model differs at '{name}' from the job's {type(shape).__name__.lower()}"
                raise InputError(problem, "Make the model again, or do without the safety factor")
    return shape


def _safety(shape: Arch | Dome, stability: Stability, actions: Actions, method: Method) -> Iterator[Margin]:
    def statics_of(thinned: Assembly) -> Statics:
        return replace(actions.statics(thinned, survey(thinned).contacts), strength=None)

    return safety_factor(shape, stability.assembly, statics_of, stability.loading, method)
