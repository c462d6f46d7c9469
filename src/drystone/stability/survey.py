"""What geometry alone says about an assembly: its contacts, its overlaps, and the bodies that touch nothing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from drystone.arrays import Ints, components, dot
from drystone.geometry.boxes import close_pairs, meeting
from drystone.geometry.scene import Scene
from drystone.geometry.solid import Overlap
from drystone.stability.assembly import Assembly
from drystone.stability.blocks import block_contacts
from drystone.stability.contacts import Contacts

ONE_JOINT = np.radians(30.0)  # patches that meet at a sharper angle are separate joints


class Loose(NamedTuple):
    """A free body without contacts, the body nearest to it, and the gap between them."""

    name: str
    nearest: str
    gap: float


class Survey(NamedTuple):
    contacts: Contacts
    overlaps: list[Overlap]  # deeper than the gap; deepest first
    loose: list[Loose]


def survey(assembly: Assembly) -> Survey:
    """Find every contact of a free body. A support is always a contact's `a`; otherwise the earlier body is."""
    scene, gap = Scene(assembly.solids, assembly.tolerance), assembly.tolerance.gap
    first, second = meeting(scene.low - gap / 2, scene.high + gap / 2)
    either_free = ~(assembly.fixed[first] & assembly.fixed[second])
    first, second = first[either_free], second[either_free]
    first, second = np.where(assembly.fixed[second], (second, first), (first, second))
    contacts, done = block_contacts(scene, first, second)
    overlaps, loose = [], []
    if not done.all() or len(_untouched(assembly, contacts)):
        # Imported here, since plain blocks that all bear on something never need to wait for numba.
        from drystone.geometry.forest import Forest
        from drystone.geometry.proximity import nearest_body, overlaps_among
        from drystone.stability.meshes import mesh_contacts

        forest = Forest.of(scene)
        contacts = Contacts.joined([contacts, mesh_contacts(scene, forest, first[~done], second[~done])])
        overlaps = overlaps_among(scene, forest, first[~done], second[~done], gap)
        for body in _untouched(assembly, contacts).tolist():
            nearest, distance = nearest_body(scene, forest, body)
            loose.append(Loose(assembly.names[body], assembly.names[nearest], distance))
    contacts = contacts[np.lexsort((contacts.patch, contacts.b, contacts.a))]
    return Survey(
        replace(contacts, points=contacts.points + scene.origin, joint=_joints(contacts, gap)), overlaps, loose
    )


def _untouched(assembly: Assembly, contacts: Contacts) -> Ints:
    return np.setdiff1d(assembly.free, np.concatenate([contacts.a, contacts.b]))


def _joints(contacts: Contacts, gap: float) -> Ints:
    """Join the patches of one pair of bodies that share a corner and face much the same way."""
    if not len(contacts):
        return contacts.joint
    pair = np.unique(contacts.a * (contacts.b.max() + 1) + contacts.b, return_inverse=True)[1]
    within = np.flatnonzero(np.diff(contacts.patch) == 0)
    several = np.flatnonzero(np.isin(pair, pair[1:][(np.diff(pair) == 0) & (np.diff(contacts.patch) != 0)]))
    one, other = (several[side] for side in close_pairs(contacts.points[several], 2 * gap))
    alike = (pair[one] == pair[other]) & (dot(contacts.normals[one], contacts.normals[other]) > np.cos(ONE_JOINT))
    return components(len(contacts), np.r_[within, one[alike]], np.r_[within + 1, other[alike]])
