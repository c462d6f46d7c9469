"""The best few candidates for a wall's next stone.

Many fresh trials slide roughly. The best of them are varied and slid again, with more points and
shorter strides, in a few rounds. Each selection keeps a spread of places and stones, since many
finalists will fail on the original meshes.
"""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from drystone._core.arrays import Array, Ints
from drystone.walling.search.starts import StartSampler
from drystone.walling.search.tasks import Filling
from drystone.walling.state.inventory import ALL_POINTS, COARSE_POINTS
from drystone.walling.state.sliding import SlideParams, slide
from drystone.walling.state.trials import Trials
from drystone.walling.state.wall import WallState

ROUGH_SLIDE = SlideParams(
    point_count=COARSE_POINTS,
    strides=np.array([0.12, 0.12, 0.12, 0.1, 0.07, 0.05, 0.03, 0.02]),
    stiffness=400.0,
    contact_gap=0.01,
)
MEDIUM_SLIDE = SlideParams(
    point_count=2 * COARSE_POINTS,
    strides=np.array([0.08, 0.07, 0.05, 0.03, 0.02, 0.01]),
    stiffness=1000.0,
    contact_gap=0.005,
)
FINE_SLIDE = SlideParams(
    point_count=ALL_POINTS,
    strides=np.array([0.04, 0.03, 0.03, 0.02, 0.015, 0.01, 0.005, 0.003]),
    stiffness=5000.0,
    contact_gap=0.002,
)


@dataclass(frozen=True, eq=False)
class FinalistParams:
    """The tuning of the search for one stone. The effort is a number of trials."""

    # For fresh trials, for variations, and for the last pass.
    rough: SlideParams = ROUGH_SLIDE
    medium: SlideParams = MEDIUM_SLIDE
    fine: SlideParams = FINE_SLIDE
    # The effort is divided by these: for the fresh trials, for each round of variations, and for
    # the last jiggles. Later trials are fewer, since they have more points.
    fresh_divisor: int = 2
    variation_divisor: int = 9
    jiggle_divisor: int = 40
    variation_rounds: int = 3
    # The last jiggles only polish, so they are small and swap no stone.
    jiggle_boldness: float = 0.4
    # Trials kept between rounds: the least, one more for each `survivor_step` of the root of the
    # effort, and at most. The first two selections keep three and two times as many.
    min_survivors: int = 12
    survivor_step: float = 4.0
    max_survivors: int = 40
    # Trials that are offered to the gate.
    finalists: int = 24
    # For each trial that is kept, so many of the cheapest are looked through for variety.
    shortlist_factor: int = 12
    # Centres within this many typical diagonals are in one place.
    place_radius: float = 0.2
    # A trial goes to the back if its place has so many better poses of the same stone. It goes
    # behind the others if better trials there would fill this share of those that are kept.
    max_same_stone: int = 2
    max_place_share: float = 0.25
    # It goes to the back too if better poses of its stone, anywhere, would fill this share. A stone
    # that the fields flatter would otherwise crowd out the rest, above all at a great effort.
    max_stone_share: float = 0.25
    # The cost of a place for each time that the gate refused it. The fields flatter such places.
    refusal_cost: float = 0.06
    # Into which a batch is split for the threads. The result does not depend on it.
    chunks: int = 6


DEFAULT_FINALISTS = FinalistParams()


class FinalistSearch:
    """The search for one next stone. It changes neither the wall nor the task.

    Parameters
    ----------
    refused
        The centres of recent trials that failed the gate.
    pool
        Threads for sliding, or None to slide on this one.
    """

    def __init__(
        self,
        wall: WallState,
        task: Filling,
        refused: Array,
        pool: Executor | None,
        params: FinalistParams = DEFAULT_FINALISTS,
    ) -> None:
        self._wall = wall
        self._task = task
        self._refused = refused
        self._pool = pool
        self._params = params

    def run(self, cells: Ints, sampler: StartSampler, effort: int) -> Trials:
        """Return the finalists over some cells, from the best on, for about `effort` trials."""
        params = self._params
        stock = self._task.stock(self._wall)
        survivors = params.min_survivors + int(effort**0.5 / params.survivor_step)
        survivors = min(params.max_survivors, survivors)

        fresh = self._task.draw_trials(self._wall, cells, effort // params.fresh_divisor, sampler)
        best = self._select(self._slide(fresh, params.rough), 3 * survivors)
        best = self._select(self._slide(best.restarted(), params.medium), 2 * survivors)
        if not best.size:
            return best

        for _ in range(params.variation_rounds):
            variations = sampler.vary(best, effort // params.variation_divisor, stock)
            variations = self._slide(variations, params.medium)
            best = self._select(Trials.concatenate([best, variations]), survivors)

        jiggled = sampler.vary(best, effort // params.jiggle_divisor, stock, params.jiggle_boldness)
        polished = self._slide(Trials.concatenate([best.restarted(), jiggled]), params.fine)
        return self._select(polished, params.finalists)

    def _slide(self, trials: Trials, slide_params: SlideParams) -> Trials:
        """Slide a copy of some trials, and return those that fit."""
        slide_chunk = partial(slide, self._wall.surroundings, slide_params)
        count = self._params.chunks if self._pool else 1
        chunks = [trials.select(rows) for rows in np.array_split(np.arange(trials.size), count)]
        if self._pool:
            list(self._pool.map(slide_chunk, chunks))
        else:
            slide_chunk(chunks[0])
        return Trials.concatenate([chunk.fitting() for chunk in chunks])

    def _select(self, trials: Trials, count: int) -> Trials:
        """Return up to `count` cheap trials, of which no one stone or place has too many."""
        params = self._params
        refusals = (cdist(trials.centres, self._refused) < params.place_radius).sum(axis=1)
        costs = self._task.costs(self._wall, trials).total + params.refusal_cost * refusals
        order = costs.argsort(kind="stable")[: np.isfinite(costs).sum()]
        order = order[_count_earlier(trials.stones[order]) < count]
        ranked = trials.select(order[: params.shortlist_factor * count])

        # Each pair in one place has the lower index, and so the cheaper trial, first.
        pairs = KDTree(ranked.centres).query_pairs(params.place_radius, output_type="ndarray")
        better, worse = pairs.T
        same_stone = ranked.stones[better] == ranked.stones[worse]
        is_repeat = np.bincount(worse, same_stone, ranked.size) >= params.max_same_stone
        poses = _count_earlier(np.where(is_repeat, -1, ranked.stones))
        is_repeat |= poses >= int(params.max_stone_share * count)
        rivals = np.bincount(worse, ~is_repeat[better], ranked.size)
        is_crowded = rivals >= int(params.max_place_share * count)
        return ranked.select(np.lexsort((is_crowded, is_repeat))[:count])


def _count_earlier(labels: Ints) -> Ints:
    """Return for each label how often it has come before."""
    order = labels.argsort(kind="stable")
    in_order = labels[order]
    counts = np.empty_like(order)
    counts[order] = np.arange(len(labels)) - in_order.searchsorted(in_order)
    return counts
