"""What a job does to a model: its materials, and its loads as forces, with their partial factors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from drystone.arrays import Array
from drystone.errors import InputError
from drystone.files.job import Job
from drystone.stability.assembly import Assembly, Body, matching
from drystone.stability.contacts import Contacts
from drystone.stability.loading import DOWN, NOTHING, Loading
from drystone.stability.loads.base import bearing
from drystone.stability.loads.traffic import Crossing
from drystone.stability.restraints import Restraints
from drystone.stability.statics import Statics


@contextmanager
def entry(job: Job, key: str, index: int | None = None) -> Iterator[None]:
    """Errors raised within name the job's file and key."""
    try:
        yield
    except InputError as error:
        raise error.within(job.source, key if index is None else f"{key}[{index + 1}]") from None


def weighed(bodies: Sequence[Body], job: Job) -> list[Body]:
    found, names = list(bodies), [body.name for body in bodies]
    for k, rule in enumerate(job.bodies):
        with entry(job, "bodies", k):
            for i in matching(names, rule.name, "name"):
                found[i] = replace(found[i], density=rule.density)
    return found


class Actions:
    """A job on one assembly. The live load is a function of the vehicle's position, which is 0 where there is none."""

    def __init__(self, job: Job, assembly: Assembly, acceleration: Array) -> None:
        self.job, self._assembly = job, assembly
        parts = {False: Loading(), True: NOTHING}  # by whether they are live
        self._weights = Loading()
        for key in ("point_loads", "line_loads", "surface_loads", "earth", "fill"):
            for index, load in [(None, job.fill)] * bool(job.fill) if key == "fill" else enumerate(getattr(job, key)):
                assert load is not None
                with entry(job, key, index):
                    forces = load.factor * load.on(assembly)
                    if not len(forces.bodies) and load.weighs:
                        raise InputError("it loads no free body", "Check where it is, and which bodies it names")
                parts[load.live] += forces
                self._weights += forces if not load.live and key != "earth" else NOTHING
        for push in job.sideways:
            parts[push.live] += push.factor * push.g * self._inertia(push.azimuth)
        self.dead = job.factors.dead * parts[False] + Loading(acceleration)
        self._live = parts[True]
        self._crossing = self._vehicle()
        self.positions: list[float] = self._crossing.positions.tolist() if self._crossing else [0.0]
        self.has_live = bool(self._crossing or self._live.forces.any() or self._live.acceleration.any())
        self._restraints = Restraints.joined([*self._ties(), *([job.fill.restraints(assembly)] if job.fill else [])])
        self.movement = np.zeros((len(assembly.bodies), 6))
        for k, movement in enumerate(job.movements):
            with entry(job, "movements", k):
                self.movement += movement.on(assembly)

    def live(self, position: float) -> Loading:
        return self.job.factors.live * (self._live + (self._crossing(position) if self._crossing else NOTHING))

    def tilt(self, azimuth: float) -> Loading:
        """What a tilt's tangent multiplies."""
        return self.job.factors.dead * self._inertia(azimuth)

    def statics(self, assembly: Assembly, contacts: Contacts) -> Statics:
        """For the assembly, or one that differs from it in shape alone."""
        friction = np.full(len(contacts), float(self.job.friction))
        for k, rule in enumerate(self.job.joints):
            with entry(self.job, "joints", k):
                one, other = (
                    np.isin([contacts.a, contacts.b], assembly.find(name, "between")) for name in rule.between
                )
                chosen = (one & other[::-1]).any(axis=0)
                if not chosen.any() and assembly is self._assembly:
                    raise InputError("these bodies do not touch", "Name bodies that share a joint", item="between")
            friction[chosen] = rule.friction
        return Statics(assembly, contacts, friction, self._restraints, self.job.strength)

    def _inertia(self, azimuth: float) -> Loading:
        """A level acceleration of 1 g. What dead loads push down is taken to be weight, and so to have mass."""
        level, weights = bearing(azimuth), self._weights
        forces = np.outer((-weights.forces[:, 2]).clip(0), level)
        return Loading(-DOWN[2] * level, weights.bodies, weights.points, forces)

    def _ties(self) -> Iterator[Restraints]:
        for k, tie in enumerate(self.job.ties):
            with entry(self.job, "ties", k):
                found = tie.on(self._assembly)
            yield found

    def _vehicle(self) -> Crossing | None:
        if not self.job.vehicle:
            return None
        with entry(self.job, "vehicle"):
            crossing = Crossing(self.job.vehicle, self._assembly, self.job.fill)
            if not any(len(crossing(position).bodies) for position in crossing.positions):
                raise InputError("its path crosses no free body", "Give start and end as x and y, in metres")
        return crossing
