"""Make a pressed pile loadable, by laying its stones one at a time while the rest are rearranged around them.

In a dense pile most stones lean on others that come later. So each is let fall onto only those already laid,
and the one whose fall disturbs the rest least is laid next.
"""

import math
from collections.abc import Iterator
from copy import copy
from itertools import islice

import numpy as np

from drystone.arrays import Array, Ints, norm
from drystone.geometry.tolerance import Tolerance
from drystone.packing.approaches import Approaches
from drystone.packing.container import walls_of
from drystone.packing.dense.falls import fall
from drystone.packing.dense.lot import Lot
from drystone.packing.dense.moves import Heat, Mover
from drystone.packing.dense.overlap import Poses
from drystone.packing.dense.relax import relax
from drystone.packing.dense.release import Releaser
from drystone.stability.assembly import Body
from drystone.stability.stages import Stack

LOWEST = 6  # stones that are candidates to be laid next
FALLS = 12  # shared among them: from a stone's own pose, and from others in the same hole
FINALISTS = 4
PATIENCE = 2
DROPS = 40  # tried from above the pile, where no finalist could be laid
HEIGHT = 0.3  # the cost of each typical diagonal of height, as a share of a stone's volume
RUBBING, HOPELESS = 0.006, 0.1  # depths on a way out: passable, and not worth waiting for
AWKWARD = 0.1  # the gain from having a stone laid, likewise, so that large ones do not wait
RESERVE = 0.85  # each stage must also stand with this share of the friction
GAP = 6e-4


class Layer:
    def __init__(self, lot: Lot, release: Releaser, mover: Mover, friction: float) -> None:
        self.lot, self._release, self._mover = lot, release, mover
        self.stack = Stack(walls_of(release.inside), Tolerance(lot.size, GAP * lot.size), friction, RESERVE)
        self.matrices: dict[int, Array] = {}  # in the order of laying
        self.approaches: list[Array] = []
        self._waited = 0

    def lay_next(self, poses: Poses, heat: Heat, falls: int) -> None:
        """Lay one stone. Where none will do as it lies, wait for a rearrangement; then drop one in, or give it up."""
        lot, loose = self.lot, self.lot.loose(poses)
        lowest = loose[poses.centres[loose, 2].argsort()[:LOWEST]].tolist()
        each = max(1, falls // len(lowest))
        starts = ((stone, start) for stone in lowest for start in self._starts(poses, heat, stone, each))
        tried = [(stone, trial) for stone, start in starts if (trial := self._fallen(start, stone, 20))]
        tried.sort(key=lambda pair: self._cost(poses, heat, *pair))
        for stone, trial in tried[:FINALISTS]:
            if self._laid(poses, stone, trial):
                break
        else:
            self._waited += 1
            if self._waited <= PATIENCE:
                return
            drops = sorted(
                filter(None, islice(self._drops(poses, lowest[0]), DROPS)), key=lambda own: own.centres[lowest[0], 2]
            )
            if not any(self._laid(poses, lowest[0], trial) for trial in drops):
                poses.present[lowest[0]] = lot.movable[lowest[0]] = False
        self._waited = 0
        for stone in lot.loose(poses).tolist():
            if lot.shut_in(poses, stone) > HOPELESS:
                self._release.lift(poses, stone)

    def copy(self) -> "Layer":
        other = copy(self)
        other.stack, other.matrices, other.approaches = copy(self.stack), dict(self.matrices), list(self.approaches)
        return other

    def _starts(self, poses: Poses, heat: Heat, stone: int, count: int) -> Iterator[Poses]:
        yield poses
        for _ in range(count - 1):
            yield self._mover.turned(poses, heat, stone)

    def _drops(self, poses: Poses, stone: int) -> Iterator[Poses | None]:
        random, radius = self._mover.random, self.lot.grades.rough.radii[stone]
        top = self.lot.top(self.lot.without_loose(poses))
        while True:
            trial = poses.copy()
            trial.centres[stone] = (
                *random.uniform(0.1, 0.9, 2) * poses.room[:2],
                min(top + 0.6 * radius, self.lot.room[2] - radius),
            )
            yield self._fallen(trial, stone, 80)

    def _fallen(self, poses: Poses, stone: int, steps: int) -> Poses | None:
        """Where it comes to rest on the stones that are laid, unless it could not have got there."""
        lot, alone, press = self.lot, self.lot.without_loose(poses, stone), self.lot.press(0.0, 0.003, 0.02)
        relax(lot.grades.middling, alone, press, np.array([stone]), 10, math.inf)
        if not fall(lot.grades.middling, alone, press, stone, lot.grip or 0.0, steps):
            return None
        trial = alone._replace(present=poses.present.copy(), room=poses.room.copy())
        return None if lot.shut_in(trial, stone) > RUBBING else trial

    def _cost(self, poses: Poses, heat: Heat, stone: int, trial: Poses) -> float:
        """The energy that the others gain once they have given way, and volume for what else is lost."""
        lot, near = self.lot, self._around(poses, stone, trial)
        before = relax(heat.proxies, poses.copy(), heat.press, near, 0, math.inf)
        after = relax(heat.proxies, trial, heat.press, near, 25, math.inf)
        lot.movable[stone] = False
        after += heat.fine * lot.footing(trial, heat.press, near).sum()
        lot.movable[stone] = True
        before += heat.fine * lot.footing(poses, heat.press, np.append(near, stone)).sum()
        over = max(0.0, lot.top(trial._replace(present=np.arange(len(trial.present)) == stone)) - poses.room[2])
        lost = 0.5 * over * lot.area + HEIGHT * lot.volumes.mean() * trial.centres[stone, 2]
        return after - before + heat.pressure * float(lost - AWKWARD * lot.volumes[stone])

    def _around(self, poses: Poses, stone: int, trial: Poses) -> Ints:
        loose, radii = np.setdiff1d(self.lot.loose(poses), stone), self.lot.grades.rough.radii
        apart = np.minimum(*(norm(poses.centres[loose] - own.centres[stone]) for own in (poses, trial)))
        return np.array(loose[apart < radii[loose] + radii[stone]])

    def _laid(self, poses: Poses, stone: int, trial: Poses) -> bool:
        """Seat it on the original meshes, find its way in, and see that the stage stands."""
        lot, alone = self.lot, self.lot.without_loose(trial, stone)
        if not self._release.clear(alone, stone):
            return False
        matrix = lot.matrices(alone)[stone]
        if not (found := self.stack.seat(Body(lot.stones[stone].moved(matrix), lot.terms.density))):
            return False
        motion, body, contacts = found
        solids = [own.solid for own in (*self.stack.bodies, body)]
        approach = Approaches(solids, self._release.inside, lot.size).clear(
            len(solids) - 1, np.ones(len(solids), np.bool_)
        )
        if approach is None or not self.stack.lay(body, contacts):
            return False
        self.matrices[stone], lot.movable[stone] = motion @ matrix, False
        self.approaches.append(approach)
        seated = lot.poses({stone: self.matrices[stone]})
        poses.turns[:], poses.centres[:] = trial.turns, trial.centres
        poses.turns[stone], poses.centres[stone] = seated.turns[stone], seated.centres[stone]
        return True
