"""Numerical solvers, which know nothing of stone."""

from drystone.solvers.active_set import ActiveSet
from drystone.solvers.cone import Clarabel, ConeProgram, ConeSolution, ConeSolver, Status
from drystone.solvers.contact import ContactSolution, solve_contact
from drystone.solvers.qp import QPSolution, solve_qp

__all__ = [
    "ActiveSet",
    "Clarabel",
    "ConeProgram",
    "ConeSolution",
    "ConeSolver",
    "ContactSolution",
    "QPSolution",
    "Status",
    "solve_contact",
    "solve_qp",
]
