"""Contact forces that balance a load: the least ones, and those with the least tension."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from drystone.arrays import Array
from drystone.errors import require_positive
from drystone.solvers.cone import Clarabel, ConeProgram, ConeSolution, ConeSolver, Sparse, Status
from drystone.stability.friction import Pyramid, cone_basis
from drystone.stability.statics import Statics

TENSION_COST = 1e4  # of a unit of tension, over that of a typical force


@dataclass(frozen=True)
class Formulation:
    """How forces are sought."""

    pyramid: Pyramid | None = None  # None is the exact cone
    tangential_weight: float = 1.0  # 1000 discourages shear
    solver: ConeSolver = field(default_factory=Clarabel)
    shortcuts: bool = True  # try the closed form before the solver

    def __post_init__(self) -> None:
        require_positive("tangential weight", self.tangential_weight)

    def hessian(self, statics: Statics) -> Array:
        return np.tile([1.0, self.tangential_weight, self.tangential_weight], len(statics.contacts))


def closed_form(statics: Statics, load: Array, formulation: Formulation) -> Array | None:
    """The least forces when friction and tension are ignored, if they happen to need neither ignored."""
    from scipy.sparse.linalg import splu

    spread = sparse.diags_array(1 / formulation.hessian(statics)) @ statics.matrix.T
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


def least_forces(statics: Statics, load: Array, formulation: Formulation) -> tuple[Array, ConeSolution]:
    """Minimise `f' H f / 2` over the admissible forces that balance the load."""
    program, basis = force_program(statics, load, formulation, formulation.hessian(statics) / _typical(statics))
    solution = formulation.solver(program)
    return basis @ solution.x, solution


def missing_tension(statics: Statics, load: Array, formulation: Formulation) -> Array | None:
    """The penalty form: the pull, in newtons, that each contact would need. None where no pull would do."""
    count = len(statics.contacts)
    if not count:
        return None
    hessian = formulation.hessian(statics) / _typical(statics)
    pulls = -statics.matrix[:, ::3]
    program, _ = force_program(statics, load, formulation, hessian, pulls, np.full(count, TENSION_COST))
    solution = formulation.solver(program)
    if solution.status is not Status.SOLVED:
        return None
    pull = solution.x[3 * count :]
    return statics.unit_force * np.where(pull > 1e-4 * pull.max(), pull, 0.0)


def force_program(
    statics: Statics,
    load: Array,
    formulation: Formulation,
    hessian: Array,
    columns: Sparse | None = None,
    costs: Array | None = None,
) -> tuple[ConeProgram, Sparse]:
    """Equilibrium and friction as a cone program, and the basis that turns its first variables into forces.

    Further `columns` of the equilibrium matrix get variables that are not negative, at linear `costs`.
    Each body's rows are divided by its weight, so that a small stone is balanced as closely as a large one.
    """
    count, more = 3 * len(statics.contacts), 0 if costs is None else len(costs)
    basis = sparse.eye_array(count) if formulation.pyramid else cone_basis(statics.friction)
    matrix = statics.matrix @ basis if columns is None else sparse.hstack([statics.matrix @ basis, columns])
    own = sparse.eye_array(more, count + more, k=count)
    sides = [(formulation.pyramid.rows(statics.friction), 0.0)] if formulation.pyramid else []
    program = ConeProgram.of(
        np.r_[hessian * basis.diagonal() ** 2, np.zeros(more)],
        np.r_[np.zeros(count), [] if costs is None else costs],
        zero=[(sparse.diags_array(1 / statics.weights) @ matrix, load / statics.weights)],
        nonnegative=[(own, 0.0), *sides],
        cones=[] if formulation.pyramid else [(sparse.eye_array(count), 0.0)],
    )
    return program, basis


def _typical(statics: Statics) -> float:
    """About the force that a contact carries: the weight of one column of a heap."""
    return float(np.sqrt(statics.weights.sum() / 6))
