"""Contact points gathered into joints, as an engineer lists them."""

import math
from typing import Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from drystone._core.arrays import Array, Ints, dot, greatest, norm, sums, unit
from drystone.statics.evidence import MOVING_SPEED, body_speeds, contact_motion
from drystone.statics.verdict import Stability

JointState: TypeAlias = Literal["closed", "open", "hinged", "sliding", "crushing"]

UNLOADED = 1e-6  # of a typical weight: a joint that bears no more is unloaded
HINGE_AREA = 1e-6  # of a patch: where less bears, the force is on its edge, and has no stress
FLAT_ANGLE = 1e-3  # radians: a joint whose normals are this near their mean is flat


class Joint(NamedTuple):
    """One bearing between two bodies. A figure is None where the evidence does not give it.

    Attributes
    ----------
    a, b
        The names of the bodies. A support is always `a`.
    area
        In m2; zero for a point or an edge.
    normal_force, shear
        The parts of the resultant along the joint's mean normal and across it, in newtons.
    eccentricity
        The distance from the joint's centroid to the centre of pressure, in metres.
    friction_used
        The shear over what friction allows.
    stress
        The greatest stress in any of its patches, in Pa; infinite on a hinge.
    state
        What the mechanism does to it: ``"closed"``, ``"open"``, ``"hinged"``, ``"sliding"`` or
        ``"crushing"``.
    opening
        The most that the mechanism parts it, in the mechanism's own units.
    x, y, z
        The centre of pressure, through which the thrust line passes, in metres.
    """

    a: str
    b: str
    area: float
    normal_force: float | None
    shear: float | None
    eccentricity: float | None
    friction_used: float | None
    stress: float | None
    state: JointState | None
    opening: float | None
    x: float | None
    y: float | None
    z: float | None


class _JointForces(NamedTuple):
    """The figures of `Joint` that come from forces, for every joint. NaN marks an unknown one."""

    normal_force: Array
    shear: Array
    eccentricity: Array
    friction_used: Array
    stress: Array
    centre: Array  # (joints, 3)


_JOINTS: WeakKeyDictionary[Stability, list[Joint]] = WeakKeyDictionary()


def joints_of(stability: Stability) -> list[Joint]:
    """Return every joint of a state, with the figures that its forces and mechanism give.

    They are worked out once for a state, since its notes, tables and drawings all ask for them.
    """
    if stability not in _JOINTS:
        _JOINTS[stability] = _measure_joints(stability)
    return list(_JOINTS[stability])


def _measure_joints(stability: Stability) -> list[Joint]:
    contacts, names = stability.contacts, stability.assembly.names
    _, first_contacts = np.unique(contacts.joint, return_index=True)
    count = len(first_contacts)
    if not count:
        return []

    unknown = np.full(count, np.nan)
    if stability.forces is None:
        nowhere = np.full((count, 3), np.nan)
        loads = _JointForces(unknown, unknown, unknown, unknown, unknown, nowhere)
    else:
        loads = _joint_forces(stability, stability.forces)
    states: list[JointState | None] = [None] * count
    openings = unknown
    if stability.mechanism is not None:
        states, openings = _joint_states(stability, stability.mechanism)

    x, y, z = loads.centre.T
    columns = {
        "a": [names[body] for body in contacts.a[first_contacts].tolist()],
        "b": [names[body] for body in contacts.b[first_contacts].tolist()],
        "area": np.bincount(contacts.joint, contacts.areas, count).tolist(),
        "normal_force": _known(loads.normal_force),
        "shear": _known(loads.shear),
        "eccentricity": _known(loads.eccentricity),
        "friction_used": _known(loads.friction_used),
        "stress": _known(loads.stress),
        "state": states,
        "opening": _known(openings),
        "x": _known(x),
        "y": _known(y),
        "z": _known(z),
    }
    rows = zip(*(columns[name] for name in Joint._fields), strict=True)
    return [Joint._make(row) for row in rows]


def _known(figures: Array) -> list[float | None]:
    return [None if math.isnan(figure) else figure for figure in figures.tolist()]


