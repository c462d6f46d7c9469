"""Joints as stiff springs that open and slip without dilating, and Newton's method on their equilibrium.

The springs' stiffness cancels out: what is left is forces that come from a motion of the bodies, and so from
the loads alone. The law's corners are rounded by `tau`, a length that is brought down to zero in stages.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from drystone.arrays import Array, Bools
from drystone.solvers.links import Stepper
from drystone.stability.evidence import BALANCE
from drystone.stability.statics import Statics

SHEAR_STIFFNESS = 0.5  # over the normal stiffness
MOST_STEPS = 150
STAGE_STEPS = 12
FARTHEST = 1e5  # that a body may slide on what presses it, over the most that it is pressed


class Response(NamedTuple):
    f: Array  # (3 k,)
    pulls: Array  # (restraints,)
    tangent: Array  # (k + restraints, 3, 3) minus the derivative of each force by its own motion


class ElasticJoints:
    def __init__(self, statics: Statics) -> None:
        areas = statics.contacts.areas
        self.statics = statics
        self._links = statics.links.joined(statics.restraint_links)
        self.stiffness = np.where(areas > 0, areas / (areas[areas > 0].mean() if areas.any() else 1.0), 1.0)
        self._friction, self._weights = statics.friction, statics.weights
        self._sides = np.array([statics.contacts.a, statics.contacts.b])
        self._imposed, self.steps = np.zeros((len(self._links.blocks), 3)), 0

    def among(self, rows: Bools, q: Array) -> "ElasticJoints":
        """For `solve` on some of the bodies' rows, while the others stay where `q` has them. No restraints."""
        part = copy(self)
        part._links, touched = self._links.among(rows[::6])
        part._imposed = self._links.transposed(np.where(rows, 0, q))[touched]
        part.stiffness = self.stiffness[touched]
        part._friction = self._friction[touched]
        part._sides, part._weights = self._sides[:, touched], self._weights[rows]
        return part

    @property
    def compliances(self) -> Array:  # (3 k + restraints,)
        own = np.outer(1 / self.stiffness, [1, 1 / SHEAR_STIFFNESS, 1 / SHEAR_STIFFNESS])
        return np.concatenate([own.ravel(), np.ones(len(self.statics.restraints))])

    def respond(self, q: Array, tau: float = 0.0) -> Response:
        """The forces that a motion of the bodies calls up."""
        (u, stretch), k, friction = self._moved(q), self.stiffness, self._friction
        rounding = 4 * (tau * k) ** 2 + 1e-100
        normal, slope = _ramp(-k * u[:, 0], rounding)
        trial, limit = -SHEAR_STIFFNESS * k[:, None] * u[:, 1:], friction * normal
        size = np.hypot(trial[:, 0], trial[:, 1])
        far = np.sqrt((size + limit) ** 2 + rounding)
        near = np.sqrt((size - limit) ** 2 + rounding)
        share = 2 * limit / (far + near)  # of the trial shear that friction holds: min(1, limit / size), rounded
        by_size = -share * ((size + limit) / far + (size - limit) / near) / (far + near)
        by_limit = (2 - share * ((size + limit) / far - (size - limit) / near)) / (far + near)
        tangents = np.zeros((len(k) + len(stretch), 3, 3))
        tangent = tangents[: len(k)]
        tangent[:, 0, 0] = k * slope
        tangent[:, 1:, 0] = trial * (by_limit * friction * k * slope)[:, None]
        turning = (by_size / np.maximum(size, 1e-100))[:, None, None] * trial[:, :, None] * trial[:, None]
        tangent[:, 1:, 1:] = SHEAR_STIFFNESS * k[:, None, None] * (share[:, None, None] * np.eye(2) + turning)
        (taut, tightening), (spent, yielding) = (
            _ramp(stretch - slack, 4 * tau**2 + 1e-100) for slack in (0.0, self.statics.capacities)
        )
        tangents[len(k) :, 0, 0] = tightening - yielding
        return Response(np.column_stack([normal, share[:, None] * trial]).ravel(), taut - spent, tangents)

    def runs_away(self, q: Array) -> bool:
        """Faces that are parallel but for rounding would wedge a body, were it let slide without limit."""
        (u, _) = self._moved(q)
        (slid, pressed) = np.zeros((2, len(self.statics.assembly.bodies)))
        for side in self._sides:
            np.maximum.at(slid, side, np.hypot(u[:, 1], u[:, 2]) * (u[:, 0] < 0))
            np.maximum.at(pressed, side, -u[:, 0])
        return bool((slid > FARTHEST * pressed).any())

    def solve(self, load: Array, start: Array | None = None, tau: float = 0.1) -> Array | None:
        """A motion whose forces balance the load, or None. With no start, that of glued joints is taken."""
        self.steps, self._stepper = 0, Stepper(self._links)
        if start is None:
            stiffness = np.append(self.stiffness, np.ones(len(self.statics.restraints)))
            glued = stiffness[:, None, None] * np.diag([1, SHEAR_STIFFNESS, SHEAR_STIFFNESS])
            if (start := self._newton_step(glued, load)) is None:
                return None
            tau = float(np.sqrt(3 * np.mean(self._moved(start)[0] ** 2)))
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
            step = self._newton_step(response.tangent, left * self._weights)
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

    def _newton_step(self, tangent: Array, left: Array) -> Array | None:
        self.steps += 1
        return self._stepper.solve(tangent, left)

    def _left(self, response: Response, load: Array) -> Array:
        """What is out of balance, over each body's weight."""
        forces = np.append(response.f, response.pulls.repeat(3)).reshape(-1, 3)
        left: Array = (self._links.times(forces) + load) / self._weights
        return left

    def _moved(self, q: Array) -> tuple[Array, Array]:  # -> (k, 3), (restraints,)
        """At each contact; and the stretch of each restraint."""
        moved = self._links.transposed(q) + self._imposed
        return moved[: len(self.stiffness)], -moved[len(self.stiffness) :, 0]

    def _balanced(self, q: Array, load: Array) -> bool:
        return bool(np.abs(self._left(self.respond(q), load)).max() <= 0.5 * BALANCE)


def _ramp(x: Array, rounding: Array | float) -> tuple[Array, Array]:
    """max(x, 0) with its corner rounded, and its slope."""
    root = np.sqrt(x * x + rounding)
    ramp = np.where(x > 0, (x + root) / 2, rounding / (2 * (root + np.abs(x))))  # cancellation-free for x < 0
    return ramp, ramp / root
