"""Contact points gathered into joints, as an engineer lists them."""

from typing import NamedTuple

import numpy as np

from drystone.arrays import dot, norm, sums, unit
from drystone.stability.verdict import Stability


class Joint(NamedTuple):
    """One bearing between two bodies. The forces are None where the verdict has none."""

    a: str
    b: str
    area: float  # m2; zero for a point
    normal_force: float | None  # N
    shear: float | None  # N


def joints_of(stability: Stability) -> list[Joint]:
    contacts, names, count = stability.contacts, stability.assembly.names, stability.contacts.joints
    first = np.unique(contacts.joint, return_index=True)[1]
    normals = unit(sums(contacts.joint, contacts.normals * np.maximum(contacts.areas, 1e-30)[:, None], count))
    columns: list[list[float] | list[None]] = [[None] * count] * 2
    if stability.forces is not None:
        total = sums(contacts.joint, stability.forces, count)
        pressing = dot(total, normals)
        columns = [pressing.tolist(), norm(total - pressing[:, None] * normals).tolist()]
    areas = np.bincount(contacts.joint, contacts.areas, count).tolist()
    return [
        Joint(names[a], names[b], *row)
        for a, b, *row in zip(contacts.a[first], contacts.b[first], areas, *columns, strict=True)
    ]