def _joint_forces(stability: Stability, forces: Array) -> _JointForces:
    contacts, bearings = stability.contacts, stability.statics.bearings
    joint, count = contacts.joint, contacts.joints
    areas = np.maximum(contacts.areas, 1e-30)  # in a joint of points, all count alike
    pressing = dot(forces, contacts.normals).clip(0)

    mean_normals = unit(sums(joint, areas[:, None] * contacts.normals, count))
    resultants = sums(joint, forces, count)
    normal_force = dot(resultants, mean_normals)
    shear = norm(resultants - normal_force[:, None] * mean_normals)

    patch_centroids = contacts.points.copy()
    patch_centroids[bearings.rows] = bearings.centroids[bearings.of_contact[bearings.rows]]
    centre = _mean_by_joint(joint, pressing, contacts.points)
    eccentricity = norm(centre - _mean_by_joint(joint, areas, patch_centroids))

    # A curved joint also holds shear by its shape, so only its points' own shear needs friction.
    point_shears = norm(forces - pressing[:, None] * contacts.normals)
    flat = greatest(joint, norm(contacts.normals - mean_normals[joint])) < FLAT_ANGLE
    needed = np.where(flat, shear, np.bincount(joint, point_shears))
    available = np.bincount(joint, stability.friction * pressing)
    friction_used = needed / np.maximum(available, 1e-300)

    least_force = UNLOADED * stability.statics.unit_force
    unloaded = np.bincount(joint, pressing) <= least_force
    for figure in (eccentricity, friction_used, centre):
        figure[unloaded] = np.nan
    stress = _joint_stresses(stability, pressing, least_force)
    return _JointForces(normal_force, shear, eccentricity, friction_used, stress, centre)


def _joint_stresses(stability: Stability, pressing: Array, least_force: float) -> Array:
    """The greatest stress among each joint's patches; NaN for a joint without area."""
    contacts, bearings = stability.contacts, stability.statics.bearings
    forces, loaded_areas = bearings.forces_and_areas(pressing)
    whole_areas = np.bincount(bearings.of_contact[bearings.rows], contacts.areas[bearings.rows])
    has_area = loaded_areas > HINGE_AREA * whole_areas
    stresses = np.divide(forces, loaded_areas, np.full_like(loaded_areas, np.inf), where=has_area)
    stresses = np.where(forces > least_force, stresses, 0.0)

    by_joint = np.full(contacts.joints, np.nan)
    np.fmax.at(by_joint, contacts.joint[bearings.first_contacts], stresses)
    return by_joint


def _joint_states(stability: Stability, mechanism: Array) -> tuple[list[JointState | None], Array]:
    """What a mechanism does to each joint, and the most that it opens it."""
    joint = stability.contacts.joint
    motion = contact_motion(stability.statics, mechanism)
    moving_speed = MOVING_SPEED * body_speeds(stability.assembly, mechanism).max()
    joint_speeds = greatest(joint, norm(motion.relative))
    noise = np.maximum(MOVING_SPEED * joint_speeds[joint], moving_speed / 100)  # (k,)

    # Each is positive at a contact that does so.
    closes = -motion.parting - noise
    touches = noise - motion.parting
    slides = np.minimum(norm(motion.sliding) - 10 * noise, touches)
    tests = {  # the first that holds gives the state
        "closed": joint_speeds <= moving_speed / 10,
        "crushing": greatest(joint, closes) > 0,
        "open": greatest(joint, touches) < 0,
        "sliding": greatest(joint, slides) > 0,
    }
    states = np.select(list(tests.values()), list(tests), default="hinged")
    return states.tolist(), greatest(joint, motion.opening).clip(0)


def _mean_by_joint(joint: Ints, weights: Array, points: Array) -> Array:
    """The weighted mean of each joint's points, taken about a near origin to keep its digits."""
    origin = points[0]
    totals = np.maximum(np.bincount(joint, weights), 1e-300)[:, None]
    mean: Array = origin + sums(joint, weights[:, None] * (points - origin), len(totals)) / totals
    return mean
