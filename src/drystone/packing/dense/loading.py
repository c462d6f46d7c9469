"""The search for a loadable pile: lay every stone, then take the last ones back and try again while time lasts."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from drystone.arrays import Bools
from drystone.packing.dense.anneal import Annealer
from drystone.packing.dense.laying import FALLS, Layer
from drystone.packing.dense.lot import Lot
from drystone.packing.dense.moves import Mover
from drystone.packing.dense.overlap import Poses
from drystone.packing.dense.release import Releaser
from drystone.search import Budget, Progress, Search

GRIP = 0.6  # the share of the friction that the plan counts on
MARGIN = 0.06  # twice the usual, since a stone needs room to come in and to fall
OPENING = 0.35  # the share of the search that goes before the first stone is laid
BETWEEN = 0.3  # and that is spread between the stones of the first pass
COOLING = 0.7, 0.8  # the part of the cooling that is repeated after each stone
TAKEN_BACK = 3, 12  # the fewest and the most stones


class _Moment(NamedTuple):
    layer: Layer
    poses: Poses
    movable: Bools


def plan(lot: Lot, poses: Poses, release: Releaser, friction: float, search: Search) -> Layer:
    """The first pass always ends. Once time is up, or after Ctrl-C, it goes on without rearranging."""
    random, taking_part = np.random.default_rng([search.seed, 1]), lot.movable.copy()
    lot.grip = GRIP * friction
    with ThreadPoolExecutor(search.workers) as pool:
        passes = _Passes(lot, Annealer(lot, search.seed, pool, search.workers, MARGIN), search)
        passes.rearrange(poses, OPENING, (0.0, COOLING[1]))
        best = passes.finish([_Moment(Layer(lot, release, Mover(lot, random), friction), poses, taking_part)], math.inf)
        with suppress(KeyboardInterrupt):
            while not passes.over and len(best) > 1:
                passes.best = merit = lot.merit(lot.poses(best[-1].layer.matrices))
                whole = merit[1] == taking_part.sum()
                kept = best[: max(1, len(best) - random.integers(*TAKEN_BACK, endpoint=True))]
                other = passes.finish(kept, -merit[2] if whole else math.inf)
                best = other if lot.merit(lot.poses(other[-1].layer.matrices)) > merit else best
    lot.movable[:] = taking_part
    return best[-1].layer


class _Passes:
    def __init__(self, lot: Lot, annealer: Annealer, search: Search) -> None:
        self._lot, self._annealer, self._search, self._budget = lot, annealer, search, Budget(search.stop)
        self._hurried, self._laid = False, 0
        self.best: tuple[float, int, float] | None = None

    @property
    def over(self) -> bool:
        return self._hurried or self._budget.spent >= 1

    def finish(self, history: list[_Moment], ceiling: float) -> list[_Moment]:
        """Go on from the last moment until every stone is laid, or one ends above the ceiling."""
        lot, history, heat = self._lot, list(history), self._annealer.heat(COOLING[1])
        layer, poses, lot.movable[:] = history[-1].layer.copy(), history[-1].poses.copy(), history[-1].movable
        while lot.loose(poses).size and not (self.best and self.over):
            self.rearrange(poses, BETWEEN / len(lot.laid(poses)), COOLING)
            self._annealer.press(poses, heat, 100)
            try:
                if lot.loose(poses).size:
                    layer.lay_next(poses, heat, 1 if self._hurried else FALLS)
            except KeyboardInterrupt:
                if self._hurried:
                    raise
                self._hurried = True
                return self.finish(history, ceiling)
            self._laid = len(layer.matrices)
            if lot.top(lot.poses(layer.matrices)) >= ceiling:
                break
            history.append(_Moment(layer.copy(), poses.copy(), lot.movable.copy()))
        return history

    def rearrange(self, poses: Poses, share: float, cooling: tuple[float, float]) -> None:
        budget, start, lot = self._budget, self._budget.spent, self._lot

        def progress() -> float:
            budget.iterations += 1
            detail = (
                f"best height {-self.best[2] * lot.size:.4g} m" if self.best else f"{self._laid} of {len(lot)} laid"
            )
            self._search.on_progress(Progress("Laying", budget.spent, detail))
            return 1.0 if self.over else (budget.spent - start) / share

        try:
            self._annealer.run(poses, progress, cooling)
        except KeyboardInterrupt:
            self._hurried = True
