"""Work that must stand after every stone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drystone.arrays import Array, Bools
from drystone.geometry.tolerance import Tolerance
from drystone.stability.assembly import Assembly, Body
from drystone.stability.contacts import Contacts
from drystone.stability.coupled import by_coupling, plainly_stable
from drystone.stability.loading import Loading
from drystone.stability.program import Formulation
from drystone.stability.settling import seat, seated
from drystone.stability.statics import Statics
from drystone.stability.survey import survey
from drystone.stability.verdict import Stability, Verdict

ROLLING = 0.3  # typical diagonals that a stone may move as it is seated


def stage_of(statics: Statics, laid: Bools) -> Statics:
    """The supports, the bodies that are laid, and the contacts among them."""
    assembly, contacts = statics.assembly, statics.contacts
    there = assembly.fixed | np.pad(laid, (0, len(assembly.bodies) - len(laid)))
    kept, place = there[contacts.a] & there[contacts.b], np.cumsum(there) - 1
    own = replace(contacts[kept], a=place[contacts.a[kept]], b=place[contacts.b[kept]])
    bodies = [body for body, chosen in zip(assembly.bodies, there, strict=True) if chosen]
    return Statics(Assembly(bodies, assembly.tolerance), own, statics.friction[kept])


def stages_of(statics: Statics) -> list[Statics]:
    """After each free body but the last. They come first among the bodies, in the order in which they are laid."""
    return [stage_of(statics, np.ones(count, np.bool_)) for count in range(1, len(statics.assembly.free))]


def under_own_weight(statics: Statics) -> Stability:
    """The verdict on planned stones: coupled, and with something under each."""
    return seated(by_coupling(statics, Loading(), Formulation()))


def stands(statics: Statics, reserve: float = 1.0) -> bool:
    """Whether that verdict is plainly `stable`, and is so too with a share `reserve` of the friction."""
    weakened = (replace(statics, friction=share * statics.friction) for share in sorted({reserve, 1.0}))
    found = (plainly_stable(own, Loading()) for own in weakened)
    return all(own and seated(own).verdict is Verdict.STABLE for own in found)


class Stack:
    """Stones laid one at a time on a support. Those that are laid never move."""

    def __init__(self, support: Body, tolerance: Tolerance, friction: float, reserve: float) -> None:
        """Each stage must stand with a share `reserve` of the friction too."""
        self._support, self._tolerance, self._friction = support, tolerance, friction
        self._reserve = reserve
        self.bodies: Sequence[Body] = ()
        self._contacts = Contacts.none()  # the support is -1

    def seat(self, body: Body) -> tuple[Array, Body, Contacts] | None:
        """Let a stone that overlaps nothing come to rest. Returns its motion, itself and its contacts."""
        reach = ROLLING * self._tolerance.size
        low, high = body.solid.bounds + np.array([[-reach], [reach]])
        near = [
            k for k, b in enumerate(self.bodies) if (b.solid.bounds[0] < high).all() and (low < b.solid.bounds[1]).all()
        ]
        around = [*(replace(self.bodies[k], fixed=True) for k in near), self._support]
        matrix = seat(Assembly([body, *around], self._tolerance), self._reserve * self._friction)[0]
        moved = replace(body, solid=body.solid.moved(matrix))
        if np.abs(moved.solid.vertices - body.solid.vertices).max() > reach:
            return None
        found = survey(Assembly([moved, *around], self._tolerance)).contacts
        names = np.array([len(self.bodies), *near, -1])
        return matrix, moved, replace(found, a=names[found.a], b=names[found.b])

    def lay(self, body: Body, contacts: Contacts) -> bool:
        """Add a seated stone, if the whole then stands."""
        bodies = (*self.bodies, body)
        contacts = Contacts.joined([self._contacts, contacts])
        if not stands(self._statics(bodies, contacts, self._support, self._tolerance), self._reserve):
            return False
        self.bodies, self._contacts = bodies, contacts
        return True

    def statics(self, support: Body) -> Statics:
        """On a support that has the same surface wherever it is touched."""
        return self._statics(self.bodies, self._contacts, support, None)

    def _statics(
        self, bodies: Sequence[Body], contacts: Contacts, support: Body, tolerance: Tolerance | None
    ) -> Statics:
        own = replace(contacts, a=contacts.a % (len(bodies) + 1))
        return Statics.of(Assembly([*bodies, support], tolerance), own, self._friction)
