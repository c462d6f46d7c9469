"""The tests that forces and mechanisms must pass, in the user's units and apart from any solver's matrices."""

import numpy as np

from drystone.arrays import Array, cross, dot, norm
from drystone.stability.assembly import Assembly
from drystone.stability.contacts import Contacts
from drystone.stability.loading import Loading, resultants

BALANCE = 1e-6  # the most that a body may be out of balance, over its weight
SLIP = 1e-9  # the most that a force may lie outside its cone, over the lightest free body's weight
CLOSING = 1e-6  # the fastest that a mechanism may close a contact, over its greatest speed
MOVING = 1e-3  # the speed from which a body counts as moving, likewise


def imbalance(assembly: Assembly, contacts: Contacts, forces: Array, loading: Loading) -> Array:  # -> (bodies,)
    """What is left of the force on each free body, and of the moment over its diagonal, as a share of its weight."""
    left = loading.wrenches(assembly)
    left += resultants(assembly, contacts.b, contacts.points, forces)
    left -= resultants(assembly, contacts.a, contacts.points, forces)
    worst = np.maximum(norm(left[:, :3]), norm(left[:, 3:]) / assembly.diagonals)
    return np.where(assembly.fixed, 0.0, worst / assembly.weights)


def slip(assembly: Assembly, contacts: Contacts, forces: Array, friction: Array) -> Array:  # -> (k,)
    """How far each force pulls or exceeds friction, beyond rounding, as a share of the lightest body's weight."""
    pressing = dot(forces, contacts.normals)
    shear = norm(forces - pressing[:, None] * contacts.normals)
    excess = np.maximum(-pressing, shear - friction * pressing) - 1e-14 * norm(forces)
    shares: Array = excess / assembly.weights[assembly.free].min()
    return shares


def carries(assembly: Assembly, contacts: Contacts, forces: Array, friction: Array, loading: Loading) -> bool:
    """Whether the forces balance every body without pulling or slipping."""
    balanced = (imbalance(assembly, contacts, forces, loading) <= BALANCE).all()
    return bool(balanced and (slip(assembly, contacts, forces, friction) <= SLIP).all())


def speeds(assembly: Assembly, velocities: Array) -> Array:  # (bodies, 6) -> (bodies,)
    """About the speed of each body's fastest point."""
    return norm(velocities[:, :3]) + norm(velocities[:, 3:]) * assembly.diagonals / 2


def relative_velocities(assembly: Assembly, contacts: Contacts, velocities: Array) -> Array:  # -> (k, 3)
    """How `b` moves from `a` at each contact."""
    at_a, at_b = (
        velocities[side, :3] + cross(velocities[side, 3:], contacts.points - assembly.centroids[side])
        for side in (contacts.a, contacts.b)
    )
    relative: Array = at_b - at_a
    return relative


def collapses(assembly: Assembly, contacts: Contacts, velocities: Array, friction: Array, loading: Loading) -> bool:
    """Whether the loads do work on a motion that no admissible force can resist, so that none can balance them."""
    own = speeds(assembly, velocities)
    if own[assembly.fixed].any() or not own.max() > 0:
        return False
    relative = relative_velocities(assembly, contacts, velocities)
    opening = dot(relative, contacts.normals)
    closing = (friction * norm(relative - opening[:, None] * contacts.normals) - opening).max(initial=0.0)
    work = float((loading.wrenches(assembly) * velocities).sum())
    return bool(closing <= CLOSING * own.max() and work > BALANCE * (assembly.weights @ own))
