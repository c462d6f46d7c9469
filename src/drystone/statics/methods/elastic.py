"""Newton's method on the equilibrium of bodies with elastic joints, `A f(q) + load = 0`.

`joint_law` gives `f(q)`. The springs' stiffness cancels out: what is left is forces that come from
a motion of the bodies, and so from the loads alone.

The method is a continuation. It starts with the law's corners rounded over a length `tau`, and
brings that down in stages, until the exact law balances every body. Lengths are in the units of
`q`, in which a typical weight closes a typical contact by 1.
"""

from copy import copy
from dataclasses import dataclass

import numpy as np

from drystone._core.arrays import Array, Bools, norm
from drystone.solvers.blocks.links import Stepper
from drystone.statics.evidence import BALANCE_TOLERANCE, ROUNDING_TOLERANCE
from drystone.statics.methods.joint_law import (
    SHEAR_STIFFNESS,
    JointResponse,
    contact_law,
    restraint_law,
)
from drystone.statics.scales import SCALING
from drystone.statics.system import Statics

# The furthest that a body may slide on what presses it, over the most that it is pressed in.
MAX_SLIDE = 1e5


@dataclass(frozen=True)
class NewtonParams:
    """The schedule of the continuation. Residuals are shares of a body's weight.

    Attributes
    ----------
    start_tau
        The smoothing length for a given start.
    start_tries, start_growth
        How often the first stage is tried, and the factor on `tau` after each failure. A smoother
        law converges from further away.
    uneven_tau, last_digits_tau
        For a model of very unequal bodies: the first `tau`, and that from which the last digits are
        sought. Both are shares of how far each contact's own load closes it.
    max_steps
        The Newton steps after which no further stage is begun.
    stage_steps
        The Newton steps after which one stage has failed.
    easy_stage_steps
        After a stage that took no more steps than this, `tau` falls faster.
    first_ratio, min_ratio, max_ratio
        The factor on `tau` from one stage to the next: at first, at its fastest, and that beyond
        which the continuation has stalled.
    speed_up
        The power to which an easy stage raises that factor. A failed one takes its square root.
    min_tau
        Below this, smoothing is lost in rounding, and a further stage cannot help.
    goal_per_tau, goal_per_tau_squared, max_goal
        The residual at which a stage ends: in proportion to `tau`, or to its square when the last
        digits are sought, and never more than `max_goal`. Early stages need not be exact.
    halvings
        The step lengths that the line search tries, each half the last.
    sufficient_decrease
        Armijo's constant: the share by which a full step must lower the squared residual.
    """

    start_tau: float = 0.1
    start_tries: int = 3
    start_growth: float = 5.0
    uneven_tau: float = 1.0
    last_digits_tau: float = 1e-2
    max_steps: int = 150
    stage_steps: int = 12
    easy_stage_steps: int = 3
    first_ratio: float = 0.3
    min_ratio: float = 0.01
    max_ratio: float = 0.9
    speed_up: float = 1.5
    min_tau: float = 1e-14
    goal_per_tau: float = 0.3
    goal_per_tau_squared: float = 0.01
    max_goal: float = 0.03
    halvings: int = 12
    sufficient_decrease: float = 1e-4


NEWTON = NewtonParams()


