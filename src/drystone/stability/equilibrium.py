"""The equilibrium method: an assembly stands if some admissible forces balance every body."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from drystone.arrays import Array
from drystone.errors import listing
from drystone.solvers.cone import Clarabel, ConeSolution, Status
from drystone.stability.evidence import carries, collapses, speeds
from drystone.stability.forces import Formulation, closed_form, least_forces
from drystone.stability.friction import into_cones
from drystone.stability.loading import Loading
from drystone.stability.mechanism import least_mechanism
from drystone.stability.statics import Statics
from drystone.stability.verdict import Stability, Verdict


def by_equilibrium(statics: Statics, loading: Loading, formulation: Formulation) -> Stability:
    """Either verdict is given only once its evidence has passed a recheck against the exact cone."""
    assembly, contacts, friction, pyramid = statics.assembly, statics.contacts, statics.friction, formulation.pyramid
    load = statics.load(loading)
    result = Stability(Verdict.UNDECIDED, "", assembly, contacts, friction, loading, cone=str(pyramid or "exact"))
    solution = None
    for f, solution in _candidates(statics, load, formulation):  # noqa: B007
        forces = statics.forces(into_cones(f, friction))
        if carries(assembly, contacts, forces, friction, loading):
            reason = "Forces within the exact friction cone balance every body."
            return replace(result, verdict=Verdict.STABLE, reason=reason, forces=forces)
    assert solution is not None
    if solution.status is Status.ITERATION_LIMIT:
        return replace(result, reason=f"The solver stopped at its limit of {solution.iterations} iterations.")
    for q in (least_mechanism(statics, load, formulation.solver), -solution.duals[: len(load)] / statics.weights):
        if q is not None and np.isfinite(q).all() and q.any():
            velocities = statics.velocities(q)
            velocities /= speeds(assembly, velocities).max()
            if collapses(assembly, contacts, velocities, friction, loading):
                result = replace(result, verdict=Verdict.UNSTABLE, mechanism=velocities)
                return replace(result, reason=f"No admissible forces exist. Moving: {listing(result.moving)}.")
    if pyramid and pyramid.outer and solution.status is Status.SOLVED:
        return replace(result, reason=f"It passes the {pyramid}, which proves nothing. Use the exact cone.")
    if pyramid and solution.status is Status.INFEASIBLE:
        return replace(result, reason=f"It fails the {pyramid}, but may stand. Use more sides, or the exact cone.")
    return replace(result, reason="Neither forces nor a mechanism passed the recheck: it may be at its very limit.")


def _candidates(statics: Statics, load: Array, formulation: Formulation) -> Iterator[tuple[Array, ConeSolution | None]]:
    """Forces to try, the cheapest to find first. The last always comes with the solver's outcome."""
    if formulation.shortcuts and len(statics.contacts) and (f := closed_form(statics, load, formulation)) is not None:
        yield f, None
    solvers = [formulation.solver]
    if isinstance(solver := formulation.solver, Clarabel):
        solvers = [replace(solver, refine=False), replace(solver, tolerance=1e-3 * solver.tolerance)]
    for attempt in solvers:
        f, solution = least_forces(statics, load, replace(formulation, solver=attempt))
        yield (f if solution.status is Status.SOLVED else np.zeros_like(f)), solution
        if solution.status is Status.INFEASIBLE:
            return
