"""A verdict's evidence as facts and tables."""

from collections.abc import Sequence

import numpy as np

from drystone.report.summary import Table, count, metres, newtons
from drystone.stability.joints import Joint
from drystone.stability.verdict import Stability


def stability_facts(stability: Stability) -> list[tuple[str, str]]:
    contacts, gap = stability.contacts, stability.assembly.tolerance.gap
    facts = [("Contacts", f"{count(contacts.joints, 'joint')}, {count(len(contacts), 'point')}; gap {metres(gap)}")]
    method = f"{stability.method}; {'exact cone' if stability.cone == 'exact' else stability.cone}"
    if len(contacts):
        least, most = stability.friction.min(), stability.friction.max()
        method += f"; friction {least:g}" + (f" to {most:g}" if most > least else "")
    facts.append(("Method", method))
    if stability.residual is not None:
        facts.append(("Residual", f"{stability.residual:.1e} of a body's weight"))
    if stability.tension is not None and (pulled := tension_table(stability).rows):
        total = newtons(stability.tension.sum())
        facts.append(
            ("Tension", f"{total} missing at {count(len(pulled), 'joint')}; most at {pulled[0][0]} / {pulled[0][1]}")
        )
    return facts


def joint_table(joints: Sequence[Joint]) -> Table:
    return Table("Joints", ["a", "b", "area (m2)", "normal force (N)", "shear (N)"], joints)


def tension_table(stability: Stability) -> Table:
    """The joints that would need to pull, the greatest pull first."""
    contacts, names = stability.contacts, stability.assembly.names
    pulls = np.zeros(0) if stability.tension is None else np.bincount(contacts.joint, stability.tension)
    first = np.unique(contacts.joint, return_index=True)[1]
    rows = [
        (names[contacts.a[first[j]]], names[contacts.b[first[j]]], pulls[j]) for j in (-pulls).argsort() if pulls[j]
    ]
    return Table("Missing tension", ["a", "b", "pull (N)"], rows)
