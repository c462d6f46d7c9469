"""Make a pressed pile loadable, by laying its stones one at a time while the rest are rearranged around them.

In a dense pile most stones lean on others that come later. So each is let fall onto only those already laid,
and the one whose fall disturbs the rest least is laid next.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from drystone.arrays import Array, Ints, norm
from drystone.geometry.tolerance import Tolerance
from drystone.packing.approaches import Approaches
from drystone.packing.container import walls_of
from drystone.packing.dense.lot import Lot
from drystone.packing.dense.moves import Heat, Mover
from drystone.packing.dense.overlap import Poses
from drystone.packing.dense.relax import relax
from drystone.packing.dense.release import Releaser
from drystone.stability.assembly import Body
from drystone.stability.stages import Stack

LOWEST = 10  # stones that are candidates to be laid next
FALLS = 6  # of each: from its own pose, and from others in the same hole
WEIGHT = 0.02  # under which a stone sinks about 0.003 into what it rests on
FINALISTS = 8
DROPS = 40  # tried from above the pile, where no finalist could be laid
TRAPPING = 0.3  # the cost of shutting a stone in, as a share of its volume
HEIGHT = 0.1  # and of each typical diagonal of height, likewise
GAP = 6e-4


class Layer:
    def __init__(self, lot: Lot, release: Releaser, mover: Mover, friction: float) -> None:
        self.lot, self._release, self._mover = lot, release, mover
        self.stack = Stack(walls_of(release.inside), Tolerance(lot.size, GAP * lot.size), friction)
        self.matrices: dict[int, Array] = {}  # in the order of laying
        self.approaches: list[Array] = []

    def lay_next(self, poses: Poses, heat: Heat, falls: int = FALLS) -> None:
        """Lay one stone, or give one up for which no place is found."""
        lot, loose = self.lot, self.lot.loose(poses)
        lowest = loose[poses.centres[loose, 2].argsort()[:LOWEST]].tolist()
        tried = [
            (stone, self._fallen(start, stone)) for stone in lowest for start in self._starts(poses, heat, stone, falls)
        ]
        tried.sort(key=lambda pair: self._rough_cost(poses, heat, *pair))
        tried = sorted(tried[: 2 * FINALISTS], key=lambda pair: self._cost(poses, heat, *pair))
        for stone, trial in tried[:FINALISTS]:
            if self._laid(poses, stone, trial):
                break
        else:
            drops = sorted(islice(self._drops(poses, lowest[0]), DROPS), key=lambda own: own.centres[lowest[0], 2])
            if not any(self._laid(poses, lowest[0], trial) for trial in drops[: 2 * FINALISTS]):
                poses.present[lowest[0]] = lot.movable[lowest[0]] = False
        for stone in lot.loose(poses).tolist():
            if lot.shut_in(poses, stone):
                self._release.lift(poses, stone)

    def _starts(self, poses: Poses, heat: Heat, stone: int, count: int) -> Iterator[Poses]:
        yield poses
        for _ in range(count - 1):
            yield self._mover.turned(poses, heat, stone)

    def _drops(self, poses: Poses, stone: int) -> Iterator[Poses]:
        random, radius = self._mover.random, self.lot.grades.rough.radii[stone]
        top = self.lot.top(self.lot.without_loose(poses))
        while True:
            trial = poses.copy()
            trial.centres[stone] = (
                *random.uniform(0.1, 0.9, 2) * poses.room[:2],
                min(top + radius, self.lot.room[2] - radius),
            )
            yield self._fallen(trial, stone)

    def _fallen(self, poses: Poses, stone: int) -> Poses:
        """Where it comes to rest without friction on the stones that are laid. There it will surely stay with it."""
        alone = self.lot.without_loose(poses, stone)
        for weight, proxies in ((3 * WEIGHT, self.lot.grades.rough), (WEIGHT, self.lot.grades.middling)):
            press = self.lot.press(0.0, 0.004, 0.02)
            relax(
                proxies, alone, press._replace(weights=press.weights + weight, spins=3), np.array([stone]), 80, math.inf
            )
        return alone._replace(present=poses.present.copy(), room=poses.room.copy())

    def _rough_cost(self, poses: Poses, heat: Heat, stone: int, trial: Poses) -> float:
        before, after = (
            relax(heat.proxies, own.copy(), heat.press, np.array([stone]), 0, math.inf) for own in (poses, trial)
        )
        return after - before + heat.pressure * HEIGHT * float(self.lot.volumes.mean() * trial.centres[stone, 2])

    def _cost(self, poses: Poses, heat: Heat, stone: int, trial: Poses) -> float:
        """The energy that the others gain once they have given way, and volume for what else is lost."""
        lot, near = self.lot, self._around(poses, stone, trial)
        before = relax(heat.proxies, poses.copy(), heat.press, near, 0, math.inf)
        after = relax(heat.proxies, trial, heat.press, near, 25, math.inf)
        lot.movable[stone] = False
        lost = TRAPPING * lot.volumes[[other for other in near.tolist() if lot.shut_in(trial, other)]].sum()
        lot.movable[stone] = True
        over = max(0.0, lot.top(trial._replace(present=np.arange(len(trial.present)) == stone)) - poses.room[2])
        lost += 0.5 * over * lot.area + HEIGHT * lot.volumes.mean() * trial.centres[stone, 2]
        return after - before + heat.pressure * float(lost)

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
