"""Contact forces that balance a load: the least ones, and those with the least tension."""

import numpy as np
from scipy import sparse

from drystone.arrays import Array
from drystone.solvers.cone import Status
from drystone.stability.program import Balance, Formulation, solve_balance
from drystone.stability.statics import Statics

TENSION_COST = 1e4  # of a unit of tension, over that of a typical force
RESTRAINT_COST = 10.0  # of a restraint's force, over that of a contact's: stone is to do what it can


def closed_form(statics: Statics, load: Array, formulation: Formulation) -> Array | None:
    """The least forces when friction and tension are ignored, if they happen to need neither ignored."""
    from scipy.sparse.linalg import splu

    spread = sparse.diags_array(1 / _weights(statics, formulation)) @ statics.matrix.T
    try:
        factor = splu((statics.matrix @ spread).tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0.0)
    except RuntimeError:  # some body is free to move even with glued contacts
        return None
    f: Array = spread @ factor.solve(-load)
    if formulation.pyramid:
        admissible = (formulation.pyramid.rows(statics.friction) @ f >= 0).all()
    else:
        admissible = ((f[::3] >= 0) & (np.hypot(f[1::3], f[2::3]) <= statics.friction * f[::3])).all()
    return f if admissible else None


def least_forces(statics: Statics, load: Array, formulation: Formulation) -> Balance:
    """Minimise `f' H f / 2` over the admissible forces that balance the load."""
    return solve_balance(statics, load, formulation, hessian=hessian_of(statics, formulation))


def missing_tension(statics: Statics, load: Array, formulation: Formulation) -> Array | None:
    """The penalty form: the pull, in newtons, that each contact would need. None where no pull would do."""
    if not len(statics.contacts):
        return None
    pulls = -statics.matrix[:, ::3], np.full(len(statics.contacts), TENSION_COST)
    found = solve_balance(statics, load, formulation, hessian=hessian_of(statics, formulation), further=pulls)
    if found.status is not Status.SOLVED:
        return None
    return statics.unit_force * np.where(found.further > 1e-4 * found.further.max(), found.further, 0.0)


def hessian_of(statics: Statics, formulation: Formulation) -> Array:
    """The cost of each force and restraint, over about the weight of one column of a heap."""
    costs = np.r_[_weights(statics, formulation), np.full(len(statics.restraints), RESTRAINT_COST)]
    return np.array(costs / np.sqrt(statics.weights.sum() / 6))


def _weights(statics: Statics, formulation: Formulation) -> Array:
    return np.tile([1.0, formulation.tangential_weight, formulation.tangential_weight], len(statics.contacts))
