"""How an assembly follows a small movement of its supports."""

from dataclasses import replace

import numpy as np

from drystone.arrays import Array, dot
from drystone.solvers.cone import Status
from drystone.stability.equilibrium import attempts, standing
from drystone.stability.evidence import relative_velocities, speeds
from drystone.stability.forces import hessian_of
from drystone.stability.loading import Loading
from drystone.stability.program import Formulation, solve_balance
from drystone.stability.statics import Statics
from drystone.stability.verdict import Stability, Verdict

TIE_BREAK = 1e-7  # the weight of the least-force rule, which decides what the movement leaves open


def after_movement(statics: Statics, loading: Loading, imposed: Array) -> Stability:
    """The forces, and as `mechanism` each body's displacement in metres and radians.

    The forces do the least work against the movement, and the duals are the displacement of least energy.
    """
    assembly = statics.assembly
    size = speeds(assembly, imposed).max() or 1.0
    opening = dot(relative_velocities(assembly, statics.contacts, imposed / size)[:, None], statics.axes)
    linear = np.r_[opening.ravel(), statics.restraints.slackening(assembly, imposed / size)]
    hessian = TIE_BREAK * hessian_of(statics, Formulation())
    load = statics.load(loading)
    if solve_balance(statics, load, Formulation(), linear=linear).status is Status.UNBOUNDED:
        reason = "The stones cannot follow this movement: it jams them, and the forces have no bound."
        return Stability(Verdict.UNDECIDED, reason, statics, loading)
    for attempt in reversed(attempts(Formulation())):
        found = solve_balance(statics, load, attempt, hessian=hessian, linear=linear)
        if found.status is Status.SOLVED and (state := standing(statics, loading, found.f, found.pulls)):
            reason = "It follows the movement, which is taken to be too small to change its shape."
            return replace(state, reason=reason, mechanism=size * statics.velocities(found.q) + imposed)
    return Stability(Verdict.UNDECIDED, "No forces after the movement passed the recheck.", statics, loading)
