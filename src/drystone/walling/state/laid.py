"""A stone that is seated in a wall."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from drystone._core.arrays import Array, Ints
from drystone.mechanics.assembly import Body
from drystone.mechanics.contacts.points import Contacts
from drystone.walling.findings import MIN_SUPPORT_RISE
from drystone.walling.meshes import TreeMesh
from drystone.walling.state.site import StoneLie


class StoneRole(StrEnum):
    """What a stone does in the wall. The values are those of the build sheet."""

    FOOTING = "footing"  # a face stone on the ground
    FACE = "face"
    HEARTING = "hearting"  # between the faces
    THROUGH = "through"  # ties the faces together, at about mid-height
    COPE = "cope"  # across the top
    PIN = "pin"  # tucked into a hole


@dataclass(frozen=True, eq=False, kw_only=True)
class LaidStone:
    """A stone in its place, with its contacts.

    Attributes
    ----------
    index
        Its row of the inventory.
    rotation, centre
        Its rotation from the stone as it was given, and its centroid on the site.
    matrix, body
        The same motion, and the moved stone, in the user's coordinates.
    mesh
        The moved stone on the site.
    lie
        Its extents and its distances from the faces.
    contacts
        With the ground and earlier stones, which are numbered as in the proof.
    holders
        For each contact, the support of the envelope that it is with, or -1.
    approach
        The direction in which it travels in, where one has been found.
    volume_inside
        Its volume within the envelope, in m3.
    role
        None until one is given.
    """

    index: int
    rotation: Array
    centre: Array
    matrix: Array
    body: Body
    mesh: TreeMesh
    lie: StoneLie
    contacts: Contacts
    holders: Ints
    approach: Array | None = None
    volume_inside: float = 0.0
    role: StoneRole | None = None

    @cached_property
    def supports(self) -> Ints:
        """The places in the order of the stones that it rests on, and -1 for the ground."""
        from_below = self.contacts.normals[:, 2] > MIN_SUPPORT_RISE
        return np.unique(self.contacts.a[from_below]) - 1

    @property
    def on_ground(self) -> bool:
        """Whether the ground is among its supports."""
        return -1 in self.supports

    @property
    def is_bonded(self) -> bool:
        """Whether it has two or more supports."""
        return len(self.supports) > 1

    def renumbered(self, places: Mapping[int, int]) -> "LaidStone":
        """Return the stone as the next in a new order. `places` leads from the old order to it."""
        bodies = self.contacts.a.tolist()
        others = np.array([places[body - 1] + 1 if body else 0 for body in bodies])
        itself = np.full_like(others, len(places) + 1)
        return replace(self, contacts=replace(self.contacts, a=others, b=itself))