class ElasticJoints:
    """An assembly's contacts and restraints as springs, with a solver for their equilibrium.

    Attributes
    ----------
    statics
        The problem.
    stiffness
        (k,) Each contact's share of area, over the mean share. A contact without area has 1.
    weights
        (6 free,) The weight of each row's body.
    links
        The matrix A, for the contacts and then the restraints.
    """

    def __init__(self, statics: Statics, params: NewtonParams = NEWTON) -> None:
        areas = statics.contacts.areas
        mean_area = areas[areas > 0].mean() if areas.any() else 1.0
        self.statics = statics
        self.stiffness = np.where(areas > 0, areas / mean_area, 1.0)
        self._params = params
        self.links = statics.links.joined(statics.restraint_links)
        self._friction = statics.friction
        self.weights = statics.weights
        self._sides = np.array([statics.contacts.a, statics.contacts.b])
        self._imposed = np.zeros((len(self.links.blocks), 3))  # the motion due to held bodies
        self._tau_scales: Array | float = 1.0  # at each contact, the length that tau is a share of

    def restricted_to(self, rows: Bools, q: Array) -> "ElasticJoints":
        """Return the joints of some bodies, while the others are held where `q` has them.

        `rows` (6 free,) marks those bodies' rows, and the result's `solve` takes only those rows.
        There must be no restraints.
        """
        part = copy(self)
        part.links, touched = self.links.among(rows[::6])
        part._imposed = self.links.transposed(np.where(rows, 0, q))[touched]
        part.stiffness = self.stiffness[touched]
        part._friction = self._friction[touched]
        part._sides = self._sides[:, touched]
        part.weights = self.weights[rows]
        return part

    @property
    def compliances(self) -> Array:  # (3 k + restraints,)
        """The inverse stiffness of each component of `f`, and then of each restraint."""
        contacts = np.outer(1 / self.stiffness, [1, 1 / SHEAR_STIFFNESS, 1 / SHEAR_STIFFNESS])
        return np.concatenate([contacts.ravel(), np.ones(len(self.statics.restraints))])

    @property
    def bonded_tangent(self) -> Array:  # (k + restraints, 3, 3)
        """The stiffness of each joint while it neither opens nor slips."""
        stiffness = np.append(self.stiffness, np.ones(len(self.statics.restraints)))
        tangent: Array = stiffness[:, None, None] * np.diag([1, SHEAR_STIFFNESS, SHEAR_STIFFNESS])
        return tangent

    def unbalanced(self, response: JointResponse, load: Array) -> Array:  # -> (6 free,)
        """Return what some forces leave of a load."""
        forces = np.append(response.f, response.pulls.repeat(3)).reshape(-1, 3)
        left: Array = self.links.times(forces) + load
        return left

    def respond(self, q: Array, tau: float = 0.0) -> JointResponse:
        """Return the forces that a motion calls up; by default under the exact law."""
        count = len(self.stiffness)
        motion = self._link_motion(q)
        tangent = np.zeros((len(motion), 3, 3))
        f = contact_law(
            motion[:count], self.stiffness, self._friction, tau * self._tau_scales, tangent[:count]
        )
        pulls = restraint_law(-motion[count:, 0], self.statics.capacities, tau, tangent[count:])
        return JointResponse(f, pulls, tangent)

    def slides_too_far(self, q: Array) -> bool:
        """Return whether a body slides so far that the motion is no evidence.

        Faces that are parallel but for rounding would wedge a body that could slide without limit.
        """
        u = self._contact_motion(q)
        opening = u[:, 0]
        slip_while_closed = np.hypot(u[:, 1], u[:, 2]) * (opening < 0)
        slid, pressed = np.zeros((2, len(self.statics.assembly.bodies)))
        for side in self._sides:
            np.maximum.at(slid, side, slip_while_closed)
            np.maximum.at(pressed, side, -opening)
        return bool((slid > MAX_SLIDE * pressed).any())

    def solve(self, load: Array, start: Array | None = None) -> Array | None:
        """Return a motion `q` whose forces balance the load, or None if none was found.

        Parameters
        ----------
        start
            A motion to start from. By default it is that of bonded joints, which neither open nor
            slip. An uneven model falls back on that too.
        """
        self._reset()
        uneven = np.abs(load).max() > SCALING.even_ratio * self.weights.min()
        if start is not None and not uneven:
            return self._solve_from(load, start, self._params.start_tau)

        bonded = self._newton_step(self.bonded_tangent, load)
        if bonded is None:
            return None
        if uneven:
            q = self._solve_uneven(load, bonded, bonded if start is None else start)
            if q is not None:
                return q
            self._reset()
        typical_motion = float(np.sqrt(3 * np.mean(self._contact_motion(bonded) ** 2)))
        return self._solve_from(load, bonded, typical_motion)

    def _reset(self) -> None:
        self._steps = 0
        self._stepper = Stepper(self.links)
        self._row_scales = self.weights  # what each row's residual is a share of
        self._tau_scales = 1.0
        self._tolerance = BALANCE_TOLERANCE

    def _solve_from(self, load: Array, start: Array, tau: float) -> Array | None:
        """Find a smoothing at which Newton's method converges from `start`, then remove it."""
        if self._is_balanced(start, load):
            return start
        for _ in range(self._params.start_tries):
            q = self._solve_stage(load, start, tau)
            if q is not None:
                q = self._remove_smoothing(load, q, tau)
                return None if q is None or self.slides_too_far(q) else q
            tau *= self._params.start_growth
        return None

    def _solve_uneven(self, load: Array, bonded: Array, start: Array) -> Array | None:
        """Solve a model whose bodies differ greatly, judging each by the forces on it.

        Those are at first the forces of bonded joints, and then those of each solution in turn,
        until no body's scale falls by more than half.
        """
        self._rescale(self.stiffness * norm(self._contact_motion(bonded)))
        while True:
            q = self._solve_from(load, start, self._params.uneven_tau)
            if q is None:
                return None
            previous_scales = self._row_scales
            self._steps = 0
            self._rescale(self._force_sizes(q))
            self._row_scales = np.minimum(self._row_scales, previous_scales)
            if (2 * self._row_scales >= previous_scales).all():
                return self._solve_last_digits(load, q)
            start = q

    def _solve_last_digits(self, load: Array, q: Array) -> Array | None:
        """Reach the tolerance of the recheck, which is tight for a small body under a large one."""
        self._row_scales = self.weights + ROUNDING_TOLERANCE / BALANCE_TOLERANCE * self._row_scales
        if self._is_balanced(q, load):
            return q
        self._rescale(self._force_sizes(q))
        self._tolerance = ROUNDING_TOLERANCE
        self._steps = 0
        return self._remove_smoothing(load, q, self._params.last_digits_tau)

    def _rescale(self, force_sizes: Array) -> None:
        """Measure each body's residual and smoothing by the forces (k,) at its contacts."""
        sides = self.links.blocks[: len(self.stiffness)] + 1  # 0 is a support
        weights = np.append(np.inf, self.weights[::6])
        carried = weights + sum(np.bincount(side, force_sizes, len(weights)) for side in sides.T)
        stiffness = sum(np.bincount(side, self.stiffness, len(weights)) for side in sides.T)
        closure = carried / np.maximum(stiffness, 1e-300)
        self._tau_scales = closure[sides].min(axis=1)
        self._row_scales = carried[1:].repeat(6)

    def _remove_smoothing(self, load: Array, q: Array, tau: float) -> Array | None:
        """Lower `tau` in stages: faster after an easy one, and slower after a failed one.

        Each stage starts on the line through the last two solutions.
        """
        params = self._params
        ratio = params.first_ratio
        trend = np.zeros_like(q)  # the change in q for each unit that tau falls
        while not self._is_balanced(q, load):
            if self._steps > params.max_steps or ratio > params.max_ratio or tau < params.min_tau:
                return None
            steps_before = self._steps
            fall = (1 - ratio) * tau
            next_q = self._solve_stage(load, q + fall * trend, tau - fall)
            if next_q is None:
                ratio = np.sqrt(ratio)
                continue
            trend = (next_q - q) / fall
            q = next_q
            tau = tau - fall
            if self._steps - steps_before <= params.easy_stage_steps:
                ratio = max(params.min_ratio, ratio**params.speed_up)
        return q

    def _solve_stage(self, load: Array, q: Array, tau: float) -> Array | None:
        """Newton's method at one smoothing, with a backtracking line search."""
        params = self._params
        goal = self._stage_goal(tau)
        response = self.respond(q, tau)
        residual = self._residual(response, load)
        for _ in range(params.stage_steps):
            if np.abs(residual).max() <= goal:
                return q
            step = self._newton_step(response.tangent, residual * self._row_scales)
            if step is None:
                return None
            squared = residual @ residual
            for share in 0.5 ** np.arange(params.halvings):
                trial = q + share * step
                response = self.respond(trial, tau)
                residual = self._residual(response, load)
                if residual @ residual < (1 - params.sufficient_decrease * share) * squared:
                    break
            else:
                return None
            q = trial
        return q if np.abs(residual).max() <= goal else None

    def _stage_goal(self, tau: float) -> float:
        params = self._params
        if self._tolerance < BALANCE_TOLERANCE:
            # A chip that slips on both its faces shows only in the last digits.
            goal = params.goal_per_tau_squared * tau**2
        else:
            goal = params.goal_per_tau * tau
        return float(np.clip(goal, 0.1 * self._tolerance, params.max_goal))

    def _newton_step(self, tangent: Array, unbalanced: Array) -> Array | None:
        self._steps += 1
        return self._stepper.solve(tangent, unbalanced)

    def _residual(self, response: JointResponse, load: Array) -> Array:
        """What is out of balance in each row, over that row's scale."""
        return self.unbalanced(response, load) / self._row_scales

    def _is_balanced(self, q: Array, load: Array) -> bool:
        """Whether the exact law balances every row, to half the tolerance."""
        return bool(np.abs(self._residual(self.respond(q), load)).max() <= 0.5 * self._tolerance)

    def _link_motion(self, q: Array) -> Array:  # -> (k + restraints, 3)
        return self.links.transposed(q) + self._imposed

    def _contact_motion(self, q: Array) -> Array:  # -> (k, 3)
        return self._link_motion(q)[: len(self.stiffness)]

    def _force_sizes(self, q: Array) -> Array:  # -> (k,)
        return norm(self.respond(q).f.reshape(-1, 3))
