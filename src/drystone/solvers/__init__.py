"""Numerical solvers, which know nothing of stone. Those that need numba are imported on first use."""

from typing import TYPE_CHECKING

from drystone.lazy import offer

if TYPE_CHECKING:
    from drystone.solvers.active_set import ActiveSet as ActiveSet
    from drystone.solvers.cone import Clarabel as Clarabel
    from drystone.solvers.cone import ConeProgram as ConeProgram
    from drystone.solvers.cone import ConeSolution as ConeSolution
    from drystone.solvers.cone import ConeSolver as ConeSolver
    from drystone.solvers.cone import Status as Status
    from drystone.solvers.contact import ContactSolution as ContactSolution
    from drystone.solvers.contact import solve_contact as solve_contact
    from drystone.solvers.qp import QPSolution as QPSolution
    from drystone.solvers.qp import solve_qp as solve_qp

_MODULES = {
    "active_set": "ActiveSet",
    "cone": "Clarabel ConeProgram ConeSolution ConeSolver Status",
    "contact": "ContactSolution solve_contact",
    "qp": "QPSolution solve_qp",
}
offer(__name__, _MODULES)
