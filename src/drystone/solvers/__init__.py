"""Numerical solvers, which know nothing of stone."""

from drystone.solvers.cone import Clarabel, ConeProgram, ConeSolution, ConeSolver, Status

__all__ = ["Clarabel", "ConeProgram", "ConeSolution", "ConeSolver", "Status"]
