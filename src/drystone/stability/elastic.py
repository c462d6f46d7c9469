"""Joints as stiff springs that open and slip without dilating, and Newton's method on their equilibrium.

The springs' stiffness cancels out: what is left is forces that come from a motion of the bodies, and so from
the loads alone. The law's corners are rounded by `tau`, a length that is brought down to zero in stages.
"""

from copy import copy
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from drystone.arrays import Array, Bools
from drystone.stability.evidence import BALANCE
from drystone.stability.statics import Statics

SHEAR_STIFFNESS = 0.5  # over the normal stiffness
MOST_STEPS = 150
STAGE_STEPS = 12
FARTHEST = 1e5  # that a body may slide on what presses it, over the most that it is pressed


class Response(NamedTuple):
    f: Array  # (3 k,)
    pulls: Array  # (restraints,)
    tangent: Array  # (k, 3, 3) minus the derivative of each force by its contact's motion
    pull_tangent: Array  # (restraints,)


class ElasticJoints:
    def __init__(self, statics: Statics) -> None:
        areas = statics.contacts.areas
        self.statics, self._rows = statics, statics.matrix.tocsr()
        self._motions, self._stretches = statics.matrix.T.tocsr(), statics.restraint_matrix.T.tocsr()
        self.stiffness = np.where(areas > 0, areas / (areas[areas > 0].mean() if areas.any() else 1.0), 1.0)
        self._ties, self._friction, self._weights = statics.restraint_matrix, statics.friction, statics.weights
        self._sides, self._imposed = np.array([statics.contacts.a, statics.contacts.b]), np.zeros(3 * len(areas))
        self.steps = 0

    def among(self, rows: Bools, q: Array) -> "ElasticJoints":
        """For `solve` on some of the bodies' rows, while the others stay where `q` has them. No restraints."""
        part, own = copy(self), self._rows[rows]
        touched = np.unique(own.indices // 3)
        columns = (3 * touched[:, None] + np.arange(3)).ravel()
        part._rows, part._imposed = own[:, columns], self._motions[columns] @ np.where(rows, 0, q)
        part._motions, part._ties, part._stretches = part._rows.T.tocsr(), self._ties[rows], self._stretches[:, rows]
        part.stiffness, part._friction = self.stiffness[touched], self._friction[touched]
        part._sides, part._weights = self._sides[:, touched], self._weights[rows]
        return part

    @property
    def compliances(self) -> Array:  # (3 k + restraints,)
        own = np.outer(1 / self.stiffness, [1, 1 / SHEAR_STIFFNESS, 1 / SHEAR_STIFFNESS])
        return np.concatenate([own.ravel(), np.ones(len(self.statics.restraints))])

    def respond(self, q: Array, tau: float = 0.0) -> Response:
        """The forces that a motion of the bodies calls up."""
        u, k, friction = self._moved(q), self.stiffness, self._friction
        rounding = 4 * (tau * k) ** 2 + 1e-100
        normal, slope = _ramp(-k * u[:, 0], rounding)
        trial, limit = -SHEAR_STIFFNESS * k[:, None] * u[:, 1:], friction * normal
        size = np.hypot(trial[:, 0], trial[:, 1])
        far, near = np.sqrt((size + limit) ** 2 + rounding), np.sqrt((size - limit) ** 2 + rounding)
        share = 2 * limit / (far + near)  # of the trial shear that friction holds: min(1, limit / size), rounded
        by_size = -share * ((size + limit) / far + (size - limit) / near) / (far + near)
        by_limit = (2 - share * ((size + limit) / far - (size - limit) / near)) / (far + near)
        tangent = np.zeros((len(k), 3, 3))
        tangent[:, 0, 0] = k * slope
        tangent[:, 1:, 0] = trial * (by_limit * friction * k * slope)[:, None]
        turning = (by_size / np.maximum(size, 1e-100))[:, None, None] * trial[:, :, None] * trial[:, None]
        tangent[:, 1:, 1:] = SHEAR_STIFFNESS * k[:, None, None] * (share[:, None, None] * np.eye(2) + turning)
        stretch = -(self._stretches @ q)
        (taut, tightening), (spent, yielding) = (
            _ramp(stretch - slack, 4 * tau**2 + 1e-100) for slack in (0.0, self.statics.capacities)
        )
        return Response(
            np.column_stack([normal, share[:, None] * trial]).ravel(), taut - spent, tangent, tightening - yielding
        )

    def runs_away(self, q: Array) -> bool:
        """Faces that are parallel but for rounding would wedge a body, were it let slide without limit."""
        u, (slid, pressed) = self._moved(q), np.zeros((2, len(self.statics.assembly.bodies)))
        for side in self._sides:
            np.maximum.at(slid, side, np.hypot(u[:, 1], u[:, 2]) * (u[:, 0] < 0))
            np.maximum.at(pressed, side, -u[:, 0])
        return bool((slid > FARTHEST * pressed).any())

    def solve(self, load: Array, start: Array | None = None, tau: float = 0.1) -> Array | None:
        """A motion whose forces balance the load, or None. With no start, that of glued joints is taken."""
        self.steps = 0
        if start is None:
            glued = self.stiffness[:, None, None] * np.diag([1, SHEAR_STIFFNESS, SHEAR_STIFFNESS])
            start = self._newton_step(glued, np.ones(len(self.statics.restraints)), load)
            if start is None:
                return None
            tau = float(np.sqrt(3 * np.mean((self._motions @ start) ** 2)))
        if self._balanced(start, load):
            return start
        for _ in range(3):
            if (q := self._stage(load, start, tau)) is not None:
                q = self._sharpen(load, q, tau)
                return None if q is None or self.runs_away(q) else q
            tau *= 5
        return None

    def _sharpen(self, load: Array, q: Array, tau: float) -> Array | None:
        """Lower tau: faster after an easy stage, slower after a failed one. Each starts on the line of the last two."""
        ratio, trend = 0.3, np.zeros_like(q)
        while not self._balanced(q, load):
            if self.steps > MOST_STEPS or ratio > 0.9 or tau < 1e-14:
                return None
            before, fall = self.steps, (1 - ratio) * tau
            if (found := self._stage(load, q + fall * trend, tau - fall)) is None:
                ratio = np.sqrt(ratio)
                continue
            q, trend, tau = found, (found - q) / fall, tau - fall
            ratio = max(0.01, ratio**1.5) if self.steps - before <= 3 else ratio
        return q

    def _stage(self, load: Array, q: Array, tau: float) -> Array | None:
        response = self.respond(q, tau)
        left = self._left(response, load)
        goal = np.clip(0.3 * tau, 0.1 * BALANCE, 0.03)
        for _ in range(STAGE_STEPS):
            if np.abs(left).max() <= goal:
                return q
            step = self._newton_step(response.tangent, response.pull_tangent, left * self._weights)
            if step is None:
                return None
            for share in 0.5 ** np.arange(12):
                response = self.respond(q + share * step, tau)
                if (now := self._left(response, load)) @ now < (1 - 1e-4 * share) * (left @ left):
                    break
            else:
                return None
            q, left = q + share * step, now
        return q if np.abs(left).max() <= goal else None

    def _newton_step(self, tangent: Array, pull_tangent: Array, left: Array) -> Array | None:
        self.steps += 1
        index = np.arange(len(tangent) + 1)
        matrix = self._rows @ (sparse.bsr_array((tangent, index[:-1], index)).tocsr() @ self._motions)
        if len(pull_tangent):
            matrix += self._stretches.T @ sparse.diags_array(pull_tangent) @ self._stretches
        try:  # the transpose is at hand in the form that SuperLU wants
            factor = splu(matrix.T.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options={"SymmetricMode": True})
        except RuntimeError:
            return None
        step: Array = factor.solve(left, "T")
        return step if np.abs(step).max() < 1e50 else None

    def _left(self, response: Response, load: Array) -> Array:
        """What is out of balance, over each body's weight."""
        left: Array = (self._rows @ response.f + self._ties @ response.pulls + load) / self._weights
        return left

    def _moved(self, q: Array) -> Array:  # (k, 3)
        moved: Array = (self._motions @ q + self._imposed).reshape(-1, 3)
        return moved

    def _balanced(self, q: Array, load: Array) -> bool:
        return bool(np.abs(self._left(self.respond(q), load)).max() <= 0.5 * BALANCE)


def _ramp(x: Array, rounding: Array | float) -> tuple[Array, Array]:
    """max(x, 0) with its corner rounded, and its slope."""
    root = np.sqrt(x * x + rounding)
    ramp = np.where(x > 0, (x + root) / 2, rounding / (2 * (root + np.abs(x))))  # cancellation-free for x < 0
    return ramp, ramp / root
