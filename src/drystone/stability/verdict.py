"""Whether an assembly stands, with the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from drystone.arrays import Array
from drystone.stability.assembly import Assembly
from drystone.stability.contacts import Contacts
from drystone.stability.evidence import MOVING, imbalance, speeds
from drystone.stability.loading import Loading


class Verdict(StrEnum):
    STABLE = "stable"
    UNSTABLE = "unstable"
    NEEDS_PRESTRESS = "needs-prestress"
    UNDECIDED = "undecided"


@dataclass(frozen=True, eq=False)
class Stability:
    """A verdict and what it rests on: forces for `stable`, a mechanism for `unstable`."""

    verdict: Verdict
    reason: str
    assembly: Assembly = field(repr=False)
    contacts: Contacts = field(repr=False)
    friction: Array = field(repr=False)  # (k,)
    loading: Loading = field(repr=False)
    method: str = "equilibrium"
    cone: str = "exact"
    forces: Array | None = field(default=None, repr=False)  # (k, 3) newtons, on each contact's `b`
    mechanism: Array | None = field(default=None, repr=False)  # (bodies, 6) velocity and spin at the centroid
    tension: Array | None = field(default=None, repr=False)  # (k,) the pull that would make it stand

    @property
    def residual(self) -> float | None:
        """The most that the forces leave any body out of balance, over its weight."""
        if self.forces is None:
            return None
        return float(imbalance(self.assembly, self.contacts, self.forces, self.loading).max())

    @property
    def moving(self) -> tuple[str, ...]:
        """The bodies that the mechanism moves, fastest first."""
        if self.mechanism is None:
            return ()
        own = speeds(self.assembly, self.mechanism)
        ranked = (-(own / own.max()).round(4)).argsort(kind="stable")
        return tuple(self.assembly.names[i] for i in ranked if own[i] > MOVING * own.max())

    def reordered(self, order: Sequence[int]) -> "Stability":
        """The same verdict, with the bodies listed in another order."""
        place = np.argsort(order)
        return replace(
            self,
            assembly=Assembly([self.assembly.bodies[i] for i in order], self.assembly.tolerance.gap),
            contacts=replace(self.contacts, a=place[self.contacts.a], b=place[self.contacts.b]),
            loading=replace(self.loading, bodies=place[self.loading.bodies]),
            mechanism=None if self.mechanism is None else self.mechanism[list(order)],
        )
