"""Let pressed stones apart, until their original meshes are clear of each other and of the container."""

import math

import numpy as np

from drystone.arrays import Ints
from drystone.geometry.forest import surface_distance
from drystone.geometry.posed import Poser, pairs_within
from drystone.geometry.scene import Scene
from drystone.geometry.solid import Solid
from drystone.geometry.tolerance import Tolerance
from drystone.packing.container import Box, walls_of
from drystone.packing.dense.lot import Lot
from drystone.packing.dense.overlap import WALLS, Poses, pair_key
from drystone.packing.dense.relax import relax

EASING = (0.06, 0.02)  # pressures on the middling points
LAST = 0.01, 0.003  # and on the fine ones
MARGIN = 8e-4
WIDENING = 6e-4  # for a pair that the exact test still flags
ROUNDS = 25


class Releaser:
    def __init__(self, lot: Lot) -> None:
        self.lot, inside = lot, lot.container
        if isinstance(inside, Box):
            endless = 2 * sum(stone.diagonal + lot.terms.clearance for stone in lot.stones)
            inside = Solid.box("inside", (0, 0, 0), (inside.width, inside.depth, inside.height or endless))
        solids = [*lot.stones, walls_of(inside).solid]
        scene = Scene(solids, Tolerance(lot.size, lot.size))
        centres = np.array([*(stone.centroid for stone in lot.stones), lot.origin]) - scene.origin
        self._posed = Poser(scene, scene.vertices - centres.repeat(np.diff(scene.vertex_starts), axis=0))

    def __call__(self, pressed: Poses) -> Poses | None:
        """None where stones are locked together."""
        lot, poses = self.lot, pressed.copy()
        for pressure in EASING:
            relax(lot.grades.middling, poses, lot.press(pressure, 2 * MARGIN, 0.01), lot.laid(poses), 200, math.inf)
        more: dict[int, float] = {}
        for done in range(ROUNDS):
            press = lot.press(LAST[min(done, len(LAST) - 1)], MARGIN, 0.004)
            keys = np.array(sorted(more), np.int64)
            press = press._replace(margins=press.margins._replace(pairs=keys, more=np.array([more[k] for k in keys])))
            relax(lot.grades.fine, poses, press, lot.laid(poses), 150 if done < len(LAST) else 60, math.inf)
            if done >= len(LAST) - 1:
                if not len(flagged := self.faults(poses)):
                    self.rounds = done
                    return poses
                for key in {pair_key(a, b) for a, b in flagged.tolist()}:
                    more[key] = 1.3 * more.get(key, 0.0) + WIDENING
        return None

    def faults(self, poses: Poses) -> Ints:  # -> (k, 2)
        """The pairs whose original surfaces cross, or are nearer than the clearance."""
        lot, count = self.lot, len(self.lot)
        turns, centres = np.vstack([poses.turns[:count] @ lot.axes, [np.eye(3)]]), lot.size * poses.centres[:count]
        forest, touching = self._posed(turns, np.vstack([centres, np.zeros(3)])), 1e-7 * lot.size
        first, second = pairs_within(forest, lot.terms.clearance, np.arange(count + 1) == count)
        present, found = np.append(poses.present[:count], True), []
        for a, b in zip(*(side[present[first] & present[second]].tolist() for side in (first, second)), strict=True):
            least = touching + lot.terms.clearance * (b < count)
            if surface_distance(forest, a, b, least) < least:
                found.append((a, WALLS if b == len(poses.present) else b))
        return np.array(found, np.int64).reshape(-1, 2)
